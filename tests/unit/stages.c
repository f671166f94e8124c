/* The stages that try rules in both readings, and the proof's check of them. */
#include "compiler/direct.h"
#include "emit/emit.h"
#include "graph/build.h"
#include "proof/prove.h"
#include "proof/readings.h"
#include "resolve/resolve.h"
#include "unit/model.h"

enum { ROUNDS = 150 };

static bool equalities_seem_alike;

bool real_reads_alike(const struct condition *condition,
                      struct callee callee) __asm__("__real_scb_reads_alike");
bool wrap_reads_alike(const struct condition *condition,
                      struct callee callee) __asm__("__wrap_scb_reads_alike");

bool wrap_reads_alike(const struct condition *condition, struct callee callee)
{
    return (equalities_seem_alike && condition->op == OP_EQ) || real_reads_alike(condition, callee);
}

/* Random rules that are all for one syscall with narrow arguments. */
struct sample {
    struct arena arena;
    struct model model;
    const char *name;
    struct profile profile;
    struct policy policy;
    struct scbpf_call call;
};

static void build_policy(struct sample *sample, enum reading reading, struct policy *policy)
{
    struct report report = {.arena = &sample->arena};
    ck_assert_int_eq(
        scb_policy_build(policy, &sample->profile, reading, false, &sample->arena, &report), 0);
}

static void draw_sample(struct sample *sample, uint64_t *seed)
{
    *sample = (struct sample){.model = random_model(seed)};
    sample->name = random_below(seed, 2) ? "socket" : "fchmod";
    sample->model.abis[1] = sample->model.abis[2] = NULL;
    for (int i = 0; i < sample->model.count; i++) {
        struct model_rule *rule = &sample->model.rules[i];
        while (!rule->count)
            *rule = random_rule(seed);
        rule->name = sample->name;
    }
    const char *text = model_json(&sample->model);
    struct report report = {.arena = &sample->arena};
    struct target target;
    ck_assert_int_eq(
        scb_target_resolve(&target, TARGET(.abi = sample->model.abis[0]), true, &report), 0);
    ck_assert_int_eq(
        scb_resolve(&sample->profile,
                    scb_document_parse((struct span){text, strlen(text)}, report.arena), &target,
                    &report),
        0);
    build_policy(sample, READING_BOTH, &sample->policy);
    sample->call.audit_arch = target.abi->public.audit_arch;
    ck_assert_int_eq(scbpf_syscall_number(&target.abi->public, sample->name, &sample->call.number),
                     0);
}

/* Picks the arguments of the sample's call, and gives the model's verdict. */
static uint32_t next_call(struct sample *sample, uint64_t *seed)
{
    random_args(&sample->model, seed, sample->call.args);
    return model_verdict(&sample->model, &sample->profile.target->public, sample->name,
                         sample->call.args);
}

/* Compiles a policy, and proves the program against the sample's own. */
static int compile_and_prove(struct sample *sample, const struct policy *policy,
                             enum cutting cutting, struct sock_fprog *code)
{
    struct graph graph;
    struct bodies bodies;
    struct program program;
    ck_assert_int_eq(scb_graph_init(&graph, &sample->arena, &sample->arena), 0);
    ck_assert_int_eq(scb_build_bodies(&graph, policy, cutting, &bodies), 0);
    const node_id root = scb_dispatch(&graph, policy, &bodies);
    ck_assert_int_eq(scb_emit(&graph, root, sample->profile.target, &program), 0);
    *code = (struct sock_fprog){(unsigned short)program.length, unconst(program.code)};
    return scb_prove(&program, &bodies.outline, &sample->policy,
                     &(struct report){.arena = &sample->arena});
}

static bool follows_the_model(struct sample *sample, const struct sock_fprog *code, uint64_t *seed)
{
    for (int i = 0; i < 200; i++) {
        const uint32_t wanted = next_call(sample, seed);
        if (interpret(code, &sample->profile.target->public, &sample->call) != wanted)
            return false;
    }
    return true;
}

START_TEST(every_cutting_follows_the_model_and_is_proved)
{
    uint64_t seed = _i;
    for (int round = 0; round < ROUNDS; round++) {
        struct sample sample;
        struct sock_fprog code;
        draw_sample(&sample, &seed);
        ck_assert_msg(compile_and_prove(&sample, &sample.policy, _i, &code) == 0 &&
                          follows_the_model(&sample, &code, &seed),
                      "%s", model_json(&sample.model));
        scb_arena_free(&sample.arena);
    }
}
END_TEST

/* How many programs the proof refuses that were compiled for this reading. It may accept only
 * right ones. */
static int count_refusals(enum reading reading, enum cutting cutting, uint64_t seed)
{
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct sample sample;
        struct policy compiled;
        struct sock_fprog code;
        draw_sample(&sample, &seed);
        build_policy(&sample, reading, &compiled);
        const int proved = compile_and_prove(&sample, &compiled, cutting, &code);
        ck_assert_msg(proved == -EPROTO || follows_the_model(&sample, &code, &seed), "%s",
                      model_json(&sample.model));
        refused += proved < 0;
        scb_arena_free(&sample.arena);
    }
    return refused;
}

START_TEST(the_proof_refuses_a_program_that_lacks_the_second_reading)
{
    ck_assert_int_gt(count_refusals(READING_REGISTERS, _i, 10 + _i), ROUNDS / 4);
}
END_TEST

START_TEST(the_proof_does_not_take_the_planners_word_that_a_condition_reads_alike)
{
    equalities_seem_alike = true;
    const int refused = count_refusals(READING_BOTH, _i, 30 + _i);
    equalities_seem_alike = false;
    ck_assert_int_gt(refused, 0);
}
END_TEST

static struct stage random_stage(const struct outcomes *outcomes, uint64_t *seed)
{
    static const enum stage_kind kinds[] = {STAGE_DECIDE, STAGE_DECIDE, STAGE_DECIDE, STAGE_GATE,
                                            STAGE_RETURN};
    const size_t first = random_below(seed, outcomes->count - 1);
    const size_t last = first + random_below(seed, outcomes->count - 1 - first);
    const enum stage_kind kind = kinds[random_below(seed, LENGTH(kinds))];
    return (struct stage){kind, random_below(seed, 2), outcomes->runs[first].first,
                          outcomes->runs[last].end, NULL};
}

static uint32_t run_stages(const struct plan *plan, struct rule_list list, struct callee callee,
                           const struct sample *sample)
{
    const uint32_t otherwise = sample->model.default_verdict;
    for (const struct stage *stage = plan->stages; stage < plan->stages + plan->count; stage++) {
        const struct rule_list own = {list.rules + stage->first, stage->end - stage->first};
        const struct judgement found = scb_judge(own, callee, otherwise, sample->call.args);
        const struct rule *match =
            stage->reading == READING_NARROW ? found.as_read : found.on_registers;
        if (stage->kind == STAGE_RETURN)
            return own.rules->verdict;
        if (stage->kind == STAGE_GATE ? !match : match != NULL)
            return match ? match->verdict : otherwise;
    }
    return otherwise;
}

START_TEST(random_stages_that_the_proof_accepts_follow_the_model)
{
    uint64_t seed = 20;
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct sample sample;
        draw_sample(&sample, &seed);
        const struct abi_policy *part = sample.policy.abis;
        const uint32_t slot = scb_slot_from(part->table, sample.call.number);
        const struct rule_list list = scb_rules_of(part, slot);
        const struct callee callee = {part->abi, part->table.rows[slot].name};
        struct outcomes outcomes;
        scb_outcomes_of(&outcomes, list, callee, sample.model.default_verdict);
        for (int tries = 0, found = 0; list.count && found < 8 && tries < 3000; tries++) {
            struct plan plan = {.count = 1 + random_below(&seed, 5)};
            for (size_t i = 0; i < plan.count; i++)
                plan.stages[i] = random_stage(&outcomes, &seed);
            if (!scb_stages_hold(&outcomes, plan.stages, plan.count))
                continue;
            found++;
            accepted++;
            for (int i = 0; i < 100; i++) {
                const uint32_t wanted = next_call(&sample, &seed);
                if (run_stages(&plan, list, callee, &sample) != wanted)
                    ck_abort_msg("%s", model_json(&sample.model));
            }
        }
        scb_arena_free(&sample.arena);
    }
    ck_assert_int_gt(accepted, 2L * ROUNDS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_cutting_follows_the_model_and_is_proved, 0, CUT_NEVER + 1);
    tcase_add_loop_test(tests, the_proof_refuses_a_program_that_lacks_the_second_reading, 0,
                        CUT_NEVER + 1);
    tcase_add_loop_test(tests,
                        the_proof_does_not_take_the_planners_word_that_a_condition_reads_alike, 0,
                        CUT_NEVER + 1);
    tcase_add_test(tests, random_stages_that_the_proof_accepts_follow_the_model);
}
