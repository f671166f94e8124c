#include "policy/order.h"

#include <errno.h>

#include "base/limits.h"
#include "base/sort.h"
#include "names/verdict.h"

/* The rules of one syscall and one kind of action that only bound one argument on one side have
 * the same ladder. 0 for any other rule. */
static uint64_t ladder_of(const struct rule *rule)
{
    if (rule->count != 1)
        return 0;
    const uint8_t op = rule->conditions->op;
    const bool from_below = op == OP_GT || op == OP_GE;
    if (!from_below && op != OP_LT && op != OP_LE)
        return 0;
    return (uint64_t)leniency(rule->verdict) << 16 | (uint64_t)rule->conditions->index << 2 |
           (uint64_t)from_below << 1 | 1;
}

static int compare_ladders(const void *first, const void *second)
{
    const struct rule *a = first;
    const struct rule *b = second;
    if (a->syscall != b->syscall)
        return ORDER(a->syscall, b->syscall);
    if (ladder_of(a) != ladder_of(b))
        return ORDER(ladder_of(a), ladder_of(b));
    return ORDER(a->place, b->place);
}

/* How many values meet a bound. That can be 2^64, so it takes a bit more than a word. */
struct reach {
    bool all;
    uint64_t values;
};

static struct reach reach_of(const struct condition *bound)
{
    const bool from_below = bound->op == OP_GT || bound->op == OP_GE;
    const bool inclusive = bound->op == OP_LE || bound->op == OP_GE;
    const uint64_t beyond = from_below ? ~bound->value : bound->value;
    return (struct reach){inclusive && beyond == UINT64_MAX, beyond + inclusive};
}

static int compare_rungs(const void *first, const void *second)
{
    const struct rule *a = first;
    const struct rule *b = second;
    const struct reach x = reach_of(a->conditions);
    const struct reach y = reach_of(b->conditions);
    if (x.all != y.all)
        return ORDER(x.all, y.all);
    return x.values != y.values ? ORDER(x.values, y.values) : ORDER(a->place, b->place);
}

static int trade_places(struct rule *rungs, size_t count, struct arena *arena)
{
    uint32_t *places = NEW(arena, uint32_t, count);
    if (!places)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        places[i] = rungs[i].place;
    SORT(rungs, count, compare_rungs);
    for (size_t i = 0; i < count; i++)
        rungs[i].place = places[i];
    return 0;
}

int scb_order_ladders(struct rule *rules, size_t count, struct arena *arena)
{
    if (count < 2)
        return 0;
    SORT(rules, count, compare_ladders);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const uint64_t ladder = ladder_of(&rules[first]);
        while (end < count && rules[end].syscall == rules[first].syscall &&
               ladder_of(&rules[end]) == ladder)
            end++;
        if (ladder && end - first > 1)
            TRY(trade_places(rules + first, end - first, arena));
    }
    return 0;
}

static int compare_kinds(const struct rule *a, const struct rule *b)
{
    return ORDER(leniency(a->verdict), leniency(b->verdict));
}

static int compare_contents(const struct rule *a, const struct rule *b)
{
    const int kinds = compare_kinds(a, b);
    if (kinds || a->verdict != b->verdict)
        return kinds ? kinds : ORDER(a->verdict, b->verdict);
    return scb_compare_conditions(a, b);
}

static int compare_rules(const void *first, const void *second)
{
    const struct rule *a = first;
    const struct rule *b = second;
    const int contents = compare_contents(a, b);
    return contents ? contents : ORDER(a->place, b->place);
}

static void reverse(struct rule *rules, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const struct rule held = rules[i];
        rules[i] = rules[count - 1 - i];
        rules[count - 1 - i] = held;
    }
}

/* Takes sorted rules, and moves to the end those of the last verdict that start with the argument
 * which the most start with. The end of a chain is what 64-bit and 32-bit ABIs can share. */
static void end_with_longest_list(struct rule *rules, size_t count)
{
    size_t first = 0;
    size_t length = 0;
    for (size_t end = count, start = count;
         start && rules[start - 1].verdict == rules[count - 1].verdict; end = start) {
        const struct rule *last = &rules[end - 1];
        while (start && rules[start - 1].verdict == last->verdict &&
               rules[start - 1].conditions->index == last->conditions->index)
            start--;
        if (end - start > length) {
            first = start;
            length = end - start;
        }
    }
    reverse(rules + first, length);
    reverse(rules + first + length, count - first - length);
    reverse(rules + first, count - first);
}

/* Such a rule matches every call. Ahead of the others of its verdict, it makes them needless. */
static void start_with_empty_masks(struct rule *rules, size_t count, uint64_t width)
{
    for (size_t first = 0, i = 0; i < count; i++) {
        if (rules[i].verdict != rules[first].verdict)
            first = i;
        if (scb_rule_has_only_empty_masks(&rules[i], width)) {
            const struct rule held = rules[first];
            rules[first] = rules[i];
            rules[i] = held;
        }
    }
}

/* Rules of one kind. */
struct rivals {
    const struct rule *rules;
    const struct rule *narrowed; /* or NULL */
    uint64_t width;
};

/* Between two of a kind the first wins, so their order counts where a call can match both. */
static bool must_precede(const struct rivals *rivals, size_t i, size_t j)
{
    const struct rule *rules = rivals->rules;
    const struct rule *narrowed = rivals->narrowed;
    if (rules[i].place >= rules[j].place || rules[i].verdict == rules[j].verdict)
        return false;
    return scb_rules_overlap(&rules[i], &rules[j], rivals->width) ||
           (narrowed && scb_rules_overlap(&narrowed[i], &narrowed[j], rivals->width));
}

/* Takes sorted rules of one kind, and moves each as little as the order that counts demands. */
static int keep_precedence(struct rule *rules, size_t count, uint64_t width,
                           const struct callee *callee, struct arena *arena)
{
    enum { PLACED = -1 };
    const struct rule *sorted = scb_copy(arena, rules, count * sizeof *rules);
    int *waiting_for = NEW(arena, int, count);
    if (!sorted || !waiting_for)
        return -ENOMEM;
    struct rule_list narrowed = {sorted, count};
    if (callee)
        TRY(scb_list_narrow(&narrowed, *callee, arena));
    const struct rivals rivals = {sorted, callee ? narrowed.rules : NULL, width};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            waiting_for[i] += must_precede(&rivals, j, i);

    for (size_t placed = 0; placed < count; placed++) {
        size_t next = 0;
        while (waiting_for[next] != 0)
            next++;
        rules[placed] = sorted[next];
        waiting_for[next] = PLACED;
        for (size_t i = 0; i < count; i++)
            if (waiting_for[i] > 0)
                waiting_for[i] -= must_precede(&rivals, next, i);
    }
    return 0;
}

int scb_order_rules(struct rule *rules, size_t *count, uint64_t width, const struct callee *callee,
                    struct arena *arena)
{
    if (*count < 2)
        return 0;
    SORT(rules, *count, compare_rules);
    size_t kept = 1;
    for (size_t i = 1; i < *count; i++)
        if (compare_contents(&rules[kept - 1], &rules[i]) != 0)
            rules[kept++] = rules[i];
    *count = kept;
    end_with_longest_list(rules, kept);
    start_with_empty_masks(rules, kept, width);

    for (size_t first = 0, end = 0; first < kept; first = end) {
        while (end < kept && compare_kinds(&rules[first], &rules[end]) == 0)
            end++;
        if (rules[first].verdict == rules[end - 1].verdict)
            continue;
        if (end - first > LIMIT_RIVALS)
            return -E2BIG;
        TRY(keep_precedence(rules + first, end - first, width, callee, arena));
    }
    return 0;
}
