#include "process/handover.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "cli/json.h"
#include "cli/terminal.h"

/* The specification's "container process state". */
static char *state_message(const struct scbpf_filter *filter)
{
    json_object *message = new_object();
    put_text(message, "ociVersion", "1.1.0");
    append(put(message, "fds", new_array()), json_object_new_string("seccompFd"));
    put_number(message, "pid", (uint64_t)getpid());
    if (scbpf_filter_listener_metadata(filter))
        put_text(message, "metadata", scbpf_filter_listener_metadata(filter));

    json_object *state = put(message, "state", new_object());
    char *id = text_of("scbpf-%d", (int)getpid());
    char *directory = getcwd(NULL, 0);
    put_text(state, "ociVersion", "1.1.0");
    put_text(state, "id", id);
    put_text(state, "status", "creating");
    put_number(state, "pid", (uint64_t)getpid());
    put_text(state, "bundle", directory ? directory : "/");
    const char *json = json_object_to_json_string_ext(message, JSON_C_TO_STRING_NOSLASHESCAPE);
    char *text = need(json ? strdup(json) : NULL);
    free(directory);
    free(id);
    json_object_put(message);
    return text;
}

static bool send_listener(const struct handover *handover, int listener)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof listener)];
    } control = {.space = {0}};
    control.header.cmsg_len = CMSG_LEN(sizeof listener);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), &listener, sizeof listener);
    struct iovec data = {handover->message, strlen(handover->message)};
    struct msghdr message = {.msg_iov = &data,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    while (data.iov_len) {
        const ssize_t sent = sendmsg(handover->socket, &message, MSG_NOSIGNAL);
        if (sent < 0)
            return false;
        data = (struct iovec){(char *)data.iov_base + sent, data.iov_len - (size_t)sent};
        /* The descriptor goes with the first part only. */
        message.msg_controllen = 0;
    }
    return true;
}

static void *wait_and_send(void *data)
{
    struct handover *handover = data;
    while (handover->listener < 0)
        usleep(100);
    if (!send_listener(handover, handover->listener)) {
        complain("cannot send the listener to %s: %s", handover->path, strerror(errno));
        _exit(handover->failure_status);
    }
    /* With our copy gone, a call fails instead of waiting if the agent dies. */
    close(handover->listener);
    close(handover->socket);
    handover->sent = true;
    return NULL;
}

/* The main thread waits by spinning, and under SCHED_FIFO would never yield to an equal. */
static int outrank_caller(pthread_t thread)
{
    struct sched_param own;
    if (sched_getscheduler(0) != SCHED_FIFO || sched_getparam(0, &own) < 0)
        return 0;
    return pthread_setschedprio(thread, own.sched_priority + 1);
}

static int connect_to(int fd, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return ENAMETOOLONG;
    stpcpy(address.sun_path, path);
    return connect(fd, (const struct sockaddr *)&address, sizeof address) < 0 ? errno : 0;
}

bool start_handover(struct handover *handover, const struct scbpf_filter *filter,
                    int failure_status)
{
    *handover = (struct handover){.path = scbpf_filter_listener_path(filter),
                                  .message = state_message(filter),
                                  .failure_status = failure_status,
                                  .listener = -1};
    handover->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int error = handover->socket < 0 ? errno : connect_to(handover->socket, handover->path);
    if (!error)
        error = pthread_create(&handover->thread, NULL, wait_and_send, handover);
    if (!error)
        error = outrank_caller(handover->thread);
    if (error) {
        complain("cannot reach the listener at %s: %s", handover->path, strerror(error));
        free(handover->message);
    }
    return !error;
}

void finish_handover(struct handover *handover, int listener)
{
    handover->listener = listener;
    while (!handover->sent)
        continue;
}
