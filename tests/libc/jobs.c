/*
 * Has the C library do one job after another, for trace.c to watch. Before each, it prints the
 * syscall that an allow-list from x86_64 would have for it, and that call's first arguments.
 * Nothing changes: the path does not exist, and the other values are invalid or only ask.
 *
 * With an argument, it only starts.
 */
#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/fsuid.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/timex.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

enum { FD = 900, NO_USER = -1 };

/* An argument that the test is not to check. */
#define ANY (-2L)
#define AT(pointer) ((long)(pointer))

/* The write before "job" is the mark's own. */
static void mark(const char *name, const long *args, size_t count)
{
    char line[200];
    int length = sprintf(line, "job %s", name);
    for (size_t i = 0; i < count; i++)
        length += args[i] == ANY ? sprintf(line + length, " -")
                                 : sprintf(line + length, " %u", (unsigned)args[i]);
    line[length++] = '\n';
    if (write(STDOUT_FILENO, line, (size_t)length) != length)
        abort();
}

static volatile long result;

#define JOB(name, call, ...)                                                                       \
    do {                                                                                           \
        const long args[] = {__VA_ARGS__};                                                         \
        mark(#name, args, sizeof args / sizeof *args);                                             \
        result = (long)(call);                                                                     \
    } while (0)

/* For a function that passes its arguments on as they are. */
#define PLAIN1(name, a) JOB(name, name(a), AT(a))
#define PLAIN2(name, a, b) JOB(name, name(a, b), AT(a), AT(b))
#define PLAIN3(name, a, b, c) JOB(name, name(a, b, c), AT(a), AT(b), AT(c))
#define SET_UP(call) JOB(nothing, call, ANY)

static const char path[] = "/nonexistent/a", other[] = "/nonexistent/b";
static char buffer[64];

static void use_paths(void)
{
    struct stat status;
    struct statfs space;
    JOB(open, open(path, O_CREAT | O_WRONLY, 0640), AT(path), ANY, 0640);
    JOB(stat, stat(path, &status), AT(path));
    JOB(lstat, lstat(path, &status), AT(path));
    JOB(newfstatat, fstatat(FD, "a", &status, 0), FD);
    JOB(statfs, statfs(path, &space), AT(path));
    PLAIN2(access, path, R_OK);
    JOB(faccessat, faccessat(FD, path, R_OK, AT_EACCESS), FD, AT(path), R_OK);
    PLAIN2(chmod, path, 0640);
    PLAIN3(chown, path, 7, 8);
    PLAIN3(lchown, path, 7, 8);
    PLAIN2(mkdir, path, 0750);
    PLAIN3(mknod, path, S_IFIFO | 0640, 5);
    PLAIN2(link, path, other);
    PLAIN2(symlink, path, other);
    PLAIN3(readlink, path, buffer, sizeof buffer);
    PLAIN1(unlink, path);
    PLAIN1(rmdir, path);
    PLAIN2(rename, path, other);
    JOB(utime, utime(path, NULL), AT(path));
    JOB(utimes, utimes(path, NULL), AT(path));
    JOB(utimensat, utimensat(FD, path, NULL, 0), FD, AT(path));
    JOB(truncate, truncate(path, 1), AT(path));
    PLAIN1(umount, path);
    DIR *directory;
    SET_UP(directory = opendir("/"));
    JOB(getdents, readdir(directory), dirfd(directory));
}

static void use_descriptors(void)
{
    struct stat status;
    struct statfs space;
    struct timespec no_time = {0};
    struct pollfd polled = {.fd = -1};
    struct epoll_event event;
    struct itimerspec timer = {0};
    sigset_t signals = {0};
    int pair[2];
    JOB(fstat, fstat(STDOUT_FILENO, &status), STDOUT_FILENO);
    JOB(fstatfs, fstatfs(FD, &space), FD);
    JOB(lseek, lseek(FD, 1, SEEK_END), FD, ANY, SEEK_END);
    PLAIN2(fcntl, FD, F_GETFD);
    PLAIN3(fchown, FD, 7, 8);
    JOB(ftruncate, ftruncate(FD, 1), FD);
    JOB(sendfile, sendfile(FD, FD + 1, NULL, 3), FD, FD + 1, 0, 3);
    JOB(fadvise64, posix_fadvise(FD, 0, 0, POSIX_FADV_RANDOM), FD);
    JOB(sync_file_range, sync_file_range(FD, 0, 0, 2), FD, ANY, ANY, 2);
    PLAIN2(dup2, FD, FD + 1);
    PLAIN1(pipe, pair);
    JOB(poll, poll(&polled, 1, 0), AT(&polled), 1);
    JOB(ppoll, ppoll(&polled, 1, &no_time, NULL), AT(&polled), 1);
    JOB(select, select(3, NULL, NULL, NULL, &(struct timeval){0}), 3);
    JOB(epoll_create, epoll_create(1), ANY);
    JOB(epoll_wait, epoll_wait(FD, &event, 1, 5), FD, AT(&event), 1, 5);
    JOB(inotify_init, inotify_init(), ANY);
    JOB(eventfd, eventfd(3, 0), 3);
    JOB(signalfd, signalfd(FD, &signals, 0), FD, AT(&signals));
    JOB(timerfd_gettime, timerfd_gettime(FD, &timer), FD);
    JOB(timerfd_settime, timerfd_settime(FD, 0, &timer, NULL), FD);
    JOB(mq_timedsend, mq_timedsend(FD, buffer, 1, 0, &no_time), FD);
    JOB(send, send(FD, buffer, 3, MSG_DONTWAIT), FD, AT(buffer), 3, MSG_DONTWAIT);
    JOB(recv, recv(FD, buffer, 3, MSG_DONTWAIT), FD, AT(buffer), 3, MSG_DONTWAIT);
    JOB(accept, accept(FD, NULL, NULL), FD);
    JOB(mmap, mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, FD, 0), 0, 4096, PROT_READ, MAP_PRIVATE, FD);
}

static void use_identity(void)
{
    struct rlimit limit;
    uid_t users[3];
    JOB(getuid, getuid(), ANY);
    JOB(getegid, getegid(), ANY);
    PLAIN3(getresuid, users, users + 1, users + 2);
    PLAIN2(getgroups, 0, NULL);
    PLAIN3(setresuid, (uid_t)NO_USER, (uid_t)NO_USER, (uid_t)NO_USER);
    PLAIN2(setregid, (gid_t)NO_USER, (gid_t)NO_USER);
    PLAIN1(setfsuid, (uid_t)NO_USER);
    JOB(getpgrp, getpgrp(), ANY);
    JOB(getrlimit, getrlimit(RLIMIT_NOFILE, &limit), RLIMIT_NOFILE);
    JOB(setrlimit, setrlimit(RLIMIT_NOFILE, &limit), RLIMIT_NOFILE);
}

static void use_time(void)
{
    struct timespec time = {0};
    JOB(nanosleep, nanosleep(&time, NULL), ANY);
    /* The vDSO does not have this clock. */
    JOB(clock_gettime, clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time), CLOCK_THREAD_CPUTIME_ID);
    JOB(clock_getres, clock_getres(CLOCK_THREAD_CPUTIME_ID, &time), CLOCK_THREAD_CPUTIME_ID);
    JOB(settimeofday, settimeofday(&(struct timeval){.tv_sec = -1}, NULL), ANY);
    JOB(adjtimex, adjtimex(&(struct timex){0}), ANY);
    JOB(sched_rr_get_interval, sched_rr_get_interval(0, &time), 0);
    JOB(alarm, alarm(0), ANY);
}

static void ignore(int signal)
{
    (void)signal;
}

static void ignore_with_details(int signal, siginfo_t *details, void *context)
{
    (void)signal, (void)details, (void)context;
}

static void *end_thread(void *unused)
{
    return unused;
}

static pid_t start_process(void)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    return child;
}

static void use_signals_and_threads(void)
{
    const struct sigaction detailed = {.sa_sigaction = ignore_with_details, .sa_flags = SA_SIGINFO};
    const struct itimerval often = {{0, 20000}, {0, 20000}};
    sigset_t signals = {0};
    pthread_t thread;
    pid_t child;
    JOB(signal, signal(SIGUSR1, ignore), SIGUSR1);
    JOB(sigaction, sigaction(SIGALRM, &detailed, NULL), SIGALRM);
    JOB(sigprocmask, sigprocmask(SIG_UNBLOCK, &signals, NULL), SIG_UNBLOCK);
    PLAIN1(sigpending, &signals);
    JOB(fork, child = start_process(), ANY);
    JOB(waitpid, waitpid(child, NULL, 0), child);

    JOB(rare, raise(SIGUSR1) + raise(SIGALRM), ANY);
    /* Under a tracer, an ignored signal interrupts a sleep as a stop does. */
    SET_UP((signal(SIGALRM, SIG_IGN), setitimer(ITIMER_REAL, &often, NULL)));
    JOB(rare, usleep(100000), ANY);
    SET_UP(alarm(0));
    JOB(rare, pthread_create(&thread, NULL, end_thread, NULL) || pthread_join(thread, NULL), ANY);
}

int main(int argc, char **argv)
{
    (void)argv;
    void *volatile block = malloc(1);
    free(block);
    if (argc > 1)
        return 0;
    use_paths();
    use_descriptors();
    use_identity();
    use_time();
    use_signals_and_threads();
    return 0;
}
