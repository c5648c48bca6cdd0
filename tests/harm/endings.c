/* Every way to end, after work that must be kept. */
#include "scene.h"

#include <setjmp.h>

static void work(void)
{
    IN("finished", touch(1000));
    inst_region_begin("last");
}

static void remark(int number)
{
    say(number ? "handled\n" : "");
}

static void remark_and_repeat(int number)
{
    remark(number);
    raise(number);
}

static void once(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESETHAND}, NULL);
}

static int overflow(volatile char *above)
{
    volatile char frame[1024] = {(char)(above ? above[0] : 0)};
    return above && above[1] ? 0 : overflow(frame) + frame[1];
}

static void by_signal(void)
{
    work();
    raise((int)strtol(words[2], NULL, 10));
}

static void after_a_handler(void)
{
    work();
    once(SIGTERM, remark_and_repeat);
    raise(SIGTERM);
}

static void after_a_fault_handler(void)
{
    work();
    once(SIGSEGV, remark);
    *(volatile int *)words[2] = 1;
}

static void by_overflow_despite_a_handler(void)
{
    work();
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_handler = remark, .sa_flags = words[2] ? SA_ONSTACK : 0},
              NULL);
    overflow(NULL);
}

static void by_abort(void)
{
    work();
    signal(SIGABRT, is_word(2, "ignored") ? SIG_IGN : remark);
    abort();
}

static void while_suspended(void)
{
    sigset_t term, none;
    work();
    sigemptyset(&none);
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, NULL);
    kill(getpid(), SIGTERM);
    sigsuspend(&none);
}

static void by_exit(void)
{
    work();
    if (is_word(2, "quick"))
        quick_exit(3);
    if (is_word(2, "syscall"))
        syscall(SYS_exit_group, 3);
    if (is_word(2, "thread"))
        bare_call(SYS_exit, 3, 0);
    _Exit(3);
}

static void as_a_daemon(void)
{
    work();
    daemon(1, 0);
}

static void survives_an_abort_signal(void)
{
    work();
    signal(SIGABRT, remark);
    raise(SIGABRT);
    execv("/nonexistent", words);
}

static void as_another_user_elsewhere(void)
{
    work();
    if (chroot("/proc") != 0 || setuid(65534) != 0)
        say("not root\n");
}

static sigjmp_buf back;

static void recover(int number)
{
    siglongjmp(back, number);
}

static void by_overflow_after_a_recovery(void)
{
    work();
    once(SIGSEGV, recover);
    if (!sigsetjmp(back, 1))
        *(volatile int *)words[2] = 1;
    overflow(NULL);
}

static void by_a_sanitizers_report(void)
{
    work();
    char *volatile block = malloc(1);
    free(block);
    printf("%d\n", *(volatile char *)block); /* NOLINT(clang-analyzer-unix.Malloc) */
}

static void *crash_after_the_end(void *unused)
{
    /* Only the sealing keeps the process alive for long enough. */
    char *done = words[2];
    while (access(done, F_OK) != 0)
        continue;
    *(volatile int *)unused = 1;
    return NULL;
}

static void with_a_thread_left(void)
{
    pthread_t thread;
    work();
    pthread_create(&thread, NULL, crash_after_the_end, NULL);
}

PLAY(SCENE(by_signal), SCENE(after_a_handler), SCENE(after_a_fault_handler),
     SCENE(by_overflow_despite_a_handler), SCENE(by_overflow_after_a_recovery),
     SCENE(by_a_sanitizers_report), SCENE(by_abort), SCENE(while_suspended), SCENE(by_exit),
     SCENE(as_a_daemon), SCENE(survives_an_abort_signal), SCENE(as_another_user_elsewhere),
     SCENE(with_a_thread_left))
