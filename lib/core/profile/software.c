#include "profile/software.h"

#include <string.h>

#include "names/capabilities.h"

/* clang-format off */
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
        {"close", ALWAYS, ANY_ERRNO},
        {"close_range", ALWAYS, ANY_ERRNO},
        {"capset", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"prctl", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"pselect6", WITHOUT_NO_NEW_PRIVS, NO_DENIAL}, /* between create and start */
        {"read", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},     /* likewise */
        {"rt_sigaction", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"rt_sigprocmask", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"setresgid", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"setresuid", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"write", WITHOUT_NO_NEW_PRIVS, NO_DENIAL}}},
    /* runc 1.1.5 and 1.5.1 were run. */
    {.name = "runc", .is_runtime = true, .adds_enosys = true, .needs = {
        {"close", ALWAYS, NO_DENIAL},
        {"fstat", ALWAYS, NO_DENIAL}, /* 1.1.5: only without no_new_privs */
        {"fstatfs", ALWAYS, NO_DENIAL},
        {"futex", ALWAYS, NO_DENIAL}, /* Go's scheduler, in some starts */
        {"getdents64", ALWAYS, NO_DENIAL},
        {"openat", ALWAYS, NO_DENIAL},
        {"rt_sigreturn", ALWAYS, NO_DENIAL}, /* Go's preemption, in some starts */
        {"write", ALWAYS, NO_DENIAL},
        {"statx", ALWAYS, ONLY_ENOSYS}, /* not 1.1.5 */
        {"epoll_ctl", ALWAYS, ANY_ERRNO},
        {"fcntl", ALWAYS, ANY_ERRNO},
        {"getpid", ALWAYS, ANY_ERRNO},
        {"openat2", ALWAYS, ANY_ERRNO},
        {"capget", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"capset", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"chdir", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"getcwd", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"getppid", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"newfstatat", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"prctl", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"read", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"setgid", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"setgroups", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"setuid", WITHOUT_NO_NEW_PRIVS, NO_DENIAL},
        {"close_range", WITHOUT_NO_NEW_PRIVS, ANY_ERRNO},
        {"faccessat2", WITHOUT_NO_NEW_PRIVS, ANY_ERRNO},
        {"fchown", WITHOUT_NO_NEW_PRIVS, ANY_ERRNO},
        {"tgkill", WITHOUT_NO_NEW_PRIVS, ANY_ERRNO}}},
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
