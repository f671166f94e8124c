#include "software/software.h"

#include <string.h>

#include "names/capabilities.h"

#define ON(abi) (1U << ABI_##abi)

/* Go's encoding/json reads the file, and writes the bundle without its empty lists. */
#define GO_ENGINE (REFUSES_BYTE_ORDER_MARK | REFUSES_LAX_JSON | DROPS_EMPTY_FLAGS)

/* clang-format off */
static const struct software known[] = {
    /* moby at 1086671, oci/caps/defaults.go; moby/profiles, seccomp 0.3.0. */
    {.name = "docker", .capabilities = DOCKER_CAPABILITIES,
     .quirks = GO_ENGINE | IGNORES_ERRNO_NAMES | REFUSES_BOTH_FORMS | CHECKS_UNSELECTED |
         PARSES_MIN_KERNEL | PARSES_COMMENTS,
     .arch_map_abis = ON(X86_64) | ON(X86) | ON(AARCH64) | ON(ARM) | ON(MIPS64) | ON(MIPS64N32) |
         ON(MIPSEL) | ON(MIPSEL64) | ON(MIPSEL64N32) | ON(PPC) | ON(PPC64) | ON(PPC64LE) |
         ON(RISCV64) | ON(S390) | ON(S390X) | ON(LOONGARCH64)},
    /* containers/common at f437c58, pkg/config/default.go and pkg/seccomp/. */
    {.name = "podman",
     .capabilities = DOCKER_CAPABILITIES &
         ~(CAPABILITY(AUDIT_WRITE) | CAPABILITY(MKNOD) | CAPABILITY(NET_RAW)),
     .quirks = GO_ENGINE | IGNORES_MIN_KERNEL | REFUSES_BOTH_FORMS | DROPS_NAMELESS_RULES |
         SPELLS_AS_PODMAN | PARSES_COMMENTS | KNOWS_FEWER_ERRNOS,
     .arch_map_abis = ON(X86_64) | ON(AARCH64) | ON(MIPS64) | ON(MIPS64N32) | ON(MIPSEL64) |
         ON(MIPSEL64N32) | ON(S390X)},
    /* containerd at 301026e, pkg/oci/spec.go and contrib/seccomp/seccomp.go. */
    {.name = "containerd", .capabilities = DOCKER_CAPABILITIES,
     .quirks = GO_ENGINE | IGNORES_TEMPLATES},
    /* The kubelet leaves a file to the node's engine, which is taken to be containerd. */
    {.name = "kubernetes", .capabilities = DOCKER_CAPABILITIES,
     .quirks = GO_ENGINE | IGNORES_TEMPLATES | HAS_OPERATOR_SCHEMA,
     .unknown_abis = ON(LOONGARCH64) | ON(M68K) | ON(SH) | ON(SHEB)},

    /* What the runtimes need is in needs.c.
     * crun 1.8.1, 1.27 and 1.28 were run, and 1.29.1 read. */
    {.name = "crun", .is_runtime = true,
     .quirks = REFUSES_BYTE_ORDER_MARK | ONCE_REFUSED_LAX_JSON | IGNORES_OTHER_CASE |
         IGNORES_TEMPLATES | NEEDS_NAMES | REFUSES_IDLE_ERRNO | READS_SIX_CONDITIONS |
         ONCE_TOOK_FIRST_KEY | REFUSES_LAST_ERRNO | LISTENS_IF_PATH | LOSES_FILTER_TO_NULL_RULE},
    /* runc 1.1.5, 1.3.3, 1.4.1 and 1.6.1 were run. */
    {.name = "runc", .is_runtime = true,
     .quirks = REFUSES_BYTE_ORDER_MARK | REFUSES_LAX_JSON | IGNORES_TEMPLATES |
         NEEDS_ABI_CONSTANTS | REFUSES_EMPTY_NAME | RESTRICTS_NOTIFY | ONCE_REFUSED_FLAGS |
         REFUSES_IDLE_ERRNO | REFUSES_LAST_ERRNO | LISTENS_IF_NOTIFY,
     .unknown_abis = ON(PARISC) | ON(PARISC64) | ON(M68K) | ON(SH) | ON(SHEB),
     .adds_enosys = true},
};
/* clang-format on */

/* containers/common, pkg/seccomp/errno_list.go. */
static const char fewer_errnos[] =
    " E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EAFNOSUPPORT EAGAIN EALREADY EBADF EBADMSG EBUSY"
    " ECANCELED ECHILD ECONNABORTED ECONNREFUSED ECONNRESET EDEADLK EDESTADDRREQ EDOM EDQUOT EEXIST"
    " EFAULT EFBIG EHOSTDOWN EHOSTUNREACH EIDRM EILSEQ EINPROGRESS EINVAL EIO EISCONN EISDIR ELOOP"
    " EMEDIUMTYPE EMFILE EMLINK EMSGSIZE ENAMETOOLONG ENETDOWN ENETRESET ENETUNREACH ENFILE ENOBUFS"
    " ENODEV ENOENT ENOEXEC ENOLCK ENOMEDIUM ENOMEM ENOMSG ENOPROTOOPT ENOSPC ENOSYS ENOTBLK"
    " ENOTCONN ENOTDIR ENOTEMPTY ENOTRECOVERABLE ENOTSOCK ENOTSUP ENOTTY ENXIO EOPNOTSUPP EOVERFLOW"
    " EOWNERDEAD EPERM EPFNOSUPPORT EPIPE EPROTONOSUPPORT EPROTOTYPE ERANGE EREMOTE EROFS ESHUTDOWN"
    " ESOCKTNOSUPPORT ESPIPE ESRCH ESTALE ETIMEDOUT ETOOMANYREFS ETXTBSY EUSERS EXDEV ";

bool scb_knows_errno(const struct software *engine, const char *name)
{
    if (!has_quirk(engine, KNOWS_FEWER_ERRNOS) || !name[strspn(name, "0123456789")])
        return true;
    struct text word = {0};
    scb_append(&word, " %s ", name);
    return strstr(fewer_errnos, word.chars) != NULL;
}

struct software scb_any_runtime(void)
{
    struct software any = {
        .name = "any runtime", .is_runtime = true, .quirks = ~0U, .unknown_abis = ~0U};
    for (const struct software *each = known; each < known + COUNT_OF(known); each++) {
        if (each->is_runtime) {
            any.quirks &= each->quirks;
            any.unknown_abis &= each->unknown_abis;
        }
    }
    return any;
}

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
