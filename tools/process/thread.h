/* What /proc shows of a thread, and the steps of tracing it. */
#pragma once

#include <scbpf.h>
#include <sys/types.h>

/* Every wait for a thread looks once a millisecond, this many times. */
enum { MOST_LOOKS = 2000 };

/* What the kernel does not show is -1. */
struct status {
    char state;
    int mode, filters, tracer;
    unsigned long long capabilities;
    unsigned long long sleeps; /* how often it has gone to sleep */
};

/* 0 is the command itself. Sets errno when it returns false. */
bool read_status(pid_t id, struct status *status);

/* The first other thread of the process for which `matches` holds, or 0. */
pid_t find_sibling(pid_t id, const struct status *status,
                   bool (*matches)(const struct status *first, pid_t id,
                                   const struct status *sibling));

/* The processor time that the thread has had, in hundredths of a second. */
unsigned long long ticks_of_thread(pid_t id);

/* 32 or 64: the size of a word in the thread's program. */
unsigned bits_of_thread(pid_t id);

/* The call that the thread waits in, without its architecture. Returns the call's name, "" if it
 * is in none that is known, and NULL if the thread is running. */
const char *read_current_call(pid_t id, struct scbpf_call *call);

/* ptrace(), on whose types the C libraries disagree. */
long trace(long request, pid_t id, unsigned long address, unsigned long data);

/* What PTRACE_GET_SYSCALL_INFO gives, which not every C library has. */
enum { CALL_ENTRY = 1, CALL_EXIT = 2, CALL_FILTERED = 3 };
struct syscall_info {
    uint8_t place;
    uint32_t audit_arch;
    uint64_t instruction_pointer, stack_pointer;
    int64_t number_or_result;
    uint64_t args[6];
    uint64_t filter_data;
};

bool read_syscall_info(pid_t id, struct syscall_info *info);

/* `stop` is from waitpid(). */
bool is_group_stop(int stop);

/* Gives 0 with waitpid()'s status, or an errno: EAGAIN if `or_sleep` is set and the thread has gone
 * to sleep. SIGCHLD must be blocked. */
int await_stop(pid_t id, bool or_sleep, int *stop);
