/* What a profile is compiled for, with every default filled in. */
#pragma once

#include "base/report.h"
#include "names/arguments.h"
#include "software/software.h"

struct target {
    const struct abi *abi;
    uint64_t capabilities;
    bool capabilities_given; /* otherwise a config.json's bounding set replaces them */
    uint32_t kernel;         /* major << 16 | minor */
    struct receivers receivers;
    enum scbpf_engine engine;
    enum reading reading;
    bool enosys;
    bool strict;
    bool flattening; /* the receivers will get what scbpf writes, not the text that it reads */
};

/* `for_template` says whether the kernel's version can matter, which costs a syscall to learn. */
int scb_target_resolve(struct target *target, const struct scbpf_target *given, bool for_template,
                       struct report *report);

/* Reads the start of "6.1", "6.1.0-13-amd64" and the like. */
bool scb_kernel_version(const char *text, uint32_t *version);
