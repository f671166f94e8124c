#include "software/target.h"

#include <sys/utsname.h>

#include "base/sized.h"
#include "names/capabilities.h"

static const char *read_part(const char *text, uint32_t *part)
{
    const char *start = text;
    for (*part = 0; *text >= '0' && *text <= '9' && *part <= UINT16_MAX; text++)
        *part = *part * 10 + (uint32_t)(*text - '0');
    return text == start || *part > UINT16_MAX ? NULL : text;
}

bool scb_kernel_version(const char *text, uint32_t *version)
{
    uint32_t major;
    uint32_t minor;
    text = read_part(text, &major);
    if (!text || *text != '.' || !read_part(text + 1, &minor))
        return false;
    *version = major << 16 | minor;
    return true;
}

static int resolve_kernel(struct target *target, const char *version, struct report *report)
{
    struct utsname host;
    if (!version)
        version = uname(&host) == 0 ? host.release : "";
    if (!scb_kernel_version(version, &target->kernel))
        return FAIL(report, CODE_BAD_ARGUMENT, NULL,
                    "the kernel version is %s, not of the form 6.1", scb_quote(version).chars);
    return 0;
}

static int resolve_capabilities(struct target *target, const char *const *names,
                                struct report *report)
{
    target->capabilities_given = names != NULL;
    const struct software *engine = target->receivers.engine;
    const uint64_t by_default = engine ? engine->capabilities : DOCKER_CAPABILITIES;
    target->capabilities = names ? 0 : by_default;
    for (; names && *names; names++) {
        const uint64_t bit = scb_capability_loosely(*names);
        if (!bit)
            return FAIL(report, CODE_BAD_ARGUMENT, NULL, "there is no capability %s%s",
                        scb_quote(*names).chars,
                        scb_suggestion(scb_capability_nearest(*names)).chars);
        target->capabilities |= bit;
    }
    return 0;
}

static enum reading reading_of(const struct scbpf_target *wanted)
{
    if (wanted->narrow)
        return READING_NARROW;
    return wanted->engine == SCBPF_ENGINE_LIBSECCOMP ? READING_REGISTERS : READING_BOTH;
}

int scb_target_resolve(struct target *target, const struct scbpf_target *given, bool for_template,
                       struct report *report)
{
    struct scbpf_target wanted;
    if (READ_SIZED(&wanted, strict, given) < 0)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL,
                    "the target has a wrong size, or sets a member that this release lacks");
    *target = (struct target){.abi = scb_abi_find(wanted.abi),
                              .engine = wanted.engine,
                              .enosys = wanted.enosys,
                              .reading = reading_of(&wanted),
                              .strict = wanted.strict};
    if (!target->abi)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "there is no ABI %s",
                    scb_quote(wanted.abi).chars);
    if ((unsigned)wanted.engine > SCBPF_ENGINE_LIBSECCOMP)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "there is no engine %u",
                    (unsigned)wanted.engine);
    if (wanted.software)
        TRY(scb_receivers_read(&target->receivers, wanted.software, report));
    if (for_template || wanted.kernel)
        TRY(resolve_kernel(target, wanted.kernel, report));
    return resolve_capabilities(target, wanted.capabilities, report);
}
