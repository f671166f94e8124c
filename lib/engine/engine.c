#include "engine/engine.h"

#include <errno.h>

#include "emit/emit.h"
#include "proof/prove.h"

static int build_graph(struct graph *graph, const struct policy *policy, enum scbpf_engine engine,
                       struct report *findings, struct report *mishaps, node_id *root)
{
    struct bodies bodies;
    const char *culprit = "a syscall";
    int result = scb_lower_bodies(graph, policy, &bodies, &culprit);
    if (result == 0 && engine == SCBPF_ENGINE_CHECKED)
        TRY(scb_check_libseccomp(graph, policy, &bodies, findings, mishaps));
    if (result == 0) {
        graph->steps = 0;
        *root = scb_dispatch(graph, policy, &bodies);
        result = graph->error;
    }
    if (result == -E2BIG)
        return FAIL(findings, CODE_TOO_COMPLEX, NULL,
                    "the conditions on %s are too complex to compile within the work limit",
                    culprit);
    return result;
}

int scb_generate(const struct policy *policy, const struct target *target, struct arena *arena,
                 struct report *findings, struct report *mishaps, struct program *program)
{
    if (target->engine == SCBPF_ENGINE_LIBSECCOMP)
        return scb_generate_verbatim(policy, target, arena, findings, program);
    struct graph graph;
    node_id root = 0;
    TRY(scb_graph_init(&graph, arena));
    TRY(build_graph(&graph, policy, target->engine, findings, mishaps, &root));
    const int result = scb_emit(&graph, root, target->abi, program);
    if (result == -E2BIG)
        return FAIL(findings, CODE_PROGRAM_TOO_LONG, NULL,
                    "the program needs more than the kernel's limit of %d instructions",
                    BPF_MAXINSNS);
    TRY(result);
    return scb_prove(program, policy, findings);
}
