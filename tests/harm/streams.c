/* Programs whose output, and whose children's, must be theirs alone. */
#include "scene.h"

static void answers(void)
{
    puts("42");
}

static void asks(void)
{
    char command[4096], answer[4096];
    snprintf(command, sizeof command, words[2], words[0]);
    FILE *child = popen(command, "r"); /* NOLINT(cert-env33-c) */
    answer[fread(answer, 1, sizeof answer - 1, child)] = '\0';
    printf("[%s]\n", answer);
}

static void writes_when_told(void)
{
    getchar();
    IN("work", touch(1000));
    puts("result");
}

/* Leaves a line in its buffer that the full pipe will not take. */
static void sticks(void)
{
    static char block[4096];
    fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
    while (write(STDOUT_FILENO, block, sizeof block) > 0)
        continue;
    fcntl(STDOUT_FILENO, F_SETFL, 0);
    IN("work", touch(1000));
    puts("last");
}

/* Two buffered streams on one file: exit() decides their order. */
static void interleaves(void)
{
    puts("first");
    fputs("second\n", fdopen(dup(STDOUT_FILENO), "w"));
}

static void drops_its_output(void)
{
    puts("never flushed");
    _exit(0);
}

PLAY(SCENE(answers), SCENE(asks), SCENE(writes_when_told), SCENE(sticks), SCENE(interleaves),
     SCENE(drops_its_output))
