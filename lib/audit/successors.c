/* missing-successor: an allow-list has a call, but not the one that the C library makes for it. */
#include "audit/auditor.h"
#include "audit/libc_table.h"

/* How an allow-list treats a name, which the target may lack. */
struct permission {
    bool allowed;
    unsigned read; /* a bit for each argument that its conditions test */
};

/* The successors that one finding is about. */
struct gaps {
    enum successor_use use;
    bool is_sure;                   /* that the programs under this filter will meet them */
    struct permission *permissions; /* by name */
    const struct summary *first;
    struct name_list newer, older;
    struct prose outright, conditional;
};

static int permission_of(const struct auditor *auditor, uint32_t name, struct permission *result)
{
    const struct summary *summary = scb_summary_of(auditor, target_of(auditor), name);
    *result =
        summary ? (struct permission){summary->may_run, summary->read} : (struct permission){0};
    if (!auditor->profile || slot_of_index(target_of(auditor), (int)name) >= 0)
        return 0;
    struct ruling ruling;
    const int error = scb_ruling_of(&auditor->book, target_of(auditor), name, &ruling);
    if (error) /* Too many rules are no reason to fail where the target does not use them. */
        return error == -E2BIG ? 0 : error;
    result->allowed = ruling.unconditional && runs(ruling.unconditional->verdict);
    for (size_t i = 0; !ruling.unconditional && i < ruling.rules.count; i++) {
        const struct rule *rule = &ruling.rules.rules[i];
        result->allowed |= runs(rule->verdict);
        for (uint32_t c = 0; c < rule->count; c++)
            result->read |= 1U << rule->conditions[c].index;
    }
    return 0;
}

/* The newer call, if the list has left it out and the older one makes it needed; or NULL. */
static const struct summary *gap_of(const struct auditor *auditor, const struct gaps *gaps,
                                    const struct successor *row)
{
    const struct summary *newer = scb_summary_of(auditor, target_of(auditor), row->newer);
    if (!gaps->permissions[row->older].allowed || auditor->advice[row->newer] >= ALLOW_OUTRIGHT ||
        !always_denied(newer) || scb_singled_out(auditor, newer))
        return NULL;
    /* Where only glibc's releases differ, ENOSYS is the remedy, and no-fallback gives it. */
    if (row->fallback != NO_FALLBACK &&
        (row->glibc || scb_is_enosys(newer->abi, newer->denied.verdict)))
        return NULL;
    return newer;
}

static int add_gap(struct auditor *auditor, struct gaps *gaps, const struct successor *row,
                   const struct summary *newer)
{
    const char *label =
        scb_dated_name(auditor, row->newer, gaps->use == USED_BY_GLIBC ? row->glibc : 0);
    if (!label)
        return -ENOMEM;
    scb_list_add(&gaps->newer, label);
    scb_list_add(&gaps->older, scb_table_name(row->older));
    gaps->first = gaps->first ? gaps->first : newer;
    auditor->is_urged[row->newer] |= gaps->is_sure;
    return 0;
}

static int advise_outright(struct auditor *auditor, struct gaps *gaps, const struct successor *row)
{
    const struct summary *newer = gap_of(auditor, gaps, row);
    if (!newer || gaps->permissions[row->older].read || row->restriction.mask)
        return 0;
    gaps->permissions[row->newer] = (struct permission){.allowed = true};
    if (gaps->use == USED_BY_GLIBC && scb_stops_startup(auditor, row->newer)) {
        auditor->advice[row->newer] = LEFT_TO_STARTUP_CALL;
        return 0;
    }
    auditor->advice[row->newer] = ALLOW_OUTRIGHT;
    scb_add_words(&gaps->outright, "%s%s", is_empty(&gaps->outright) ? "allow " : ", ",
                  newer->name);
    return add_gap(auditor, gaps, row, newer);
}

static struct text conditional_remedy(const struct successor *row, unsigned read,
                                      const struct summary *newer)
{
    const char *older = scb_table_name(row->older);
    struct text text = {0};
    if (read)
        scb_append(&text, "copy the rules of %s to %s", older, newer->name);
    else
        scb_append(&text, "allow %s", newer->name);
    for (unsigned i = 0; i < ARG_COUNT; i++) {
        const int moved = scb_moved_argument(row, i);
        if (!(read >> i & 1) || moved == (int)i)
            continue;
        if (moved < 0) {
            text = (struct text){0};
            scb_append(&text, "decide on %s, which has no argument like %s's %u", newer->name,
                       older, i);
            return text;
        }
        scb_append(&text, ", index %u as %d", i, moved);
    }
    const struct restriction *only = &row->restriction;
    const unsigned index = argument_position(newer, only->index);
    if (only->mask)
        scb_append(&text, " with %s", scb_condition_text(index, only->mask, only->value).chars);
    return text;
}

static int advise_conditions(struct auditor *auditor, struct gaps *gaps,
                             const struct successor *row)
{
    const struct summary *newer = gap_of(auditor, gaps, row);
    if (!newer)
        return 0;
    TRY(add_gap(auditor, gaps, row, newer));
    auditor->advice[row->newer] = ALLOW_WITH_CONDITIONS;
    const struct text clause = conditional_remedy(row, gaps->permissions[row->older].read, newer);
    if (gaps->conditional.chars && !strstr(gaps->conditional.chars, clause.chars))
        scb_add_clause(&gaps->conditional, "%s", clause.chars);
    return 0;
}

/* A list from a 32-bit ABI has the wider calls, and the target may have only the plain ones. A list
 * for many ABIs has both kinds, and lacks one only by choice. */
static int advise_plain_calls(struct auditor *auditor, struct gaps *gaps)
{
    if (!gaps->permissions[NAME_mmap2].allowed || gaps->permissions[NAME_mmap].allowed)
        return 0;
    const struct abi *target = target_of(auditor);
    for (const struct successor *row = scb_successors; row < scb_successors + scb_successor_count;
         row++) {
        const struct permission wider = gaps->permissions[row->newer];
        if (!row->is_wider || slot_of_index(target, row->newer) >= 0 || !wider.allowed ||
            wider.read)
            continue;
        if (slot_of_index(target, row->older) < 0 && !gaps->permissions[row->older].allowed)
            gaps->permissions[row->older] = wider;
        TRY(advise_outright(auditor, gaps,
                            &(struct successor){.older = row->newer, .newer = row->older}));
    }
    return 0;
}

static int report_gaps(struct auditor *auditor, struct gaps *gaps)
{
    enum { NAMES_SHOWN = 8 };
    if (!gaps->first)
        return 0;
    struct prose *remedy = &gaps->outright;
    if (!gaps->conditional.chars)
        return -ENOMEM;
    if (!is_empty(&gaps->conditional))
        scb_add_clause(remedy, "%s", gaps->conditional.chars);
    struct text library = {0};
    if (gaps->use == USED_ON_ABI)
        scb_append(&library, "on %s, the C library", target_of(auditor)->public.name);
    else
        scb_append(&library, "%s", gaps->use == USED_BY_GLIBC ? "glibc" : "musl");
    return scb_add_finding(
        auditor,
        (struct finding){CODE_MISSING_SUCCESSOR, gaps->is_sure ? SCBPF_WARNING : SCBPF_NOTE,
                         scb_place_of(auditor, gaps->first, NULL), remedy->chars, &gaps->newer},
        "%s calls %s in place of %s: %s", library.chars,
        scb_list_text(&gaps->newer, NAMES_SHOWN).chars,
        scb_list_text(&gaps->older, NAMES_SHOWN).chars,
        scb_sample_text(auditor, gaps->first, &gaps->first->denied).chars);
}

static int find_gaps(struct auditor *auditor, struct permission *permissions,
                     enum successor_use use, struct gaps *gaps)
{
    const enum libc libc = use == USED_BY_GLIBC ? GLIBC : MUSL;
    *gaps = (struct gaps){.use = use,
                          .is_sure = use == USED_ON_ABI || scb_likely_libc(auditor) == libc,
                          .permissions = permissions,
                          .outright = new_prose(auditor),
                          .conditional = new_prose(auditor)};
    if (runs(auditor->default_verdict))
        return 0;
    if (use == USED_ON_ABI)
        TRY(advise_plain_calls(auditor, gaps));
    /* A successor that one call needs outright takes no conditions from another. One that a library
     * needs may have a successor on this ABI in turn. */
    for (size_t i = 0; i < scb_successor_count; i++)
        if (scb_successor_use(&scb_successors[i], target_of(auditor)) >= use)
            TRY(advise_outright(auditor, gaps, &scb_successors[i]));
    for (size_t i = 0; i < scb_successor_count; i++)
        if (scb_successor_use(&scb_successors[i], target_of(auditor)) == use)
            TRY(advise_conditions(auditor, gaps, &scb_successors[i]));
    return 0;
}

int scb_check_successors(struct auditor *auditor)
{
    struct permission *permissions = NEW(auditor->arena, struct permission, TABLE_NAME_COUNT);
    if (!permissions)
        return -ENOMEM;
    for (const struct successor *row = scb_successors; row < scb_successors + scb_successor_count;
         row++) {
        TRY(permission_of(auditor, row->older, &permissions[row->older]));
        TRY(permission_of(auditor, row->newer, &permissions[row->newer]));
    }
    struct gaps on_abi, by_glibc, by_musl;
    TRY(find_gaps(auditor, permissions, USED_ON_ABI, &on_abi));
    TRY(find_gaps(auditor, permissions, USED_BY_GLIBC, &by_glibc));
    TRY(find_gaps(auditor, permissions, USED_BY_MUSL, &by_musl));
    TRY(report_gaps(auditor, &on_abi));
    TRY(scb_check_startup_calls(auditor));
    TRY(report_gaps(auditor, &by_glibc));
    return report_gaps(auditor, &by_musl);
}
