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
struct standing {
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

struct survey {
    const struct abi *abi;
    struct standing *standings; /* by slot */
    uint32_t count;
};

/* A place in a profile. Zero is the whole input. */
struct place {
    enum { AT_ROOT, AT_DEFAULT, AT_ENTRY, AT_NAME } kind;
    uint32_t entry, name;
    int error; /* if it could not be found; a finding at such a place fails with that */
};

struct auditor {
    struct stack *stack;
    const struct profile *profile;  /* or NULL */
    const struct software *runtime; /* or NULL */
    struct report *report;
    struct report incomplete;        /* the syscalls that were too complex */
    bool given_up[TABLE_NAME_COUNT]; /* the same, by name */
    struct arena *arena;

    /* The target first, then the other ABIs of its family on which anything runs. */
    struct survey surveys[FAMILY_LIMIT];
    size_t survey_count;
    uint32_t default_verdict; /* the profile's, or else what a call gets that nobody named */

    /* Only for a profile. */
    struct rulebook book;
    struct place *denials; /* by name: the first rule that would deny it, even if dropped */

    /* Thrown away when they grow too large. */
    struct arena *diagram_arena;
    struct sets sets;
    struct subject subject;
    size_t work; /* done with those before */
};

static inline bool runs(uint32_t verdict)
{
    return action_of(verdict) == SECCOMP_RET_ALLOW || action_of(verdict) == SECCOMP_RET_LOG;
}

/* A call that goes to a tracer or a listener neither runs nor is denied: they decide. */
static inline bool denies(uint32_t verdict)
{
    return !runs(verdict) && action_of(verdict) != SECCOMP_RET_TRACE &&
           action_of(verdict) != SECCOMP_RET_USER_NOTIF;
}

static inline bool always_denied(const struct standing *standing)
{
    return standing && standing->may_be_denied && !standing->may_run;
}

static inline const struct abi *target_of(const struct auditor *auditor)
{
    return auditor->stack->abi;
}

static inline unsigned argument_count(const struct standing *standing)
{
    return scb_argument_count(standing->abi, (int)standing->index);
}

/* Where its ABI has the argument that x86_64 has at `usual`. */
static inline unsigned argument_position(const struct standing *standing, unsigned usual)
{
    return scb_argument_position(standing->abi, (int)standing->index, usual);
}

/* ---- survey.c ---- */

int scb_survey(struct auditor *auditor);

/* NULL if the ABI lacks the name or was not surveyed, or the syscall is too complex. */
const struct standing *scb_standing(const struct auditor *auditor, const struct abi *abi,
                                    uint32_t name);

bool scb_is_enosys(const struct abi *abi, uint32_t verdict);

/* Whether the author chose to deny calls of it, as against leaving it out of an allow-list. */
bool scb_singled_out(const struct auditor *auditor, const struct standing *standing);

/* ---- diagrams.c ---- */

int scb_open_diagrams(struct auditor *auditor);

/* Runs a step that builds diagrams. None of them outlasts it. If it reaches the work limit, the
 * audit says so of this syscall and goes on. */
int scb_attempt(struct auditor *auditor, const struct standing *about,
                int (*step)(struct auditor *auditor, void *data), void *data);

bdd scb_verdicts_at(struct auditor *auditor, const struct abi *abi, uint32_t number);
bdd scb_calls_of(struct auditor *auditor, const struct standing *standing,
                 bool (*test)(uint32_t verdict));

/* A small call of a set that is not empty. */
struct sample scb_sample(struct auditor *auditor, const struct standing *standing, bdd set);

/* ---- findings.c ---- */

struct finding {
    enum code code;
    enum scbpf_severity severity;
    struct place place;
    const char *remedy;
};

int scb_find(struct auditor *auditor, struct finding finding, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The rule that decides a call; or else one that bears on its syscall; or else the default. */
struct place scb_blame(const struct auditor *auditor, const struct standing *standing,
                       const uint64_t *args);

/* Such as "socket(40 AF_VSOCK) on x86", where the target goes without saying. */
struct text scb_sample_call(const struct auditor *auditor, const struct standing *standing,
                            const struct sample *sample);

/* The same with " gets ALLOW". */
struct text scb_sample_text(const struct auditor *auditor, const struct standing *standing,
                            const struct sample *sample);

/* Names without repeats. Those past the limit are only counted. */
enum { LIST_LIMIT = 32 };

struct name_list {
    const char *names[LIST_LIMIT];
    size_t count;
};

bool scb_listed(const struct name_list *list, const char *name);
void scb_list_add(struct name_list *list, const char *name);

/* "a, b and c", or "a, b and 7 more" if there are more than `most`. */
struct text scb_list_text(const struct name_list *list, size_t most);

/* ---- The checks ---- */

/* Gives true, after a warning, if the filter stops nothing. */
int scb_check_denies_nothing(struct auditor *auditor, bool *found);
int scb_check_start(struct auditor *auditor);
/* Takes each ABI that it objects to out of the surveys. */
int scb_check_other_abis(struct auditor *auditor);
int scb_check_wide_arguments(struct auditor *auditor);
int scb_check_wrong_arguments(struct auditor *auditor);
int scb_check_multiplexers(struct auditor *auditor);
int scb_check_siblings(struct auditor *auditor);
int scb_check_io_uring(struct auditor *auditor);
int scb_check_fallbacks(struct auditor *auditor);
int scb_note_missing_names(struct auditor *auditor);
int scb_note_unfiltered(struct auditor *auditor);
int scb_note_exposure(struct auditor *auditor);

/* Whether the C library tries this call first, and takes ENOSYS as a sign to use an older one. */
bool scb_has_fallback(uint32_t name);
