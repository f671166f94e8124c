/* The kernel's seccomp records, as auditd, dmesg, the journal and `ausearch -i` show them. */
#pragma once

#include <scbpf.h>
#include <stdio.h>

struct log_record {
    struct scbpf_call call;          /* a record has no arguments */
    const struct scbpf_abi *target;  /* of the machine that wrote it */
    char logged[SCBPF_VERDICT_SIZE]; /* the action; empty if it is cut off */
    uint64_t count;
    size_t line; /* where it first came */
};

struct log {
    struct log_record *items;
    size_t count;
    bool incomplete; /* some could not be read */
};

#define SCOPED_LOG __attribute__((cleanup(free_log))) struct log

/* Reads one record; or for "-" all on standard input, the most frequent first. Complains of each
 * that is bad, and returns false if none is left. */
bool read_log(const char *text, struct log *records);
void free_log(struct log *records);
