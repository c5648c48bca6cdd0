#include "tools/store/proxy.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum direction { SEND, RECEIVE };

static bool transfer(int channel, enum direction direction, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        char *at = (char *)bytes + done;
        const ssize_t length = direction == SEND ? send(channel, at, size - done, MSG_NOSIGNAL)
                                                 : recv(channel, at, size - done, 0);
        if (length > 0)
            done += (size_t)length;
        else if (length == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static void leave(void)
{
    _exit(EXIT_SUCCESS);
}

/* However the child ends, it prints nothing, dumps no core, and runs none of the parent's handlers,
 * which would write the parent's buffered output a second time. */
static void prepare_to_die_quietly(void)
{
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF};
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        signal(fatal[i], SIG_DFL);
    prctl(PR_SET_DUMPABLE, 0);
    atexit(leave);
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
}

static void serve(const struct proxy *proxy, int channel)
{
    void *question = must_alloc(1, proxy->question_size);
    for (bool ok = true; ok && transfer(channel, RECEIVE, question, proxy->question_size);) {
        /* CPU time, so that neither a busy machine nor a slow disk passes for a loop. */
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = proxy->cpu_seconds}, NULL);
        size_t size = 0;
        void *answer = proxy->answer(proxy->context, question, &size);
        ok = answer && transfer(channel, SEND, &size, sizeof size) &&
             transfer(channel, SEND, answer, size);
        free(answer);
    }
    free(question);
}

static bool start(struct proxy *proxy)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        /* The standard streams are about to be replaced, and it may be one of their numbers. */
        const int channel = fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        prepare_to_die_quietly();
        serve(proxy, channel);
        leave();
    }
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return false;
    }
    proxy->child = child;
    proxy->channel = ends[0];
    return true;
}

void *proxy_ask(struct proxy *proxy, const void *question)
{
    size_t size = 0;
    if (!proxy->child && !start(proxy))
        return proxy->answer(proxy->context, question, &size);
    if (transfer(proxy->channel, SEND, (void *)question, proxy->question_size) &&
        transfer(proxy->channel, RECEIVE, &size, sizeof size)) {
        void *answer = must_realloc(NULL, size, 1);
        if (transfer(proxy->channel, RECEIVE, answer, size))
            return answer;
        free(answer);
    }
    proxy_stop(proxy);
    return NULL;
}

void proxy_stop(struct proxy *proxy)
{
    if (!proxy->child)
        return;
    /* Closing alone would go unnoticed while a later child holds a copy of this end. */
    shutdown(proxy->channel, SHUT_RDWR);
    close(proxy->channel);
    while (waitpid(proxy->child, NULL, 0) < 0 && errno == EINTR)
        continue;
    proxy->child = 0;
}
