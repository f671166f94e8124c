#include "compiler/direct.h"

#include "emit/emit.h"
#include "graph/build.h"
#include "proof/prove.h"

static int build_program(const struct policy *policy, bool bold, struct arena *arena,
                         struct report *report, struct program *program, struct outline *outline)
{
    /* Freed before the proof, which then finds its pages mapped. */
    SCOPED_ARENA scratch = {0};
    struct graph graph;
    struct bodies bodies;
    TRY(scb_graph_init(&graph, &scratch, arena));
    graph.without_jset = policy->without_jset;
    node_id root = 0;
    int result = scb_build_bodies(&graph, policy, bold, &bodies);
    if (result == 0) {
        root = scb_dispatch(&graph, policy, &bodies);
        result = graph.error;
    }
    if (result == -E2BIG)
        return FAIL(report, CODE_TOO_COMPLEX, NULL,
                    "the conditions on %s are too many to compile within the work limit",
                    scb_culprit_text(bodies.longest).chars);
    TRY(result);

    *outline = bodies.outline;
    result = scb_emit(&graph, root, policy->abis[0].abi, program);
    if (result != -E2BIG)
        return result;
    struct text blame = {0};
    if (bodies.longest.abi)
        scb_append(&blame, "; the conditions on %s take the most",
                   scb_culprit_text(bodies.longest).chars);
    return FAIL(report, CODE_PROGRAM_TOO_LONG, NULL,
                "the program needs more than the kernel's limit of %d instructions%s", BPF_MAXINSNS,
                blame.chars);
}

int scb_generate_direct(const struct policy *policy, struct arena *arena, struct report *report,
                        struct program *program)
{
    struct outline outline;
    TRY(build_program(policy, true, arena, report, program, &outline));
    struct report first_try = {.arena = report->arena};
    const int result = scb_prove(program, &outline, policy, &first_try);
    if (result != -E2BIG) {
        scb_report_move(report, &first_try);
        return result;
    }
    /* Some diagram was short, but too complex for the proof. Chains are easier on it. */
    TRY(build_program(policy, false, arena, report, program, &outline));
    return scb_prove(program, &outline, policy, report);
}
