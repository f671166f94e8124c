/* What the readers of the two kinds of log share. Only log*.c include it. */
#pragma once

#include "base/util.h"
#include "input/log.h"

enum { WORD_SIZE = 48, THREAD_SLOTS = 1024 };

/* The fields of a record, which may share its line with others or go on in the next. */
struct audit_record {
    char arch[WORD_SIZE], syscall[WORD_SIZE], compat[WORD_SIZE], ip[WORD_SIZE], code[WORD_SIZE];
    char enricher_id[WORD_SIZE];
    enum { TYPE_UNSEEN, TYPE_SECCOMP, TYPE_OTHER } type;
    bool has_signal;   /* then the kernel wrote it, and more must follow the syscall */
    bool has_syscall;  /* even an empty one */
    bool goes_further; /* a field of a seccomp record follows the syscall, so that is whole */
    uint64_t count;
    size_t line;
};

/* A thread's last call, which is all that strace shows of one that a filter kills. */
struct traced_thread {
    unsigned long pid;
    struct logged_call last; /* its count is 0 if there is none to blame */
    bool returned_its_number;
};

struct log_reader {
    struct log_scan *scan;
    const char *name;
    size_t line;
    bool stopped;

    struct audit_record record;
    uint64_t repeats; /* of this line */

    struct traced_thread threads[THREAD_SLOTS]; /* by pid; a newer thread takes an older's slot */
    const struct traced_thread *last_caller;
    bool in_summary;
};

void visit_call(struct log_reader *reader, const struct logged_call *call);
void reject_record(struct log_reader *reader, size_t line, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The machine that runs calls of this ABI, as far as the caller's target tells. */
const struct scbpf_abi *likely_target(const struct log_reader *reader, const struct scbpf_abi *abi);

/* Gives false if strace did not write the line. Only its start is needed. */
bool read_strace_line(struct log_reader *reader, char *line);

/* A line may come in several pieces. */
void begin_audit_line(struct log_reader *reader, const char *line);
void read_audit_fields(struct log_reader *reader, const char *piece);
void end_audit_record(struct log_reader *reader);
