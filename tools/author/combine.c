/*
 * Each syscall's rules are combined pair by pair, and then spelled in the first of several ways
 * that the exact comparison and the runtimes' checks accept.
 */
#include "author/combine.h"

#include "author/separate.h"
#include "author/vet.h"
#include "comparison/phrase.h"
#include "names/verdict.h"

/* The first two must be exact. The others need only be no looser. */
enum spelling {
    EXACT_APART,
    EXACT_OVERLAPPING,
    ROUNDED_APART,
    ROUNDED_OVERLAPPING,
    AS_AN_INPUT, /* one for each; after them comes a rule without conditions */
};

enum { OF_DEFAULT = UINT16_MAX, MOST_PAIRS = 8192 };

struct combiner {
    struct goal goal;
    struct profile frame;
    const struct setup *setup;
    struct arena *arena;
    size_t spellings[TABLE_NAME_COUNT];
    struct rule_list rules[TABLE_NAME_COUNT];
    bool is_rounded[TABLE_NAME_COUNT];
    bool is_guarded;
    bool has_changed; /* since the last draft */
};

/* Between two of a kind, a rule's errno says more than a default's: clone3 keeps its ENOSYS. */
static const struct rule *winner(const struct rule *a, const struct rule *b, enum combination how)
{
    if (leniency(a->verdict) == leniency(b->verdict))
        return a->entry == OF_DEFAULT && b->entry != OF_DEFAULT ? b : a;
    return (leniency(a->verdict) > leniency(b->verdict)) == (how == UNION) ? a : b;
}

static struct rule default_of(const struct meaning *input)
{
    return (struct rule){.verdict = input->profile.default_verdict, .entry = OF_DEFAULT};
}

/* It ends in a rule that every call matches. */
static rule_vector completed(struct rule_list list, struct rule last, struct arena *arena)
{
    rule_vector rules = {0};
    for (size_t i = 0; i < list.count; i++)
        must(PUSH(arena, &rules, list.rules[i]));
    if (!list.count || list.rules[list.count - 1].count)
        must(PUSH(arena, &rules, last));
    return rules;
}

static struct rule_list list_of_input(const struct combiner *combiner, size_t index, uint32_t name)
{
    const struct meaning *input = combiner->goal.inputs[index];
    return list_of(
        completed(rules_for(input, name, combiner->arena), default_of(input), combiner->arena));
}

static struct rule paired(const struct rule *a, const struct rule *b, enum combination how,
                          struct arena *arena)
{
    struct rule rule = *winner(a, b, how);
    rule.count = a->count + b->count;
    struct condition *conditions = TAKE(arena, struct condition, rule.count);
    for (uint32_t i = 0; i < rule.count; i++)
        conditions[i] = i < a->count ? a->conditions[i] : b->conditions[i - a->count];
    rule.conditions = conditions;
    return rule;
}

/* The first pair that matches a call has the first match of each list. */
static struct rule_list product(const struct combiner *combiner, uint32_t name)
{
    struct arena *arena = combiner->arena;
    struct rule_list so_far = list_of_input(combiner, 0, name);
    for (size_t i = 1; i < combiner->goal.count; i++) {
        const struct rule_list next = list_of_input(combiner, i, name);
        rule_vector pairs = {0};
        for (size_t j = 0; j < so_far.count; j++) {
            const struct rule *a = &so_far.rules[j];
            for (size_t k = 0; k < next.count; k++) {
                const struct rule *b = &next.rules[k];
                if (scb_rules_overlap(a, b, UINT64_MAX) && pairs.count < MOST_PAIRS)
                    must(PUSH(arena, &pairs, paired(a, b, combiner->goal.combination, arena)));
            }
        }
        const struct rule last =
            paired(&so_far.rules[so_far.count - 1], &next.rules[next.count - 1],
                   combiner->goal.combination, arena);
        so_far = list_of(
            completed(without_idle_rules(list_of(pairs), last.verdict, arena), last, arena));
    }
    return so_far;
}

/* That an input gives any call of it, those that it multiplexes included. */
static struct rule strictest(const struct combiner *combiner, size_t input, uint32_t name)
{
    struct rule found = {.verdict = SECCOMP_RET_ALLOW};
    for (uint32_t other = 0; other < TABLE_NAME_COUNT; other++) {
        const struct multiplexed *call = scb_multiplexed_find((int)other);
        if (other != name && (!call || call->multiplexer != name))
            continue;
        const struct rule_list list = list_of_input(combiner, input, other);
        for (size_t i = 0; i < list.count; i++)
            found.verdict = winner(&found, &list.rules[i], INTERSECTION)->verdict;
    }
    return found;
}

static struct rule_list outright(const struct combiner *combiner, uint32_t name)
{
    const uint32_t fallback = combiner->frame.default_verdict;
    struct rule *only = TAKE(combiner->arena, struct rule, 1);
    for (size_t i = 0; i < combiner->goal.count; i++) {
        const struct rule own = strictest(combiner, i, name);
        *only = i ? *winner(only, &own, combiner->goal.combination) : own;
    }
    if (is_multiplexer(name) && only->verdict == fallback)
        only->verdict = denial_unlike(&combiner->frame);
    return (struct rule_list){only, only->verdict != fallback};
}

static size_t last_spelling(const struct combiner *combiner)
{
    return AS_AN_INPUT + combiner->goal.count;
}

static void spell(struct combiner *combiner, uint32_t name, size_t spelling)
{
    const uint32_t fallback = combiner->frame.default_verdict;
    const bool apart = spelling == EXACT_APART || spelling == ROUNDED_APART;
    combiner->spellings[name] = spelling;
    combiner->has_changed = true;
    if (spelling == last_spelling(combiner))
        combiner->rules[name] = outright(combiner, name);
    else
        combiner->rules[name] =
            separate(spelling < AS_AN_INPUT ? product(combiner, name)
                                            : list_of_input(combiner, spelling - AS_AN_INPUT, name),
                     fallback, apart ? ALL_APART : VERDICTS_APART, combiner->arena);
}

/* False if there is no other way. */
static bool respell(struct combiner *combiner, uint32_t name)
{
    if (combiner->spellings[name] == last_spelling(combiner))
        return false;
    spell(combiner, name, combiner->spellings[name] + 1);
    return true;
}

static bool is_in_every_input(const struct combiner *combiner, const struct abi *abi)
{
    for (size_t i = 0; i < combiner->goal.count; i++)
        if (!covers(combiner->goal.inputs[i], abi))
            return false;
    return true;
}

static bool is_acceptable(const struct combiner *combiner, uint32_t name, unsigned departures)
{
    const size_t spelling = combiner->spellings[name];
    if (spelling < ROUNDED_APART)
        return !departures;
    /* The last needs no comparison. It closes a multiplexer as strictly as a rule can. */
    const bool is_sure =
        spelling == last_spelling(combiner) && (is_multiplexer(name) || departures == TOO_COMPLEX);
    return is_sure || !(departures & LOOSER);
}

/* A rule holds on every ABI, so on one that only some inputs cover, the others' rules may allow
 * what nobody did. That ABI then goes. */
static void compare_abi(struct combiner *combiner, const struct meaning *draft,
                        const struct abi *abi, bool faulty[TABLE_NAME_COUNT])
{
    const struct syscall_table table = table_of(abi);
    const bool is_common = is_in_every_input(combiner, abi);
    for (const struct table_row *row = table.rows; row < table.rows + table.count; row++) {
        const unsigned found = departures(draft, combiner->goal, abi, row->name);
        combiner->is_rounded[row->name] |= (is_common ? found : found & STRICTER) != 0;
        if (is_common && !is_acceptable(combiner, row->name, found))
            faulty[row->name] = faulty[row->other_name] = true;
        if (!is_common && found & LOOSER) {
            combiner->frame.abis &= ~(1U << abi->id);
            combiner->has_changed = true;
            return;
        }
    }
}

static bool compare_draft(struct combiner *combiner, const struct document *document)
{
    SCOPED_ARENA scratch = {0};
    const struct meaning *draft =
        meaning_of(written_input(document, &scratch).document, &combiner->setup->target, &scratch);
    bool faulty[TABLE_NAME_COUNT] = {0};
    memset(combiner->is_rounded, 0, sizeof combiner->is_rounded);
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (covers(draft, abi))
            compare_abi(combiner, draft, abi, faulty);
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (faulty[name] && !respell(combiner, name))
            return !complain("no rule for %s is as strict as it must be", scb_table_name(name));
    return true;
}

/* Where the whole is too long or too complex, this is the first to blame. */
static uint32_t name_with_most_rules(const struct combiner *combiner)
{
    uint32_t most = 0;
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        most = combiner->rules[name].count > combiner->rules[most].count ? name : most;
    return most;
}

static bool vet_draft(struct combiner *combiner, struct document *document)
{
    const struct setup *setup = combiner->setup;
    objections found = vet(setup, &setup->target, document, CHECK, combiner->arena);
    combiner->is_guarded = guard_if_lost(document, &found, setup, combiner->arena);
    bool faulty[TABLE_NAME_COUNT] = {0};
    for (size_t i = 0; i < found.count; i++) {
        const struct objection *each = &found.items[i];
        const struct multiplexed *call = scb_multiplexed_find(each->name);
        if (has_code(each, "multiplexer-condition") && call &&
            combiner->spellings[call->multiplexer] < last_spelling(combiner))
            spell(combiner, call->multiplexer, last_spelling(combiner));
        else if (each->name != NO_NAME && !has_code(each, "multiplexer-condition"))
            faulty[each->name] |=
                each->severity != SCBPF_NOTE || combiner->spellings[each->name] == EXACT_APART;
    }
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (faulty[name])
            respell(combiner, name);
    const struct objection *fault = first_gained((objections){0}, found);
    const uint32_t longest = name_with_most_rules(combiner);
    if (fault && !combiner->has_changed && combiner->rules[longest].count > 1)
        respell(combiner, longest);
    return !fault || combiner->has_changed || refuse_result(fault);
}

static bool make_frame(struct profile *frame, struct goal goal)
{
    *frame = goal.inputs[0]->profile;
    struct loading *loading = &frame->loading;
    for (size_t i = 1; i < goal.count; i++) {
        const struct profile *other = &goal.inputs[i]->profile;
        const struct rule defaults[] = {{.verdict = frame->default_verdict},
                                        {.verdict = other->default_verdict}};
        frame->default_verdict = winner(&defaults[0], &defaults[1], goal.combination)->verdict;
        const bool is_union = goal.combination == UNION;
        frame->abis = is_union ? frame->abis | other->abis : frame->abis & other->abis;
        /* Only this flag allows something. */
        const uint32_t lost =
            is_union ? 0 : (loading->flags ^ other->loading.flags) & SCBPF_FLAG_SPEC_ALLOW;
        loading->flags = (loading->flags | other->loading.flags) & ~lost;
        if (!other->loading.listener_path)
            continue;
        if (loading->listener_path &&
            !(is_same_text(loading->listener_path, other->loading.listener_path) &&
              is_same_text(loading->listener_metadata, other->loading.listener_metadata)))
            return !complain("the profiles have different listeners, and a filter has only one");
        loading->listener_path = other->loading.listener_path;
        loading->listener_metadata = other->loading.listener_metadata;
    }
    return true;
}

static void remark_on_rounding(const struct combiner *combiner, uint32_t wanted_abis,
                               struct publisher *publisher)
{
    SCOPED_WORDS rounded = {0};
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (combiner->is_rounded[name] ||
            (combiner->spellings[name] >= AS_AN_INPUT && abi_with(&combiner->frame, name)))
            add_word(&rounded, scb_table_name(name));
    sort_words(&rounded);
    remark(publisher, &rounded,
           "rounded toward denial, as no rules that hold in crun and runc are exact");
    if (combiner->is_guarded)
        remark_on_guard(publisher);
    for (uint32_t lost = wanted_abis & ~combiner->frame.abis; lost; lost &= lost - 1)
        remark(publisher, NULL,
               "%s is left out, as it would gain calls from a profile that does not cover it; "
               "list it in every profile to keep it",
               scb_abis[__builtin_ctz(lost)].public.name);
}

static struct document draft_of(const struct combiner *combiner)
{
    struct rule_list rules[TABLE_NAME_COUNT] = {0};
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (abi_with(&combiner->frame, name))
            rules[name] = combiner->rules[name];
    return sorted_document(&combiner->frame, rules, combiner->arena);
}

bool combine(struct document *result, struct goal goal, struct publisher *publisher,
             struct arena *arena)
{
    struct combiner *combiner = TAKE(arena, struct combiner, 1);
    combiner->goal = goal;
    combiner->setup = publisher->setup;
    combiner->arena = arena;
    if (!make_frame(&combiner->frame, goal))
        return false;
    const uint32_t wanted_abis = combiner->frame.abis;
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        spell(combiner, name, EXACT_APART);
    while (combiner->has_changed) {
        combiner->has_changed = false;
        *result = draft_of(combiner);
        if (!compare_draft(combiner, result) ||
            (!combiner->has_changed && !vet_draft(combiner, result)))
            return false;
    }
    remark_on_rounding(combiner, wanted_abis, publisher);
    return true;
}
