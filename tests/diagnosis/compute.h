/* Arithmetic whose time follows its length, at a few nanoseconds a step. */
static inline double compute(long steps)
{
    double x = 1;
    for (long i = 0; i < steps; i++)
        x = 0.999 * x + 1;
    __asm__ volatile("" : "+m"(x));
    return x;
}
