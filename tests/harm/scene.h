/* What the programs here share. Each plays the scene that its first argument names. */
#ifndef SCENE_H
#define SCENE_H

#include "work.h"

#include <errno.h>
#include <fcntl.h>
#include <inst.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define IN(name, statement) (inst_region_begin(name), statement, inst_region_end(name))

static char **words;

static inline int is_word(int position, const char *word)
{
    return words[position] && strcmp(words[position], word) == 0;
}

/* Safe in a signal handler. */
static inline void say(const char *text)
{
    if (write(STDOUT_FILENO, text, strlen(text)) < 0)
        _exit(99);
}

/* Past the C library, where inst cannot see it. */
static inline long bare_call(long number, long first, long second)
{
#if defined(__x86_64__)
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(0)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = second,
                     x2 __asm__("x2") = 0;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
    return x0;
#endif
}

static inline void on_thread(void *(*work)(void *), size_t stack)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack)
        pthread_attr_setstacksize(&attributes, stack);
    if (pthread_create(&thread, &attributes, work, NULL) != 0)
        abort();
    pthread_join(thread, NULL);
}

struct scene {
    const char *name;
    void (*play)(void);
};
#define SCENE(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }

#define PLAY(...)                                                                                  \
    int main(int count, char **arguments)                                                          \
    {                                                                                              \
        static const struct scene scenes[] = {__VA_ARGS__};                                        \
        words = arguments;                                                                         \
        for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++)                   \
            if (is_word(1, scenes[i].name))                                                        \
                return scenes[i].play(), 0;                                                        \
        return 2;                                                                                  \
    }

#endif
