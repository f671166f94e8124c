/* Gives each syscall a leaf, a diagram or a chain of diagrams. */
#include "base/limits.h"
#include "graph/build.h"
#include "graph/stages.h"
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
    bool judges_twice;
    VECTOR(struct body) known;
    size_t longest;
};

/* Where calls go on to from some rules. */
struct exits {
    node_id miss;
    node_id match; /* from a gate; else 0 */
};

static node_id fill_exits(struct graph *graph, node_id diagram, struct exits exits)
{
    if (exits.match)
        diagram = scb_graph_fill(graph, diagram, scb_graph_leaf(graph, HOLE_MATCH), exits.match);
    return scb_graph_fill(graph, diagram, scb_graph_leaf(graph, HOLE_FAIL), exits.miss);
}

/* Links pieces from the last to the first, so that each finds its successor made. `*first` is
 * the link at `after.miss`, or NULL, and becomes the first of them all. */
static node_id link_pieces(struct graph *graph, const struct piece *last, struct exits after,
                           const struct link **first)
{
    const node_id pass = scb_graph_leaf(graph, HOLE_PASS);
    for (const struct piece *piece = last; piece; piece = piece->previous) {
        struct link *link = NEW(graph->results, struct link, 1);
        if (!link)
            return scb_graph_fail(graph, -ENOMEM);
        *link = (struct link){.rule_count = (uint32_t)piece->group.count, .next = *first};
        node_id diagram = fill_exits(graph, piece->diagram, after);
        if (piece->inner) {
            const node_id inner = link_pieces(graph, piece->inner, after, &link->inner);
            diagram = scb_graph_fill(graph, diagram, pass, inner);
        }
        after.miss = scb_graph_link(graph, diagram, link);
        *first = link;
    }
    return after.miss;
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

static void note_length(struct builder *builder, size_t length, struct culprit syscall)
{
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
    const struct exits exits = {.miss = end.start};
    body->chain = end.chain;
    if (last && is_one_diagram(last) && !needs_link)
        body->start = fill_exits(graph, last->diagram, exits);
    else if (last)
        body->start = link_pieces(graph, last, exits, &body->chain);
    note_length(builder, chain_length(last), syscall);
    TRY(graph->error);
    return PUSH(graph->arena, &builder->known, *body);
}

/* One syscall's rules, and how they are tried. */
struct task {
    struct rule_list list;
    struct callee callee;
    struct culprit syscall;
    node_id otherwise;
    struct plan plan;
};

static int group_of(const struct task *task, const struct stage *stage, struct arena *arena,
                    struct group *group)
{
    struct rule_list list = {task->list.rules + stage->first, stage->end - stage->first};
    if (stage->kind == STAGE_REPEAT)
        TRY(scb_list_drop_alike(&list, task->callee, scb_reads_alike, arena));
    if (stage->reading == READING_NARROW)
        TRY(scb_list_narrow(&list, task->callee, arena));
    *group = (struct group){list.rules, list.count, .bits = (uint8_t)task->callee.abi->public.bits};
    if (stage->kind != STAGE_GATE)
        return 0;
    struct rule *gate = scb_copy(arena, list.rules, list.count * sizeof *gate);
    if (!gate)
        return -ENOMEM;
    for (size_t i = 0; i < list.count; i++)
        gate[i].verdict = HOLE_MATCH;
    group->rules = gate;
    return 0;
}

/* Puts each stage in front of the next: all in one diagram, or else as links. */
static node_id join_stages(struct graph *graph, struct task *task, struct piece *const *pieces,
                           bool as_links)
{
    node_id next = task->otherwise;
    for (size_t i = task->plan.count; i-- > 0;) {
        struct stage *stage = &task->plan.stages[i];
        const struct exits exits = stage->kind == STAGE_GATE ? (struct exits){task->otherwise, next}
                                                             : (struct exits){.miss = next};
        if (stage->kind == STAGE_RETURN)
            next = scb_graph_leaf(graph, task->list.rules[stage->first].verdict);
        else if (as_links)
            next = link_pieces(graph, pieces[i], exits, &stage->link);
        else
            next = fill_exits(graph, pieces[i]->diagram, exits);
    }
    return next;
}

/* One diagram for all stages tests once what they have in common, but it can also multiply them. */
static int make_stages(struct builder *builder, struct task *task, node_id *start)
{
    enum { STEPS_TO_JOIN = 32 }; /* for each instruction of the stages */
    struct graph *graph = builder->cutter.graph;
    struct piece *pieces[COUNT_OF(task->plan.stages)] = {0};
    size_t length = 0;
    bool joins = builder->cutter.cutting != CUT_ALWAYS;
    for (size_t i = 0; i < task->plan.count && task->plan.stages[i].kind != STAGE_RETURN; i++) {
        struct group group;
        TRY(group_of(task, &task->plan.stages[i], graph->arena, &group));
        pieces[i] = scb_cut(&builder->cutter, group);
        length += chain_length(pieces[i]);
        joins &= pieces[i] && is_one_diagram(pieces[i]);
    }
    if (joins) {
        scb_graph_begin_attempt(graph, STEPS_TO_JOIN * (length + 1));
        *start = join_stages(graph, task, pieces, false);
        joins = scb_graph_end_attempt(graph) && scb_graph_length(graph, *start) <= length;
    }
    if (joins)
        length = scb_graph_length(graph, *start);
    else
        *start = join_stages(graph, task, pieces, true);
    note_length(builder, length, task->syscall);
    return graph->error;
}

static int make_syscall(struct builder *builder, struct task *task, node_id *start)
{
    if (task->plan.count > 1)
        return make_stages(builder, task, start);
    struct body body = {.otherwise = task->otherwise};
    TRY(group_of(task, task->plan.stages, builder->cutter.graph->arena, &body.group));
    TRY(make_body(builder, &body, task->syscall));
    *start = body.start;
    task->plan.stages->link = body.chain;
    return 0;
}

/* `start` is the index of the list's first rule among its ABI's. */
static int outline_chain(struct builder *builder, const struct task *task, uint32_t slot,
                         size_t start)
{
    struct arena *results = builder->cutter.graph->results;
    const struct rule_list list = task->list;
    const struct plan *plan = &task->plan;
    struct chain chain = {task->callee.abi, slot,
                          scb_copy(results, plan->stages, plan->count * sizeof *plan->stages),
                          .stage_count = plan->count};
    if (!chain.stages)
        return -ENOMEM;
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
    for (uint32_t slot = 0; slot < part->table.count; slot++)
        starts[slot] = scb_graph_leaf(graph, part->verdicts[slot]);
    for (size_t done = 0; done < part->rules.count;) {
        const uint32_t slot = part->rules.items[done].syscall;
        const struct table_row *row = &part->table.rows[slot];
        const struct rule_list list = scb_rules_of(part, slot);
        const uint32_t otherwise = scb_unmatched(part, row->number, part->verdicts[slot]);
        struct task task = {list,
                            {part->abi, row->name},
                            {part->abi, row->number},
                            scb_graph_leaf(graph, otherwise),
                            {{{STAGE_DECIDE, READING_REGISTERS, .end = (uint32_t)list.count}}, 1}};
        if (builder->judges_twice)
            scb_plan_stages(&task.plan, list, task.callee, otherwise);
        TRY(make_syscall(builder, &task, &starts[slot]));
        if (task.plan.stages->link)
            TRY(outline_chain(builder, &task, slot, done));
        done += list.count;
    }
    return graph->error;
}

int scb_build_bodies(struct graph *graph, const struct policy *policy, enum cutting cutting,
                     struct bodies *bodies)
{
    *bodies = (struct bodies){0};
    struct builder builder = {.cutter = {graph, cutting, false, LIMIT_GRAPH_EDGES / 3},
                              .bodies = bodies,
                              .judges_twice = policy->reading == READING_BOTH};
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
