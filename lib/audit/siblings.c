/* sibling-call: one syscall of a group is denied, and another is allowed. */
#include "audit/auditor.h"
#include "audit/sibling_table.h"
#include "names/errnos.h"

/* cachestat, of Linux 6.5. libseccomp 2.5.4 knows no syscall from this number on. */
enum { FIRST_RECENT_NUMBER = 451 };

/* The values of a group, as sets over operand 0, with which some or all of a member's calls are in
 * a set. */
struct values {
    bdd some, all;
};

/* A member as the filter treats it. */
struct sibling {
    const struct member *member;
    const struct summary *summary; /* NULL for a name that the profile denies in vain */
};

struct comparison {
    const struct sibling_group *group;

    /* The first pair that was found. */
    struct sibling denied, allowed;
    struct sample denied_call, allowed_call;

    /* The siblings, all and by their remedy. */
    struct name_list names, outright, hidden;
    struct text by_value;
    uint32_t bits; /* of the group's mask, those that the siblings by value must lose */
    bool any_recent;
};

static bool takes_argument(const struct member *member)
{
    return member->source < ARG_COUNT;
}

static unsigned argument_of(struct sibling sibling)
{
    return argument_position(sibling.summary, sibling.member->source);
}

/* x86's mmap takes all its arguments in memory. */
static bool shows_value(struct sibling sibling)
{
    return takes_argument(sibling.member) && argument_of(sibling) < argument_count(sibling.summary);
}

static struct values values_of(struct sets *sets, struct sibling sibling, bdd calls)
{
    if (sibling.summary && shows_value(sibling)) {
        const unsigned argument = argument_of(sibling);
        return (struct values){
            set_not(sets, scb_values_always(sets, set_not(sets, calls), argument)),
            scb_values_always(sets, calls, argument)};
    }
    const struct member *member = sibling.member;
    const bdd own =
        member->source == FIXED ? calls_with(sets, 0, UINT64_MAX, member->value) : BDD_ALL;
    return (struct values){calls == BDD_NONE ? BDD_NONE : own, calls == BDD_ALL ? own : BDD_NONE};
}

static struct values denied_values(struct auditor *auditor, struct sibling sibling)
{
    if (sibling.summary)
        return values_of(&auditor->sets, sibling, scb_calls_of(auditor, sibling.summary, denies));
    struct values values = values_of(&auditor->sets, sibling, BDD_ALL);
    if (auditor->profile->entries[auditor->denials[sibling.member->name].entry].condition_count)
        values.all = BDD_NONE;
    return values;
}

static bdd values_of_group(struct sets *sets, const struct sibling_group *group)
{
    const bdd small = calls_with(sets, 0, ~(uint64_t)UINT32_MAX, 0);
    const bdd without = calls_with(sets, 0, group->mask, 0);
    return set_and(sets, small, group->with_a_bit ? set_not(sets, without) : without);
}

/* Wider values mean something else to a member than to its siblings. */
static bdd values_it_reads(struct sets *sets, struct sibling sibling)
{
    if (!sibling.summary || !shows_value(sibling))
        return BDD_ALL;
    const struct summary *summary = sibling.summary;
    const unsigned bits =
        scb_declared_argument(summary->abi, (int)summary->index, argument_of(sibling)).bits;
    return bits < 64 ? calls_with(sets, 0, UINT64_MAX << bits, 0) : BDD_ALL;
}

/* Finds how the filter treats a member, for the calls of one ABI. False if it is not singled out.
 */
static bool find_denial(const struct auditor *auditor, const struct abi *abi,
                        struct sibling *sibling)
{
    const struct member *member = sibling->member;
    if (member->source == IN_MEMORY || member->source == ONE_WAY)
        return false;
    sibling->summary = scb_summary_of(auditor, abi, member->name);
    const bool hides_value = sibling->summary && takes_argument(member) && !shows_value(*sibling);
    if (slot_of_index(abi, member->name) < 0 || hides_value)
        abi = target_of(auditor);
    sibling->summary = scb_summary_of(auditor, abi, member->name);
    if (slot_of_index(abi, member->name) >= 0)
        return scb_singled_out(auditor, sibling->summary);
    return auditor->profile && auditor->denials[member->name].kind != AT_ROOT;
}

static struct sample sample_with(struct auditor *auditor, struct sibling sibling,
                                 bool (*test)(uint32_t verdict), uint64_t value)
{
    struct sets *sets = &auditor->sets;
    bdd calls = scb_calls_of(auditor, sibling.summary, test);
    if (shows_value(sibling))
        calls = set_and(sets, calls, calls_with(sets, argument_of(sibling), UINT64_MAX, value));
    return scb_sample(auditor, sibling.summary, calls);
}

static bool tested_by_value(struct sibling sibling)
{
    return sibling.summary && shows_value(sibling) &&
           sibling.summary->read == 1U << argument_of(sibling);
}

static bool tested_otherwise(struct sibling sibling)
{
    return sibling.summary && sibling.summary->read && !tested_by_value(sibling);
}

static void add_argument(struct text *list, struct sibling denied, struct sibling allowed)
{
    scb_append(list, "%sargument %u of %s", list->length ? ", " : "", argument_of(allowed),
               allowed.summary->name);
    /* One rule that names both has the index of only one. */
    if (tested_by_value(denied) && tested_otherwise(allowed) &&
        allowed.summary->read == denied.summary->read)
        scb_append(list, " (not %u)", argument_of(denied));
}

/* The bits of a mask that are each enough to be in a set; or all, if those do not cover it. */
static uint32_t deciding_bits(struct sets *sets, bdd values, uint32_t mask)
{
    uint32_t bits = 0;
    for (uint32_t left = mask; left; left &= left - 1)
        if (set_and(sets, values, calls_with(sets, 0, mask, left & -left)) != BDD_NONE)
            bits |= left & -left;
    return set_and(sets, values, calls_with(sets, 0, bits, 0)) == BDD_NONE ? bits : mask;
}

static void add_remedy(struct comparison *comparison, struct sibling denied, struct sibling allowed)
{
    const char *name = allowed.summary->name;
    const bool partly = comparison->group->mask || tested_by_value(denied);
    if (allowed.member->source == IN_MEMORY)
        scb_list_add(&comparison->hidden, name);
    else if (partly && shows_value(allowed))
        add_argument(&comparison->by_value, denied, allowed);
    else
        scb_list_add(&comparison->outright, name);
    const struct abi *reference = &scb_abis[ABI_X86_64];
    const int slot = slot_of_index(reference, allowed.member->name);
    comparison->any_recent |=
        slot >= 0 && table_of(reference).rows[slot].number >= FIRST_RECENT_NUMBER;
}

static void compare(struct auditor *auditor, struct comparison *comparison, struct sibling denied,
                    struct sibling allowed)
{
    if (allowed.member->address && allowed.summary->read >> allowed.member->address & 1)
        return;
    struct sets *sets = &auditor->sets;
    const struct values stopped = denied_values(auditor, denied);
    const struct values open =
        values_of(sets, allowed, scb_calls_of(auditor, allowed.summary, runs));
    const bdd either =
        set_or(sets, set_and(sets, stopped.all, open.some), set_and(sets, stopped.some, open.all));
    const bdd shared = set_and(sets, values_it_reads(sets, denied), values_it_reads(sets, allowed));
    const bdd values =
        set_and(sets, values_of_group(sets, comparison->group), set_and(sets, shared, either));
    if (values == BDD_NONE || sets->bdds.error)
        return;
    if (!comparison->names.count) {
        uint64_t operands[OPERAND_COUNT];
        scb_bdd_example(&sets->bdds, values, operands);
        comparison->denied = denied;
        comparison->allowed = allowed;
        comparison->allowed_call = sample_with(auditor, allowed, runs, operands[0]);
        if (denied.summary)
            comparison->denied_call = sample_with(auditor, denied, denies, operands[0]);
    }
    scb_list_add(&comparison->names, allowed.summary->name);
    add_remedy(comparison, denied, allowed);
    /* The sibling's own conditions are replaced, so this takes all that the other is denied. */
    const struct sibling_group *group = comparison->group;
    if (group->with_a_bit && shows_value(allowed))
        comparison->bits |= deciding_bits(
            sets, set_and(sets, values_of_group(sets, group), stopped.some), group->mask);
}

static void start_clause(struct text *text)
{
    if (text->length)
        scb_append(text, "; ");
}

static void append_conditions(struct text *remedy, const struct comparison *comparison,
                              bool in_deny_list)
{
    const struct sibling_group *group = comparison->group;
    const char *arguments = comparison->by_value.chars;
    /* Where a call has the effect without the mask's bits, the lowest is what makes a thread. */
    const uint32_t lowest = group->mask & -group->mask;
    if (!group->mask)
        scb_append(remedy, "put the same conditions on %s", arguments);
    else if (group->with_a_bit && in_deny_list)
        scb_append(remedy, "deny each bit of %#x in %s", comparison->bits, arguments);
    else if (group->with_a_bit)
        scb_append(remedy, "allow only calls without the bits %#x in %s", comparison->bits,
                   arguments);
    else if (in_deny_list)
        scb_append(remedy, "deny calls without the bit %#x in %s", lowest, arguments);
    else
        scb_append(remedy, "allow only calls with the bit %#x in %s", lowest, arguments);
    if (group->mask)
        scb_append(remedy, ", by SCMP_CMP_MASKED_EQ");
}

/* Otherwise the author would learn only from cannot-start that the two remedies cannot both hold.
 */
static void append_needs(struct text *remedy, const struct auditor *auditor,
                         const struct comparison *comparison)
{
    const struct abi *target = target_of(auditor);
    const uint32_t denial =
        runs(auditor->default_verdict) ? SECCOMP_RET_ERRNO | EPERM : auditor->default_verdict;
    struct name_list needed = {0};
    const char *who = NULL;
    for (size_t i = 0; i < comparison->names.count && i < LIST_LIMIT; i++) {
        const char *name = comparison->names.names[i];
        const bool is_hidden = scb_listed(&comparison->hidden, name);
        if (!is_hidden && !scb_listed(&comparison->outright, name))
            continue;
        const char *runtime =
            scb_runtime_that_needs(auditor, (uint32_t)scb_name_index(target, name),
                                   is_hidden ? SECCOMP_RET_ERRNO | scb_enosys(target) : denial);
        if (!runtime)
            continue;
        scb_list_add(&needed, name);
        who = !who || strcmp(who, runtime) == 0 ? runtime : "a runtime";
    }
    if (who)
        scb_append(remedy, "; but keep %s where %s needs %s to start",
                   scb_list_text(&needed, LIST_LIMIT).chars, who,
                   needed.count == 1 ? "it" : "them");
}

static struct text remedy_of(const struct auditor *auditor, const struct comparison *comparison)
{
    const bool in_deny_list = runs(auditor->default_verdict);
    const struct text outright = scb_list_text(&comparison->outright, LIST_LIMIT);
    struct text remedy = {0};
    if (outright.length && in_deny_list)
        scb_append(&remedy, "deny %s too%s", outright.chars,
                   scb_lost_rules_guard(auditor, &comparison->outright));
    else if (outright.length)
        scb_append(&remedy, "take %s out of the rules that allow %s", outright.chars,
                   comparison->outright.count == 1 ? "it" : "them");
    if (comparison->by_value.length) {
        start_clause(&remedy);
        append_conditions(&remedy, comparison, in_deny_list);
    }
    if (comparison->hidden.count) {
        start_clause(&remedy);
        scb_append(&remedy, "give %s errnoRet %u (ENOSYS), as no filter can read its flags",
                   comparison->hidden.names[0], scb_enosys(target_of(auditor)));
    }
    append_needs(&remedy, auditor, comparison);
    if (!in_deny_list && (comparison->by_value.length || comparison->hidden.count))
        scb_append(&remedy, "; no other rule may still allow those calls");
    else if (in_deny_list && comparison->any_recent)
        scb_append(&remedy, "; a runtime drops the names that its libseccomp lacks, and then only "
                            "an allow-list holds");
    return remedy;
}

static int report(struct auditor *auditor, const struct comparison *comparison)
{
    const struct summary *denied = comparison->denied.summary;
    const uint32_t name = comparison->denied.member->name;
    const struct text remedy = remedy_of(auditor, comparison);
    struct finding finding = {CODE_SIBLING_CALL, SCBPF_WARNING, .remedy = remedy.chars,
                              .syscalls = &comparison->names};
    struct text denial = {0};
    if (!denied) {
        finding.place = auditor->denials[name];
        finding.place.syscall = scb_table_name(name);
        scb_append(&denial, "%s has no %s to deny", target_of(auditor)->public.name,
                   scb_table_name(name));
    } else {
        finding.place = scb_place_of(auditor, denied, comparison->denied_call.args);
        const struct text call = scb_sample_call(auditor, denied, &comparison->denied_call);
        scb_append(&denial, "%s is denied", denied->may_run ? call.chars : denied->name);
    }
    return scb_add_finding(
        auditor, finding, "%s, but %s can %s: %s", denial.chars,
        scb_list_text(&comparison->names, LIST_LIMIT).chars, comparison->group->effect,
        scb_sample_text(auditor, comparison->allowed.summary, &comparison->allowed_call).chars);
}

static const struct member *end_of(const struct sibling_group *group)
{
    const struct member *member = group->members;
    while (member < group->members + MEMBER_LIMIT && member->present)
        member++;
    return member;
}

static void compare_on(struct auditor *auditor, struct comparison *comparison,
                       const struct abi *abi, bool unclear)
{
    const struct member *first = comparison->group->members;
    const struct member *end = end_of(comparison->group);
    for (const struct member *source = first; source < end; source++) {
        struct sibling denied = {.member = source};
        if (!find_denial(auditor, abi, &denied) || tested_otherwise(denied) != unclear ||
            (unclear && scb_listed(&comparison->names, denied.summary->name)))
            continue;
        for (const struct member *other = first; other < end; other++) {
            const struct sibling allowed = {other, scb_summary_of(auditor, abi, other->name)};
            if (other != source && other != comparison->denied.member && allowed.summary &&
                allowed.summary->may_run && !scb_listed(&comparison->names, allowed.summary->name))
                compare(auditor, comparison, denied, allowed);
        }
    }
}

static int check_group(struct auditor *auditor, void *group)
{
    struct comparison comparison = {.group = group};
    /* Conditions on another argument than the value may be a slip of the index. Such a member comes
     * last, and is no model for the others if it falls short of one of them. */
    for (int unclear = 0; unclear <= 1; unclear++)
        for (size_t i = 0; i < auditor->abi_count; i++)
            compare_on(auditor, &comparison, auditor->abis[i].abi, unclear);
    TRY(auditor->sets.bdds.error);
    return comparison.names.count ? report(auditor, &comparison) : 0;
}

/* The member to blame if the group is too complex: the first with conditions. */
static const struct summary *most_complex(const struct auditor *auditor,
                                          const struct sibling_group *group)
{
    for (const struct member *member = group->members; member < end_of(group); member++) {
        const struct summary *summary = scb_summary_of(auditor, target_of(auditor), member->name);
        if (summary && summary->read)
            return summary;
    }
    return auditor->abis[0].syscalls;
}

int scb_check_siblings(struct auditor *auditor)
{
    for (const struct sibling_group *group = scb_sibling_groups;
         group < scb_sibling_groups + scb_sibling_group_count; group++)
        TRY(scb_run_step(auditor, most_complex(auditor, group), check_group, unconst(group)));
    return 0;
}

static bool has_group(uint32_t name)
{
    for (const struct sibling_group *group = scb_sibling_groups;
         group < scb_sibling_groups + scb_sibling_group_count; group++)
        for (const struct member *member = group->members; member < end_of(group); member++)
            if (member->name == name)
                return true;
    return false;
}

static bool exists(const struct auditor *auditor, uint32_t name)
{
    for (size_t i = 0; i < auditor->abi_count; i++)
        if (slot_of_index(auditor->abis[i].abi, (int)name) >= 0)
            return true;
    return false;
}

/* Profiles for many architectures are full of these, so without a known sibling they are a note. */
int scb_note_missing_names(struct auditor *auditor)
{
    struct name_list names = {0};
    struct place first = {0};
    for (uint32_t name = 0; auditor->profile && name < TABLE_NAME_COUNT; name++) {
        if (auditor->denials[name].kind == AT_ROOT || exists(auditor, name) || has_group(name))
            continue;
        if (!names.count)
            first = auditor->denials[name];
        scb_list_add(&names, scb_table_name(name));
    }
    if (!names.count)
        return 0;
    return scb_add_finding(auditor,
                           (struct finding){CODE_SIBLING_CALL, SCBPF_NOTE, first, "", &names},
                           "%s has no %s to deny", target_of(auditor)->public.name,
                           scb_list_text(&names, LIST_LIMIT / 2).chars);
}
