#include "compiler/direct.h"

#include "emit/emit.h"
#include "graph/build.h"
#include "policy/sharing.h"
#include "proof/covered.h"
#include "proof/prove.h"

enum {
    /* Sharing is tried where conditions take at least this part of the program, */
    WORTH_SHARING_DIVISOR = 5,
    /* and kept if it saves this part: a call takes a few more steps. */
    SAVING_DIVISOR = 16,
};

/* A program that is yet to be proved. */
struct draft {
    const struct policy *policy; /* perhaps rearranged: the proof takes the original */
    enum cutting cutting;

    struct program program; /* empty unless it was built */
    struct outline outline;
    size_t on_conditions; /* about how many of its instructions test arguments */
    struct report report;
};

OWN_FRAME static int too_complex(struct report *report, struct culprit longest)
{
    return FAIL(report, CODE_TOO_COMPLEX, NULL,
                "the conditions on %s are too many to compile within the work limit",
                scb_culprit_text(longest).chars);
}

OWN_FRAME static int too_long(struct report *report, struct culprit longest)
{
    struct text blame = {0};
    if (longest.abi)
        scb_append(&blame, "; the conditions on %s take the most", scb_culprit_text(longest).chars);
    return FAIL(report, CODE_PROGRAM_TOO_LONG, NULL,
                "the program needs more than the kernel's limit of %d instructions%s", BPF_MAXINSNS,
                blame.chars);
}

static int build(struct draft *draft, struct arena *arena)
{
    /* Freed before the proof, which then finds its pages mapped. */
    SCOPED_ARENA scratch = {0};
    const struct policy *policy = draft->policy;
    struct graph graph;
    struct bodies bodies;
    TRY(scb_graph_init(&graph, &scratch, arena));
    graph.without_jset = policy->without_jset;
    node_id root = 0;
    int result = scb_build_bodies(&graph, policy, draft->cutting, &bodies);
    if (result == 0) {
        root = scb_dispatch(&graph, policy, &bodies);
        result = graph.error;
    }
    if (result == -E2BIG)
        return too_complex(&draft->report, bodies.longest);
    TRY(result);

    draft->outline = bodies.outline;
    draft->on_conditions = bodies.length;
    result = scb_emit(&graph, root, policy->abis[0].abi, &draft->program);
    return result == -E2BIG ? too_long(&draft->report, bodies.longest) : result;
}

/* Builds the draft, and replaces it if sharing rules between syscalls gives a shorter one. */
static int build_shortest(struct draft *draft, struct arena *arena)
{
    struct draft sharing = *draft;
    const int plain = build(draft, arena);
    if (plain != -E2BIG)
        TRY(plain);
    const size_t length = draft->program.length;
    const bool is_mostly_dispatch =
        plain == 0 && draft->on_conditions < length / WORTH_SHARING_DIVISOR;
    if (is_mostly_dispatch || draft->cutting == CUT_NEVER)
        return plain;

    TRY(scb_policy_with_shared_ends(draft->policy, arena, &sharing.policy));
    const int shared = sharing.policy ? build(&sharing, arena) : -E2BIG;
    if (shared == -E2BIG)
        return plain;
    TRY(shared);
    if (plain < 0 || sharing.program.length + length / SAVING_DIVISOR < length)
        *draft = sharing;
    return 0;
}

static int attempt(struct draft *draft, const struct policy *policy, enum cutting cutting,
                   struct arena *arena, const struct report *report)
{
    *draft = (struct draft){policy, cutting, .report.arena = report->arena};
    TRY(build_shortest(draft, arena));
    return scb_prove(&draft->program, &draft->outline, policy, &draft->report);
}

int scb_generate_direct(const struct policy *policy, struct arena *arena, struct report *report,
                        struct program *program)
{
    TRY(scb_drop_covered_rules(&policy, arena));
    struct draft draft;
    int result = attempt(&draft, policy, CUT_WHERE_SHORTER, arena, report);
    /* Some diagram was short, but too complex for the proof. Chains are easier on it. */
    if (result == -E2BIG && draft.program.length)
        result = attempt(&draft, policy, CUT_ALWAYS, arena, report);

    /* Rules that cover each other can make a small diagram that cutting had no steps left to find.
     * If that fails too, the error about the chains says more. */
    struct report of_chains = draft.report;
    if (result == -E2BIG)
        result = attempt(&draft, policy, CUT_NEVER, arena, report);
    scb_report_move(report, result == -E2BIG ? &of_chains : &draft.report);
    *program = draft.program;
    return result;
}
