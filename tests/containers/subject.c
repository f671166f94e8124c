/* A program to record or to deny. Each argument names a step, which prints what came of it. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static volatile sig_atomic_t signals, trapped_number;

static void count_signal(int signal, siginfo_t *info, void *context)
{
    signals++;
    if (signal == SIGSYS)
        trapped_number = info->si_syscall;
#ifdef __x86_64__
    if (signal == SIGSYS && ((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] != trapped_number)
        trapped_number = -1;
#else
    (void)context;
#endif
}

/* Without SA_RESTART. */
static void handle(int signal)
{
    sigaction(signal, &(struct sigaction){.sa_sigaction = count_signal, .sa_flags = SA_SIGINFO},
              NULL);
}

static long outcome(long result)
{
    return result < 0 ? -errno : 0;
}

static void *ask_session(void *unused)
{
    getsid(0);
    return unused;
}

static void *become_true(void *unused)
{
    execlp("true", "true", (char *)NULL);
    return unused;
}

static long in_thread(void *(*job)(void *))
{
    pthread_t thread;
    const int error = pthread_create(&thread, NULL, job, NULL);
    return error ? error : pthread_join(thread, NULL);
}

static _Atomic long doomed;

static void *tell_id_and_ask(void *unused)
{
    doomed = syscall(SYS_gettid);
    return ask_session(unused);
}

/* musl's pthread_join() would wait for ever for a thread that the filter kills. */
static long outlive_thread(void)
{
    pthread_t thread;
    const int error = pthread_create(&thread, NULL, tell_id_and_ask, NULL);
    while (!error && (!doomed || syscall(SYS_tgkill, getpid(), doomed, 0) == 0))
        sched_yield();
    return error;
}

/* How many calls failed under a fast timer. */
static long under_timer(void)
{
    handle(SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    long failures = 0;
    while (signals < 200)
        failures += syscall(SYS_getppid) < 0;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return failures;
}

/* SIGCHLD is ignored, so it should not end the wait. */
static long wait_through_child(void)
{
    if (fork() == 0)
        _exit(usleep(50000));
    return outcome(epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, 200));
}

static long count_interrupts(void)
{
    handle(SIGINT);
    puts("ready");
    while (!signals)
        usleep(1000);
    usleep(100000);
    return signals;
}

/* The parent leaves, and the daemon goes on with the next step. */
static long become_daemon(void)
{
    const pid_t parent = getpid();
    if (fork())
        _exit(3);
    while (getppid() == parent)
        usleep(1000);
    return outcome(setsid());
}

static long take_step(const char *step)
{
    const char *equals = strchr(step, '=');
    const long value = equals ? strtol(equals + 1, NULL, 0) : 0;
#define IS(name) (strncmp(step, name, strlen(name)) == 0)
    if (IS("socket="))
        return outcome(socket((int)value, SOCK_DGRAM, 0));
    if (IS("unshare="))
        return outcome(syscall(SYS_unshare, value));
    if (IS("clone=")) {
        const long child = syscall(SYS_clone, value | SIGCHLD, 0, 0, 0, 0);
        if (child == 0)
            _exit(0);
        return outcome(child < 0 ? child : wait(NULL));
    }
    if (IS("call="))
        return outcome(syscall(value, 0, 0, 0, 0, 0, 0));
    if (IS("trap=")) {
        handle(SIGSYS);
        syscall(value, 0, 0, 0, 0, 0, 0);
        return trapped_number;
    }
#ifdef __x86_64__
    if (IS("int80=")) {
        long result = value;
        __asm__ volatile("int $0x80" : "+a"(result) : "b"(0) : "r8", "r9", "r10", "r11", "memory");
        return (int)result < 0 ? (int)result : 0;
    }
#endif
    if (IS("outlive-thread"))
        return outlive_thread();
    if (IS("thread"))
        return in_thread(ask_session);
    if (IS("exec-in-thread"))
        return in_thread(become_true);
    if (IS("timer"))
        return under_timer();
    if (IS("epoll"))
        return wait_through_child();
    if (IS("interrupts"))
        return count_interrupts();
    if (IS("daemon"))
        return become_daemon();
    if (IS("pid"))
        return getpid();
    if (IS("pause"))
        return pause();
    abort();
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int i = 1; i < argc; i++)
        printf("%ld\n", take_step(argv[i]));
    return 0;
}
