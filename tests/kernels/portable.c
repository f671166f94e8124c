/* Ordinary work with files, a thread, a child, a timer and a socket. x86_64 and arm64 make other
 * calls for much of it. */
#include <arpa/inet.h>
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : err(1, "%s", #condition))

static void use_files(void)
{
    char target[8];
    struct stat status;
    CHECK(mkdir("folder", 0700) == 0);
    CHECK(close(creat("folder/a", 0600)) == 0);
    CHECK(chmod("folder/a", 0400) == 0 && access("folder/a", R_OK) == 0);
    CHECK(rename("folder/a", "folder/b") == 0 && symlink("b", "folder/c") == 0);
    CHECK(readlink("folder/c", target, sizeof target) == 1 && stat("folder/c", &status) == 0);
    DIR *folder = opendir("folder");
    CHECK(folder && readdir(folder) && closedir(folder) == 0);
    CHECK(unlink("folder/b") == 0 && unlink("folder/c") == 0 && rmdir("folder") == 0);
}

static void *use_child(void *unused)
{
    int ends[2];
    int status;
    CHECK(pipe(ends) == 0);
    const pid_t child = fork();
    if (child == 0)
        _exit(dup2(ends[1], STDOUT_FILENO) < 0 || write(STDOUT_FILENO, "x", 1) != 1);
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    CHECK(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, -1) == 1);
    return unused;
}

static void use_socket(void)
{
    const int events = epoll_create(1);
    const int datagrams = socket(AF_INET, SOCK_DGRAM, 0);
    struct epoll_event event = {.events = EPOLLOUT};
    CHECK(epoll_ctl(events, EPOLL_CTL_ADD, datagrams, &event) == 0);
    CHECK(epoll_wait(events, &event, 1, -1) == 1);
}

int main(void)
{
    use_files();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, use_child, NULL) == 0 && pthread_join(thread, NULL) == 0);
    use_socket();
    CHECK(alarm(60) == 0 && alarm(0) > 0 && usleep(1000) == 0);
    puts("done");
    return 0;
}
