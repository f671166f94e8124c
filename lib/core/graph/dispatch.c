/* Builds the top of the graph: which architecture, then which syscall. */
#include <linux/seccomp.h>

#include "graph/build.h"

struct dispatcher {
    struct graph *graph;
    const struct policy *policy;
    const struct bodies *bodies;
    node_id kill;
};

/* Where a number goes that no rule decides. */
static node_id unmatched(const struct dispatcher *dispatcher, const struct abi_policy *part,
                         uint32_t number)
{
    if (!part)
        return dispatcher->kill;
    return scb_graph_leaf(dispatcher->graph,
                          scb_unmatched(part, number, dispatcher->policy->default_verdict));
}

/* Adds an ABI's edges from `start` on. Each number is first masked. */
static void add_numbers(const struct dispatcher *dispatcher, const struct abi_policy *part,
                        uint32_t start, uint32_t mask)
{
    struct graph *graph = dispatcher->graph;
    scb_graph_edge(graph, start, unmatched(dispatcher, part, 0));
    if (!part)
        return;
    const node_id *bodies = dispatcher->bodies->of[part - dispatcher->policy->abis];
    const node_id fallback = scb_graph_leaf(graph, dispatcher->policy->default_verdict);
    if (part->abi->family == ABI_S390)
        scb_graph_edge(graph, 1, fallback);
    const struct table_row *rows = part->table.rows;
    for (uint32_t slot = 0; slot < part->table.count; slot++) {
        /* The last named syscall always gets an edge, because what follows it changes. */
        const uint32_t number = rows[slot].number;
        if (bodies[slot] == fallback && (!part->enosys_after || number != part->enosys_after))
            continue;
        scb_graph_edge(graph, number & mask, bodies[slot]);
        while (slot + 1 < part->table.count && bodies[slot + 1] == bodies[slot] &&
               bodies[slot] != fallback && rows[slot + 1].number == rows[slot].number + 1)
            slot++;
        scb_graph_edge(graph, (rows[slot].number & mask) + 1,
                       unmatched(dispatcher, part, rows[slot].number + 1));
    }
}

/* x32's numbers are x86_64's with one bit set, and most get the same verdict. So one search over
 * the other bits serves both, and that bit is tested only where they differ. */
static node_id share_with_x32(const struct dispatcher *dispatcher, const struct abi_policy *wide,
                              const struct abi_policy *x32)
{
    struct graph *graph = dispatcher->graph;
    const size_t mark = graph->pending.count;
    add_numbers(dispatcher, wide, 0, ~X32_BIT);
    scb_graph_edge(graph, X32_BIT * 2, unmatched(dispatcher, x32, NO_SYSCALL));
    const node_id if_clear = scb_graph_finish(graph, mark, WORD_NUMBER, ~X32_BIT);

    add_numbers(dispatcher, x32, 0, ~X32_BIT);
    scb_graph_edge(graph, NO_SYSCALL & ~X32_BIT, unmatched(dispatcher, wide, NO_SYSCALL));
    const node_id if_set = scb_graph_finish(graph, mark, WORD_NUMBER, ~X32_BIT);

    const node_id clear = scb_graph_leaf(graph, HOLE_FAIL);
    const node_id set = scb_graph_leaf(graph, HOLE_PASS);
    const node_id test = scb_graph_compare(graph, WORD_NUMBER, X32_BIT, 0, clear, clear, set);
    return scb_graph_fill(graph, scb_graph_fill(graph, test, clear, if_clear), set, if_set);
}

static node_id dispatch_numbers(const struct dispatcher *dispatcher, const struct abi_policy *part)
{
    struct graph *graph = dispatcher->graph;
    const size_t mark = graph->pending.count;
    if (part->abi->id != ABI_X86_64 && part->abi->id != ABI_X32) {
        add_numbers(dispatcher, part, 0, UINT32_MAX);
        return scb_graph_finish(graph, mark, WORD_NUMBER, UINT32_MAX);
    }
    const struct abi_policy *wide = scb_policy_part(dispatcher->policy, &scb_abis[ABI_X86_64]);
    const struct abi_policy *x32 = scb_policy_part(dispatcher->policy, &scb_abis[ABI_X32]);
    if (wide && x32)
        return share_with_x32(dispatcher, wide, x32);
    add_numbers(dispatcher, wide, 0, UINT32_MAX);
    add_numbers(dispatcher, x32, X32_BIT, UINT32_MAX);
    scb_graph_edge(graph, NO_SYSCALL, unmatched(dispatcher, part, NO_SYSCALL));
    return scb_graph_finish(graph, mark, WORD_NUMBER, UINT32_MAX);
}

/* The part with the least architecture value above `previous`, or NULL. */
static const struct abi_policy *next_arch(const struct policy *policy, uint32_t previous)
{
    const struct abi_policy *next = NULL;
    for (size_t i = 0; i < policy->abi_count; i++) {
        const uint32_t arch = policy->abis[i].abi->public.audit_arch;
        if (arch > previous && (!next || arch < next->abi->public.audit_arch))
            next = &policy->abis[i];
    }
    return next;
}

node_id scb_dispatch(struct graph *graph, const struct policy *policy, const struct bodies *bodies)
{
    const struct dispatcher dispatcher = {graph, policy, bodies,
                                          scb_graph_leaf(graph, SECCOMP_RET_KILL_THREAD)};
    const size_t mark = graph->pending.count;
    scb_graph_edge(graph, 0, dispatcher.kill);
    uint32_t arch = 0;
    for (const struct abi_policy *part; (part = next_arch(policy, arch));) {
        arch = part->abi->public.audit_arch;
        scb_graph_edge(graph, arch, dispatch_numbers(&dispatcher, part));
        scb_graph_edge(graph, arch + 1, dispatcher.kill);
    }
    return scb_graph_finish(graph, mark, WORD_ARCH, UINT32_MAX);
}
