/* Builds the top of the graph: which architecture, then which syscall. */
#include "graph/build.h"

/* With more edges than this, sharing x32's search always pays. */
enum { FEW_EDGES = 48 };

struct dispatcher {
    struct graph *graph;
    const struct policy *policy;
    const struct bodies *bodies;
    node_id fallback; /* the default verdict */
    node_id foreign;  /* where calls of other ABIs go */
};

/* Where a number goes that no rule decides. */
static node_id unmatched(const struct dispatcher *dispatcher, const struct abi_policy *part,
                         uint32_t number)
{
    if (!part)
        return dispatcher->foreign;
    if (!part->enosys_after)
        return dispatcher->fallback;
    return scb_graph_leaf(dispatcher->graph,
                          scb_unmatched(part, number, dispatcher->policy->default_verdict));
}

static const node_id *bodies_of(const struct dispatcher *dispatcher, const struct abi_policy *part)
{
    return dispatcher->bodies->of[part - dispatcher->policy->abis];
}

static bool names_minus_one(const struct abi_policy *part)
{
    return part->table.rows[part->table.count - 1].number == NO_SYSCALL;
}

static node_id for_minus_one(const struct dispatcher *dispatcher, const struct abi_policy *part)
{
    if (names_minus_one(part))
        return bodies_of(dispatcher, part)[part->table.count - 1];
    return unmatched(dispatcher, part, NO_SYSCALL);
}

/* Adds an ABI's edges from `start` on, but for that of -1. Each number is first masked. */
static void add_numbers(const struct dispatcher *dispatcher, const struct abi_policy *part,
                        uint32_t start, uint32_t mask)
{
    struct graph *graph = dispatcher->graph;
    scb_graph_edge(graph, start, unmatched(dispatcher, part, 0));
    if (!part)
        return;
    const node_id *bodies = bodies_of(dispatcher, part);
    const node_id fallback = dispatcher->fallback;
    if (part->abi->family == ABI_S390)
        scb_graph_edge(graph, 1, fallback);
    const struct table_row *rows = part->table.rows;
    const uint32_t count = part->table.count - names_minus_one(part);
    for (uint32_t slot = 0; slot < count; slot++) {
        /* The last named syscall always gets an edge, because what follows it changes. */
        const node_id body = bodies[slot];
        const bool is_last_named = part->enosys_after && rows[slot].number == part->enosys_after;
        if (body == fallback && !is_last_named)
            continue;
        scb_graph_edge(graph, rows[slot].number & mask, body);
        while (body != fallback && slot + 1 < count && bodies[slot + 1] == body &&
               rows[slot + 1].number == rows[slot].number + 1)
            slot++;
        const uint32_t last = rows[slot].number;
        scb_graph_edge(graph, (last & mask) + 1, unmatched(dispatcher, part, last + 1));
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
    scb_graph_edge(graph, NO_SYSCALL & ~X32_BIT, for_minus_one(dispatcher, wide));
    const node_id if_set = scb_graph_finish(graph, mark, WORD_NUMBER, ~X32_BIT);
    return scb_graph_by_bit(graph, X32_BIT, if_clear, if_set);
}

/* One search over x86_64's numbers and then x32's. One of the two may be NULL. */
static node_id side_by_side(const struct dispatcher *dispatcher, const struct abi_policy *wide,
                            const struct abi_policy *x32)
{
    struct graph *graph = dispatcher->graph;
    const size_t mark = graph->pending.count;
    add_numbers(dispatcher, wide, 0, UINT32_MAX);
    add_numbers(dispatcher, x32, X32_BIT, UINT32_MAX);
    scb_graph_edge(graph, NO_SYSCALL, for_minus_one(dispatcher, wide ? wide : x32));
    return scb_graph_finish(graph, mark, WORD_NUMBER, UINT32_MAX);
}

static node_id dispatch_x86_64(const struct dispatcher *dispatcher)
{
    struct graph *graph = dispatcher->graph;
    const struct abi_policy *wide = scb_policy_part(dispatcher->policy, &scb_abis[ABI_X86_64]);
    const struct abi_policy *x32 = scb_policy_part(dispatcher->policy, &scb_abis[ABI_X32]);
    if (!wide || !x32)
        return side_by_side(dispatcher, wide, x32);
    const node_id shared = share_with_x32(dispatcher, wide, x32);
    if (graph->nodes.items[shared].edge_count > FEW_EDGES)
        return shared;
    const node_id apart = side_by_side(dispatcher, wide, x32);
    return scb_graph_length(graph, apart) < scb_graph_length(graph, shared) ? apart : shared;
}

static node_id dispatch_numbers(const struct dispatcher *dispatcher, const struct abi_policy *part)
{
    if (part->abi->id == ABI_X86_64 || part->abi->id == ABI_X32)
        return dispatch_x86_64(dispatcher);
    struct graph *graph = dispatcher->graph;
    const size_t mark = graph->pending.count;
    add_numbers(dispatcher, part, 0, UINT32_MAX);
    scb_graph_edge(graph, NO_SYSCALL, for_minus_one(dispatcher, part));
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
                                          scb_graph_leaf(graph, policy->default_verdict),
                                          scb_graph_leaf(graph, policy->foreign_verdict)};
    const size_t mark = graph->pending.count;
    scb_graph_edge(graph, 0, dispatcher.foreign);
    uint32_t arch = 0;
    for (const struct abi_policy *part; (part = next_arch(policy, arch));) {
        arch = part->abi->public.audit_arch;
        scb_graph_edge(graph, arch, dispatch_numbers(&dispatcher, part));
        scb_graph_edge(graph, arch + 1, dispatcher.foreign);
    }
    return scb_graph_finish(graph, mark, WORD_ARCH, UINT32_MAX);
}
