#include "stock/faults.h"

#include <stdlib.h>

#include "cli/memory.h"
#include "compiler/direct.h"
#include "names/verdict.h"
#include "report/calls.h"

enum cause {
    STUB,
    UNKNOWN_NAME,
    NUMBER_NOT_LOADED,
    SEVENTH_CONDITION,
    IPC_VERSION,
    MULTIPLEXER,
    OVERLAP,
    MISTRANSLATED
};

/* The differences that make one finding. */
struct fault {
    struct scbpf_difference first; /* its verdicts are the profile's and the runtime's */
    enum cause cause;
    bool looser;
    size_t syscalls;
    bool counted[TABLE_NAME_COUNT];
};

struct finder {
    const struct stock *stock;
    const struct profile *profile;
    const struct stock_filter *filter;
    struct arena *arena;
    VECTOR(struct scbpf_difference) differences;
    VECTOR(struct fault) faults;
};

/* A name in a rule that bears on a call. */
struct site {
    uint32_t entry, name;
};

/* Whether a rule for this name decides the call, unless another does. */
static bool applies(const struct finder *finder, struct site site,
                    const struct scbpf_difference *difference, int syscall)
{
    const struct profile *profile = finder->profile;
    const struct abi *abi = abi_of(difference->abi);
    const int name = profile->entries[site.entry].names[site.name].index;
    const struct multiplexed *call = name == syscall ? NULL : scb_multiplexed_find(name);
    if (name != syscall && (!call || call->multiplexer != syscall))
        return false;
    for (uint32_t i = 0; i < alternatives(&profile->entries[site.entry]); i++) {
        struct rule rule = rule_of_entry(profile, site.entry, i);
        if (call)
            must(scb_rule_multiplex(&rule, call, profile->default_verdict, abi, finder->arena));
        if (scb_rule_matches(&rule, difference->example.args, abi_width(abi)))
            return true;
    }
    return false;
}

/* The first rule that gives the difference's call this verdict. */
static bool find_rule(const struct finder *finder, const struct scbpf_difference *difference,
                      uint32_t verdict, struct site *site)
{
    const struct profile *profile = finder->profile;
    const int syscall = difference->syscall ? scb_name_find(difference->syscall) : -1;
    if (syscall < 0 || verdict == profile->default_verdict)
        return false;
    for (site->entry = 0; site->entry < profile->entry_count; site->entry++) {
        const struct entry *entry = &profile->entries[site->entry];
        if (entry->left_out || entry->verdict != verdict)
            continue;
        for (site->name = 0; site->name < entry->name_count; site->name++)
            if (applies(finder, *site, difference, syscall))
                return true;
    }
    return false;
}

/* Whether the code for an architecture starts with a comparison, and so compares the architecture
 * in place of the number. */
static bool skips_the_number(const struct finder *finder, uint32_t audit_arch)
{
    const struct scbpf_program *bytes = &finder->filter->program;
    const struct program program = {bytes->code, bytes->size / sizeof(struct sock_filter),
                                    finder->profile->target};
    for (size_t pc = finder->filter->stub_length; pc < program.length; pc++) {
        struct sock_filter step = instruction_at(&program, pc);
        if (step.code != JEQ || step.k != audit_arch)
            continue;
        for (pc += 1U + step.jt; (step = instruction_at(&program, pc)).code == JA;)
            pc += 1U + step.k;
        return BPF_CLASS(step.code) == BPF_JMP;
    }
    return false;
}

static bool is_answered_by_stub(struct scbpf_context *context, const struct finder *finder,
                                const struct scbpf_call *call)
{
    const struct scbpf_stack stack = {&finder->profile->target->public, &finder->filter->program,
                                      1};
    struct scbpf_outcome outcome;
    return finder->filter->stub_length &&
           must(scbpf_stack_run(context, &stack, call, &outcome)) == 0 &&
           outcome.instruction < finder->filter->stub_length;
}

static enum cause cause_of(struct scbpf_context *context, const struct finder *finder,
                           const struct scbpf_difference *difference)
{
    const int name = difference->syscall ? scb_name_find(difference->syscall) : -1;
    const bool has_rule = difference->verdicts[0] != finder->profile->default_verdict;
    if (name >= 0 && has_rule && !scb_multiplexed_find(name) &&
        stock_number(finder->stock, abi_of(difference->abi), difference->syscall) < 0)
        return UNKNOWN_NAME;
    if (is_answered_by_stub(context, finder, &difference->example))
        return STUB;
    if (skips_the_number(finder, difference->example.audit_arch))
        return NUMBER_NOT_LOADED;
    struct site site;
    if (finder->stock->runtime.reads_six_conditions &&
        find_rule(finder, difference, difference->verdicts[0], &site) &&
        finder->profile->entries[site.entry].condition_count > ARG_COUNT)
        return SEVENTH_CONDITION;
    if (name == NAME_ipc && difference->example.args[0] > UINT16_MAX)
        return IPC_VERSION;
    if (name >= 0 && is_multiplexer((uint32_t)name))
        return MULTIPLEXER;
    return has_rule && find_rule(finder, difference, difference->verdicts[1], &site)
               ? OVERLAP
               : MISTRANSLATED;
}

/* A warning is about one syscall, so that it can be accepted, unless all share their cause. */
static bool belongs_to(const struct fault *fault, const struct fault *other)
{
    if (fault->cause != other->cause || fault->looser != other->looser)
        return false;
    const char *names[] = {fault->first.syscall, other->first.syscall};
    return fault->cause == STUB || fault->cause == NUMBER_NOT_LOADED ||
           (fault->cause == UNKNOWN_NAME && !fault->looser) ||
           strcmp(names[0] ? names[0] : "", names[1] ? names[1] : "") == 0;
}

/* The best example has a name, and is a call of the target's own ABI. */
static int rank_of(const struct finder *finder, const struct scbpf_difference *difference)
{
    return 2 * (difference->syscall != NULL) +
           (difference->abi == &finder->profile->target->public);
}

static void add_fault(struct scbpf_context *context, struct finder *finder,
                      const struct scbpf_difference *difference)
{
    const uint32_t *verdicts = difference->verdicts;
    struct fault found = {.first = *difference, .cause = cause_of(context, finder, difference)};
    /* The stub's ENOSYS in place of a kill is what runc promises, and the call does not run. */
    found.looser = leniency(verdicts[1]) > leniency(verdicts[0]) && found.cause != STUB;
    size_t i = 0;
    while (i < finder->faults.count && !belongs_to(&found, &finder->faults.items[i]))
        i++;
    if (i == finder->faults.count)
        must(PUSH(finder->arena, &finder->faults, found));
    struct fault *fault = &finder->faults.items[i];
    if (rank_of(finder, difference) > rank_of(finder, &fault->first))
        fault->first = *difference;
    const int name = difference->syscall ? scb_name_find(difference->syscall) : -1;
    if (name >= 0 && !fault->counted[name]) {
        fault->counted[name] = true;
        fault->syscalls++;
    }
}

static struct text example_of(const struct finder *finder, const struct scbpf_difference *example)
{
    const struct abi *target = finder->profile->target;
    struct text text = {0};
    struct text number = {0};
    scb_append(&number, "syscall %d", (int32_t)example->example.number);
    const char *name = example->syscall ? example->syscall : number.chars;
    char *call = call_text(name, &example->example, 1);
    scb_append(&text, "%s", example->for_all_args ? name : call);
    free(call);
    if (example->abi && example->abi != &target->public)
        scb_append(&text, " on %s", example->abi->name);
    scb_append(&text, " gets %s, not %s", scb_verdict_text(target, example->verdicts[1]).chars,
               scb_verdict_text(target, example->verdicts[0]).chars);
    return text;
}

#define DENY_MULTIPLEXER                                                                           \
    "deny the multiplexer and the defunct nfsservctl in an unconditional rule whose action or "    \
    "errno "                                                                                       \
    "is not the default's, or leave that architecture out"

static const struct {
    const char *reason; /* what libseccomp does */
    const char *remedy;
} causes[] = {
    [STUB] = {"knows no higher number in the profile, and runc answers ENOSYS above that", ""},
    [UNKNOWN_NAME] = {"does not know that name, so the runtime drops it",
                      "give the runtime a libseccomp that knows the name, such as scbpf's "
                      "drop-in; or make that action the default, and list what is allowed"},
    [NUMBER_NOT_LOADED] = {"makes a program that never loads the call's number there",
                           "add the defunct nfsservctl to the first rule without "
                           "conditions whose action is not the default's"},
    [SEVENTH_CONDITION] = {"gets only the first six of a rule's conditions from crun",
                           "give each condition a rule of its own, which means the same"},
    [IPC_VERSION] = {"does not mask the version out of ipc's first argument", DENY_MULTIPLEXER},
    [MULTIPLEXER] = {"passes rules on to this multiplexer in a way of its own", DENY_MULTIPLEXER},
    [OVERLAP] = {"tries rules that overlap in an order of its own",
                 "narrow the conditions until no call matches both rules, or " USE_DROP_IN},
    [MISTRANSLATED] = {"mistranslates this syscall's rules",
                       "compare with SCMP_CMP_EQ alone, on one argument; or " USE_DROP_IN},
};

static int report_fault(const struct finder *finder, const struct fault *fault,
                        struct report *report)
{
    const struct profile *profile = finder->profile;
    struct text message = example_of(finder, &fault->first);
    scb_append(&message, ", because libseccomp %s %s",
               libseccomp_release(finder->stock->library).chars, causes[fault->cause].reason);
    if (fault->syscalls > 1)
        scb_append(&message, "; likewise %zu more", fault->syscalls - 1);
    struct site site;
    const bool has_rule = find_rule(finder, &fault->first, fault->first.verdicts[0], &site) ||
                          find_rule(finder, &fault->first, fault->first.verdicts[1], &site);
    TRY(scb_report_as(report, fault->looser ? CODE_RUNTIME_LOOSER : CODE_RUNTIME_STRICTER,
                      fault->looser ? SCBPF_WARNING : SCBPF_NOTE,
                      has_rule ? NAME_PATH(profile, site.entry, site.name)
                               : MEMBER(profile->root, "defaultAction"),
                      message.chars, fault->looser ? causes[fault->cause].remedy : ""));
    for (uint32_t name = 0; name < TABLE_NAME_COUNT; name++)
        if (fault->counted[name])
            TRY(scb_report_syscall(report, scb_table_name(name)));
    return 0;
}

static void keep_difference(void *data, const struct scbpf_difference *difference)
{
    struct finder *finder = data;
    must(PUSH(finder->arena, &finder->differences, *difference));
}

/* NULL, or why they are not all found. */
static const char *find_differences(struct scbpf_context *context, struct finder *finder)
{
    struct report report = {.arena = finder->arena};
    struct policy policy;
    struct program made;
    if (must(scb_policy_build(&policy, finder->profile, READING_REGISTERS, false, finder->arena,
                              &report)) < 0 ||
        must(scb_generate_direct(&policy, finder->arena, &report, &made)) < 0)
        return report.last->message;
    const struct scbpf_abi *target = &finder->profile->target->public;
    const struct scbpf_program meant = {made.code, made.length * sizeof(struct sock_filter)};
    const struct scbpf_stack stacks[] = {{target, &meant, 1},
                                         {target, &finder->filter->program, 1}};
    const int result = scbpf_stack_diff(context, &stacks[0], &stacks[1], SCBPF_DIFF_RUNNABLE,
                                        keep_difference, finder);
    return must(result) < 0 ? scbpf_context_error(context) : NULL;
}

void find_stock_faults(struct scbpf_context *context, const struct stock *stock,
                       const struct profile *profile, const struct stock_filter *filter,
                       enum faults wanted, struct report *report)
{
    SCOPED_ARENA arena = {0};
    struct finder finder = {.stock = stock, .profile = profile, .filter = filter, .arena = &arena};
    const char *trouble = find_differences(context, &finder);
    if (trouble)
        must(scb_report(report, CODE_CHECK_INCOMPLETE, profile->root,
                        "the runtime's filter is not compared with all of the profile: %s",
                        trouble));
    for (size_t i = 0; i < finder.differences.count; i++)
        add_fault(context, &finder, &finder.differences.items[i]);
    for (int looser = 1; looser >= (wanted == LOST_RULES); looser--) {
        for (size_t i = 0; i < finder.faults.count; i++) {
            const struct fault *fault = &finder.faults.items[i];
            if (fault->looser == looser && (wanted == ALL_FAULTS || fault->cause != IPC_VERSION))
                must(report_fault(&finder, fault, report));
        }
    }
}
