#include "proof/prove.h"

#include <errno.h>
#include <inttypes.h>

#include "base/limits.h"
#include "bpf/validate.h"
#include "names/verdict.h"
#include "proof/conditions.h"
#include "proof/machine.h"
#include "proof/meaning.h"

struct search {
    const struct program *program;
    const struct policy *policy;
    const struct outline *outline; /* or NULL */
    size_t step_limit;
    int (*each)(void *data, const struct counterexample *example);
    void *data;

    struct bdds bdds;
    struct culprit culprit; /* of a broken chain, or of reaching the limit */
};

/* -ENOLINK if the fault lies with a chain, where a diagram holds no whole counterexample. */
static int pick_example(void *data, const struct disagreement *found)
{
    struct search *search = data;
    struct bdds *bdds = &search->bdds;
    const bdd calls = scb_bdd_differ(bdds, found->verdicts[0], found->verdicts[1]);
    search->culprit = (struct culprit){scb_abi_of_call(found->arch, found->number), found->number};
    TRY(bdds->error);
    uint64_t operands[OPERAND_COUNT];
    scb_bdd_example(bdds, calls, operands);
    for (size_t i = 0; i < 2; i++)
        if (!scb_bdd_is_value(bdds, scb_bdd_follow(bdds, found->verdicts[i], operands)))
            return -ENOLINK;
    struct counterexample example = {{found->arch, found->number, {0}, operands[ARG_COUNT]},
                                     scb_bdd_evaluate(bdds, found->verdicts[0], operands),
                                     scb_bdd_evaluate(bdds, found->verdicts[1], operands)};
    memcpy(example.call.args, operands, sizeof example.call.args);
    return search->each(search->data, &example);
}

static int run_search(struct search *search)
{
    SCOPED_ARENA arena = {0};
    struct bdds *bdds = &search->bdds;
    size_t weights[OPERAND_COUNT] = {0};
    for (size_t i = 0; i < search->policy->abi_count; i++) {
        const struct abi_policy *part = &search->policy->abis[i];
        scb_weigh_operands((struct rule_list){part->rules.items, part->rules.count}, weights);
    }
    TRY(scb_bdds_init(bdds, search->step_limit, &arena));
    scb_bdds_order(bdds, weights);

    struct machine machine;
    struct machine chain_machine;
    struct meaning meaning = {.bdds = bdds, .policy = search->policy};
    TRY(scb_machine_init(&machine, bdds, search->program));
    if (search->outline && search->outline->chains.count) {
        TRY(scb_machine_init(&chain_machine, bdds, search->program));
        machine.stops = scb_outline_stops(search->outline, search->program->length, &arena);
        if (!machine.stops)
            return -ENOMEM;
        chain_machine.stops = machine.stops;
        meaning.outline = search->outline;
        meaning.chain_machine = &chain_machine;
    }
    const struct subject subjects[] = {{scb_meaning_ask, &meaning}, {scb_machine_run, &machine}};
    return scb_sweep(bdds, subjects, pick_example, search, &search->culprit);
}

int scb_find_counterexamples(const struct program *program, const struct policy *policy,
                             size_t step_limit,
                             int (*each)(void *data, const struct counterexample *example),
                             void *data)
{
    return run_search(&(struct search){program, policy, NULL, step_limit, each, .data = data});
}

struct text scb_counterexample_text(const struct counterexample *example, const struct abi *target)
{
    const struct scbpf_call *call = &example->call;
    const struct abi *abi = scb_abi_of_call(call->audit_arch, call->number);
    const char *name = scb_syscall_name(abi, call->number);
    struct text text = {0};
    if (!name)
        scb_append(&text, "syscall %" PRIu32, call->number);
    text = scb_call_text(name ? name : text.chars, call->args);
    if (abi)
        scb_append(&text, " on %s", abi->public.name);
    else
        scb_append(&text, " on architecture 0x%08" PRIx32, call->audit_arch);
    if (call->instruction_pointer)
        scb_append(&text, " from address 0x%" PRIx64, call->instruction_pointer);
    scb_append(&text, " gives %s, but the profile says %s",
               scb_verdict_text(target, example->found).chars,
               scb_verdict_text(target, example->wanted).chars);
    return text;
}

static int keep_first(void *kept, const struct counterexample *example)
{
    *(struct counterexample *)kept = *example;
    return -EPROTO;
}

int scb_prove(const struct program *program, const struct outline *outline,
              const struct policy *policy, struct report *report)
{
    struct text problem = {0};
    if (!scb_analysable(program, &problem))
        return FAIL(report, CODE_PROOF_FAILED, NULL, "the program is malformed: %s", problem.chars);
    struct counterexample example = {0};
    struct search search = {program, policy, outline, LIMIT_WORK, keep_first, .data = &example};
    const int result = run_search(&search);
    if (result == -EPROTO)
        return FAIL(report, CODE_PROOF_FAILED, NULL, "the program is wrong: %s",
                    scb_counterexample_text(&example, program->abi).chars);
    if (result == -ENOLINK)
        return FAIL(report, CODE_PROOF_FAILED, NULL,
                    "the program is wrong: its chain for %s does not follow the rules",
                    scb_culprit_text(search.culprit).chars);
    if (result == -E2BIG)
        return FAIL(report, CODE_TOO_COMPLEX, NULL,
                    "the conditions on %s are too complex to prove within the work limit",
                    scb_culprit_text(search.culprit).chars);
    return result;
}
