/* Programs with signal handlers, jumps and cancellation. */
#include "scene.h"

#include <fenv.h>
#include <limits.h>
#include <omp.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/time.h>

static volatile int hits;
static sigjmp_buf back;

static void step(void)
{
    IN("step", spin(50));
}

static void every(long microseconds, long then)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, then}, {0, microseconds}}, NULL);
}

static void checkpoint(int number)
{
    if (number == SIGALRM && hits < 300)
        IN("checkpoint", hits++); /* NOLINT(bugprone-signal-handler): as programs really do */
}

static void handles(void)
{
    signal(SIGALRM, checkpoint);
    for (every(200, 200); hits < 300;)
        step();
    every(0, 0);
}

static void give_up(int number)
{
    siglongjmp(back, number);
}

static void jumps(void)
{
    static timer_t timer;
    const int number = is_word(3, "interrupted") ? SIGINT : SIGALRM;
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number}, &timer);
    for (hits = 0; hits < 200; hits++) {
        /* System V's handlers are for one use. */
        sigaction(
            number,
            &(struct sigaction){.sa_handler = give_up, .sa_flags = hits % 2 ? SA_RESETHAND : 0},
            NULL);
        if (sigsetjmp(back, 1))
            continue;
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000L * (100 + hits)},
                      NULL);
        for (;;)
            if (is_word(2, "steps"))
                step();
            else
                execv("/nonexistent", words);
    }
    for (int i = 0; i < 10; i++)
        IN("after", touch(1000));
}

static void jumps_out_of_a_team(void)
{
    static omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_lock(&lock);
    signal(SIGALRM, give_up);
    if (!sigsetjmp(back, 1)) {
#pragma omp parallel num_threads(1)
        {
            every(1000, 0);
            omp_set_lock(&lock);
        }
    }
    for (int i = 0; i < 10; i++)
        IN("after", touch(1000));
}

/* The region around the jump is still the program's to end, and so may be the one inside it. */
static void jumps_within(void)
{
    inst_region_begin("outer");
    if (!sigsetjmp(back, 0)) {
        inst_region_begin("attempt");
        siglongjmp(back, 1);
    }
    inst_region_end("attempt");
    touch(1000);
    inst_region_end("outer");
}

static __attribute__((noinline)) void save_and_restore(void)
{
    static sigjmp_buf copy;
    if (sigsetjmp(copy, 0))
        return;
    memcpy(back, copy, sizeof back);
    siglongjmp(back, 1);
}

static void jumps_through_a_copy(void)
{
    if (sigsetjmp(back, 0))
        return;
    inst_region_begin("outer");
    save_and_restore();
    touch(1000);
    inst_region_end("outer");
}

static void keeps_its_floating_point_state(void)
{
    printf("%d ", fetestexcept(FE_ALL_EXCEPT));
    feenableexcept(FE_ALL_EXCEPT);
    for (int i = 0; i < 20000; i++) {
#pragma omp parallel num_threads(1)
        {
            step();
#pragma omp barrier
        }
    }
    printf("%d\n", fetestexcept(FE_ALL_EXCEPT));
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Its only cancellation point is outside the mutex. */
static void *cancellable(void *unused)
{
    pthread_cancel(pthread_self());
    pthread_mutex_lock(&mutex);
    for (int i = 0; i < 100; i++) {
#pragma omp parallel num_threads(1)
        step();
    }
    execv("/nonexistent", words);
    pthread_mutex_unlock(&mutex);
    pthread_testcancel();
    return unused;
}

static void cancels(void)
{
    on_thread(cancellable, 0);
    puts(pthread_mutex_trylock(&mutex) == 0 ? "free" : "held");
}

static void *cancelled_anywhere(void *unused)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT(*-thread-canceltype-*) */
    for (;; hits = 1)
        step();
    return unused;
}

static void cancels_anywhere(void)
{
    for (int i = 0; i < 100; i++) {
        pthread_t thread;
        hits = 0;
        pthread_create(&thread, NULL, cancelled_anywhere, NULL);
        while (!hits)
            rest(0.0001);
        pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
    IN("after", touch(1000));
}

static void leave_from_handler(int number)
{
    IN("handler", say("handled\n"));
    _exit(number);
}

/* Room for the kernel's frame and little else, above a page that faults. */
static void use_small_signal_stack(size_t room)
{
    const size_t size = (getauxval(51 /* AT_MINSIGSTKSZ */) ?: 4096) + room;
    char *pages = mmap(NULL, size + getpagesize(), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, getpagesize(), PROT_NONE);
    sigaltstack(&(stack_t){.ss_sp = pages + getpagesize(), .ss_size = size}, NULL);
}

static void has_a_small_stack(void)
{
    IN("work", touch(1000));
    use_small_signal_stack(2048);
    if (is_word(2, "handler"))
        sigaction(SIGTERM,
                  &(struct sigaction){.sa_handler = leave_from_handler, .sa_flags = SA_ONSTACK},
                  NULL);
    if (is_word(2, "fault"))
        *(volatile int *)words[3] = 0;
    raise(SIGTERM);
}

static void *small_thread(void *unused)
{
    volatile char frame[6000] = {1};
    IN("work", touch(999 + frame[0]));
    exit(0);
    return unused;
}

static void has_a_small_thread(void)
{
    on_thread(small_thread, PTHREAD_STACK_MIN);
}

static void go_deep(int number)
{
    volatile char frame[2 << 20];
    for (size_t i = sizeof frame; i > 0; i -= 1024)
        frame[i - 1] = (char)number;
    say("deep\n");
}

/* It asks for a signal stack that it does not have, as Python does. */
static void has_a_deep_handler(void)
{
    stack_t stack;
    sigaltstack(NULL, &stack);
    printf("%d %zu\n", stack.ss_flags, stack.ss_size);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = go_deep, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

static char *guarded;

static void unprotect(int number, siginfo_t *info, void *context)
{
    hits += number == SIGSEGV && info->si_addr == guarded && context;
    mprotect(guarded, 1, PROT_READ | PROT_WRITE);
}

static void repairs_faults(void)
{
    guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO},
              NULL);
    for (int i = 0; i < 1000; i++) {
        mprotect(guarded, 1, PROT_NONE);
        IN("fault", ++*(volatile char *)guarded);
    }
    printf("%d %d\n", hits, *guarded);
}

static void count_hit(int number)
{
    hits += number > 0;
}

static void show_actions(void)
{
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0)
            printf("%d:%d,%x,%d ", number,
                   action.sa_handler == count_hit ? 2 : (int)(long)action.sa_handler,
                   action.sa_flags & ~0x04000000 /* the C library's SA_RESTORER */,
                   sigismember(&action.sa_mask, SIGHUP));
    puts("");
}

static void reads_actions_back(void)
{
    struct sigaction action = {.sa_handler = count_hit, .sa_flags = SA_RESETHAND | SA_NODEFER};
    sigaddset(&action.sa_mask, SIGHUP);
    show_actions();
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    printf("%d ", signal(SIGTERM, count_hit) == SIG_DFL);
    printf("%d ", sysv_signal(SIGTERM, SIG_IGN) == count_hit);
    signal(SIGCHLD, count_hit);
    system("true"); /* NOLINT(cert-env33-c) */
    show_actions();
    raise(SIGUSR1);
    show_actions();
    fflush(stdout);
    if (fork() == 0)
        show_actions();
    else
        wait(NULL);
    printf("%d\n", hits);
}

static volatile int disorder;

static void take_in_order(int number, siginfo_t *info, void *context)
{
    disorder += number != SIGRTMIN || !context || info->si_value.sival_int != hits++;
}

static void *send_in_order(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (int i = 0; i < 3000; i++) {
        while (sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = i}) != 0)
            continue;
        spin(i % 100 * 200);
    }
    return unused;
}

static void queues(void)
{
    pthread_t sender;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_sigaction = take_in_order, .sa_flags = SA_SIGINFO},
              NULL);
    pthread_create(&sender, NULL, send_in_order, NULL);
    while (hits < 3000)
        step();
    printf("%d out of order\n", disorder);
}

PLAY(SCENE(handles), SCENE(jumps), SCENE(jumps_out_of_a_team), SCENE(jumps_within),
     SCENE(jumps_through_a_copy), SCENE(keeps_its_floating_point_state), SCENE(cancels),
     SCENE(cancels_anywhere), SCENE(has_a_small_stack), SCENE(has_a_small_thread),
     SCENE(has_a_deep_handler), SCENE(repairs_faults), SCENE(reads_actions_back), SCENE(queues))
