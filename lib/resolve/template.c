#include "resolve/template.h"

#include <string.h>

#include "names/capabilities.h"

/* A selector, checked against the target. */
struct selection {
    const struct target *target;
    struct report *report;
    bool lists_arches, lists_target;
    uint64_t capabilities;
    bool lists_unknown_capability;
    const char *kernel_text; /* NULL if there is no minKernel */
    uint32_t kernel;
};

/* The name under which the target's engine knows its architecture, or NULL if any will do. */
static const char *name_in_engine(const struct target *target)
{
    const struct software *engine = target->receivers.engine;
    if (!engine || has_quirk(engine, IGNORES_TEMPLATES))
        return NULL;
    const char *podman = target->abi->selector.podman;
    return podman && has_quirk(engine, SPELLS_AS_PODMAN) ? podman : target->abi->selector.docker;
}

static int add_arch(struct selection *selection, const char *name, const struct path *path)
{
    selection->lists_arches = true;
    const struct target *target = selection->target;
    const bool is_target = scb_abi_has_selector(target->abi, name);
    const char *spelling = name_in_engine(target);
    if (is_target && spelling && strcmp(name, spelling) != 0)
        return scb_report(selection->report, CODE_SOFTWARE_IGNORES, path,
                          "%s calls this architecture %s, so this name never matches",
                          target->receivers.engine->name, spelling);
    selection->lists_target |= is_target;
    const struct abi *abi = scb_abi_find(name);
    if (abi && scb_abi_has_selector(abi, name))
        return 0;
    return scb_report(selection->report, CODE_UNKNOWN_SELECTOR, path,
                      "no target is called %s here, so it never matches%s", scb_quote(name).chars,
                      scb_suggestion(abi ? abi->selector.docker : NULL).chars);
}

static int add_capability(struct selection *selection, const char *name, const struct path *path)
{
    const uint64_t bit = scb_capability(name);
    selection->capabilities |= bit;
    selection->lists_unknown_capability |= !bit;
    if (bit || scb_report_full(selection->report))
        return 0;
    return scb_report(selection->report, CODE_UNKNOWN_SELECTOR, path,
                      "there is no capability %s, so no container has it%s", scb_quote(name).chars,
                      scb_suggestion(scb_capability_nearest(name)).chars);
}

static int read_selector(struct selection *selection, const struct selector *selector,
                         const struct path *path)
{
    const struct strings *arches = &selector->arches;
    const struct strings *caps = &selector->caps;
    for (size_t i = 0; i < arches->count; i++)
        if (arches->items[i])
            TRY(add_arch(selection, arches->items[i], STRING_PATH(path, KEY_ARCHES, i, arches)));
    for (size_t i = 0; i < caps->count; i++)
        if (caps->items[i])
            TRY(add_capability(selection, caps->items[i], STRING_PATH(path, KEY_CAPS, i, caps)));

    const char *text = selector->min_kernel;
    if (!text || !*text)
        return 0;
    if (!scb_kernel_version(text, &selection->kernel))
        return FAIL(selection->report, CODE_BAD_TYPE, KEY_PATH(path, KEY_MIN_KERNEL),
                    "expected a kernel version such as \"4.8\", not %s", scb_quote(text).chars);
    selection->kernel_text = text;
    return 0;
}

static bool is_for_other_arch(const struct selection *needs, const struct selection *bans)
{
    return bans->lists_target || (needs->lists_arches && !needs->lists_target);
}

static bool asks_something(const struct selection *selection)
{
    return selection->lists_arches || selection->capabilities ||
           selection->lists_unknown_capability || selection->kernel_text;
}

static int keep_gates(struct entry *entry, const struct selection *needs,
                      const struct selection *bans)
{
    const bool bans_every_kernel = bans->kernel_text && bans->kernel == 0;
    const struct gates gates = {.includes = {needs->capabilities, needs->kernel},
                                .excludes = {bans->capabilities, bans->kernel},
                                .never = is_for_other_arch(needs, bans) ||
                                         needs->lists_unknown_capability || bans_every_kernel};
    entry->gates = scb_copy(needs->report->arena, &gates, sizeof gates);
    return entry->gates ? 0 : -ENOMEM;
}

static struct text why_left_out(const struct selection *needs, const struct selection *bans)
{
    const struct target *target = needs->target;
    const uint64_t missing = needs->capabilities & ~target->capabilities;
    const uint64_t banned = bans->capabilities & target->capabilities;
    struct text why = {0};
    if (is_for_other_arch(needs, bans))
        scb_append(&why, "it is not for the architecture %s", target->abi->selector.docker);
    else if (missing)
        scb_append(&why, "it needs the capability %s", scb_capability_name(missing));
    else if (needs->lists_unknown_capability)
        scb_append(&why, "it needs a capability that does not exist");
    else if (banned)
        scb_append(&why, "it is for containers without %s", scb_capability_name(banned));
    else if (needs->kernel_text && target->kernel < needs->kernel)
        scb_append(&why, "it needs kernel %s", scb_printable(needs->kernel_text).chars);
    else if (bans->kernel_text && target->kernel >= bans->kernel)
        scb_append(&why, "it is for kernels before %s", scb_printable(bans->kernel_text).chars);
    return why;
}

int scb_template_select(const struct written_rule *rule, const struct path *path,
                        const struct target *target, struct profile *profile, struct entry *entry,
                        struct report *report)
{
    if (!is_filled(&rule->object, KEY_INCLUDES) && !is_filled(&rule->object, KEY_EXCLUDES))
        return 0;
    struct selection needs = {.target = target, .report = report};
    struct selection bans = needs;
    TRY(read_selector(&needs, &rule->includes, OBJECT_PATH(path, KEY_INCLUDES, &rule->includes)));
    TRY(read_selector(&bans, &rule->excludes, OBJECT_PATH(path, KEY_EXCLUDES, &rule->excludes)));
    if (asks_something(&needs) || asks_something(&bans))
        TRY(keep_gates(entry, &needs, &bans));
    const uint32_t kernel = needs.kernel > bans.kernel ? needs.kernel : bans.kernel;
    if (kernel > profile->min_kernel)
        profile->min_kernel = kernel;
    const struct text why = why_left_out(&needs, &bans);
    if (!why.length)
        return 0;
    entry->left_out = scb_copy_text(report->arena, why.chars, why.length);
    return entry->left_out ? 0 : -ENOMEM;
}
