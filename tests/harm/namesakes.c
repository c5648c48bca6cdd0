/* Uses names that the C library has too. */
int daemon = 7;

double sigset(double level)
{
    return 2 * level;
}

double filter(double level)
{
    return sigset(level) + daemon;
}
