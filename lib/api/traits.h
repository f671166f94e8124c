/* Tells the stores about the libseccomp that is loaded. */
#pragma once

#include "engine/libseccomp.h"
#include "store/key.h"

/* Asks only for what an engine's keys hold: direct must not call libseccomp, and names are slow. */
static inline struct libseccomp_traits libseccomp_traits_for(enum scbpf_engine engine)
{
    struct libseccomp_traits traits = {0};
    if (engine != SCBPF_ENGINE_DIRECT)
        traits.version = scb_libseccomp_version();
    if (engine == SCBPF_ENGINE_LIBSECCOMP)
        scb_libseccomp_known_names(traits.known_names);
    return traits;
}
