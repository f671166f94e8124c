#include "proof/prove.h"

#include <errno.h>
#include <inttypes.h>

#include "names/verdict.h"
#include "proof/machine.h"
#include "proof/meaning.h"
#include "proof/validate.h"

struct search {
    struct bdds bdds;
    int (*each)(void *data, const struct counterexample *example);
    void *data;
};

static int pick_example(void *data, const struct disagreement *found)
{
    struct search *search = data;
    struct bdds *bdds = &search->bdds;
    const bdd calls = scb_bdd_differ(bdds, found->verdicts[0], found->verdicts[1]);
    TRY(bdds->error);
    uint64_t operands[OPERAND_COUNT];
    scb_bdd_example(bdds, calls, operands);
    struct counterexample example = {{found->arch, found->number, {0}, operands[ARG_COUNT]},
                                     scb_bdd_evaluate(bdds, found->verdicts[0], operands),
                                     scb_bdd_evaluate(bdds, found->verdicts[1], operands)};
    memcpy(example.call.args, operands, sizeof example.call.args);
    return search->each(search->data, &example);
}

int scb_find_counterexamples(const struct program *program, const struct policy *policy,
                             int (*each)(void *data, const struct counterexample *example),
                             void *data)
{
    SCOPED_ARENA arena = {0};
    struct search search = {.each = each, .data = data};
    struct machine machine;
    size_t masks[OPERAND_COUNT] = {0};
    scb_count_masks(program, masks);
    TRY(scb_bdds_init(&search.bdds, masks, &arena));
    TRY(scb_machine_init(&machine, &search.bdds, program));
    struct meaning meaning = {&search.bdds, policy};
    const struct subject subjects[] = {{scb_meaning_ask, &meaning}, {scb_machine_run, &machine}};
    return scb_sweep(&search.bdds, subjects, pick_example, &search);
}

struct text scb_counterexample_text(const struct counterexample *example, const struct abi *target)
{
    const struct scbpf_call *call = &example->call;
    const struct scbpf_abi *abi = scbpf_abi_of_call(call->audit_arch, call->number);
    const char *name = scbpf_syscall_name(abi, call->number);
    struct text text = {0};
    if (!name)
        scb_append(&text, "syscall %" PRIu32, call->number);
    text = scb_call_text(name ? name : text.chars, call->args);
    if (abi)
        scb_append(&text, " on %s", abi->name);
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

int scb_prove(const struct program *program, const struct policy *policy, struct report *report)
{
    struct text problem = {0};
    if (!scb_analysable(program, &problem))
        return FAIL(report, CODE_PROOF_FAILED, NULL, "the program is malformed: %s", problem.chars);
    struct counterexample example = {0};
    const int result = scb_find_counterexamples(program, policy, keep_first, &example);
    if (result == -EPROTO)
        return FAIL(report, CODE_PROOF_FAILED, NULL, "the program is wrong: %s",
                    scb_counterexample_text(&example, program->abi).chars);
    if (result == -E2BIG)
        return FAIL(report, CODE_TOO_COMPLEX, NULL,
                    "the conditions are too complex to prove within the work limit");
    return result;
}
