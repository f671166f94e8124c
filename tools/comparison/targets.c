#include "comparison/targets.h"

#include <stdlib.h>
#include <string.h>

#include "comparison/phrase.h"

enum { MOST_COMPARISONS = 16384 };

static void keep(struct targets *targets, struct words *words, const char *name)
{
    add_word(words, TAKE_TEXT(&targets->arena, "%s", name));
}

static uint64_t capability_bit(struct targets *targets, const char *name)
{
    size_t place = 0;
    while (place < targets->capabilities.count &&
           strcmp(targets->capabilities.items[place], name) != 0)
        place++;
    if (place == targets->capabilities.count)
        keep(targets, &targets->capabilities, name);
    return UINT64_C(1) << place;
}

static void add_capability(struct targets *targets, const struct scbpf_factor *factor)
{
    const uint64_t bit = capability_bit(targets, factor->name);
    for (size_t side = 0; side < 2; side++)
        targets->held[side] |= factor->held[side] ? bit : 0;
    if (factor->syscall)
        targets->by_syscall[scb_name_find(factor->syscall)] |= bit;
    else
        targets->bearing_on_all |= bit;
}

static void add_factor(void *data, const struct scbpf_factor *factor)
{
    struct targets *targets = data;
    switch (factor->kind) {
    case SCBPF_FACTOR_CAPABILITY:
        add_capability(targets, factor);
        break;
    case SCBPF_FACTOR_KERNEL:
        keep(targets, &targets->kernels, factor->name);
        break;
    case SCBPF_FACTOR_OTHER_RULES:
        keep(targets, &targets->other_rules, factor->syscall);
        break;
    case SCBPF_FACTOR_OTHER_ABIS:
        keep(targets, &targets->other_abis, factor->name);
        break;
    }
}

/* A profile beside a program is taken for both sides, to learn what its rules test. */
static bool find_factors(struct targets *targets, const struct setup *setup,
                         const struct subject *const sides[2])
{
    if (!sides[0]->filter && !sides[1]->filter)
        return true;
    const struct input *a = &sides[sides[0]->filter ? 0 : 1]->input;
    const struct input *b = &sides[sides[1]->filter ? 1 : 0]->input;
    const struct request requests[] = {request_for(a, &setup->target), request_for(b, NULL)};
    if (scb_request_factors(setup->context, requests, add_factor, targets) == 0)
        return true;
    report_failure(setup, NAMED("scbpf"));
    return false;
}

uint64_t capabilities_of(const struct targets *targets, const char *syscall)
{
    if (!targets->vary_capabilities)
        return 0;
    return targets->bearing_on_all | (syscall ? targets->by_syscall[scb_name_find(syscall)] : 0);
}

size_t switches_of(const struct targets *targets, uint64_t capabilities)
{
    size_t switches = 0;
    for (; capabilities; capabilities &= capabilities - 1)
        switches |= (size_t)1 << targets->switch_of[__builtin_ctzll(capabilities)];
    return switches;
}

/* Each capability takes the first switch that none of those it meets has. */
static void assign_switches(struct targets *targets)
{
    for (size_t i = 0; i < targets->capabilities.count; i++) {
        uint64_t met = 0;
        for (size_t name = 0; name < TABLE_NAME_COUNT; name++) {
            const uint64_t together = targets->bearing_on_all | targets->by_syscall[name];
            met |= together >> i & 1 ? together : 0;
        }
        uint64_t taken = 0;
        for (size_t j = 0; j < i; j++)
            taken |= (met >> j & 1) << targets->switch_of[j];
        targets->switch_of[i] = (unsigned)__builtin_ctzll(~taken);
        if (targets->switch_of[i] >= targets->switches)
            targets->switches = targets->switch_of[i] + 1;
    }
}

/* An architecture that neither side names can still differ, as through "excludes". */
static bool widen(struct targets *targets, const struct setup *setup)
{
    const struct arguments *arguments = setup->arguments;
    if (!given(arguments, OPT_ARCH))
        for (targets->abi_count = 0; targets->abi_count < ABI_COUNT; targets->abi_count++)
            targets->abis[targets->abi_count] = scbpf_abi_at(targets->abi_count);
    if (!given(arguments, OPT_KERNEL))
        targets->kernel_ranges = targets->kernels.count + 1;
    if (targets->held[0] != targets->held[1]) {
        complain("the two sides bring different capabilities of their own, which --all-targets "
                 "would hide; compare without it, or choose some with --caps");
        return false;
    }
    targets->vary_capabilities = !given(arguments, OPT_CAPS);
    if (targets->vary_capabilities)
        assign_switches(targets);
    const uint64_t most_settings = MOST_COMPARISONS / targets->abi_count / targets->kernel_ranges;
    if (most_settings >> targets->switches)
        return true;
    complain("there are too many targets: %zu %s, %zu %s of kernels and every combination of %u "
             "capabilities pass the limit of %d; fix some with --arch, --kernel or --caps",
             targets->abi_count, plural(targets->abi_count, "architecture", "architectures"),
             targets->kernel_ranges, plural(targets->kernel_ranges, "range", "ranges"),
             targets->switches, MOST_COMPARISONS);
    return false;
}

bool plan_targets(struct targets *targets, const struct setup *setup,
                  const struct subject *const sides[2])
{
    *targets = (struct targets){.all = given(setup->arguments, OPT_ALL_TARGETS),
                                .abis = {setup->abi},
                                .abi_count = 1,
                                .kernel_ranges = 1};
    return find_factors(targets, setup, sides) && (!targets->all || widen(targets, setup));
}

void free_targets(struct targets *targets)
{
    scb_arena_free(&targets->arena);
    free(targets->capabilities.items);
    free(targets->kernels.items);
    free(targets->other_rules.items);
    free(targets->other_abis.items);
}

struct words capability_names(const struct targets *targets, uint64_t capabilities)
{
    struct words names = {0};
    for (size_t i = 0; i < targets->capabilities.count; i++)
        if (capabilities >> i & 1)
            add_word(&names, targets->capabilities.items[i]);
    sort_words(&names);
    return names;
}

struct scbpf_target target_at(const struct targets *targets, const struct setup *setup,
                              const struct scbpf_abi *abi, size_t point, struct words *names)
{
    static const char *const none[] = {NULL};
    struct scbpf_target target = setup->target;
    target.abi = abi->name;
    const size_t range = point >> targets->switches;
    if (targets->kernel_ranges > 1)
        target.kernel = range ? targets->kernels.items[range - 1] : "0.0";
    if (!targets->vary_capabilities)
        return target;
    for (size_t i = 0; i < targets->capabilities.count; i++)
        if (point >> targets->switch_of[i] & 1)
            add_word(names, targets->capabilities.items[i]);
    target.capabilities = names->count ? names->items : none;
    return target;
}

void put_words(json_object *object, const char *key, const struct words *words)
{
    json_object *array = put(object, key, new_array());
    for (size_t i = 0; i < words->count; i++)
        append(array, json_object_new_string(words->items[i]));
}
