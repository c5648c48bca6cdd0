/* As a library, two versions of one wrapped call; as a program, a user of the older one. */
#include <stdio.h>

#ifdef LIBRARY
__asm__(".symver older, omp_set_lock@OLD; .symver newer, omp_set_lock@@NEW");

int older(void)
{
    return 1;
}

int newer(void)
{
    return 2;
}
#else
__asm__(".symver older_lock, omp_set_lock@OLD");
int older_lock(void), omp_set_lock(void);

int main(void)
{
    printf("%d %d\n", older_lock(), omp_set_lock());
    return 0;
}
#endif
