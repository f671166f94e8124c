/* The calls in a log: the kernel's seccomp records, as auditd, dmesg, the journal and `ausearch -i`
 * show them; the lines of the Security Profiles Operator's log enricher; and strace's output. */
#pragma once

#include <scbpf.h>
#include <stdio.h>

struct logged_call {
    /* Of the arguments, only these are read, and only strace shows them: the family of socket and
     * socketpair, and the flags of clone and unshare. The flags in clone3's structure stand in for
     * its first. A flag that scbpf cannot name is left out, unless it makes a namespace. */
    struct scbpf_call call;
    unsigned known_args;             /* a bit for each that was read; the others are 0 */
    const struct scbpf_abi *target;  /* of the machine that wrote the log */
    bool by_seccomp;                 /* a filter logged or stopped it; otherwise strace saw it */
    char action[SCBPF_VERDICT_SIZE]; /* the filter's; empty if the log does not say */
    uint64_t count;
    size_t line;
};

struct log_scan {
    const struct scbpf_abi *abi; /* the target, where a log names none, as strace's does not */
    bool (*visit)(const struct logged_call *call, void *data); /* false stops the scan */
    void *data;

    size_t unreadable; /* a result: how many records were left out, with a complaint */
};

/* Visits each call in turn, in constant memory, and passes over all other text. A call that a
 * filter stopped under strace comes twice, the second time `by_seccomp`. Gives false if a visit
 * did, or with a complaint if the file cannot be read. */
bool scan_log(FILE *file, const char *name, struct log_scan *scan);
