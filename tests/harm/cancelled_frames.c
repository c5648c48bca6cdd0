/* A thread is cancelled deep in frames whose arrays AddressSanitizer guards. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static int descend(int depth)
{
    volatile char guarded[8] = {0};
    if (depth == 0) {
        pthread_cancel(pthread_self());
        pause();
    }
    return depth ? descend(depth - 1) + guarded[depth % 8] : 0;
}

static void *work(void *unused)
{
    descend(20);
    return unused;
}

int main(void)
{
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, &result);
    puts(result == PTHREAD_CANCELED ? "cancelled" : "returned");
    return 0;
}
