/* Filters cannot be removed, so tests load them in a child. */
#pragma once

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "support/harness.h"

/* What the child saw. It reports through memory, since a filter may deny write. */
struct outcome {
    int signal; /* that killed it, or 0 */
    long values[1024];
};

static inline struct outcome *in_child(void (*body)(const void *data, long *values),
                                       const void *data)
{
    struct outcome *outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(outcome, MAP_FAILED);
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L);
        body(data, outcome->values);
        syscall(SYS_exit_group, 0);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return outcome;
}

/* A syscall's result, or its negative errno. */
#define CALL(...) result_of(syscall(__VA_ARGS__))

static inline long result_of(long result)
{
    return result < 0 ? -errno : result;
}
