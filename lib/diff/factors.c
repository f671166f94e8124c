#include "base/sort.h"
#include "diff/diff.h"
#include "diff/elsewhere.h"
#include "names/capabilities.h"

struct factors {
    struct profile sides[2];
    const struct target *target;
    uint64_t capabilities[TABLE_NAME_COUNT]; /* that select the rules that name it */
    VECTOR(uint32_t) kernels;
    void (*each)(void *data, const struct scbpf_factor *factor);
    void *data;
};

static int note_entry(struct factors *factors, const struct entry *entry, struct arena *arena)
{
    const struct gates *gates = gates_of(entry);
    if (gates->includes.kernel)
        TRY(PUSH(arena, &factors->kernels, gates->includes.kernel));
    if (gates->excludes.kernel)
        TRY(PUSH(arena, &factors->kernels, gates->excludes.kernel));
    const uint64_t tested = gates->includes.capabilities | gates->excludes.capabilities;
    for (uint32_t i = 0; i < entry->name_count; i++)
        if (entry->names[i].index >= 0)
            factors->capabilities[entry->names[i].index] |= tested;
    return 0;
}

static void report_capabilities(const struct factors *factors, const char *syscall, uint64_t set)
{
    for (; set; set &= set - 1) {
        const uint64_t bit = set & -set;
        const struct scbpf_factor factor = {SCBPF_FACTOR_CAPABILITY,
                                            syscall,
                                            scb_capability_name(bit),
                                            {(factors->sides[0].capabilities & bit) != 0,
                                             (factors->sides[1].capabilities & bit) != 0}};
        factors->each(factors->data, &factor);
    }
}

/* A syscall also takes the rules of its other name, and a multiplexer those of its calls. */
static void report_dependences(const struct factors *factors)
{
    uint64_t bearing[TABLE_NAME_COUNT] = {0};
    uint64_t all = 0;
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++) {
        const struct syscall_table table = table_of(abi);
        for (const struct table_row *row = table.rows; row < table.rows + table.count; row++)
            bearing[row->name] |= factors->capabilities[row->other_name];
    }
    for (size_t i = 0; i < MULTIPLEXED_COUNT; i++)
        bearing[scb_multiplexed[i].multiplexer] |= factors->capabilities[scb_multiplexed[i].name];
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++) {
        report_capabilities(factors, scb_table_name(name),
                            bearing[name] | factors->capabilities[name]);
        all |= factors->capabilities[name];
    }
    /* Any rule can move where ENOSYS begins, and nothing is proved of libseccomp's programs. */
    if (factors->target->enosys || factors->target->engine == SCBPF_ENGINE_LIBSECCOMP)
        report_capabilities(factors, NULL, all);
}

static int compare_kernels(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void report_kernels(struct factors *factors)
{
    const uint32_t *kernels = factors->kernels.items;
    if (kernels)
        SORT(factors->kernels.items, factors->kernels.count, compare_kernels);
    for (size_t i = 0; kernels && i < factors->kernels.count; i++) {
        if (i && kernels[i] == kernels[i - 1])
            continue;
        struct text version = {0};
        scb_append(&version, "%u.%u", kernels[i] >> 16, kernels[i] & UINT16_MAX);
        factors->each(factors->data,
                      &(struct scbpf_factor){.kind = SCBPF_FACTOR_KERNEL, .name = version.chars});
    }
}

static void report_elsewhere(const struct factors *factors, const struct elsewhere *elsewhere)
{
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (elsewhere->rules[name])
            factors->each(factors->data, &(struct scbpf_factor){.kind = SCBPF_FACTOR_OTHER_RULES,
                                                                .syscall = scb_table_name(name)});
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (elsewhere->abis[abi->id])
            factors->each(factors->data, &(struct scbpf_factor){.kind = SCBPF_FACTOR_OTHER_ABIS,
                                                                .name = abi->public.name});
}

int scb_diff_factors(const struct document *const documents[2], const struct target *target,
                     void (*each)(void *data, const struct scbpf_factor *factor), void *data,
                     struct report *report)
{
    struct factors *factors = NEW(report->arena, struct factors, 1);
    if (!factors)
        return -ENOMEM;
    factors->target = target;
    factors->each = each;
    factors->data = data;
    for (size_t i = 0; i < 2; i++) {
        struct profile *side = &factors->sides[i];
        TRY(scb_resolve(side, documents[i], target, report));
        for (uint32_t entry = 0; entry < side->entry_count; entry++)
            TRY(note_entry(factors, &side->entries[entry], report->arena));
    }
    struct elsewhere elsewhere;
    TRY(scb_differences_elsewhere(&elsewhere, documents, target));
    report_dependences(factors);
    report_kernels(factors);
    report_elsewhere(factors, &elsewhere);
    return 0;
}
