/* Reads the filters of a running thread through ptrace. */
#pragma once

#include <scbpf.h>
#include <sys/types.h>

struct process {
    struct scbpf_program *programs; /* the oldest first */
    size_t count;
    char *code; /* of them all */
};

/* Complains when it returns false. Free the process either way. */
bool read_process(pid_t pid, struct process *process);
void free_process(struct process *process);
