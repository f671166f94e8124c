#include "policy/sharing.h"

#include <errno.h>

#include "base/sort.h"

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
    if (a->sharers != b->sharers)
        return ORDER(a->sharers, b->sharers);
    return by_place(a, b);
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

/* Among neighbours with one verdict, it makes no difference which matches first. */
static void put_shared_last(struct rule *rules, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rules[end].syscall == rules[first].syscall &&
               rules[end].verdict == rules[first].verdict)
            end++;
        SORT(rules + first, end - first, by_sharers);
    }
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
        count_sharers(rules, count);
        put_shared_last(rules, count);
        part->rules.items = rules;
        part->rules.capacity = count;
        if (has_shared_end(part))
            *arranged = copy;
    }
    return 0;
}
