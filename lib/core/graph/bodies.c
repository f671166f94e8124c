/* Gives each syscall a leaf, a diagram or a chain of diagrams. */
#include "base/limits.h"
#include "graph/build.h"
#include "graph/cut.h"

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

/* Links pieces from the last to the first, so that each finds its successor made. */
static node_id link_pieces(struct graph *graph, const struct piece *last, node_id after,
                           const struct link **first)
{
    const node_id pass = scb_graph_leaf(graph, HOLE_PASS);
    const node_id miss = scb_graph_leaf(graph, HOLE_FAIL);
    *first = NULL;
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

/* Completes a body that has its group and its `otherwise`. */
static int make_body(struct builder *builder, struct body *body, struct culprit syscall)
{
    struct graph *graph = builder->cutter.graph;
    for (size_t i = 0; i < builder->known.count; i++) {
        const struct body *known = &builder->known.items[i];
        if (known->otherwise == body->otherwise && same_rules(known->group, body->group)) {
            *body = *known;
            return 0;
        }
    }

    const struct piece *last = scb_cut(&builder->cutter, body->group);
    /* The proof orders its variables anew for each link, so even a chain of one can help it. */
    if (last && is_one_diagram(last) && builder->cutter.bold)
        body->start =
            scb_graph_fill(graph, last->diagram, scb_graph_leaf(graph, HOLE_FAIL), body->otherwise);
    else if (last)
        body->start = link_pieces(graph, last, body->otherwise, &body->chain);

    const size_t length = graph->error ? SIZE_MAX : chain_length(last);
    if (length >= builder->longest) {
        builder->longest = length;
        builder->bodies->longest = syscall;
    }
    TRY(graph->error);
    return PUSH(graph->arena, &builder->known, *body);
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
        const struct chain chain = {part->abi, slot, body.chain};
        if (body.chain)
            TRY(PUSH(graph->results, &builder->bodies->outline.chains, chain));
        done += list.count;
    }
    return graph->error;
}

int scb_build_bodies(struct graph *graph, const struct policy *policy, bool bold,
                     struct bodies *bodies)
{
    *bodies = (struct bodies){0};
    struct builder builder = {.cutter = {graph, bold, false, LIMIT_GRAPH_EDGES / 3},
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
