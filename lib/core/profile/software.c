#include "profile/software.h"

#include <string.h>

#include "names/capabilities.h"

/* clang-format off */
#define NEED(syscall, occasion, tolerance) {syscall, occasion, tolerance, {""}}

static const struct software known[] = {
    /* moby at 1086671, oci/caps/defaults.go. */
    {.name = "docker", .capabilities = DOCKER_CAPABILITIES},
    /* containers/common 0.65, pkg/config/default.go. */
    {.name = "podman",
     .capabilities = DOCKER_CAPABILITIES &
         ~(CAPABILITY(AUDIT_WRITE) | CAPABILITY(MKNOD) | CAPABILITY(NET_RAW))},
    /* containerd, defaultUnixCaps() in oci/spec.go. */
    {.name = "containerd", .capabilities = DOCKER_CAPABILITIES},
    /* The kubelet leaves the default to the node's engine, which is taken to be containerd. */
    {.name = "kubernetes", .capabilities = DOCKER_CAPABILITIES},

    /* The runtimes' needs are measured: see "What a runtime needs" in docs/audit.md.
     * crun 1.8.1 was run, and 1.29.1 read. */
    {.name = "crun", .is_runtime = true, .needs = {
        NEED("close", ALWAYS, ANY_ERRNO),
        NEED("close_range", ALWAYS, ANY_ERRNO),
        NEED("capset", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("prctl", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("pselect6", WITHOUT_NO_NEW_PRIVS, NO_DENIAL), /* between create and start */
        NEED("read", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),     /* likewise */
        NEED("rt_sigaction", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("rt_sigprocmask", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("setresgid", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("setresuid", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("write", WITHOUT_NO_NEW_PRIVS, NO_DENIAL)}},
    /* runc 1.1.5 and 1.5.1 were run. */
    {.name = "runc", .is_runtime = true, .adds_enosys = true, .needs = {
        NEED("close", ALWAYS, NO_DENIAL),
        NEED("fcntl", ALWAYS, NO_DENIAL), /* not 1.1.5 */
        NEED("fstat", ALWAYS, NO_DENIAL), /* 1.1.5: only without no_new_privs */
        NEED("fstatfs", ALWAYS, NO_DENIAL),
        NEED("futex", ALWAYS, NO_DENIAL), /* Go's scheduler, in some starts */
        NEED("getdents64", ALWAYS, NO_DENIAL),
        NEED("openat", ALWAYS, NO_DENIAL),
        NEED("rt_sigreturn", ALWAYS, NO_DENIAL), /* Go's preemption, in some starts */
        NEED("write", ALWAYS, NO_DENIAL),
        NEED("statx", ALWAYS, ONLY_ENOSYS), /* not 1.1.5 */
        NEED("epoll_ctl", ALWAYS, ANY_ERRNO),
        NEED("getpid", ALWAYS, ANY_ERRNO),
        {"openat2", ALWAYS, ANY_ERRNO, {"readlinkat"}}, /* not 1.1.5 */
        NEED("capget", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("capset", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("chdir", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("getcwd", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("getppid", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("newfstatat", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("prctl", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("read", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("setgid", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("setgroups", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("setuid", WITHOUT_NO_NEW_PRIVS, NO_DENIAL),
        NEED("close_range", WITHOUT_NO_NEW_PRIVS, ANY_ERRNO),
        {"faccessat2", WITHOUT_NO_NEW_PRIVS, ANY_ERRNO, {"faccessat", "geteuid"}},
        NEED("fchown", WITHOUT_NO_NEW_PRIVS, ANY_ERRNO),
        NEED("tgkill", WITHOUT_NO_NEW_PRIVS, ANY_ERRNO)}},
};
/* clang-format on */

static const struct software *find(const char *name, size_t length)
{
    for (const struct software *each = known; each < known + COUNT_OF(known); each++)
        if (strlen(each->name) == length && memcmp(each->name, name, length) == 0)
            return each;
    return NULL;
}

static int refuse(const char *names, struct report *report)
{
    struct text choices[2] = {0};
    for (const struct software *each = known; each < known + COUNT_OF(known); each++) {
        struct text *list = &choices[each->is_runtime];
        scb_append(list, "%s%s", list->length ? ", " : "", each->name);
    }
    return FAIL(report, CODE_BAD_ARGUMENT, NULL,
                "a profile is for an engine (%s), a runtime (%s) or one of each, not for %s",
                choices[0].chars, choices[1].chars, scb_quote(names).chars);
}

int scb_receivers_read(struct receivers *receivers, const char *names, struct report *report)
{
    *receivers = (struct receivers){0};
    for (const char *name = names;; name++) {
        const size_t length = strcspn(name, ",");
        const struct software *found = find(name, length);
        if (!found)
            return refuse(names, report);
        const struct software **place =
            found->is_runtime ? &receivers->runtime : &receivers->engine;
        if (*place)
            return refuse(names, report);
        *place = found;
        name += length;
        if (!*name)
            return 0;
    }
}
