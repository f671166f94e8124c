/* What the checks of an audit share: what the filter does with each syscall, and how to ask more.
 */
#pragma once

#include "audit/sets.h"
#include "names/arguments.h"
#include "names/verdict.h"
#include "policy/rulebook.h"
#include "software/software.h"
#include "stack/stack.h"

/* One call, and what it gets. */
struct sample {
    uint64_t args[OPERAND_COUNT];
    uint32_t verdict;
};

/* What the filter does with one syscall of one ABI. It outlasts the diagrams. */
struct summary {
    const struct abi *abi;
    const char *name;
    uint32_t index; /* of the name, in the table */
    uint32_t number;
    bool known;    /* false if it is too complex */
    unsigned read; /* a bit for each operand on which the verdict depends */
    bool may_run, may_be_denied;
    bool may_be_stopped;           /* denied, or left to a tracer or a listener */
    struct sample running, denied; /* if there are such calls */
};

struct abi_summary {
    const struct abi *abi;
    struct summary *syscalls; /* by slot */
    uint32_t count;
};

/* A place in a profile. Zero is the whole input. */
struct place {
    enum { AT_ROOT, AT_DEFAULT, AT_ENTRY, AT_NAME } kind;
    uint32_t entry, name;
    const char *syscall; /* that it was looked up for, or NULL */
    int error;           /* if it could not be found; a finding at such a place fails with that */
};

enum advice {
    NO_ADVICE,
    ALLOW_WITH_CONDITIONS,
    ALLOW_OUTRIGHT,
    LEFT_TO_STARTUP_CALL,
    ALLOW_FOR_RUNTIME
};

struct auditor {
    struct stack *stack;
    const struct profile *profile;  /* or NULL */
    const struct software *runtime; /* or NULL */
    struct report *report;
    struct report notes;
    struct report incomplete;        /* the syscalls that were too complex */
    bool given_up[TABLE_NAME_COUNT]; /* the same, by name */
    struct arena *arena;

    /* The target first, then the other ABIs of its family on which anything runs. */
    struct abi_summary abis[FAMILY_LIMIT];
    size_t abi_count;
    uint32_t default_verdict; /* the profile's, or else what a call gets that nobody named */

    /* By name: what cannot-start or missing-successor has asked for, and whether in a warning. */
    uint8_t advice[TABLE_NAME_COUNT];
    bool is_urged[TABLE_NAME_COUNT];

    /* Only for a profile. */
    struct rulebook book;
    struct place *denials; /* by name: the first rule that would deny it, even if dropped */

    /* Thrown away when they grow too large. */
    struct arena *diagram_arena;
    struct sets sets;
    struct subject subject;
    size_t work; /* done with those before */
};

static inline bool always_denied(const struct summary *summary)
{
    return summary && summary->may_be_denied && !summary->may_run;
}

static inline const struct abi *target_of(const struct auditor *auditor)
{
    return auditor->stack->abi;
}

static inline unsigned argument_count(const struct summary *summary)
{
    return scb_argument_count(summary->abi, (int)summary->index);
}

/* Where its ABI has the argument that x86_64 has at `usual`. */
static inline unsigned argument_position(const struct summary *summary, unsigned usual)
{
    return scb_argument_position(summary->abi, (int)summary->index, usual);
}

/* ---- summary.c ---- */

int scb_summarise(struct auditor *auditor);

/* NULL if the ABI lacks the name or has no summary, or the syscall is too complex. */
const struct summary *scb_summary_of(const struct auditor *auditor, const struct abi *abi,
                                     uint32_t name);

bool scb_is_enosys(const struct abi *abi, uint32_t verdict);

/* Whether the author chose to deny calls of it, as against leaving it out of an allow-list. */
bool scb_singled_out(const struct auditor *auditor, const struct summary *summary);

/* ---- diagrams.c ---- */

int scb_open_diagrams(struct auditor *auditor);

/* Runs a step that builds diagrams. None of them outlasts it. If it reaches the work limit, the
 * audit says so of this syscall and goes on. */
int scb_run_step(struct auditor *auditor, const struct summary *about,
                 int (*step)(struct auditor *auditor, void *data), void *data);

bdd scb_verdicts_at(struct auditor *auditor, const struct abi *abi, uint32_t number);
bdd scb_calls_of(struct auditor *auditor, const struct summary *summary,
                 bool (*test)(uint32_t verdict));

/* A small call of a set that is not empty. */
struct sample scb_sample(struct auditor *auditor, const struct summary *summary, bdd set);

/* The same call, with the verdict that it gets. */
struct sample scb_sample_at(struct auditor *auditor, const struct summary *summary,
                            struct sample call);

/* ---- findings.c ---- */

struct finding {
    enum code code;
    enum scbpf_severity severity;
    struct place place;
    const char *remedy;               /* NULL if there was no memory for it */
    const struct name_list *syscalls; /* that it is about, beside its place's; or NULL */
};

int scb_add_finding(struct auditor *auditor, struct finding finding, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The rule that decides a call; or else one that bears on its syscall; or else the default. */
struct place scb_place_of(const struct auditor *auditor, const struct summary *summary,
                          const uint64_t *args);

/* Such as "socket(40 AF_VSOCK) on x86", where the target goes without saying. */
struct text scb_sample_call(const struct auditor *auditor, const struct summary *summary,
                            const struct sample *sample);

/* The same with " gets ALLOW". */
struct text scb_sample_text(const struct auditor *auditor, const struct summary *summary,
                            const struct sample *sample);

/* Names without repeats. Those past the limit are only counted. */
enum { LIST_LIMIT = 32 };

struct name_list {
    const char *names[LIST_LIMIT];
    size_t count;
    bool syscalls[TABLE_NAME_COUNT]; /* with which any of them starts */
};

bool scb_listed(const struct name_list *list, const char *name);
void scb_list_add(struct name_list *list, const char *name);

/* "a, b and c", or "a, b and 7 more" if there are more than `most`. */
struct text scb_list_text(const struct name_list *list, size_t most);

/* As a profile has it: SCMP_CMP_MASKED_EQ, or SCMP_CMP_EQ for a mask of all ones. */
struct text scb_condition_text(unsigned index, uint64_t mask, uint64_t value);

/* What a remedy must add, if anything, when it gives these names a rule without conditions. */
const char *scb_lost_rules_guard(const struct auditor *auditor, const struct name_list *names);

/* Text of any length. */
struct prose {
    struct arena *arena;
    const char *chars; /* NULL once memory has run out */
};

static inline struct prose new_prose(const struct auditor *auditor)
{
    return (struct prose){auditor->arena, ""};
}

static inline bool is_empty(const struct prose *prose)
{
    return prose->chars && !*prose->chars;
}

void scb_add_words(struct prose *prose, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same after "; ", unless it is the first. */
void scb_add_clause(struct prose *prose, const char *format, ...) PRINTF_LIKE(2, 3);

/* ---- The checks, by file ---- */

/* arguments.c */
struct tested_argument {
    const struct summary *summary;
    unsigned argument;
};

/* Runs a step for each argument on which a verdict depends, until its syscall has a finding. */
int scb_check_each_argument(struct auditor *auditor,
                            int (*check)(struct auditor *auditor, void *tested));
int scb_check_wrong_arguments(struct auditor *auditor);
int scb_note_pointers(struct auditor *auditor);

/* bits.c */
int scb_check_ignored_bits(struct auditor *auditor);
int scb_check_truncated_arguments(struct auditor *auditor);

/* exposure.c. The first gives true, after a warning, if the filter stops nothing. */
int scb_check_denies_nothing(struct auditor *auditor, bool *found);
int scb_note_thread_kills(struct auditor *auditor);
int scb_note_unfiltered(struct auditor *auditor);
int scb_note_exposure(struct auditor *auditor);

/* successors.c. It puts startup-call after its first finding. */
int scb_check_successors(struct auditor *auditor);

/* libc.c, which goes by that advice. */
int scb_check_startup_calls(struct auditor *auditor);
int scb_check_fallbacks(struct auditor *auditor);
int scb_check_rare_calls(struct auditor *auditor);
/* The C library that the filter looks made for. What only another one needs is a note. */
enum libc { NO_LIBC, GLIBC, MUSL };
enum libc scb_likely_libc(const struct auditor *auditor);
bool scb_stops_startup(const struct auditor *auditor, uint32_t name);
/* Such as "rseq (since 2.35)", or the name alone for release 0. NULL without memory. */
const char *scb_dated_name(const struct auditor *auditor, uint32_t name, unsigned glibc);

/* needs.c */
int scb_check_start(struct auditor *auditor);
/* Who cannot start a container if the call gets this verdict, or NULL. It is the same whichever
 * runtime is named, so that the remedies for a mixed fleet agree. */
const char *scb_runtime_that_needs(const struct auditor *auditor, uint32_t name, uint32_t denial);
struct text scb_allow_remedy(const struct auditor *auditor, const struct name_list *names);

/* routes.c. The first takes each ABI that it objects to out of the summaries. */
int scb_check_other_abis(struct auditor *auditor);
int scb_check_multiplexers(struct auditor *auditor);
int scb_check_io_uring(struct auditor *auditor);

/* siblings.c, sibling_values.c */
int scb_check_siblings(struct auditor *auditor);
int scb_note_missing_names(struct auditor *auditor);
int scb_check_sibling_values(struct auditor *auditor);
