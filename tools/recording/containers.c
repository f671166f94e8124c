/* Records containers, as the seccomp agent of the OCI specification: a runtime connects, and sends
 * the listener of a filter that notifies it of each call. */
#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "author/draft.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "recording/recording.h"

enum role { SIGNALS, SERVER, CONNECTION, LISTENER };

struct agent {
    struct recording *recording;
    struct arena arena;
    VECTOR(struct pollfd) polled;
    VECTOR(enum role) roles; /* of each of those */
    size_t running;          /* listeners */
    bool is_ending;
};

static void watch(struct agent *agent, int fd, enum role role)
{
    must(PUSH(&agent->arena, &agent->polled, ((struct pollfd){.fd = fd, .events = POLLIN})));
    must(PUSH(&agent->arena, &agent->roles, role));
    agent->running += role == LISTENER;
}

static void forget(struct agent *agent, size_t index)
{
    close(agent->polled.items[index].fd);
    agent->running -= agent->roles.items[index] == LISTENER;
    agent->polled.items[index] = agent->polled.items[--agent->polled.count];
    agent->roles.items[index] = agent->roles.items[--agent->roles.count];
}

/* The C libraries disagree on the type of an ioctl's request. */
static bool is_listener(int fd)
{
    return syscall(SYS_ioctl, fd, SECCOMP_IOCTL_NOTIF_ID_VALID, &(uint64_t){0}) == 0 ||
           errno == ENOENT;
}

/* The container's state is of no use here. Returns false at its end. */
static bool receive(struct agent *agent, int connection)
{
    char state[4096];
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control = {.space = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){state, sizeof state},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    if (recvmsg(connection, &message, MSG_CMSG_CLOEXEC) <= 0)
        return false;
    if (control.header.cmsg_type != SCM_RIGHTS)
        return true;
    int fd;
    memcpy(&fd, CMSG_DATA(&control.header), sizeof fd);
    if (is_listener(fd)) {
        watch(agent, fd, LISTENER);
        complain("recording a container or an exec; %zu now", agent->running);
    } else {
        complain("a client sent a descriptor that is no listener, or Linux is older than 5.9");
        close(fd);
    }
    return true;
}

/* Either step fails if a signal has taken the thread out of its call. */
static void answer(struct agent *agent, int listener)
{
    struct seccomp_notif request = {0};
    if (syscall(SYS_ioctl, listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0)
        return;
    struct seccomp_notif_resp response = {.id = request.id,
                                          .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    syscall(SYS_ioctl, listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
    struct scbpf_call call = {.audit_arch = request.data.arch, .number = (uint32_t)request.data.nr};
    memcpy(call.args, request.data.args, sizeof call.args);
    note_call(agent->recording, &call, ALL_ARGS);
}

static void begin_to_end(struct agent *agent, int signals)
{
    struct signalfd_siginfo info;
    agent->is_ending |= read(signals, &info, sizeof info) > 0;
    if (agent->running)
        complain("%zu still running, and would get ENOSYS without the recorder; the profile is "
                 "written when the last has ended",
                 agent->running);
}

/* Returns false when there is no more to come from it. */
static bool serve(struct agent *agent, struct pollfd ready, enum role role)
{
    if (role == CONNECTION)
        return receive(agent, ready.fd);
    if (role == LISTENER && !(ready.revents & POLLIN))
        return false;
    if (role == LISTENER) {
        answer(agent, ready.fd);
    } else if (role == SIGNALS) {
        begin_to_end(agent, ready.fd);
    } else {
        const int connection = accept4(ready.fd, NULL, NULL, SOCK_CLOEXEC);
        if (connection >= 0)
            watch(agent, connection, CONNECTION);
    }
    return true;
}

/* A listener may still be on its way when the end is asked for. */
static void serve_all(struct agent *agent)
{
    while (poll(agent->polled.items, agent->polled.count,
                agent->is_ending && !agent->running ? 0 : -1))
        for (size_t i = agent->polled.count; i-- > 0;)
            if (agent->polled.items[i].revents &&
                !serve(agent, agent->polled.items[i], agent->roles.items[i]))
                forget(agent, i);
}

/* No other signal may stop or end the agent either, since its containers depend on it. */
static int catch_signals(void)
{
    sigset_t set;
    sigfillset(&set);
    sigprocmask(SIG_BLOCK, &set, NULL);
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGHUP);
    return signalfd(-1, &set, SFD_CLOEXEC);
}

static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* What a recorder that was killed has left. */
static bool is_stale(const struct sockaddr_un *address)
{
    struct stat file;
    const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const bool stale = lstat(address->sun_path, &file) == 0 && S_ISSOCK(file.st_mode) &&
                       connect(probe, (const struct sockaddr *)address, sizeof *address) < 0 &&
                       errno == ECONNREFUSED;
    close(probe);
    return stale;
}

static bool open_server(struct agent *agent, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return !complain("cannot listen at %s: %s", path, strerror(ENAMETOOLONG));
    stpcpy(address.sun_path, path);
    if (is_stale(&address))
        unlink(path);
    const int signals = catch_signals();
    const int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    watch(agent, signals, SIGNALS);
    watch(agent, server, SERVER);
    const mode_t mask = umask(0177);
    const bool listens = signals >= 0 && server >= 0 &&
                         bind(server, (const struct sockaddr *)&address, sizeof address) == 0 &&
                         listen(server, SOMAXCONN) == 0;
    umask(mask);
    return listens || !complain("cannot listen at %s: %s", path, strerror(errno));
}

/* The calls that notify no one, and that the recording must then assume. */
static const uint16_t unwatched[] = {
    /* runc refuses NOTIFY on this, and as the default. */
    NAME_write,
    /* Go and malloc may make these before runc has sent the listener, and would wait for ever. */
    NAME_futex, NAME_sched_yield, NAME_nanosleep, NAME_clock_gettime, NAME_getpid, NAME_tgkill,
    NAME_brk, NAME_mmap, NAME_mmap2, NAME_munmap, NAME_madvise,
    /* A signal gives a notified call EINTR, which these cannot bear. */
    NAME_rt_sigreturn, NAME_sigreturn, NAME_restart_syscall, NAME_exit, NAME_exit_group};

/* clone3 fails as it will under the recorded profile. */
static struct span start_profile(struct arena *arena, const char *path)
{
    static const struct rule notify = {.verdict = SECCOMP_RET_USER_NOTIF};
    static const struct rule absent = {.verdict = SECCOMP_RET_ERRNO | ENOSYS};
    struct profile frame = {.target = scb_abi_native(),
                            .default_verdict = SECCOMP_RET_ALLOW,
                            .loading = {SCBPF_FLAG_SPEC_ALLOW, .listener_path = path}};
    struct rule_list by_name[TABLE_NAME_COUNT] = {0};
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++) {
        if (abi->family != frame.target->family)
            continue;
        frame.abis |= 1U << abi->id;
        for (int name = 0; name < TABLE_NAME_COUNT; name++)
            if (slot_of_index(abi, name) >= 0)
                by_name[name] = (struct rule_list){name == NAME_clone3 ? &absent : &notify, 1};
    }
    for (size_t i = 0; i < COUNT_OF(unwatched); i++)
        by_name[unwatched[i]].count = 0;
    const struct document document = sorted_document(&frame, by_name, arena);
    struct span text;
    must(scb_document_write(&document, arena, &text));
    return text;
}

/* Only the same profile, which a killed recorder has left, may be replaced. */
static bool is_in_the_way(const char *path, struct span profile, struct arena *arena)
{
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno != ENOENT;
    char *text = TAKE(arena, char, profile.size + 1);
    const ssize_t size = read(fd, text, profile.size + 1);
    close(fd);
    return size != (ssize_t)profile.size || memcmp(text, profile.data, profile.size) != 0;
}

static bool offer_and_serve(struct agent *agent, const char *path, const char *profile_path)
{
    const struct span profile = start_profile(&agent->arena, path);
    if (is_in_the_way(profile_path, profile, &agent->arena))
        return !complain("%s is in the way of the profile to start containers with", profile_path);
    if (!write_output(profile_path, profile.data, profile.size))
        return false;
    complain("start containers with the profile %s, and press Ctrl-C when you are done",
             profile_path);
    complain("they run unconfined, and without this recorder their calls fail with ENOSYS");
    allow_many_files();
    serve_all(agent);
    unlink(profile_path);
    return true;
}

bool record_containers(struct recording *recording, const char *socket_path)
{
    struct agent agent = {.recording = recording};
    for (size_t i = 0; i < COUNT_OF(unwatched); i++)
        recording->assumed[unwatched[i]] = true;
    /* The runtime has another working directory. */
    char *directory = socket_path[0] == '/' ? NULL : getcwd(NULL, 0);
    const char *path =
        directory ? TAKE_TEXT(&agent.arena, "%s/%s", directory, socket_path) : socket_path;
    free(directory);
    const char *profile_path = TAKE_TEXT(&agent.arena, "%s.json", path);
    bool served = open_server(&agent, path);
    if (served) {
        served = offer_and_serve(&agent, path, profile_path);
        unlink(path);
    }
    while (agent.polled.count)
        forget(&agent, 0);
    scb_arena_free(&agent.arena);
    return served;
}
