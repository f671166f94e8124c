/* Hides a ptrace stop from a thread that was waiting in a syscall. */
#pragma once

#include <scbpf.h>
#include <sys/types.h>

/* The thread is in the stop of PTRACE_INTERRUPT. `filters` are its own, or none if unknown. */
void restart_interrupted_call(pid_t pid, const struct scbpf_stack *filters);
