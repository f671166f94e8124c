#include "graph/graph.h"

#include <errno.h>
#include <string.h>

#include "base/limits.h"

/* Many times what the longest program takes. It bounds the memory that an attempt wastes. */
enum { EDGES_IN_AN_ATTEMPT = 40000 };

/* A remembered result of scb_graph_fill(). */
struct filled {
    node_id outer, hole, inner, result;
};

node_id scb_graph_fail(struct graph *graph, int error)
{
    if (!graph->error)
        graph->error = error;
    return 0;
}

static uint32_t mix(uint32_t hash, uint32_t value)
{
    hash = (hash ^ value) * 0x9e3779b1U;
    return hash ^ hash >> 15;
}

/* Node 0 is a placeholder, so that 0 can mean an empty place in the index. */
static int resize_index(struct graph *graph, size_t size)
{
    node_id *index = NEW(graph->arena, node_id, size);
    struct filled *filled = NEW(graph->arena, struct filled, size / 4);
    if (!index || !filled)
        return -ENOMEM;
    for (node_id id = 1; id < graph->nodes.count; id++) {
        size_t at = graph->nodes.items[id].hash & (size - 1);
        while (index[at])
            at = (at + 1) & (size - 1);
        index[at] = id;
    }
    scb_release(graph->arena, graph->index, graph->index_size * sizeof *index);
    scb_release(graph->arena, graph->filled, graph->index_size / 4 * sizeof *filled);
    graph->index = index;
    graph->filled = filled;
    graph->index_size = size;
    return 0;
}

int scb_graph_init(struct graph *graph, struct arena *arena, struct arena *results)
{
    *graph = (struct graph){.arena = arena,
                            .results = results,
                            .step_limit = LIMIT_GRAPH_EDGES,
                            .edge_limit = LIMIT_GRAPH_EDGES};
    /* Room for a runtime's default profile: growing would touch more pages. */
    TRY(RESERVE(arena, &graph->nodes, 128));
    TRY(RESERVE(arena, &graph->edges, 1024));
    TRY(RESERVE(arena, &graph->pending, 256));
    graph->nodes.items[graph->nodes.count++] = (struct graph_node){.word = WORD_LEAF};
    return resize_index(graph, 256);
}

void scb_graph_begin_attempt(struct graph *graph, size_t steps)
{
    graph->edge_limit = graph->edges.count + EDGES_IN_AN_ATTEMPT;
    if (graph->steps + steps < graph->step_limit)
        graph->step_limit = graph->steps + steps;
}

bool scb_graph_end_attempt(struct graph *graph)
{
    const bool made = !graph->error;
    graph->step_limit = graph->edge_limit = LIMIT_GRAPH_EDGES;
    if (graph->error == -E2BIG && graph->steps < graph->step_limit)
        graph->error = 0;
    return made;
}

/* Gives the one node that has this test and these edges. */
static inline node_id intern(struct graph *graph, struct graph_node node, const struct edge *edges)
{
    /* A sum, so that one edge need not wait for the hash of the last. */
    uint32_t sum = node.word;
    for (uint32_t i = 0; i < node.edge_count; i++)
        sum += mix(mix(0, edges[i].from), edges[i].to);
    node.hash = mix(mix(0, node.mask), sum);
    const size_t bytes = node.edge_count * sizeof *edges;

    if (graph->nodes.count * 2 > graph->index_size &&
        resize_index(graph, graph->index_size * 2) < 0)
        return scb_graph_fail(graph, -ENOMEM);
    size_t at = node.hash & (graph->index_size - 1);
    for (; graph->index[at]; at = (at + 1) & (graph->index_size - 1)) {
        const struct graph_node *other = &graph->nodes.items[graph->index[at]];
        if (other->hash == node.hash && other->word == node.word && other->mask == node.mask &&
            other->edge_count == node.edge_count &&
            memcmp(graph->edges.items + other->first_edge, edges, bytes) == 0)
            return graph->index[at];
    }

    node.first_edge = (uint32_t)graph->edges.count;
    if (RESERVE_AND_FREE(graph->arena, &graph->edges, node.edge_count) < 0 ||
        RESERVE_AND_FREE(graph->arena, &graph->nodes, 1) < 0)
        return scb_graph_fail(graph, -ENOMEM);
    graph->nodes.items[graph->nodes.count++] = node;
    memmove(graph->edges.items + graph->edges.count, edges, bytes);
    graph->edges.count += node.edge_count;
    return graph->index[at] = (node_id)graph->nodes.count - 1;
}

/* Newest first, this leaves no gap in a run of probes. */
static void take_out_of_index(struct graph *graph, node_id id)
{
    size_t at = graph->nodes.items[id].hash & (graph->index_size - 1);
    while (graph->index[at] != id)
        at = (at + 1) & (graph->index_size - 1);
    graph->index[at] = 0;
}

/* `moved` has an entry for each node from `mark` on: 0 if it is not needed, and in the end its new
 * id. A node is newer than those below it. */
static node_id compact(struct graph *graph, size_t mark, node_id kept, node_id *moved)
{
    const size_t end = graph->nodes.count;
    if (kept >= mark)
        moved[kept - mark] = kept;
    for (size_t id = end; id-- > mark;) {
        take_out_of_index(graph, (node_id)id);
        const struct graph_node *node = &graph->nodes.items[id];
        const struct edge *edges = edges_of(graph, node);
        for (uint32_t i = 0; moved[id - mark] && i < node->edge_count; i++)
            if (edges[i].to >= mark)
                moved[edges[i].to - mark] = edges[i].to;
    }
    graph->edges.count = graph->nodes.items[mark].first_edge;
    graph->nodes.count = mark;
    for (size_t id = mark; id < end; id++) {
        if (!moved[id - mark])
            continue;
        const struct graph_node node = graph->nodes.items[id];
        struct edge *edges = graph->edges.items + node.first_edge;
        for (uint32_t i = 0; i < node.edge_count; i++)
            if (edges[i].to >= mark)
                edges[i].to = moved[edges[i].to - mark];
        moved[id - mark] = intern(graph, node, edges);
    }
    return kept >= mark ? moved[kept - mark] : kept;
}

node_id scb_graph_collect(struct graph *graph, size_t mark, node_id kept)
{
    /* Less is not worth forgetting the results of filling for. */
    const size_t made = graph->nodes.count - mark;
    if (graph->error || !made ||
        graph->edges.count - graph->nodes.items[mark].first_edge < graph->index_size / 4)
        return kept;
    SCOPED_ARENA scratch = {0};
    node_id *moved = NEW(&scratch, node_id, made);
    if (!moved)
        return scb_graph_fail(graph, -ENOMEM);
    memset(graph->filled, 0, graph->index_size / 4 * sizeof *graph->filled);
    memset(graph->recent, 0, sizeof graph->recent);
    return compact(graph, mark, kept, moved);
}

node_id scb_graph_find_leaf(struct graph *graph, uint32_t verdict)
{
    const struct graph_node leaf = {
        .word = WORD_LEAF, .mask = verdict, .has_hole = verdict >= HOLE_MATCH};
    return intern(graph, leaf, graph->pending.items);
}

node_id scb_graph_link(struct graph *graph, node_id diagram, struct link *outline)
{
    const struct graph_node node = {.word = WORD_LINK, .mask = diagram, .tests_args = true};
    const struct graph_link link = {intern(graph, node, graph->pending.items), outline};
    if (PUSH(graph->arena, &graph->links, link) < 0)
        return scb_graph_fail(graph, -ENOMEM);
    return link.node;
}

/* Starts each edge at a value that the mask can give, then drops empty and redundant ones. */
static uint32_t normalise(struct edge *edges, size_t count, uint32_t mask)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t from;
        if (!next_match(edges[i].from, ~(uint64_t)mask, 0, &from))
            break;
        if (kept && edges[kept - 1].from == from)
            kept--;
        if (!kept || edges[kept - 1].to != edges[i].to)
            edges[kept++] = (struct edge){(uint32_t)from, edges[i].to};
    }
    return kept;
}

node_id scb_graph_finish(struct graph *graph, size_t mark, unsigned word, uint32_t mask)
{
    struct edge *edges = graph->pending.items + mark;
    const size_t count = graph->pending.count - mark;
    graph->pending.count = mark;
    if (graph->error)
        return 0;
    struct graph_node node = {.word = (uint8_t)word, .mask = mask, .tests_args = word >= WORD_ARGS};
    node.edge_count = normalise(edges, count, mask);
    if (node.edge_count == 1)
        return edges[0].to;
    uint8_t deepest = 0;
    for (uint32_t i = 0; i < node.edge_count; i++) {
        const struct graph_node *next = &graph->nodes.items[edges[i].to];
        node.tests_args |= next->tests_args;
        node.has_hole |= next->has_hole;
        deepest = next->depth > deepest ? next->depth : deepest;
    }
    node.depth = (uint8_t)(deepest + 1);
    const bool too_deep = word >= WORD_ARGS && node.depth > LIMIT_DEPTH;
    if (too_deep || graph->edges.count > graph->edge_limit)
        return scb_graph_fail(graph, -E2BIG);
    return intern(graph, node, edges);
}

node_id scb_graph_compare(struct graph *graph, unsigned word, uint32_t mask, uint32_t value,
                          node_id below, node_id at, node_id above)
{
    const size_t mark = graph->pending.count;
    scb_graph_edge(graph, 0, below);
    scb_graph_edge(graph, value, at);
    if (value < UINT32_MAX)
        scb_graph_edge(graph, value + 1, above);
    return scb_graph_finish(graph, mark, word, mask);
}

/* Masked tests of arguments come after all whole ones. Each mask is a variable of its own, so ahead
 * of a whole word, n of them would need 2^n copies of its tests. */
static uint64_t rank(const struct graph_node *node)
{
    const bool is_leaf = !node->edge_count;
    const bool late = is_leaf || (node->word >= WORD_ARGS && node->mask != UINT32_MAX);
    return (uint64_t)late << 40 | (uint64_t)node->word << 32 | ~node->mask;
}

/* Walks a node's edges; a node that does not test the variable acts as one edge to itself. */
struct cursor {
    node_id to;
    uint32_t next, end;
};

static struct cursor cursor_on(const struct graph *graph, node_id id,
                               const struct graph_node *variable)
{
    const struct graph_node *node = &graph->nodes.items[id];
    if (rank(node) != rank(variable))
        return (struct cursor){id, 0, 0};
    return (struct cursor){0, node->first_edge, node->first_edge + node->edge_count};
}

/* Moves to the edge that holds `value`, and gives the value at which the next one starts. */
static uint64_t seek(const struct graph *graph, struct cursor *cursor, uint64_t value)
{
    const struct edge *edges = graph->edges.items;
    if (cursor->next < cursor->end && edges[cursor->next].from == value)
        cursor->to = edges[cursor->next++].to;
    return cursor->next < cursor->end ? edges[cursor->next].from : UINT64_MAX;
}

static struct filled *memory_of(const struct graph *graph, node_id outer, node_id inner)
{
    return &graph->filled[mix(mix(0, outer), inner) & (graph->index_size / 4 - 1)];
}

node_id scb_graph_fill(struct graph *graph, node_id outer, node_id hole, node_id inner)
{
    const struct graph_node *nodes = graph->nodes.items;
    if (outer == hole)
        return inner;
    if (graph->error || !nodes[outer].has_hole || !nodes[outer].edge_count)
        return outer;
    const struct filled *known = memory_of(graph, outer, inner);
    if (known->outer == outer && known->hole == hole && known->inner == inner)
        return known->result;

    /* The result tests whichever variable comes first, and has an edge wherever either has one.
     * This is a copy, since making nodes moves them. */
    const bool inner_first = rank(&nodes[inner]) < rank(&nodes[outer]);
    const struct graph_node variable = nodes[inner_first ? inner : outer];
    struct cursor a = cursor_on(graph, outer, &variable);
    struct cursor b = cursor_on(graph, inner, &variable);
    const size_t mark = graph->pending.count;
    for (uint64_t from = 0; from != UINT64_MAX && !graph->error;) {
        const uint64_t a_ends = seek(graph, &a, from);
        const uint64_t b_ends = seek(graph, &b, from);
        scb_graph_edge(graph, (uint32_t)from, scb_graph_fill(graph, a.to, hole, b.to));
        from = a_ends < b_ends ? a_ends : b_ends;
    }
    const node_id result = scb_graph_finish(graph, mark, variable.word, variable.mask);
    if (!graph->error)
        *memory_of(graph, outer, inner) = (struct filled){outer, hole, inner, result};
    return result;
}

node_id scb_graph_by_bit(struct graph *graph, uint32_t bit, node_id if_clear, node_id if_set)
{
    const struct graph_node variable = {.word = WORD_NUMBER, .mask = ~bit, .edge_count = 1};
    struct cursor a = cursor_on(graph, if_clear, &variable);
    struct cursor b = cursor_on(graph, if_set, &variable);
    const size_t mark = graph->pending.count;
    for (uint64_t from = 0; from != UINT64_MAX && !graph->error;) {
        const uint64_t a_ends = seek(graph, &a, from);
        const uint64_t b_ends = seek(graph, &b, from);
        const node_id to =
            a.to == b.to ? a.to : scb_graph_compare(graph, WORD_NUMBER, bit, 0, a.to, a.to, b.to);
        scb_graph_edge(graph, (uint32_t)from, to);
        from = a_ends < b_ends ? a_ends : b_ends;
    }
    return scb_graph_finish(graph, mark, variable.word, variable.mask);
}

static size_t own_length(const struct graph_node *node, const struct edge *edges)
{
    const size_t load_and_mask = node->mask == UINT32_MAX || is_bit_test(node, edges) ? 1 : 2;
    size_t jumps = node->edge_count - 1;
    /* A single value inside another edge's interval takes one jump for its two boundaries. */
    node_id around = edges[0].to;
    for (uint32_t i = 1; i + 1 < node->edge_count; i++) {
        if (edges[i].to == around)
            continue;
        if (!holds_one_value(node, edges, i))
            around = edges[i].to;
        else if (edges[i + 1].to == around)
            jumps--;
    }
    return load_and_mask + jumps;
}

size_t scb_graph_added_length(struct graph *graph, node_id id)
{
    struct graph_node *node = &graph->nodes.items[id];
    if (!node->edge_count || node->visit == graph->visits)
        return 0;
    node->visit = graph->visits;
    const struct edge *edges = edges_of(graph, node);
    size_t length = own_length(node, edges);
    for (uint32_t i = 0; i < node->edge_count; i++)
        length += scb_graph_added_length(graph, edges[i].to);
    return length;
}

size_t scb_graph_length(struct graph *graph, node_id id)
{
    graph->visits++;
    return scb_graph_added_length(graph, id);
}
