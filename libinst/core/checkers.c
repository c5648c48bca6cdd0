#include "core/checkers.h"

#include <stdlib.h>
#include <string.h>

#define IF_LINKED(symbol) __asm__(symbol) __attribute__((weak))

void memory_sanitizer(void) IF_LINKED("__msan_init");
void thread_sanitizer(void) IF_LINKED("__tsan_init");
void leak_check_disable(void) IF_LINKED("__lsan_disable");
void leak_check_enable(void) IF_LINKED("__lsan_enable");
void set_death_callback(void (*function)(void)) IF_LINKED("__sanitizer_set_death_callback");
void unpoison(const volatile void *start, size_t size) IF_LINKED("__asan_unpoison_memory_region");

const char *checker_objection(void)
{
    if (memory_sanitizer)
        return "inst: a program with MemorySanitizer runs unmeasured\n";
    const char *preload = getenv("LD_PRELOAD");
    return preload && strstr(preload, "/vgpreload_")
               ? "inst: under Valgrind the program runs unmeasured\n"
               : NULL;
}

bool checker_allows_thread(void)
{
#ifdef __SANITIZE_THREAD__
    return true; /* it is inst that is being checked */
#else
    return !thread_sanitizer;
#endif
}

bool checker_locks_for_new_thread(void)
{
    return set_death_callback != NULL;
}

void checker_ignore_leaks(bool ignore)
{
    if (leak_check_disable && leak_check_enable)
        (ignore ? leak_check_disable : leak_check_enable)();
}

void checker_forget_frames(void)
{
    const size_t below = 16384, callers = 1024;
    if (unpoison)
        unpoison((const char *)__builtin_frame_address(0) - below, below + callers);
}

void checker_on_death(void (*function)(void))
{
    if (set_death_callback)
        set_death_callback(function);
}
