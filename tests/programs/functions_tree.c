#include "work.h"

#include <setjmp.h>

#define APART __attribute__((noinline))

static jmp_buf escape;

APART static void tiny_helper(void)
{
    touch(100);
}

APART static void solve_rows(void)
{
    tiny_helper();
    touch(200);
}

APART static void solve_columns(void)
{
    touch(400);
}

APART static void give_up(void)
{
    longjmp(escape, 1);
}

int main(void)
{
    solve_rows();
    if (!setjmp(escape))
        give_up();
    solve_columns();
    return 0;
}
