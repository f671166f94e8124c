/* docs/internals/testing.md says how these were measured, and on which versions. */
#include "software/needs.h"

#include <errno.h>
#include <string.h>

#include "names/syscalls.h"
#include "names/verdict.h"

enum who {
    CRUN,
    CRUN_NEWER,
    CRUN_NO_CLOSE_RANGE,
    RUNC,
    RUNC_OLDER,
    RUNC_NEWER,
    RUNC_CACHING_OPENAT2,
    RUNC_LIBPATHRS
};

static const struct {
    char runtime[5], versions[36];
} builds[] = {
    [CRUN] = {"crun", ""},
    [CRUN_NEWER] = {"crun", "after 1.8.1"},
    /* The call fails, or is left out of the build, as in conda-forge's 1.27. */
    [CRUN_NO_CLOSE_RANGE] = {"crun", "after 1.8.1, without close_range"},
    [RUNC] = {"runc", ""},
    [RUNC_OLDER] = {"runc", "1.1.5"},
    /* They reach /proc through filepath-securejoin 0.5.1 or later. */
    [RUNC_NEWER] = {"runc", "1.2.8, 1.3.3 and later"},
    /* 0.5.1 remembers that openat2 worked before the filter was loaded. */
    [RUNC_CACHING_OPENAT2] = {"runc", "1.2.8 and 1.3.3"},
    /* What `make` builds by default. */
    [RUNC_LIBPATHRS] = {"runc", "1.5 and later with libpathrs"},
};

/* It holds no pointer, so that the table costs nothing when the library is loaded. */
struct row {
    uint8_t who, occasion, tolerance;
    char syscall[16]; /* as on x86_64 */
    char purpose[36];
    char fallback[11];
};

#define NO_NNP WITHOUT_NO_NEW_PRIVS
#define EXEC_NO_NNP (IN_EXEC | WITHOUT_NO_NEW_PRIVS)

/* clang-format off */
static const struct row rows[] = {
    {CRUN,                 ALWAYS,      ANY_ERRNO,   "close",          "to close its descriptors", ""},
    {CRUN_NEWER,           ALWAYS,      ANY_ERRNO,   "close_range",    "to close its descriptors", ""},
    {CRUN_NO_CLOSE_RANGE,  ALWAYS,      ANY_ERRNO,   "fcntl",          "to list its descriptors", ""},
    {CRUN_NO_CLOSE_RANGE,  ALWAYS,      ANY_ERRNO,   "fstat",          "to list its descriptors", ""},
    {CRUN_NO_CLOSE_RANGE,  ALWAYS,      ANY_ERRNO,   "fstatfs",        "to list its descriptors", ""},
    {CRUN_NO_CLOSE_RANGE,  ALWAYS,      ANY_ERRNO,   "getdents64",     "to list its descriptors", ""},
    {CRUN_NO_CLOSE_RANGE,  ALWAYS,      ANY_ERRNO,   "newfstatat",     "to list its descriptors", ""},
    {CRUN_NO_CLOSE_RANGE,  ALWAYS,      ANY_ERRNO,   "openat",         "to list its descriptors", ""},
    {CRUN,                 NO_NNP,      NO_DENIAL,   "capset",         "to drop capabilities", ""},
    {CRUN,                 NO_NNP,      NO_DENIAL,   "prctl",          "to drop capabilities", ""},
    {CRUN,                 NO_NNP,      NO_DENIAL,   "pselect6",       "to wait between create and start", ""},
    {CRUN,                 NO_NNP,      NO_DENIAL,   "read",           "to wait between create and start", ""},
    {CRUN,                 NO_NNP,      NO_DENIAL,   "rt_sigaction",   "to reset the signals", ""},
    {CRUN,                 NO_NNP,      NO_DENIAL,   "rt_sigprocmask", "to reset the signals", ""},
    {CRUN,                 NO_NNP,      NO_DENIAL,   "setresgid",      "to change the user", ""},
    {CRUN,                 NO_NNP,      NO_DENIAL,   "setresuid",      "to change the user", ""},
    {CRUN,                 NO_NNP,      NO_DENIAL,   "write",          "to say that it is ready", ""},
    {CRUN,                 IN_EXEC,     ANY_ERRNO,   "umask",          "to set the process's mask", ""},
    {CRUN,                 IN_EXEC,     NO_DENIAL,   "write",          "to say that it is ready", ""},
    {CRUN,                 EXEC_NO_NNP, ONLY_EPERM,  "fchown",         "to give the user its streams", ""},
    {CRUN,                 EXEC_NO_NNP, ANY_ERRNO,   "ioctl",          "to see whether it has a terminal", ""},
    {CRUN,                 EXEC_NO_NNP, NO_DENIAL,   "openat",         "to see whether it may set groups", ""},
    {CRUN,                 EXEC_NO_NNP, NO_DENIAL,   "setgroups",      "to change the user", ""},
    {CRUN,                 EXEC_NO_NNP, NO_DENIAL,   "statx",          "to see whether it may set groups", ""},
    {CRUN_NEWER,           EXEC_NO_NNP, NO_DENIAL,   "fstat",          "to see whether it may set groups", ""},

    {RUNC,                 ALWAYS,      NO_DENIAL,   "close",          "to close its descriptors", ""},
    {RUNC,                 ALWAYS,      ANY_ERRNO,   "epoll_ctl",      "for Go's poller", ""},
    {RUNC,                 ALWAYS,      NO_DENIAL,   "fstatfs",        "to check /proc", ""},
    {RUNC,                 ALWAYS,      NO_DENIAL,   "futex",          "for Go's scheduler, in some starts", ""},
    {RUNC,                 ALWAYS,      NO_DENIAL,   "getdents64",     "to list its descriptors", ""},
    {RUNC,                 ALWAYS,      ANY_ERRNO,   "getpid",         "to tell hooks the pid", ""},
    {RUNC,                 ALWAYS,      NO_DENIAL,   "mmap",           "for Go's heap, in some starts", ""},
    {RUNC,                 ALWAYS,      NO_DENIAL,   "openat",         "to wait between create and start", ""},
    {RUNC,                 ALWAYS,      NO_DENIAL,   "rt_sigreturn",   "for Go's scheduler, in some starts", ""},
    {RUNC,                 ALWAYS,      NO_DENIAL,   "write",          "to wait between create and start", ""},
    {RUNC_NEWER,           ALWAYS,      ANY_ERRNO,   "fcntl",          "to copy a descriptor", ""},
    {RUNC_NEWER,           ALWAYS,      NO_DENIAL,   "fstat",          "to check /proc", ""},
    {RUNC_NEWER,           ALWAYS,      ANY_ERRNO,   "openat2",        "to open files in /proc", "readlinkat"},
    {RUNC_NEWER,           ALWAYS,      NO_DENIAL,   "statx",          "to check /proc", ""},
    {RUNC_CACHING_OPENAT2, ALWAYS,      NO_DENIAL,   "openat2",        "to open files in /proc", ""},
    {RUNC_LIBPATHRS,       ALWAYS,      NO_DENIAL,   "faccessat2",     "to find its thread in /proc", ""},
    {RUNC_LIBPATHRS,       ALWAYS,      NO_DENIAL,   "fcntl",          "to copy a descriptor", ""},
    {RUNC_LIBPATHRS,       ALWAYS,      ANY_ERRNO,   "gettid",         "to find its thread in /proc", ""},
    {RUNC_LIBPATHRS,       ALWAYS,      NO_DENIAL,   "newfstatat",     "to check /proc", ""},
    {RUNC_LIBPATHRS,       ALWAYS,      ANY_ERRNO,   "readlink",       "to name a descriptor", ""},
    {RUNC_LIBPATHRS,       ALWAYS,      NO_DENIAL,   "readlinkat",     "to open files in /proc", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "capget",         "to drop capabilities", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "capset",         "to drop capabilities", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "chdir",          "to enter the working directory", ""},
    {RUNC,                 NO_NNP,      ANY_ERRNO,   "faccessat2",     "to find the program", ""},
    {RUNC,                 NO_NNP,      ONLY_EPERM,  "fchown",         "to give the user its streams", ""},
    {RUNC,                 NO_NNP,      ANY_ERRNO,   "fcntl",          "to close its descriptors", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "fstat",          "to give the user its streams", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "getcwd",         "to check the working directory", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "getppid",        "to see that its parent lives", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "newfstatat",     "to find the program", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "prctl",          "to drop capabilities", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "read",           "to see whether it may set groups", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "setgid",         "to change the user", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "setgroups",      "to change the user", ""},
    {RUNC,                 NO_NNP,      NO_DENIAL,   "setuid",         "to change the user", ""},
    {RUNC,                 NO_NNP,      ANY_ERRNO,   "tgkill",         "to change the user of each thread", ""},
    {RUNC_OLDER,           NO_NNP,      ANY_ERRNO,   "faccessat2",     "to find the program", "faccessat"},
    {RUNC_NEWER,           NO_NNP,      ANY_ERRNO,   "close_range",    "to close its descriptors", ""},
    {RUNC_LIBPATHRS,       EXEC_NO_NNP, NO_DENIAL,   "uname",          "to learn the kernel's version", ""},
};
/* clang-format on */

_Static_assert(COUNT_OF(rows) <= NEEDS_LIMIT, "all the needs fit");

/* A 32-bit ABI has calls such as setuid32 and fstat64, which programs make in place of the old. */
static int name_on(const struct abi *abi, const char *syscall)
{
    static const char suffixes[][3] = {"32", "64", ""};
    if (strcmp(syscall, "mmap") == 0 && slot_of_index(abi, NAME_mmap2) >= 0)
        return NAME_mmap2;
    if (strcmp(syscall, "newfstatat") == 0 && slot_of_index(abi, NAME_fstatat64) >= 0)
        return NAME_fstatat64;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        struct text text = {0};
        scb_append(&text, "%s%s", syscall, suffixes[i]);
        const int name = scb_name_index(abi, text.chars);
        if (slot_of_index(abi, name) >= 0)
            return name;
    }
    return -1;
}

struct runtime_needs scb_runtime_needs(const struct abi *abi, const char *runtime)
{
    struct runtime_needs needs = {0};
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (runtime && strcmp(runtime, builds[row->who].runtime) != 0)
            continue;
        const int name = name_on(abi, row->syscall);
        if (name >= 0)
            needs.items[needs.count++] = (struct runtime_need){
                .name = (uint32_t)name,
                .runtime = builds[row->who].runtime,
                .versions = builds[row->who].versions,
                .purpose = row->purpose,
                .occasion = row->occasion,
                .tolerance = row->tolerance,
                .fallback = *row->fallback ? name_on(abi, row->fallback) : -1};
    }
    return needs;
}

bool scb_need_survives(const struct runtime_need *need, uint32_t denial)
{
    if (need->tolerance == ONLY_EPERM)
        return denial == (SECCOMP_RET_ERRNO | EPERM);
    return need->tolerance == ANY_ERRNO && action_of(denial) == SECCOMP_RET_ERRNO;
}

struct runtime_needs scb_allow_list_needs(const struct abi *abi, uint32_t denial)
{
    struct runtime_needs needs = scb_runtime_needs(abi, NULL);
    bool is_kept[TABLE_NAME_COUNT] = {0};
    size_t kept = 0;
    for (size_t i = 0; i < needs.count; i++) {
        const struct runtime_need need = needs.items[i];
        if (is_kept[need.name] || (need.fallback < 0 && scb_need_survives(&need, denial)))
            continue;
        is_kept[need.name] = true;
        needs.items[kept++] = need;
    }
    needs.count = kept;
    return needs;
}

struct text scb_need_reason(const struct runtime_need *need)
{
    struct text text = {0};
    scb_append(&text, "%s", need->runtime);
    if (*need->versions)
        scb_append(&text, " (%s)", need->versions);
    scb_append(&text, " calls it %s", need->purpose);
    return text;
}
