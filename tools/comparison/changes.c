#include "comparison/changes.h"

#include <errno.h>
#include <string.h>

#include "comparison/labels.h"
#include "comparison/phrase.h"
#include "names/verdict.h"

/* By the kernel's order of actions. */
static enum direction direction_of(const uint32_t verdicts[2])
{
    if (leniency(verdicts[0]) == leniency(verdicts[1]))
        return OTHER_DATA;
    return leniency(verdicts[1]) < leniency(verdicts[0]) ? STRICTER : LOOSER;
}

const char *relation_of(unsigned directions)
{
    static const char *const names[] = {"different", "stricter", "looser", "both"};
    return directions ? names[directions & (STRICTER | LOOSER)] : "equivalent";
}

uint64_t abis_only_in(const struct comparison *comparison, size_t target, size_t side)
{
    const uint64_t *covered = comparison->covered[target];
    return covered[side] & ~covered[1 - side] & ~abi_bit(comparison->targets->abis[target]);
}

static json_object *list_difference(const struct comparison *comparison,
                                    const struct scbpf_difference *difference)
{
    const struct scbpf_abi *target = comparison->targets->abis[comparison->target];
    const struct scbpf_call *example = &difference->example;
    json_object *object = append(comparison->differences, new_object());
    char text[SCBPF_VERDICT_SIZE];
    put_text(object, "abi", difference->abi ? difference->abi->name : NULL);
    put_text(object, "syscall", difference->syscall);
    put_text(object, "a", scbpf_verdict_text(target, difference->verdicts[0], text));
    put_text(object, "b", scbpf_verdict_text(target, difference->verdicts[1], text));
    put_text(object, "change", relation_of(direction_of(difference->verdicts)));
    put_flag(object, "for_all_args", difference->for_all_args);
    put_args(object, example->args);
    put_number(object, "instruction_pointer", example->instruction_pointer);
    put_number(object, "number", example->number);
    put_number(object, "last_number", difference->last_number);
    put_number(object, "audit_arch", example->audit_arch);
    put_number(object, "last_audit_arch", difference->last_audit_arch);
    put_terms(object, difference);
    return object;
}

/* Architectures agree on the errnos up to ERANGE. The others are known across them by name alone.
 */
static const char *verdict_name(const struct comparison *comparison, uint32_t verdict,
                                char text[SCBPF_VERDICT_SIZE])
{
    const struct targets *targets = comparison->targets;
    scbpf_verdict_text(targets->abis[comparison->target], verdict, text);
    char *number = strchr(text, '(');
    const char *name = strchr(text, ' ');
    if (targets->abi_count > 1 && number && name && (verdict & SECCOMP_RET_DATA) > ERANGE)
        memmove(number + 1, name + 1, strlen(name + 1) + 1);
    return text;
}

static char *heading_of(const struct comparison *comparison, const uint32_t verdicts[2])
{
    const enum direction direction = direction_of(verdicts);
    char a[SCBPF_VERDICT_SIZE];
    char b[SCBPF_VERDICT_SIZE];
    return text_of("%s -> %s (%s)", verdict_name(comparison, verdicts[0], a),
                   verdict_name(comparison, verdicts[1], b),
                   direction == OTHER_DATA ? "equally strict" : relation_of(direction));
}

static struct change *find_change(struct comparison *comparison,
                                  const struct scbpf_difference *difference, uint64_t capabilities)
{
    SCOPED char *heading = heading_of(comparison, difference->verdicts);
    SCOPED char *label = label_of(difference);
    SCOPED char *key = text_of("%s %s", heading, label);
    /* Text puts all numbers without a name together, but JSON gives each range. */
    if (comparison->differences && !difference->syscall)
        extend(&key, " %u %u %u %u", difference->example.audit_arch, difference->last_audit_arch,
               difference->example.number, difference->last_number);
    void **slot = slot_of(&comparison->index, key);
    if (*slot)
        return *slot;
    struct change *change = TAKE(&comparison->arena, struct change, 1);
    *change = (struct change){.direction = direction_of(difference->verdicts),
                              .heading = TAKE_TEXT(&comparison->arena, "%s", heading),
                              .label = TAKE_TEXT(&comparison->arena, "%s", label),
                              .syscall = difference->syscall,
                              .capabilities = capabilities};
    *comparison->end = change;
    comparison->end = &change->next;
    return *slot = change;
}

static struct place *find_place(struct comparison *comparison, struct change *change,
                                const struct scbpf_difference *difference)
{
    struct place *place = change->places;
    for (; place && place->target == comparison->target; place = place->next)
        if (place->abi == difference->abi)
            return place;
    place = need(scb_alloc(&comparison->arena, 1,
                           sizeof *place + point_count(comparison->targets) * sizeof(bool)));
    place->next = change->places;
    place->target = comparison->target;
    place->abi = difference->abi;
    if (comparison->differences)
        place->item = list_difference(comparison, difference);
    change->places = place;
    return place;
}

static void add_difference(void *data, const struct scbpf_difference *difference)
{
    struct comparison *comparison = data;
    const struct targets *targets = comparison->targets;
    comparison->directions |= direction_of(difference->verdicts);
    comparison->differing_abis |= abi_bit(difference->abi);
    if (comparison->differences && !targets->all) {
        list_difference(comparison, difference);
        return;
    }
    /* With switches on that mean nothing to this syscall, the point only repeats another. */
    const uint64_t capabilities = capabilities_of(targets, difference->syscall);
    const size_t setting = comparison->point & (((size_t)1 << targets->switches) - 1);
    if (setting & ~switches_of(targets, capabilities))
        return;
    struct change *change = find_change(comparison, difference, capabilities);
    find_place(comparison, change, difference)->points[comparison->point] = true;
}

/* Where that cannot be told, the ABI counts as covered, and its differences are listed in full. */
static void note_coverage(struct comparison *comparison, const struct setup *setup, size_t side,
                          const struct scbpf_stack *stack)
{
    uint64_t *covered = &comparison->covered[comparison->target][side];
    for (size_t i = 0; i < ABI_COUNT; i++) {
        const struct scbpf_abi *abi = scbpf_abi_at(i);
        const uint64_t bit = UINT64_C(1) << i;
        const bool matters = comparison->differing_abis & bit ||
                             (comparison->targets->all && scbpf_abi_related(abi, stack->abi));
        if (!matters || *covered & bit)
            continue;
        bool covers;
        const int result = must(scbpf_stack_covers(setup->context, stack, abi, &covers));
        *covered |= result < 0 || covers ? bit : 0;
    }
}

static bool compare_stacks(struct comparison *comparison, const struct setup *setup,
                           const struct scbpf_stack stacks[2], uint32_t flags)
{
    comparison->differing_abis = 0;
    if (scbpf_stack_diff(setup->context, &stacks[0], &stacks[1], flags | SCBPF_DIFF_SETS,
                         add_difference, comparison) < 0) {
        report_failure(setup, NAMED("scbpf"));
        return false;
    }
    for (size_t side = 0; side < 2; side++)
        note_coverage(comparison, setup, side, &stacks[side]);
    return true;
}

static bool compare_at(struct comparison *comparison, const struct setup *setup,
                       const struct scbpf_target *target, const struct subject *const sides[2])
{
    SCOPED_FILTER a = compile_as_loaded(setup, &sides[0]->input, target, SCBPF_ERROR);
    SCOPED_FILTER b = a ? compile_as_loaded(setup, &sides[1]->input, target, SCBPF_ERROR) : NULL;
    if (!b)
        return false;
    const struct scbpf_program programs[] = {{scbpf_filter_program(a)->filter, size_of_program(a)},
                                             {scbpf_filter_program(b)->filter, size_of_program(b)}};
    const struct scbpf_stack stacks[] = {{scbpf_filter_abi(a), &programs[0], 1},
                                         {scbpf_filter_abi(b), &programs[1], 1}};
    return compare_stacks(comparison, setup, stacks, 0);
}

static void complain_of_target(const struct scbpf_target *target, const struct words *capabilities)
{
    SCOPED char *options = text_of("--arch %s", target->abi);
    if (target->kernel)
        extend(&options, " --kernel %s", target->kernel);
    for (size_t i = 0; i < capabilities->count; i++)
        extend(&options, "%s%s", i ? "," : " --caps ", capabilities->items[i]);
    if (target->capabilities && !*target->capabilities)
        extend(&options, " --caps ''");
    complain("not all targets can be compared: that was for %s", options);
}

static bool compare_points(struct comparison *comparison, const struct setup *setup,
                           const struct subject *const sides[2])
{
    const struct targets *targets = comparison->targets;
    bool compared = true;
    for (size_t point = 0; compared && point < point_count(targets); point++) {
        SCOPED_WORDS names = {0};
        const struct scbpf_target target =
            target_at(targets, setup, targets->abis[comparison->target], point, &names);
        comparison->point = point;
        compared = compare_at(comparison, setup, &target, sides);
        if (!compared)
            complain_of_target(&target, &names);
    }
    return compared;
}

bool compare_sides(struct comparison *comparison, const struct setup *setup,
                   const struct targets *targets, const struct subject *const sides[2])
{
    *comparison =
        (struct comparison){.targets = targets,
                            .differences = given(setup->arguments, OPT_JSON) ? new_array() : NULL,
                            .end = &comparison->changes};
    if (!targets->all) {
        const struct scbpf_stack stacks[] = {sides[0]->stack, sides[1]->stack};
        return compare_stacks(comparison, setup, stacks,
                              has_process(sides) ? SCBPF_DIFF_RUNNABLE : 0);
    }
    for (; comparison->target < targets->abi_count; comparison->target++)
        if (!compare_points(comparison, setup, sides))
            return false;
    return true;
}

void free_comparison(struct comparison *comparison)
{
    scb_arena_free(&comparison->arena);
    free_table(&comparison->index);
    json_object_put(comparison->differences);
}
