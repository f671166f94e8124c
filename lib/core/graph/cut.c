#include "graph/cut.h"

#define HIGH_HALF (~(uint64_t)UINT32_MAX)

enum {
    /* The proof works on bits, and n different masks on one argument can cost it 2^n. */
    MASKS_IN_A_LINK = 4,
    MASKS_IN_A_SYSCALL = 8,
    /* A link that tests a shared condition cannot share its loads with its neighbours. */
    GUARD_COST = 3,
    /* A diagram that takes more steps than these to make, for each instruction that it would
     * replace, is not going to be short. */
    STEPS_TO_JOIN = 16,
    STEPS_TO_COLLAPSE = 128,
    SHORT_LIST = 8,
};

/* How many masked conditions the group has on arguments that it tests through several masks. */
static size_t tangled_masks(struct group group)
{
    struct {
        uint64_t mask;
        size_t uses;
        bool several;
    } args[ARG_COUNT] = {0};
    for (const struct rule *rule = group.rules; rule < group.rules + group.count; rule++) {
        for (uint32_t i = group.assumed; i < rule->count; i++) {
            const struct condition *condition = &rule->conditions[i];
            if (condition->op != OP_MASKED_EQ)
                continue;
            const uint8_t arg = condition->index;
            args[arg].several |= args[arg].uses++ && args[arg].mask != condition->value;
            args[arg].mask = condition->value;
        }
    }
    size_t tangled = 0;
    for (size_t arg = 0; arg < ARG_COUNT; arg++)
        if (args[arg].several)
            tangled += args[arg].uses;
    return tangled;
}

static struct piece *new_piece(struct graph *graph, struct group group, node_id diagram)
{
    struct piece *piece = graph->error ? NULL : NEW(graph->arena, struct piece, 1);
    if (!piece) {
        scb_graph_fail(graph, -ENOMEM);
        return NULL;
    }
    *piece = (struct piece){group, diagram, scb_graph_length(graph, diagram), NULL, NULL};
    return piece;
}

/* Makes `second` stand for both, if one diagram is shorter than the two. */
static bool join(struct graph *graph, const struct piece *first, struct piece *second)
{
    struct group both = first->group;
    both.count += second->group.count;
    if (first->inner || second->inner || tangled_masks(both) > MASKS_IN_A_LINK)
        return false;

    const size_t apart = first->length + second->length;
    const node_id miss = scb_graph_leaf(graph, HOLE_FAIL);
    const size_t mark = graph->nodes.count;
    scb_graph_begin_attempt(graph, STEPS_TO_JOIN * (apart + 1));
    const node_id diagram = scb_graph_fill(graph, first->diagram, miss, second->diagram);
    const bool made = scb_graph_end_attempt(graph);
    const size_t length = made ? scb_graph_length(graph, diagram) : 0;
    const bool one_is_a_leaf = !first->length || !second->length;
    if (!made || (length >= apart && !one_is_a_leaf)) {
        scb_graph_collect(graph, mark, 0);
        return false;
    }
    *second = (struct piece){both, diagram, length, NULL, first->previous};
    return true;
}

/* Lowers a group whole, unless that is plainly going to take more than `length` instructions. */
static bool try_whole(struct cutter *cutter, struct group group, size_t length, node_id *diagram)
{
    struct graph *graph = cutter->graph;
    size_t steps = STEPS_TO_COLLAPSE * (length + 1);
    if (steps > cutter->spare_steps)
        steps = cutter->spare_steps;
    const size_t steps_before = graph->steps;
    scb_graph_begin_attempt(graph, steps);
    *diagram = scb_lower_group(graph, group);
    cutter->spare_steps -= graph->steps - steps_before;
    return scb_graph_end_attempt(graph);
}

/* Gives one piece for the whole group if that takes at most `most` instructions; else `chain`. */
static struct piece *collapse(struct cutter *cutter, struct group group, struct piece *chain,
                              size_t most)
{
    struct graph *graph = cutter->graph;
    node_id diagram;
    const size_t mark = graph->nodes.count;
    if (try_whole(cutter, group, most, &diagram) && scb_graph_length(graph, diagram) <= most)
        return new_piece(graph, group, diagram);
    scb_graph_collect(graph, mark, 0);
    return graph->error ? NULL : chain;
}

static struct condition part_of_mask(struct condition condition, uint64_t part)
{
    condition.value &= part;
    condition.expected &= part;
    return condition;
}

static bool same_next_condition(struct group group, const struct rule *a, const struct rule *b)
{
    return scb_compare_condition(&a->conditions[group.assumed], &b->conditions[group.assumed]) == 0;
}

/* What rules must have in common to form a block: a condition, or the high half of a wide mask. */
static struct condition head_of(struct condition condition)
{
    const bool is_wide_mask = condition.op == OP_MASKED_EQ && condition.value & HIGH_HALF;
    return is_wide_mask ? part_of_mask(condition, HIGH_HALF) : condition;
}

/* Whether the rule at `i` goes on as the one before it does. */
static bool continues_block(struct group group, size_t i)
{
    const struct rule *rule = &group.rules[i];
    const struct rule *before = rule - 1;
    if (rule->count <= group.assumed || before->count <= group.assumed)
        return false;
    const struct condition head = head_of(rule->conditions[group.assumed]);
    const struct condition head_before = head_of(before->conditions[group.assumed]);
    return scb_compare_condition(&head, &head_before) == 0;
}

/* The start of a block that is nearest to the middle, or 0 if the group is one block. */
static size_t middle_boundary(struct group group)
{
    const size_t middle = group.count / 2;
    for (size_t distance = 0; distance <= middle; distance++) {
        if (middle + distance < group.count && !continues_block(group, middle + distance))
            return middle + distance;
        if (distance < middle && !continues_block(group, middle - distance))
            return middle - distance;
    }
    return 0;
}

static struct piece *cut_group(struct cutter *cutter, struct group group);

/* If a block's next conditions differ, each becomes two: the high half that they share, and the
 * low half. The code for the low halves is then the same as a 32-bit ABI's. */
static bool split_masks(struct graph *graph, struct group *block)
{
    size_t alike = 1;
    while (alike < block->count && same_next_condition(*block, block->rules, &block->rules[alike]))
        alike++;
    if (alike == block->count)
        return true;
    const uint32_t at = block->assumed;
    struct rule *rules = scb_copy(graph->arena, block->rules, block->count * sizeof *rules);
    for (struct rule *rule = rules; rules && rule < rules + block->count; rule++) {
        struct condition *split = NEW(graph->arena, struct condition, rule->count + 1);
        if (!split)
            return false;
        for (uint32_t i = 0; i < rule->count; i++)
            split[i + (i > at)] = rule->conditions[i];
        split[at + 1] = part_of_mask(split[at], UINT32_MAX);
        split[at] = part_of_mask(split[at], HIGH_HALF);
        rule->conditions = split;
        rule->count++;
    }
    block->rules = rules;
    return rules;
}

/* Rules that share their next condition test it once. */
static struct piece *cut_block(struct cutter *cutter, struct group block)
{
    struct graph *graph = cutter->graph;
    struct group rest = block;
    if (!split_masks(graph, &rest)) {
        scb_graph_fail(graph, -ENOMEM);
        return NULL;
    }
    const struct condition *shared = &rest.rules->conditions[rest.assumed++];
    struct piece *inner = cut_group(cutter, rest);
    if (inner && !is_one_diagram(inner) && tangled_masks(rest) <= MASKS_IN_A_LINK)
        inner = collapse(cutter, rest, inner, chain_length(inner) + GUARD_COST);
    if (!inner)
        return NULL;
    if (is_one_diagram(inner))
        return new_piece(graph, block, scb_lower_condition(graph, shared, block, inner->diagram));

    const node_id pass = scb_graph_leaf(graph, HOLE_PASS);
    struct piece *guard = new_piece(graph, block, scb_lower_condition(graph, shared, block, pass));
    if (guard) {
        guard->inner = inner;
        guard->length += chain_length(inner);
    }
    return guard;
}

/* A few values and bounds of one argument make one search, which no chain can beat. */
static bool is_short_list(struct group group)
{
    if (group.count > SHORT_LIST || group.rules->count != group.assumed + 1)
        return false;
    const uint8_t arg = group.rules->conditions[group.assumed].index;
    for (const struct rule *rule = group.rules; rule < group.rules + group.count; rule++)
        if (rule->count != group.assumed + 1 || rule->conditions[group.assumed].index != arg ||
            rule->conditions[group.assumed].op == OP_MASKED_EQ)
            return false;
    return true;
}

/* Cuts each half, and then tries to close the cut between them. */
static struct piece *cut_group(struct cutter *cutter, struct group group)
{
    struct graph *graph = cutter->graph;
    if (group.count == 1 || is_short_list(group))
        return new_piece(graph, group, scb_lower_group(graph, group));
    const size_t middle = middle_boundary(group);
    if (!middle)
        return cut_block(cutter, group);

    const size_t mark = graph->nodes.count;
    struct piece *before = cut_group(cutter, part_of_group(group, 0, middle));
    struct piece *last =
        before ? cut_group(cutter, part_of_group(group, middle, group.count)) : NULL;
    if (!last)
        return NULL;
    struct piece *after = last;
    while (after->previous)
        after = after->previous;
    if (!join(graph, before, after))
        after->previous = before;
    else if (is_one_diagram(last))
        last->diagram = scb_graph_collect(graph, mark, last->diagram);
    return graph->error ? NULL : last;
}

/* The instructions that a chain takes, less its half of those that ABIs of the other width would
 * share with it. They can share only its end. */
static size_t net_length(struct cutter *cutter, const struct piece *last)
{
    const size_t length = chain_length(last);
    while (last->inner)
        last = last->inner;
    size_t shared = 0;
    for (const struct piece *piece = last; cutter->both_widths && piece && !piece->inner;
         piece = piece->previous) {
        struct group other = piece->group;
        other.bits = other.bits == 64 ? 32 : 64;
        node_id twin;
        if (!try_whole(cutter, other, piece->length, &twin))
            break;
        scb_graph_length(cutter->graph, twin);
        shared += piece->length - scb_graph_added_length(cutter->graph, piece->diagram);
        if (twin != piece->diagram)
            break;
    }
    return length - shared / 2;
}

static struct piece *whole_or_chain(struct cutter *cutter, struct group group)
{
    struct piece *chain = cut_group(cutter, group);
    if (!chain || is_one_diagram(chain) || cutter->cutting == CUT_ALWAYS)
        return chain;
    struct piece *whole = collapse(cutter, group, chain, 2 * chain_length(chain));
    if (!whole || whole == chain)
        return whole;

    /* One diagram decides a call in fewer steps, so it may be a little longer; but if it is hard
     * on the proof, it must be clearly shorter. */
    const size_t as_chain = net_length(cutter, chain);
    const size_t as_whole = net_length(cutter, whole);
    const size_t margin = as_chain / 16 + 1;
    const bool tangled = tangled_masks(group) > MASKS_IN_A_SYSCALL;
    const bool keeps_whole =
        tangled ? as_whole + margin <= as_chain : as_whole <= as_chain + margin;
    if (cutter->graph->error)
        return NULL;
    return keeps_whole ? whole : chain;
}

/* A bit for each argument on which rules with several conditions set different bounds. */
static uint8_t variously_bounded(struct group group)
{
    const struct condition *seen[ARG_COUNT] = {0};
    unsigned args = 0;
    for (const struct rule *rule = group.rules; rule < group.rules + group.count; rule++) {
        for (uint32_t i = 0; rule->count > 1 && i < rule->count; i++) {
            const struct condition *bound = &rule->conditions[i];
            if (bound->op == OP_EQ || bound->op == OP_MASKED_EQ)
                continue;
            if (seen[bound->index] && scb_compare_condition(seen[bound->index], bound) != 0)
                args |= 1U << bound->index;
            seen[bound->index] = bound;
        }
    }
    return (uint8_t)args;
}

/* It may take all the steps that are left, but no more memory than any attempt. */
static struct piece *whole_or_nothing(struct graph *graph, struct group group)
{
    scb_graph_begin_attempt(graph, graph->step_limit);
    const node_id diagram = scb_lower_group(graph, group);
    if (!scb_graph_end_attempt(graph))
        scb_graph_fail(graph, -E2BIG);
    return new_piece(graph, group, diagram);
}

struct piece *scb_cut(struct cutter *cutter, struct group group)
{
    if (cutter->cutting == CUT_NEVER)
        return whole_or_nothing(cutter->graph, group);
    struct piece *in_order = whole_or_chain(cutter, group);
    /* Each interval between bounds repeats the later tests of all the rules that cover it, so it
     * can pay to test such arguments last. */
    group.deferred = variously_bounded(group);
    if (!in_order || !group.deferred)
        return in_order;
    struct piece *deferring = whole_or_chain(cutter, group);
    if (deferring && net_length(cutter, in_order) <= net_length(cutter, deferring))
        return in_order;
    return deferring;
}
