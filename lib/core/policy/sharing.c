#include "policy/sharing.h"

#include <errno.h>

#include "base/sort.h"
#include "policy/order.h"

static int by_contents(const void *first, const void *second)
{
    const struct rule *a = first;
    const struct rule *b = second;
    if (a->verdict != b->verdict)
        return ORDER(a->verdict, b->verdict);
    return scb_compare_conditions(a, b);
}

static int by_place(const void *first, const void *second)
{
    const struct rule *a = first;
    const struct rule *b = second;
    return ORDER(a->place, b->place);
}

static int by_sharers(const void *first, const void *second)
{
    const struct rule *a = first;
    const struct rule *b = second;
    return ORDER(a->sharers, b->sharers);
}

/* No syscall has a rule twice, so equal rules are those of different syscalls. */
static void count_sharers(struct rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rules[i].place = (uint32_t)i;
    SORT(rules, count, by_contents);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_contents(&rules[first], &rules[end]) == 0)
            end++;
        for (size_t i = first; i < end; i++)
            rules[i].sharers = (uint32_t)(end - first);
    }
    SORT(rules, count, by_place);
}

/* Takes rules of one verdict. Those with equally many sharers are put in order as a list of their
 * own, so that no other rule of the syscall has a say in it. */
static int arrange_alike(struct rule *rules, size_t count, uint64_t width, struct arena *arena)
{
    SORT(rules, count, by_sharers);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rules[end].sharers == rules[first].sharers)
            end++;
        size_t length = end - first;
        TRY(scb_order_rules(rules + first, &length, width, NULL, arena));
    }
    return 0;
}

/* Among neighbours with one verdict, it makes no difference which matches first. */
static int put_shared_last(struct abi_policy *part, struct arena *arena)
{
    struct rule *rules = part->rules.items;
    const size_t count = part->rules.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rules[end].syscall == rules[first].syscall &&
               rules[end].verdict == rules[first].verdict)
            end++;
        TRY(arrange_alike(rules + first, end - first, abi_width(part->abi), arena));
    }
    return 0;
}

size_t scb_shared_end(struct rule_list list)
{
    const struct rule *rules = list.rules;
    size_t start = 0;
    for (size_t i = list.count; i-- > 1 && rules[i - 1].sharers <= rules[i].sharers;)
        if (rules[i - 1].sharers < rules[i].sharers)
            start = i;
    return start;
}

static bool has_shared_end(const struct abi_policy *part)
{
    for (size_t done = 0; done < part->rules.count;) {
        const struct rule_list list = scb_rules_of(part, part->rules.items[done].syscall);
        if (scb_shared_end(list))
            return true;
        done += list.count;
    }
    return false;
}

int scb_policy_with_shared_ends(const struct policy *policy, struct arena *arena,
                                const struct policy **arranged)
{
    *arranged = NULL;
    struct policy *copy = scb_copy(arena, policy, sizeof *policy);
    if (!copy)
        return -ENOMEM;
    for (struct abi_policy *part = copy->abis; part < copy->abis + copy->abi_count; part++) {
        const size_t count = part->rules.count;
        struct rule *rules = scb_copy(arena, part->rules.items, count * sizeof *rules);
        if (!rules)
            return -ENOMEM;
        part->rules.items = rules;
        part->rules.capacity = count;
        count_sharers(rules, count);
        TRY(put_shared_last(part, arena));
        if (has_shared_end(part))
            *arranged = copy;
    }
    return 0;
}
