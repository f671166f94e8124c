#include "engine/engine.h"

#include "compiler/direct.h"

int scb_generate(const struct policy *policy, const struct target *target, struct arena *arena,
                 struct report *findings, struct program *program)
{
    if (target->engine == SCBPF_ENGINE_LIBSECCOMP)
        return scb_generate_verbatim(policy, target, arena, findings, program);
    if (target->engine == SCBPF_ENGINE_DIRECT)
        return scb_generate_direct(policy, arena, findings, program);
    return scb_generate_checked(policy, arena, findings, program);
}
