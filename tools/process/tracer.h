/* Runs a command under ptrace, with all its threads and descendants, until the last has ended. */
#pragma once

#include <scbpf.h>
#include <signal.h>

/* As in env(1). */
enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* The status that waitpid() gives for that. */
#define EXITED_WITH(code) ((code) << 8)

struct tracer {
    /* In the child, once it is traced: loads a filter and executes the command. Never returns. */
    void (*start)(void *data);
    /* The thread is stopped in a call for which a filter returned TRACE. */
    void (*on_call)(void *data, pid_t id, const struct scbpf_call *call);
    /* The thread is about to get SIGSYS. May be NULL. */
    void (*on_sigsys)(void *data, pid_t id);
    void *data;
};

/* Gives the command's status, as waitpid() does. Returns false, after a complaint, if it never
 * started. Signals stay blocked, so that none cuts the caller's output short. */
bool trace_command(const struct tracer *tracer, int *status);

/* The exit status for that of a command. If a signal killed it, this dies of the same. */
int pass_on_status(int status);

/* Gives the listener, or -1. Exits after a complaint if it fails. */
int load_or_exit(const struct scbpf_program *program, uint32_t flags);

/* Returns only after a complaint, with the status to exit with. */
int execute(const char **command);
