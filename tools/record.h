/* The kernel's seccomp records, as auditd, dmesg, the journal and `ausearch -i` show them. */
#pragma once

#include <scbpf.h>
#include <stdio.h>

struct record {
    struct scbpf_call call;          /* a record has no arguments */
    const struct scbpf_abi *target;  /* of the machine that wrote it */
    char logged[SCBPF_VERDICT_SIZE]; /* the action; empty if it is cut off */
    uint64_t count;
    size_t line; /* where it first came */
};

struct records {
    struct record *items;
    size_t count;
    bool incomplete; /* some could not be read */
};

#define SCOPED_RECORDS __attribute__((cleanup(free_records))) struct records

/* Reads one record; or for "-" all on standard input, the most frequent first. Complains of each
 * that is bad, and returns false if none is left. */
bool read_records(const char *text, struct records *records);
void free_records(struct records *records);
