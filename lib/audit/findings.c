/* The words of a finding, and its place in the profile. */
#include <inttypes.h>

#include "audit/auditor.h"
#include "explain/constants.h"

static int report_at(struct auditor *auditor, const struct finding *finding,
                     const struct path *path, const char *message)
{
    struct report *report = finding->severity == SCBPF_NOTE          ? &auditor->notes
                            : finding->code == CODE_CHECK_INCOMPLETE ? &auditor->incomplete
                                                                     : auditor->report;
    TRY(scb_report_as(report, finding->code, finding->severity, path, message, finding->remedy));
    const char *own = finding->place.syscall;
    if (own)
        TRY(scb_report_syscall(report, own));
    for (uint32_t name = 0; finding->syscalls && name < TABLE_NAME_COUNT; name++)
        if (finding->syscalls->syscalls[name] && !(own && strcmp(own, scb_table_name(name)) == 0))
            TRY(scb_report_syscall(report, scb_table_name(name)));
    return 0;
}

int scb_add_finding(struct auditor *auditor, struct finding finding, const char *format, ...)
{
    TRY(finding.place.error);
    va_list arguments;
    va_start(arguments, format);
    const char *message = scb_vformat(auditor->arena, format, arguments);
    va_end(arguments);
    if (!message || !finding.remedy)
        return -ENOMEM;
    const struct profile *profile = auditor->profile;
    const struct place place = finding.place;
    if (!profile || place.kind == AT_ROOT)
        return report_at(auditor, &finding, NULL, message);
    if (place.kind == AT_DEFAULT)
        return report_at(auditor, &finding, MEMBER(profile->root, "defaultAction"), message);
    if (place.kind == AT_ENTRY)
        return report_at(auditor, &finding, ENTRY_PATH(profile, place.entry), message);
    return report_at(auditor, &finding, NAME_PATH(profile, place.entry, place.name), message);
}

static struct place place_in(const struct profile *profile, uint32_t number, uint32_t name)
{
    const struct entry *entry = &profile->entries[number];
    for (uint32_t i = 0; i < entry->name_count; i++)
        if (entry->names[i].index == (int)name)
            return (struct place){.kind = AT_NAME, .entry = number, .name = i};
    return (struct place){.kind = AT_ENTRY, .entry = number};
}

static struct place find_place(const struct auditor *auditor, const struct summary *summary,
                               const uint64_t *args)
{
    const struct profile *profile = auditor->profile;
    if (!profile)
        return (struct place){0};
    struct ruling ruling;
    const int error = scb_ruling_of(&auditor->book, summary->abi, summary->index, &ruling);
    if (error)
        return (struct place){.error = error};
    if (ruling.unconditional)
        return place_in(profile, ruling.unconditional->entry, summary->index);
    const struct rule_list list = ruling.rules;
    for (size_t i = 0; args && i < list.count; i++)
        if (scb_rule_matches(&list.rules[i], args, abi_width(summary->abi)))
            return place_in(profile, list.rules[i].entry, summary->index);
    if (list.count)
        return place_in(profile, list.rules[0].entry, summary->index);
    const struct place dropped = auditor->denials[summary->index];
    return dropped.kind == AT_ROOT ? (struct place){.kind = AT_DEFAULT} : dropped;
}

struct place scb_place_of(const struct auditor *auditor, const struct summary *summary,
                          const uint64_t *args)
{
    struct place place = find_place(auditor, summary, args);
    place.syscall = summary->name;
    return place;
}

struct text scb_sample_call(const struct auditor *auditor, const struct summary *summary,
                            const struct sample *sample)
{
    enum { LONGEST_NAMES = 80 }; /* more would hide the finding, or not fit */
    unsigned count = ARG_COUNT;
    while (count > 1 && !sample->args[count - 1])
        count--;
    struct text text = {0};
    scb_append(&text, "%s(", summary->name);
    for (unsigned i = 0; i < count; i++) {
        const uint64_t value = sample->args[i];
        const struct text name =
            scb_constant_text((struct argument){summary->abi, summary->name, i}, value);
        scb_append_number(&text, value);
        /* A zero mostly stands for an argument that does not matter. */
        if (value && name.length && name.length <= LONGEST_NAMES)
            scb_append(&text, " %s", name.chars);
        scb_append(&text, "%s", i + 1 < count ? ", " : ")");
    }
    if (summary->abi != target_of(auditor))
        scb_append(&text, " on %s", summary->abi->public.name);
    return text;
}

struct text scb_sample_text(const struct auditor *auditor, const struct summary *summary,
                            const struct sample *sample)
{
    struct text text = scb_sample_call(auditor, summary, sample);
    scb_append(&text, " gets %s", scb_verdict_text(summary->abi, sample->verdict).chars);
    return text;
}

struct text scb_condition_text(unsigned index, uint64_t mask, uint64_t value)
{
    struct text text = {0};
    scb_append(&text, "{\"index\": %u, \"op\": ", index);
    if (mask == UINT64_MAX)
        scb_append(&text, "\"SCMP_CMP_EQ\", \"value\": %" PRIu64 "}", value);
    else
        scb_append(&text,
                   "\"SCMP_CMP_MASKED_EQ\", \"value\": %" PRIu64 ", \"valueTwo\": %" PRIu64 "}",
                   mask, value);
    return text;
}

/* libseccomp loads the number in the code of the syscall with the fewest conditions, and emits no
 * code for one that the ABI lacks. Every ABI has a number for nfsservctl, which always fails. */
const char *scb_lost_rules_guard(const struct auditor *auditor, const struct name_list *names)
{
    const struct abi_summary *all = &auditor->abis[0];
    for (size_t i = 0; i < names->count && i < LIST_LIMIT; i++)
        if (slot_of_name(all->abi, names->names[i]) >= 0)
            return "";
    for (const struct summary *each = all->syscalls; each < all->syscalls + all->count; each++)
        if (each->known && !each->read &&
            (each->may_run ? each->running : each->denied).verdict != auditor->default_verdict)
            return "";
    return "; name the defunct nfsservctl in that rule too, or libseccomp loses the other rules";
}

PRINTF_LIKE(3, 0)
static void append_prose(struct prose *prose, const char *separator, const char *format,
                         va_list arguments)
{
    const char *more = prose->chars ? scb_vformat(prose->arena, format, arguments) : NULL;
    prose->chars = more ? scb_format(prose->arena, "%s%s%s", prose->chars, separator, more) : NULL;
}

void scb_add_words(struct prose *prose, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_prose(prose, "", format, arguments);
    va_end(arguments);
}

void scb_add_clause(struct prose *prose, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_prose(prose, is_empty(prose) ? "" : "; ", format, arguments);
    va_end(arguments);
}

bool scb_listed(const struct name_list *list, const char *name)
{
    for (size_t i = 0; i < list->count && i < LIST_LIMIT; i++)
        if (strcmp(list->names[i], name) == 0)
            return true;
    return false;
}

void scb_list_add(struct name_list *list, const char *name)
{
    if (scb_listed(list, name))
        return;
    if (list->count < LIST_LIMIT)
        list->names[list->count] = name;
    struct text word = {0};
    scb_append(&word, "%.*s", (int)strcspn(name, " ("), name);
    const int syscall = scb_name_find(word.chars);
    if (syscall >= 0)
        list->syscalls[syscall] = true;
    list->count++;
}

struct text scb_list_text(const struct name_list *list, size_t most)
{
    struct text text = {0};
    const size_t shown = list->count > most ? most - 1 : list->count;
    for (size_t i = 0; i < shown; i++) {
        if (i)
            scb_append(&text, "%s", i + 1 == list->count ? " and " : ", ");
        scb_append(&text, "%s", list->names[i]);
    }
    if (shown < list->count)
        scb_append(&text, " and %zu more", list->count - shown);
    return text;
}
