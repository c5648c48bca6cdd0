/* With -DLIBRARY, a library that uses OpenMP; without, a program that does not. */
int count_threads(void);

#ifdef LIBRARY
int count_threads(void)
{
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    return threads;
}
#else
int main(void)
{
    return count_threads() == 2 ? 0 : 1;
}
#endif
