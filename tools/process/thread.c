#include "process/thread.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "cli/terminal.h"

static FILE *open_in_proc(pid_t id, const char *name)
{
    char path[64];
    if (id)
        snprintf(path, sizeof path, "/proc/%d/%s", id, name);
    else
        snprintf(path, sizeof path, "/proc/self/%s", name);
    return fopen(path, "re");
}

static void read_field(const char *line, const char *key, int *value)
{
    if (strncmp(line, key, strlen(key)) == 0)
        *value = (int)strtol(line + strlen(key), NULL, 10);
}

static void read_wide_field(const char *line, const char *key, int base, unsigned long long *value)
{
    if (strncmp(line, key, strlen(key)) == 0)
        *value = strtoull(line + strlen(key), NULL, base);
}

bool read_status(pid_t id, struct status *status)
{
    *status = (struct status){.mode = -1, .filters = -1, .tracer = -1};
    FILE *stream = open_in_proc(id, "status");
    if (!stream)
        return false;
    for (char line[256]; fgets(line, sizeof line, stream);) {
        sscanf(line, "State: %c", &status->state);
        read_field(line, "Seccomp:", &status->mode);
        read_field(line, "Seccomp_filters:", &status->filters);
        read_field(line, "TracerPid:", &status->tracer);
        read_wide_field(line, "CapEff:", 16, &status->capabilities);
        read_wide_field(line, "voluntary_ctxt_switches:", 10, &status->sleeps);
    }
    fclose(stream);
    errno = ESRCH;
    return status->state != 0;
}

pid_t find_sibling(pid_t id, const struct status *status,
                   bool (*matches)(const struct status *first, pid_t id,
                                   const struct status *sibling))
{
    char *path = text_of("/proc/%d/task", id);
    DIR *threads = opendir(path);
    free(path);
    if (!threads)
        return 0;
    pid_t found = 0;
    for (const struct dirent *entry; !found && (entry = readdir(threads));) {
        const pid_t other = (pid_t)strtol(entry->d_name, NULL, 10);
        struct status sibling;
        if (other && other != id && read_status(other, &sibling) && sibling.state != 'Z' &&
            matches(status, other, &sibling))
            found = other;
    }
    closedir(threads);
    return found;
}

unsigned long long ticks_of_thread(pid_t id)
{
    enum { FIELDS_BEFORE_TIMES = 12 }; /* from the end of the name */
    char name[32];
    snprintf(name, sizeof name, "task/%d/stat", id);
    FILE *stream = open_in_proc(id, name);
    if (!stream)
        return 0;
    char line[512] = "";
    char *at = fread(line, 1, sizeof line - 1, stream) ? strrchr(line, ')') : NULL;
    fclose(stream);
    for (int i = 0; at && i < FIELDS_BEFORE_TIMES; i++)
        at = strchr(at + 1, ' ');
    if (!at)
        return 0;
    const unsigned long long in_program = strtoull(at, &at, 10);
    return in_program + strtoull(at, NULL, 10);
}

/* The auxiliary vector starts with a small tag. In a 32-bit one, its value shares those 8 bytes. */
unsigned bits_of_thread(pid_t id)
{
    FILE *stream = open_in_proc(id, "auxv");
    uint64_t start = 0;
    const bool known = stream && fread(&start, sizeof start, 1, stream) == 1;
    if (stream)
        fclose(stream);
    if (!known)
        return scbpf_abi_find(NULL)->bits;
    return start > UINT32_MAX ? 32 : 64;
}

/* Related ABIs of one word size, such as x86 and x32, have no number in common. */
static const char *name_of_call(pid_t id, uint32_t number)
{
    const unsigned bits = bits_of_thread(id);
    const struct scbpf_abi *abi;
    for (size_t i = 0; (abi = scbpf_abi_at(i)); i++) {
        const char *name = scbpf_syscall_name(abi, number);
        if (name && abi->bits == bits && scbpf_abi_related(abi, scbpf_abi_find(NULL)))
            return name;
    }
    return "";
}

const char *read_current_call(pid_t id, struct scbpf_call *call)
{
    *call = (struct scbpf_call){0};
    FILE *stream = open_in_proc(id, "syscall");
    if (!stream)
        return "";
    char line[256];
    const bool known = fgets(line, sizeof line, stream);
    fclose(stream);
    if (!known || line[0] == '-')
        return "";
    if (strcmp(line, "running\n") == 0)
        return NULL;
    char *at;
    call->number = (uint32_t)strtoul(line, &at, 10);
    for (size_t i = 0; i < 6; i++)
        call->args[i] = strtoull(at, &at, 16);
    return name_of_call(id, call->number);
}

long trace(long request, pid_t id, unsigned long address, unsigned long data)
{
    return syscall(SYS_ptrace, request, (long)id, address, data);
}

bool read_syscall_info(pid_t id, struct syscall_info *info)
{
    enum { GET_SYSCALL_INFO = 0x420e };
    *info = (struct syscall_info){0};
    return trace(GET_SYSCALL_INFO, id, sizeof *info, (uintptr_t)info) > 0;
}

bool is_group_stop(int stop)
{
    return stop >> 16 == PTRACE_EVENT_STOP && WSTOPSIG(stop) != SIGTRAP;
}

int await_stop(pid_t id, bool or_sleep, int *stop)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    /* No signal comes if the command was started with SIGCHLD ignored, so look often. */
    const struct timespec millisecond = {0, 1000000};
    for (int looks = 0; looks < MOST_LOOKS; looks++) {
        const pid_t found = waitpid(id, stop, __WALL | WNOHANG);
        if (found)
            return found > 0 && WIFSTOPPED(*stop) ? 0 : ESRCH;
        struct status status;
        if (or_sleep && read_status(id, &status) && status.state == 'S')
            return EAGAIN;
        sigtimedwait(&child, NULL, &millisecond);
    }
    return ETIMEDOUT;
}
