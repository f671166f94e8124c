/* Shows that the proof can fail: it must catch every mutation that changes a verdict. */
#include <stdio.h>

#include "base/limits.h"
#include "bpf/validate.h"
#include "emit/emit.h"
#include "graph/build.h"
#include "policy/sharing.h"
#include "proof/chain.h"
#include "proof/prove.h"
#include "resolve/resolve.h"
#include "support/hard_shapes.h"
#include "unit/model.h"
#include "unit/profiles.h"

struct specimen {
    struct arena arena;
    struct profile profile;
    struct policy policy;
    const struct sock_fprog *program;
    struct outline outline;
    struct scbpf_call *witnesses; /* calls on which a mutant that is proved must agree */
    size_t witness_count;
    int caught, harmless;
};

enum { MOST_WITNESSES = 40000 };

static void add_witness(struct specimen *subject, struct scbpf_call call)
{
    if (subject->witness_count < MOST_WITNESSES)
        subject->witnesses[subject->witness_count++] = call;
}

/* Every number, and for syscalls with conditions, values at and beside each of theirs. */
static void choose_witnesses(struct specimen *subject, const struct abi_policy *part)
{
    const uint32_t arch = part->abi->public.audit_arch;
    const uint32_t far[] = {0x3fffffff, 0x80000000, 0xbfffffff, 0xc0000000, 0xfffffffe, 0xffffffff};
    for (int i = 0; i < LENGTH(far); i++)
        add_witness(subject, (struct scbpf_call){.audit_arch = arch, .number = far[i]});
    add_witness(subject, (struct scbpf_call){.audit_arch = arch + 1});
    for (uint32_t i = 0; i < 600; i++)
        add_witness(subject, (struct scbpf_call){.audit_arch = arch,
                                                 .number = part->table.rows->number + i});
    uint64_t seed = 0;
    for (const struct rule *rule = part->rules.items;
         rule && rule < part->rules.items + part->rules.count; rule++) {
        for (int variant = 0; variant < 70; variant++) {
            struct scbpf_call call = {.audit_arch = arch,
                                      .number = part->table.rows[rule->syscall].number};
            for (const struct condition *c = rule->conditions; c < rule->conditions + rule->count;
                 c++)
                call.args[c->index] = c->op == OP_MASKED_EQ ? c->expected : c->value;
            uint64_t *arg = &call.args[rule->conditions[random_below(&seed, rule->count)].index];
            *arg = variant < 64 ? *arg ^ UINT64_C(1) << variant : *arg + (uint64_t)variant - 66;
            add_witness(subject, call);
        }
    }
}

/* The library keeps its outline to itself, so this makes the program again. False if it is
 * another. */
static bool draw_outline(struct specimen *subject, const struct policy *policy)
{
    struct graph graph;
    struct bodies bodies;
    struct program again;
    ck_assert_int_eq(scb_graph_init(&graph, &subject->arena, &subject->arena), 0);
    ck_assert_int_eq(scb_build_bodies(&graph, policy, CUT_WHERE_SHORTER, &bodies), 0);
    const node_id root = scb_dispatch(&graph, policy, &bodies);
    ck_assert_int_eq(scb_emit(&graph, root, subject->profile.target, &again), 0);
    subject->outline = bodies.outline;
    return again.length == subject->program->len &&
           !memcmp(again.code, subject->program->filter, again.length * sizeof(struct sock_filter));
}

static void open_subject(struct specimen *subject, const char *text,
                         const struct scbpf_target *given)
{
    *subject = (struct specimen){.witnesses = keep(MOST_WITNESSES, sizeof *subject->witnesses)};
    struct report report = {.arena = &subject->arena};
    struct target target;
    ck_assert_int_eq(scb_target_resolve(&target, given, true, &report), 0);
    ck_assert_int_eq(
        scb_resolve(&subject->profile,
                    scb_document_parse((struct span){text, strlen(text)}, &subject->arena), &target,
                    &report),
        0);
    ck_assert_int_eq(scb_policy_build(&subject->policy, &subject->profile, target.reading,
                                      target.enosys, &subject->arena, &report),
                     0);
    subject->program = scbpf_filter_program(compile(text, given));
    if (!draw_outline(subject, &subject->policy)) {
        const struct policy *arranged;
        ck_assert_int_eq(scb_policy_with_shared_ends(&subject->policy, &subject->arena, &arranged),
                         0);
        ck_assert_ptr_nonnull(arranged);
        ck_assert(draw_outline(subject, arranged));
    }
    for (size_t i = 0; i < subject->policy.abi_count; i++)
        choose_witnesses(subject, &subject->policy.abis[i]);
}

static int keep_example(void *kept, const struct counterexample *example)
{
    *(struct counterexample *)kept = *example;
    return -EPROTO;
}

/* The interpreter is the judge both ways: of each counterexample, and of each acquittal. */
static void judge(struct specimen *subject, const struct sock_fprog *mutant)
{
    const struct scbpf_abi *abi = &subject->profile.target->public;
    const struct program program = {mutant->filter, mutant->len, subject->profile.target};
    SCOPED_ARENA arena = {0};
    const int proved =
        scb_prove(&program, &subject->outline, &subject->policy, &(struct report){.arena = &arena});
    if (proved == 0) {
        subject->harmless++;
        for (const struct scbpf_call *call = subject->witnesses;
             call < subject->witnesses + subject->witness_count; call++)
            if (interpret(mutant, abi, call) != interpret(subject->program, abi, call))
                ck_abort_msg("the proof missed a change to number %u", call->number);
        return;
    }
    subject->caught++;
    struct counterexample example;
    if (proved == -EPROTO && !subject->outline.chains.count &&
        scb_analysable(&program, &(struct text){0})) {
        ck_assert_int_eq(scb_find_counterexamples(&program, &subject->policy, LIMIT_WORK,
                                                  keep_example, &example),
                         -EPROTO);
        ck_assert(example.found != example.wanted &&
                  interpret(mutant, abi, &example.call) == example.found &&
                  interpret(subject->program, abi, &example.call) == example.wanted);
    }
}

static struct sock_filter mutate(struct sock_filter step, int kind, uint64_t *seed)
{
    static const uint16_t codes[] = {LD, AND, JA, JEQ, JGT, JGE, JSET, RET};
    const uint8_t taken = step.jt;
    switch (kind) {
    case 0:
        step.k += step.code == LD ? 4 : 1;
        break;
    case 1:
        step.k -= step.code == LD ? 4 : 1;
        break;
    case 2:
        step.k ^= 1U << random_below(seed, 32);
        break;
    case 3:
        step.jt++;
        break;
    case 4:
        step.jf++;
        break;
    case 5:
        step.jt = step.jf;
        step.jf = taken;
        break;
    case 6:
        step.code = codes[random_below(seed, LENGTH(codes))];
        break;
    default:
        step.code = step.code == JGE ? JGT : JGE;
    }
    return step;
}

static void mutate_all(const char *text, const struct scbpf_target *target, int *caught)
{
    struct specimen subject;
    open_subject(&subject, text, target);
    const struct abi *abi = subject.profile.target;
    struct sock_fprog mutant = {subject.program->len,
                                keep(subject.program->len, sizeof *mutant.filter)};
    memcpy(mutant.filter, subject.program->filter, mutant.len * sizeof *mutant.filter);
    uint64_t seed = 0;
    for (size_t pc = 0; pc < mutant.len; pc++) {
        const struct sock_filter original = mutant.filter[pc];
        for (int kind = 0; kind < 8; kind++) {
            mutant.filter[pc] = in_order_of(abi, mutate(in_order_of(abi, original), kind, &seed));
            judge(&subject, &mutant);
        }
        mutant.filter[pc] = original;
    }
    ck_assert_int_gt(subject.harmless, 0);
    *caught += subject.caught;
    scb_arena_free(&subject.arena);
}

static const struct scbpf_target targets[] = {
    {.abi = "x86_64"}, {.abi = "s390x", .enosys = true}, {.abi = "aarch64"}};

START_TEST(mutations_of_the_example_are_caught)
{
    int caught = 0;
    mutate_all(read_file(EXAMPLE_PROFILE, NULL), &targets[_i], &caught);
    ck_assert_int_gt(caught, 300);
}
END_TEST

static const char *dockers_profile(void)
{
    return format("%s/profiles/moby-default-current.json",
                  getenv("SCBPF_CORPUS") ? getenv("SCBPF_CORPUS") : "");
}

START_TEST(mutations_of_dockers_default_are_caught)
{
    int caught = 0;
    mutate_all(read_file(dockers_profile(), NULL), &targets[_i], &caught);
    ck_assert_int_gt(caught, 600);
}
END_TEST

START_TEST(mutations_of_random_programs_are_caught)
{
    uint64_t seed = _i;
    int caught = 0;
    for (int round = 0; round < 3; round++) {
        const struct model model = random_model(&seed);
        mutate_all(model_json(&model), TARGET(.abi = model.abis[0], .enosys = round % 2), &caught);
    }
    ck_assert_int_gt(caught, 50);
}
END_TEST

/* Pairs on different arguments, and masks behind two shared conditions: a chain in a chain. */
static const char *chained_profile(void)
{
    const char *arg = "{'index':%d,'op':'SCMP_CMP_%s','value':%d,'valueTwo':%d}";
    const char *rules = "";
    for (int i = 0; i < 26; i++) {
        const char *args =
            format("%s,%s", format(arg, i % 5, "EQ", i, 0), format(arg, 5, "EQ", i, 0));
        if (i >= 14)
            args = format("%s,%s,%s", format(arg, 0, "EQ", 99, 0), format(arg, 1, "LT", 7, 0),
                          format(arg, 2, "MASKED_EQ", 0x10001 << (i - 14) | 0x8000, 1 << (i - 14)));
        rules = format("%s%s{'names':['ioctl'],'action':'SCMP_ACT_%s','args':[%s]}", rules,
                       i ? "," : "", i < 4 ? "LOG" : "ALLOW", args);
    }
    return json(format("{'defaultAction':'SCMP_ACT_ERRNO','architectures':['SCMP_ARCH_X86'],"
                       "'syscalls':[%s]}",
                       rules));
}

START_TEST(mutations_of_a_chain_are_caught)
{
    int caught = 0;
    mutate_all(chained_profile(), &targets[_i], &caught);
    ck_assert_int_gt(caught, 500);
}
END_TEST

START_TEST(mutations_of_masks_that_share_a_high_half_are_caught)
{
    const struct hard_shape *shape = hard_shape_named("masks");
    const char *text = hard_shape_json(shape, 12, false, 0);
    struct specimen subject;
    open_subject(&subject, text, &targets[0]);
    ck_assert_ptr_nonnull(subject.outline.chains.items->stages->link->inner);
    scb_arena_free(&subject.arena);
    int caught = 0;
    mutate_all(text, &targets[0], &caught);
    ck_assert_int_gt(caught, 100);
}
END_TEST

/* Its stages are of every kind: each action has a rule that neither reading covers for the other.
 */
static const char *staged_profile(void)
{
    static const char *const actions[] = {"TRAP'", "ERRNO','errnoRet':5", "LOG'", "ALLOW'"};
    const char *rules = "";
    for (int i = 0; i < 2 * LENGTH(actions); i++)
        rules = format("%s%s{'names':['socket'],'action':'SCMP_ACT_%s,'args':[{'index':%d,'op':"
                       "'SCMP_CMP_EQ','value':%d},{'index':2,'op':'SCMP_CMP_GT','value':%d}]}",
                       rules, i ? "," : "", actions[i / 2], i % 2, i, 10 * i);
    return json(format(PROFILE(ERRNO, "%s"), rules));
}

START_TEST(mutations_of_stages_are_caught)
{
    struct specimen subject;
    open_subject(&subject, staged_profile(), &targets[0]);
    ck_assert_uint_eq(subject.outline.chains.count, 1);
    const struct chain *chain = subject.outline.chains.items;
    ck_assert_uint_eq(chain->stage_count, 9);
    const struct program program = {subject.program->filter, subject.program->len,
                                    subject.profile.target};
    for (size_t i = 0; i < chain->stage_count - 1; i++) {
        struct stage *stage = unconst(&chain->stages[i]);
        const struct stage sound = *stage;
        const struct stage spoilt[] = {
            {sound.kind, !sound.reading, sound.first, sound.end, sound.link},
            {sound.kind, READING_BOTH, sound.first, sound.end, sound.link},
            {sound.kind == STAGE_GATE ? STAGE_DECIDE : STAGE_GATE, sound.reading, sound.first,
             sound.end, sound.link},
            {sound.kind, sound.reading, sound.first + 1, sound.end + 1, sound.link},
            {sound.kind, sound.reading, sound.first, sound.end, NULL}};
        for (int j = 0; j < LENGTH(spoilt); j++) {
            *stage = spoilt[j];
            ck_assert_int_eq(scb_prove(&program, &subject.outline, &subject.policy,
                                       &(struct report){.arena = &subject.arena}),
                             -EPROTO);
        }
        *stage = sound;
    }
    scb_arena_free(&subject.arena);
    int caught = 0;
    mutate_all(staged_profile(), &targets[0], &caught);
    ck_assert_int_gt(caught, 300);
}
END_TEST

START_TEST(mutations_of_a_shared_end_are_caught)
{
    const char *text = json(SHARED_END);
    struct specimen subject;
    open_subject(&subject, text, &targets[_i]);
    const struct chain *chains = subject.outline.chains.items;
    ck_assert_uint_eq(subject.outline.chains.count, 2);
    ck_assert_uint_ne(chains[0].stages->link->pc, chains[1].stages->link->pc);
    ck_assert_uint_eq(chains[0].stages->link->next->pc, chains[1].stages->link->next->pc);
    scb_arena_free(&subject.arena);
    int caught = 0;
    mutate_all(text, &targets[_i], &caught);
    ck_assert_int_gt(caught, 100);
}
END_TEST

/* Spoils each link in turn. Gives how many have an inner chain. */
static int spoil_links(struct specimen *subject, const struct program *program, struct link *link)
{
    int guards = 0;
    for (; link; link = unconst(link->next)) {
        const struct link sound = *link;
        const struct link spoilt[] = {
            {sound.pc + 1, sound.rule_count, sound.inner, sound.next},
            {UINT32_MAX, sound.rule_count, sound.inner, sound.next},
            {sound.pc, sound.rule_count + 1, sound.inner, sound.next},
            {sound.pc, sound.rule_count - 1, sound.inner, sound.next},
            {sound.pc, sound.rule_count, &sound, sound.next},
            {sound.pc, sound.rule_count, sound.inner, sound.next ? NULL : &sound}};
        for (int i = 0; i < LENGTH(spoilt); i++) {
            *link = spoilt[i];
            struct report report = {.arena = &subject->arena};
            ck_assert_int_eq(scb_prove(program, &subject->outline, &subject->policy, &report),
                             -EPROTO);
            ck_assert_ptr_nonnull(strstr(report.first->message, "ioctl"));
        }
        *link = sound;
        guards += (sound.inner != NULL) + spoil_links(subject, program, unconst(sound.inner));
    }
    return guards;
}

START_TEST(the_outline_is_not_trusted)
{
    struct specimen subject;
    open_subject(&subject, chained_profile(), &targets[0]);
    const struct program program = {subject.program->filter, subject.program->len,
                                    subject.profile.target};
    ck_assert_uint_eq(subject.outline.chains.count, 2);
    ck_assert_int_eq(
        spoil_links(&subject, &program, unconst(subject.outline.chains.items->stages->link)), 2);
    scb_arena_free(&subject.arena);
}
END_TEST

static int prove_in_order(struct specimen *subject, const uint32_t *order, size_t count)
{
    struct chain *chain = subject->outline.chains.items;
    chain->order = order;
    chain->order_count = count;
    const struct program program = {subject->program->filter, subject->program->len,
                                    subject->profile.target};
    return scb_prove(&program, &subject->outline, &subject->policy,
                     &(struct report){.arena = &subject->arena});
}

START_TEST(the_order_of_a_chain_is_not_trusted)
{
    struct specimen subject;
    open_subject(&subject, json(SHARED_END), &targets[0]);
    const uint32_t sound[] = {2, 0, 1};
    ck_assert_int_eq(prove_in_order(&subject, sound, 3), 0);
    ck_assert_int_eq(prove_in_order(&subject, sound, 2), -EPROTO);
    ck_assert_int_eq(prove_in_order(&subject, NULL, 0), -EPROTO);
    ck_assert_int_eq(prove_in_order(&subject, (const uint32_t[]){3, 0, 1}, 3), -EPROTO);
    scb_arena_free(&subject.arena);
}
END_TEST

START_TEST(a_chain_may_only_rearrange_neighbours_with_one_verdict)
{
    static const struct rule rules[] = {
        {.verdict = ALLOW}, {.verdict = ALLOW}, {.verdict = KILL}, {.verdict = ALLOW}};
    static const struct {
        uint32_t order[4];
        int result;
    } orders[] = {{{1, 0, 2, 3}, 0},
                  {{0, 0, 2, 3}, -ENOLINK},
                  {{0, 2, 1, 3}, -ENOLINK},
                  {{3, 1, 2, 0}, -ENOLINK}};
    SCOPED_ARENA arena = {0};
    for (int i = 0; i < LENGTH(orders); i++) {
        const struct chain chain = {.order = orders[i].order, .order_count = LENGTH(rules)};
        struct rule_list list = {rules, LENGTH(rules)};
        ck_assert_int_eq(scb_chain_arrange(&chain, &list, &arena), orders[i].result);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, mutations_of_the_example_are_caught, 0, LENGTH(targets));
    tcase_add_loop_test(tests, mutations_of_a_chain_are_caught, 0, 2);
    tcase_add_loop_test(tests, mutations_of_a_shared_end_are_caught, 0, LENGTH(targets));
    tcase_add_test(tests, mutations_of_masks_that_share_a_high_half_are_caught);
    tcase_add_test(tests, mutations_of_stages_are_caught);
    tcase_add_test(tests, the_outline_is_not_trusted);
    tcase_add_test(tests, the_order_of_a_chain_is_not_trusted);
    tcase_add_test(tests, a_chain_may_only_rearrange_neighbours_with_one_verdict);
    tcase_add_loop_test(tests, mutations_of_random_programs_are_caught, 0, 3);
    if (runs_if(access(dockers_profile(), R_OK) == 0, "there is no corpus with Docker's profile"))
        tcase_add_loop_test(tests, mutations_of_dockers_default_are_caught, 0, 2);
}
