/* The filter as text for people. It lists the policy's rules as they were written, once for
 * both readings. */
#include <inttypes.h>

#include "base/file.h"
#include "dropin/filter.h"
#include "names/verdict.h"

struct listing {
    struct arena *arena;
    VECTOR(char) text;
    int error; /* sticky */
};

static PRINTF_LIKE(2, 3) void say(struct listing *listing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = scb_vformat(listing->arena, format, arguments);
    va_end(arguments);
    const size_t length = line ? strlen(line) : 0;
    if (!line || RESERVE(listing->arena, &listing->text, length) < 0) {
        listing->error = -ENOMEM;
        return;
    }
    memcpy(listing->text.items + listing->text.count, line, length);
    listing->text.count += length;
}

static void list_syscall(struct listing *listing, const struct abi_policy *part, uint32_t slot)
{
    const struct abi *abi = part->abi;
    const uint32_t number = part->table.rows[slot].number;
    const char *name = scb_syscall_name(abi, number);
    const struct rule_list list = scb_rules_of(part, slot);
    const struct text otherwise = scb_verdict_text(abi, part->verdicts[slot]);
    say(listing, "  %s (%" PRId32 "):", name ? name : "syscall", (int32_t)number);
    for (size_t i = 0; i < list.count; i++)
        say(listing, "\n    %s %s: %s", i ? "else if" : "if",
            scb_conditions_text(&list.rules[i], " and ").chars,
            scb_verdict_text(abi, list.rules[i].verdict).chars);
    say(listing, "%s %s\n", list.count ? "\n    else:" : "", otherwise.chars);
}

static void list_policy(struct listing *listing, const struct policy *policy)
{
    say(listing, "# seccomp filter, listed by scbpf\n");
    for (const struct abi_policy *part = policy->abis; part < policy->abis + policy->abi_count;
         part++) {
        const struct scbpf_abi *abi = &part->abi->public;
        say(listing,
            "architecture %s (0x%08" PRIx32 "), comparing %" PRIu32
            " bits of arguments and values:\n",
            abi->name, abi->audit_arch, abi->bits);
        for (uint32_t slot = 0; slot < part->table.count; slot++)
            if (part->verdicts[slot] != policy->default_verdict || scb_rules_of(part, slot).count)
                list_syscall(listing, part, slot);
        say(listing, "  any other syscall: %s\n",
            scb_verdict_text(part->abi, policy->default_verdict).chars);
    }
    say(listing, "any other architecture: %s\n",
        scb_verdict_text(policy->abis->abi, policy->foreign_verdict).chars);
}

int seccomp_export_pfc(const struct filter *filter, int fd)
{
    if (!is_usable(filter))
        return -EINVAL;
    SCOPED_ARENA arena = {0};
    struct policy policy;
    TRY(compile_error(
        scb_filter_policy(filter, READING_BOTH, &policy, &(struct report){.arena = &arena})));
    struct listing listing = {.arena = &arena};
    list_policy(&listing, &policy);
    TRY(listing.error);
    const int result = scb_write(fd, listing.text.items, listing.text.count);
    return result < 0 ? scb_filter_system_error(filter, result) : 0;
}
