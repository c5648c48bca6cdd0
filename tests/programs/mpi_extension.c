/* What some vendor's MPI might add to the standard. */
double MPIX_Meet(double seconds)
{
    return 2 * seconds;
}

int MPIX_Query_meeting(void)
{
    return 1;
}
