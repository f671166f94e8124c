/* The words of a finding, and its place in the profile. */
#include "audit/auditor.h"
#include "explain/constants.h"

static int report_at(struct auditor *auditor, const struct finding *finding,
                     const struct path *path, const char *message)
{
    return scb_report_as(auditor->report, finding->code, finding->severity, path, message,
                         finding->remedy);
}

int scb_find(struct auditor *auditor, struct finding finding, const char *format, ...)
{
    TRY(finding.place.error);
    va_list arguments;
    va_start(arguments, format);
    const char *message = scb_vformat(auditor->arena, format, arguments);
    va_end(arguments);
    if (!message)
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

struct place scb_blame(const struct auditor *auditor, const struct standing *standing,
                       const uint64_t *args)
{
    const struct profile *profile = auditor->profile;
    if (!profile)
        return (struct place){0};
    struct ruling ruling;
    const int error = scb_ruling_of(&auditor->book, standing->abi, standing->index, &ruling);
    if (error)
        return (struct place){.error = error};
    if (ruling.unconditional)
        return place_in(profile, ruling.unconditional->entry, standing->index);
    const struct rule_list list = ruling.rules;
    for (size_t i = 0; args && i < list.count; i++)
        if (scb_rule_matches(&list.rules[i], args, abi_width(standing->abi)))
            return place_in(profile, list.rules[i].entry, standing->index);
    if (list.count)
        return place_in(profile, list.rules[0].entry, standing->index);
    const struct place dropped = auditor->denials[standing->index];
    return dropped.kind == AT_ROOT ? (struct place){.kind = AT_DEFAULT} : dropped;
}

struct text scb_sample_call(const struct auditor *auditor, const struct standing *standing,
                            const struct sample *sample)
{
    enum { LONGEST_NAMES = 80 }; /* more would hide the finding, or not fit */
    unsigned count = ARG_COUNT;
    while (count > 1 && !sample->args[count - 1])
        count--;
    struct text text = {0};
    scb_append(&text, "%s(", standing->name);
    for (unsigned i = 0; i < count; i++) {
        const uint64_t value = sample->args[i];
        const struct text name =
            scb_constant_text((struct argument){standing->abi, standing->name, i}, value);
        scb_append_number(&text, value);
        /* A zero mostly stands for an argument that does not matter. */
        if (value && name.length && name.length <= LONGEST_NAMES)
            scb_append(&text, " %s", name.chars);
        scb_append(&text, "%s", i + 1 < count ? ", " : ")");
    }
    if (standing->abi != target_of(auditor))
        scb_append(&text, " on %s", standing->abi->public.name);
    return text;
}

struct text scb_sample_text(const struct auditor *auditor, const struct standing *standing,
                            const struct sample *sample)
{
    struct text text = scb_sample_call(auditor, standing, sample);
    scb_append(&text, " gets %s", scb_verdict_text(standing->abi, sample->verdict).chars);
    return text;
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
