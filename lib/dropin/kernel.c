#include "dropin/kernel.h"

#include <scbpf.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "argument_table.h"
#include "bpf/load.h"
#include "compiler/version.h"
#include "dropin/interface.h"
#include "names/libseccomp_version.h"
#include "names/verdict.h"

enum { HIGHEST_LEVEL = 7 };
enum answer { UNASKED, ABSENT, PRESENT };

static const uint8_t level_of[FEATURE_COUNT] = {
    [FEATURE_SYSCALL] = 2,      [FEATURE_TSYNC] = 2,        [FEATURE_LOG_FLAG] = 3,
    [FEATURE_LOG_ACTION] = 3,   [FEATURE_KILL_PROCESS] = 3, [FEATURE_SPEC_ALLOW] = 4,
    [FEATURE_LISTENER] = 5,     [FEATURE_NOTIFY] = 5,       [FEATURE_TSYNC_ESRCH] = 6,
    [FEATURE_WAIT_KILLABLE] = 7};

/* Threads that ask at the same time store the same answers. */
static _Atomic uint8_t answers[FEATURE_COUNT];
static _Atomic unsigned api_level;
static _Atomic int listener = -1;

/* The kernel checks the flags before it reads the program. It refuses an address that no process
 * can have at once, whereas NULL would cost a page fault. */
static bool takes_flags(uint32_t flags)
{
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, -1L) < 0 && errno == EFAULT;
}

static bool knows_action(uint32_t action)
{
    return syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &action) == 0;
}

/* These are the calls that libseccomp makes, so a filter that lets it run lets this run. */
static bool ask(enum feature feature)
{
    if (feature == FEATURE_SYSCALL)
        return syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) < 0 && errno == EINVAL;
    if (!scb_kernel_has(FEATURE_SYSCALL))
        return false;
    switch (feature) {
    case FEATURE_TSYNC:
        return takes_flags(SCBPF_FLAG_TSYNC);
    case FEATURE_LOG_FLAG:
        return takes_flags(SCBPF_FLAG_LOG);
    case FEATURE_LOG_ACTION:
        return knows_action(SECCOMP_RET_LOG);
    case FEATURE_KILL_PROCESS:
        return knows_action(SECCOMP_RET_KILL_PROCESS);
    case FEATURE_SPEC_ALLOW:
        return takes_flags(SCBPF_FLAG_SPEC_ALLOW);
    case FEATURE_LISTENER:
        return takes_flags(SCBPF_FLAG_NEW_LISTENER);
    case FEATURE_NOTIFY:
        return syscall(SYS_seccomp, SECCOMP_GET_NOTIF_SIZES, 0, &(struct seccomp_notif_sizes){0}) ==
               0;
    case FEATURE_TSYNC_ESRCH:
        return takes_flags(FLAG_TSYNC_ESRCH);
    default:
        return scb_kernel_has(FEATURE_LISTENER) &&
               takes_flags(SCBPF_FLAG_NEW_LISTENER | SCBPF_FLAG_WAIT_KILLABLE_RECV);
    }
}

bool scb_kernel_has(enum feature feature)
{
    uint8_t answer = answers[feature]; /* read once: another thread may forget it meanwhile */
    if (answer == UNASKED) {
        answer = ask(feature) ? PRESENT : ABSENT;
        answers[feature] = answer;
    }
    return answer == PRESENT;
}

bool scb_kernel_takes(uint32_t action)
{
    switch (action) {
    case SECCOMP_RET_ALLOW:
    case SECCOMP_RET_KILL_THREAD:
    case SECCOMP_RET_TRAP:
        return true;
    case SECCOMP_RET_LOG:
        return scb_kernel_has(FEATURE_LOG_ACTION);
    case SECCOMP_RET_KILL_PROCESS:
        return scb_kernel_has(FEATURE_KILL_PROCESS);
    case SECCOMP_RET_USER_NOTIF:
        return scb_kernel_has(FEATURE_NOTIFY);
    default:
        /* libseccomp stops one short of the kernel's highest errno. */
        return action_of(action) == SECCOMP_RET_TRACE ||
               (action_of(action) == SECCOMP_RET_ERRNO && (action & SECCOMP_RET_DATA) < 4095);
    }
}

int scb_listener(void)
{
    return listener;
}

void scb_set_listener(int fd)
{
    listener = fd;
}

void scb_kernel_forget(void)
{
    int fd = atomic_exchange(&listener, -1);
    close_fd(&fd);
    for (size_t feature = 0; feature < FEATURE_COUNT; feature++)
        answers[feature] = UNASKED;
}

unsigned seccomp_api_get(void)
{
    if (api_level)
        return api_level;
    enum feature feature = 0;
    while (feature < FEATURE_COUNT && scb_kernel_has(feature))
        feature++;
    const unsigned level = feature == FEATURE_COUNT ? HIGHEST_LEVEL : level_of[feature] - 1U;
    api_level = level;
    return level;
}

int seccomp_api_set(unsigned level)
{
    if (level < 1 || level > HIGHEST_LEVEL)
        return -EINVAL;
    for (size_t feature = 0; feature < FEATURE_COUNT; feature++)
        answers[feature] = level >= level_of[feature] ? PRESENT : ABSENT;
    api_level = level;
    return 0;
}

/* crun keys its own cache on this, so it changes whenever the programs may. */
const struct scmp_version *seccomp_version(void)
{
    enum { TABLES = (TABLE_DIGEST + ARGUMENTS_DIGEST) % DROP_IN_MICRO };
    static const struct scmp_version version = {2, 6, DROP_IN_MICRO * GENERATOR_VERSION + TABLES};
    return &version;
}
