#include "engine/engine.h"

#include "engine/direct.h"

int scb_generate(const struct policy *policy, const struct target *target, struct arena *arena,
                 struct report *findings, struct report *mishaps, struct program *program)
{
    if (target->engine == SCBPF_ENGINE_LIBSECCOMP)
        return scb_generate_verbatim(policy, target, arena, findings, program);
    TRY(scb_generate_direct(policy, arena, findings, program));
    if (target->engine == SCBPF_ENGINE_DIRECT)
        return 0;
    struct graph graph;
    struct bodies bodies;
    TRY(scb_graph_init(&graph, arena));
    TRY(scb_build_bodies(&graph, policy, true, &bodies));
    return scb_check_libseccomp(&graph, policy, &bodies, findings, mishaps);
}
