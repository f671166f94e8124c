/* Gives each syscall a leaf, a diagram or a chain of diagrams. */
#include "base/limits.h"
#include "graph/build.h"
#include "policy/sharing.h"

/* Syscalls and ABIs often have the same rules, so each result is kept. */
struct body {
    struct group group;
    node_id otherwise;
    node_id start;
    const struct link *chain; /* or NULL */
};

struct builder {
    struct cutter cutter;
    struct bodies *bodies;
    VECTOR(struct body) known;
    size_t longest;
};

/* Links pieces from the last to the first, so that each finds its successor made. `*first` is
 * the link at `after`, or NULL, and becomes the first of them all. */
static node_id link_pieces(struct graph *graph, const struct piece *last, node_id after,
                           const struct link **first)
{
    const node_id pass = scb_graph_leaf(graph, HOLE_PASS);
    const node_id miss = scb_graph_leaf(graph, HOLE_FAIL);
    for (const struct piece *piece = last; piece; piece = piece->previous) {
        struct link *link = NEW(graph->results, struct link, 1);
        if (!link)
            return scb_graph_fail(graph, -ENOMEM);
        *link = (struct link){.rule_count = (uint32_t)piece->group.count, .next = *first};
        node_id diagram = scb_graph_fill(graph, piece->diagram, miss, after);
        if (piece->inner) {
            const node_id inner = link_pieces(graph, piece->inner, after, &link->inner);
            diagram = scb_graph_fill(graph, diagram, pass, inner);
        }
        after = scb_graph_link(graph, diagram, link);
        *first = link;
    }
    return after;
}

static bool same_rules(struct group a, struct group b)
{
    if (a.count != b.count || a.bits != b.bits)
        return false;
    for (size_t i = 0; i < a.count; i++)
        if (a.rules[i].verdict != b.rules[i].verdict ||
            scb_compare_conditions(&a.rules[i], &b.rules[i]) != 0)
            return false;
    return true;
}

/* Other syscalls can go on to a body only if it is a chain. */
static bool is_shared(struct group group)
{
    return group.rules->sharers > 1;
}

static bool find_known(const struct builder *builder, struct body *body)
{
    for (size_t i = 0; i < builder->known.count; i++) {
        const struct body *known = &builder->known.items[i];
        if (known->otherwise == body->otherwise && same_rules(known->group, body->group) &&
            (known->chain || !is_shared(body->group))) {
            *body = *known;
            return true;
        }
    }
    return false;
}

static void note_length(struct builder *builder, const struct piece *last, struct culprit syscall)
{
    const size_t length = chain_length(last);
    builder->bodies->length += length;
    if (length >= builder->longest || builder->cutter.graph->error) {
        builder->longest = length;
        builder->bodies->longest = syscall;
    }
}

/* Completes a body that has its group and its `otherwise`. */
static int make_body(struct builder *builder, struct body *body, struct culprit syscall)
{
    if (find_known(builder, body))
        return 0;

    /* An end that other syscalls have too is a body of its own, which the rest goes on to. */
    struct group own = body->group;
    struct body end = {.otherwise = body->otherwise, .start = body->otherwise};
    const size_t boundary = scb_shared_end((struct rule_list){own.rules, own.count});
    if (boundary) {
        end.group = part_of_group(own, boundary, own.count);
        own.count = boundary;
        TRY(make_body(builder, &end, syscall));
    }

    struct graph *graph = builder->cutter.graph;
    const struct piece *last = scb_cut(&builder->cutter, own);
    /* The proof orders its variables anew for each link, so even a chain of one can help it. */
    const bool needs_link = end.chain || is_shared(own) || builder->cutter.cutting == CUT_ALWAYS;
    body->chain = end.chain;
    if (last && is_one_diagram(last) && !needs_link)
        body->start =
            scb_graph_fill(graph, last->diagram, scb_graph_leaf(graph, HOLE_FAIL), end.start);
    else if (last)
        body->start = link_pieces(graph, last, end.start, &body->chain);
    note_length(builder, last, syscall);
    TRY(graph->error);
    return PUSH(graph->arena, &builder->known, *body);
}

/* `start` is the index of the list's first rule among its ABI's. */
static int outline_chain(struct builder *builder, struct chain chain, struct rule_list list,
                         size_t start)
{
    struct arena *results = builder->cutter.graph->results;
    const bool is_rearranged = list.rules->sharers != 0;
    if (is_rearranged) {
        uint32_t *order = NEW(results, uint32_t, list.count);
        if (!order)
            return -ENOMEM;
        for (size_t i = 0; i < list.count; i++)
            order[i] = list.rules[i].place - (uint32_t)start;
        chain.order = order;
        chain.order_count = list.count;
    }
    return PUSH(results, &builder->bodies->outline.chains, chain);
}

static int build_part(struct builder *builder, const struct abi_policy *part, node_id *starts)
{
    struct graph *graph = builder->cutter.graph;
    for (uint32_t slot = 0; slot < part->table.count; slot++) {
        const bool as_before = slot && part->verdicts[slot] == part->verdicts[slot - 1];
        starts[slot] = as_before ? starts[slot - 1] : scb_graph_leaf(graph, part->verdicts[slot]);
    }
    for (size_t done = 0; done < part->rules.count;) {
        const uint32_t slot = part->rules.items[done].syscall;
        const uint32_t number = part->table.rows[slot].number;
        const struct rule_list list = scb_rules_of(part, slot);
        struct body body = {
            .group = {list.rules, list.count, .bits = (uint8_t)part->abi->public.bits},
            .otherwise = scb_graph_leaf(graph, scb_unmatched(part, number, part->verdicts[slot]))};
        TRY(make_body(builder, &body, (struct culprit){part->abi, number}));
        starts[slot] = body.start;
        if (body.chain)
            TRY(outline_chain(builder, (struct chain){part->abi, slot, body.chain, NULL, 0}, list,
                              done));
        done += list.count;
    }
    return graph->error;
}

int scb_build_bodies(struct graph *graph, const struct policy *policy, enum cutting cutting,
                     struct bodies *bodies)
{
    *bodies = (struct bodies){0};
    struct builder builder = {.cutter = {graph, cutting, false, LIMIT_GRAPH_EDGES / 3},
                              .bodies = bodies};
    for (size_t i = 0; i < policy->abi_count; i++)
        builder.cutter.both_widths |=
            policy->abis[i].abi->public.bits != policy->abis->abi->public.bits;
    for (size_t i = 0; i < policy->abi_count; i++) {
        bodies->of[i] = NEW(graph->arena, node_id, policy->abis[i].table.count);
        if (!bodies->of[i])
            return -ENOMEM;
        TRY(build_part(&builder, &policy->abis[i], bodies->of[i]));
    }
    return 0;
}
