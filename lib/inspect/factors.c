#include "inspect/factors.h"

#include <errno.h>
#include <stdio.h>

#include "base/sort.h"
#include "names/capabilities.h"
#include "names/syscalls.h"
#include "json/gates.h"
#include "json/read.h"

/* One of the entries that name a syscall, from the last to the first. */
struct mention {
    const struct mention *earlier;
    uint32_t entry;
};

struct side {
    struct profile profile;
    struct template_facts facts;
    const struct mention *mentions[TABLE_NAME_COUNT];
};

struct survey {
    struct side sides[2];
    const struct target *target;
    uint64_t capabilities[TABLE_NAME_COUNT]; /* that select the rules that name it */
    bool gated[TABLE_NAME_COUNT];
    VECTOR(uint32_t) kernels;
    void (*each)(void *data, const struct scbpf_factor *factor);
    void *data;
};

static bool same_gate(const struct gate *a, const struct gate *b)
{
    return a->capabilities == b->capabilities && a->arches == b->arches && a->kernel == b->kernel;
}

static bool same_gates(const struct gates *a, const struct gates *b)
{
    return same_gate(&a->includes, &b->includes) && same_gate(&a->excludes, &b->excludes);
}

static int note_entry(struct survey *survey, struct side *side, uint32_t index, struct arena *arena)
{
    const struct entry *entry = &side->profile.entries[index];
    const struct gates *gates = &side->facts.gates[index];
    if (gates->includes.kernel)
        TRY(PUSH(arena, &survey->kernels, gates->includes.kernel));
    if (gates->excludes.kernel)
        TRY(PUSH(arena, &survey->kernels, gates->excludes.kernel));
    for (uint32_t i = 0; i < entry->name_count; i++) {
        const int name = entry->names[i].text ? scb_name_find(entry->names[i].text) : -1;
        if (name < 0 || (side->mentions[name] && side->mentions[name]->entry == index))
            continue;
        const struct mention mention = {side->mentions[name], index};
        side->mentions[name] = scb_copy(arena, &mention, sizeof mention);
        if (!side->mentions[name])
            return -ENOMEM;
        survey->capabilities[name] |= gates->includes.capabilities | gates->excludes.capabilities;
        survey->gated[name] |= !same_gates(gates, &(const struct gates){0});
    }
    return 0;
}

static void report_capabilities(const struct survey *survey, const char *syscall, uint64_t set)
{
    for (set &= ~UNKNOWN_TO_GATES; set; set &= set - 1) {
        const uint64_t bit = set & -set;
        const struct scbpf_factor factor = {SCBPF_FACTOR_CAPABILITY,
                                            syscall,
                                            scb_capability_name(bit),
                                            {(survey->sides[0].facts.capabilities & bit) != 0,
                                             (survey->sides[1].facts.capabilities & bit) != 0}};
        survey->each(survey->data, &factor);
    }
}

/* A syscall also takes the rules of its other name, and a multiplexer those of its calls. */
static void report_dependences(const struct survey *survey)
{
    uint64_t bearing[TABLE_NAME_COUNT] = {0};
    uint64_t all = 0;
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++) {
        const struct syscall_table table = table_of(abi);
        for (const struct table_row *row = table.rows; row < table.rows + table.count; row++)
            bearing[row->name] |= survey->capabilities[row->other_name];
    }
    for (size_t i = 0; i < MULTIPLEXED_COUNT; i++)
        bearing[scb_multiplexed[i].multiplexer] |= survey->capabilities[scb_multiplexed[i].name];
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++) {
        report_capabilities(survey, scb_table_name(name),
                            bearing[name] | survey->capabilities[name]);
        all |= survey->capabilities[name];
    }
    /* Any rule can move where ENOSYS begins, and nothing is proved of libseccomp's programs. */
    if (survey->target->enosys || survey->target->engine == SCBPF_ENGINE_LIBSECCOMP)
        report_capabilities(survey, NULL, all);
}

static int compare_kernels(const void *a, const void *b)
{
    const uint32_t x = *(const uint32_t *)a;
    const uint32_t y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static void report_kernels(struct survey *survey)
{
    const uint32_t *kernels = survey->kernels.items;
    if (kernels)
        SORT(survey->kernels.items, survey->kernels.count, compare_kernels);
    for (size_t i = 0; kernels && i < survey->kernels.count; i++) {
        if (i && kernels[i] == kernels[i - 1])
            continue;
        struct text version = {0};
        scb_append(&version, "%u.%u", kernels[i] >> 16, kernels[i] & UINT16_MAX);
        survey->each(survey->data,
                     &(struct scbpf_factor){.kind = SCBPF_FACTOR_KERNEL, .name = version.chars});
    }
}

static bool same_entry(const struct entry *a, const struct entry *b)
{
    if (a->verdict != b->verdict || a->condition_count != b->condition_count)
        return false;
    for (uint32_t i = 0; i < a->condition_count; i++) {
        const struct condition *x = &a->conditions[i];
        const struct condition *y = &b->conditions[i];
        if (x->index != y->index || x->op != y->op || x->value != y->value ||
            x->expected != y->expected)
            return false;
    }
    return true;
}

static bool same_rules(const struct side sides[2], uint32_t name)
{
    const struct mention *a = sides[0].mentions[name];
    const struct mention *b = sides[1].mentions[name];
    for (; a && b; a = a->earlier, b = b->earlier)
        if (!same_gates(&sides[0].facts.gates[a->entry], &sides[1].facts.gates[b->entry]) ||
            !same_entry(&sides[0].profile.entries[a->entry], &sides[1].profile.entries[b->entry]))
            return false;
    return !a && !b;
}

static bool target_has(const struct survey *survey, uint32_t name)
{
    const uint32_t abis = survey->sides[0].profile.abis & survey->sides[1].profile.abis;
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (abis >> abi->id & 1 && slot_of_index(abi, (int)name) >= 0)
            return true;
    return false;
}

static void report_unlike(const struct survey *survey)
{
    const struct side *sides = survey->sides;
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (!same_rules(sides, name) && (survey->gated[name] || !target_has(survey, name)))
            survey->each(survey->data, &(struct scbpf_factor){.kind = SCBPF_FACTOR_OTHER_RULES,
                                                              .syscall = scb_table_name(name)});
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (abi != survey->target->abi &&
            sides[0].facts.covered[abi->id] != sides[1].facts.covered[abi->id])
            survey->each(survey->data, &(struct scbpf_factor){.kind = SCBPF_FACTOR_OTHER_ABIS,
                                                              .name = abi->public.name});
}

int scb_diff_factors(const struct span texts[2], const struct target *target,
                     void (*each)(void *data, const struct scbpf_factor *factor), void *data,
                     struct report *report)
{
    struct survey *survey = NEW(report->arena, struct survey, 1);
    if (!survey)
        return -ENOMEM;
    survey->target = target;
    survey->each = each;
    survey->data = data;
    for (size_t i = 0; i < 2; i++) {
        struct side *side = &survey->sides[i];
        TRY(scb_read_json(&side->profile, texts[i], target, report));
        TRY(scb_read_gates(&side->facts, texts[i], target, report));
        for (uint32_t entry = 0; entry < side->profile.entry_count; entry++)
            TRY(note_entry(survey, side, entry, report->arena));
    }
    report_dependences(survey);
    report_kernels(survey);
    report_unlike(survey);
    return 0;
}
