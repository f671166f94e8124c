#include "policy/order.h"

#include <errno.h>
#include <stdlib.h>

#include "base/limits.h"
#include "names/verdict.h"

static int compare_kinds(const struct rule *a, const struct rule *b)
{
    return a->slot != b->slot ? ORDER(a->slot, b->slot)
                              : ORDER(leniency(a->verdict), leniency(b->verdict));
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
    return contents ? contents : ORDER(a->entry, b->entry);
}

/* Between two of a kind the first wins, so their order counts where a call can match both. */
static bool must_precede(const struct rule *a, const struct rule *b, uint64_t width)
{
    return a->entry < b->entry && a->verdict != b->verdict && scb_rules_overlap(a, b, width);
}

/* Takes sorted rules of one kind, and moves each as little as the order that counts demands. */
static int keep_precedence(struct rule *rules, size_t count, uint64_t width, struct arena *arena)
{
    enum { PLACED = -1 };
    const struct rule *sorted = scb_copy(arena, rules, count * sizeof *rules);
    int *waiting_for = NEW(arena, int, count);
    if (!sorted || !waiting_for)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            waiting_for[i] += must_precede(&sorted[j], &sorted[i], width);

    for (size_t placed = 0; placed < count; placed++) {
        size_t next = 0;
        while (waiting_for[next] != 0)
            next++;
        rules[placed] = sorted[next];
        waiting_for[next] = PLACED;
        for (size_t i = 0; i < count; i++)
            if (waiting_for[i] > 0)
                waiting_for[i] -= must_precede(&sorted[next], &sorted[i], width);
    }
    return 0;
}

int scb_order_rules(struct rule *rules, size_t *count, uint64_t width, struct arena *arena)
{
    if (*count < 2)
        return 0;
    qsort(rules, *count, sizeof *rules, compare_rules);
    size_t kept = 1;
    for (size_t i = 1; i < *count; i++)
        if (compare_contents(&rules[kept - 1], &rules[i]) != 0)
            rules[kept++] = rules[i];
    *count = kept;

    size_t pairs = 0;
    for (size_t first = 0, end = 0; first < kept; first = end) {
        while (end < kept && compare_kinds(&rules[first], &rules[end]) == 0)
            end++;
        if (rules[first].verdict == rules[end - 1].verdict)
            continue;
        pairs += (end - first) * (end - first) / 2;
        if (pairs > LIMIT_WORK)
            return -E2BIG;
        TRY(keep_precedence(rules + first, end - first, width, arena));
    }
    return 0;
}
