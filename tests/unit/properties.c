/* Random overlapping rules. Each loop's index is its seed; SCBPF_ROUNDS makes a run longer. */
#include <seccomp.h>

#include "unit/model.h"

enum { SEEDS = 4 };

static int rounds(void)
{
    const char *asked = getenv("SCBPF_ROUNDS");
    return asked ? (int)strtol(asked, NULL, 10) : 120;
}

static struct scbpf_filter *compile_model(const struct model *model, enum scbpf_engine engine)
{
    return compile(model_json(model), TARGET(.abi = model->abis[0], .engine = engine));
}

struct probe {
    const struct scbpf_abi *abi;
    const char *name;
    struct scbpf_call call;
    uint32_t wanted, on_registers;
};

static struct probe random_probe(const struct model *model, uint64_t *seed)
{
    struct probe probe = {0};
    do {
        const char *abi = model->abis[random_below(seed, 3)];
        probe.abi = scbpf_abi_find(abi ? abi : model->abis[0]);
        probe.name = model_names[random_below(seed, MODEL_NAMES)];
    } while (scbpf_syscall_number(probe.abi, probe.name, &probe.call.number) < 0);
    probe.call.audit_arch = probe.abi->audit_arch;
    random_args(model, seed, probe.call.args);
    probe.wanted = model_verdict(model, probe.abi, probe.name, probe.call.args);
    probe.on_registers = model_reading(model, on_registers(probe.abi), probe.name, probe.call.args);
    return probe;
}

static uint32_t run(const struct scbpf_filter *filter, const struct scbpf_call *call)
{
    return interpret(scbpf_filter_program(filter), scbpf_filter_abi(filter), call);
}

static bool agrees(const struct scbpf_filter *filter, const struct model *model, bool twice,
                   uint64_t *seed)
{
    for (int i = 0; i < 400; i++) {
        const struct probe probe = random_probe(model, seed);
        if (run(filter, &probe.call) != (twice ? probe.wanted : probe.on_registers))
            return false;
    }
    return true;
}

START_TEST(checked_and_direct_give_the_models_verdicts_in_the_same_bytes)
{
    uint64_t seed = _i;
    for (int round = 0; round < rounds(); round++) {
        const struct model model = random_model(&seed);
        const struct scbpf_filter *checked = compile_model(&model, SCBPF_ENGINE_CHECKED);
        ck_assert_msg(agrees(checked, &model, true, &seed), "%s", model_json(&model));
        ck_assert(same_program(checked, compile_model(&model, SCBPF_ENGINE_DIRECT)));
    }
}
END_TEST

START_TEST(libseccomp_is_right_or_warns_or_refuses)
{
    uint64_t seed = 100 + _i;
    struct scbpf_context *context = context_with("", "");
    int right = 0;
    /* Under an emulator, libseccomp would find no support for the newer actions. */
    ck_assert_int_eq(seccomp_api_set(6), 0);
    for (int round = 0; round < rounds(); round++) {
        struct model model = random_model(&seed);
        model.count = model.count < 3 ? model.count : 3;
        const char *text = model_json(&model);
        struct scbpf_filter *filter;
        const int result = scbpf_compile_json(
            context, text, strlen(text),
            TARGET(.abi = model.abis[0], .engine = SCBPF_ENGINE_LIBSECCOMP), &filter);
        ck_assert(result == 0 || result == -EOPNOTSUPP);
        if (filter && !diagnostic_of(filter, "libseccomp-wrong")) {
            ck_assert_msg(agrees(filter, &model, false, &seed), "%s", text);
            right++;
        }
        scbpf_filter_free(filter);
    }
    ck_assert_int_gt(right, rounds() / 5);
}
END_TEST

/* Order can count only between two of a kind, or between rules without conditions. */
static bool may_swap(const struct model_rule *a, const struct model_rule *b)
{
    return a->verdict == b->verdict ||
           (a->verdict >> 16 != b->verdict >> 16 && (a->count || b->count)) ||
           (a->name != b->name && (a->name == model_names[0] || b->name == model_names[0]));
}

static struct model respell(struct model model, uint64_t *seed)
{
    model.rules[model.count] = model.rules[random_below(seed, (size_t)model.count)];
    model.rules[model.count + 1] = random_rule(seed);
    model.rules[model.count + 1].verdict = model.default_verdict;
    model.count += 2;
    for (int i = 0; i < 30; i++) {
        struct model_rule *pair = &model.rules[random_below(seed, (size_t)model.count - 1)];
        const struct model_rule first = pair[0];
        for (int j = 0; j < first.count; j++)
            pair[0].conditions[j] = first.conditions[(j + 1) % first.count];
        if (may_swap(&pair[0], &pair[1])) {
            pair[0] = pair[1];
            pair[1] = first;
        }
    }
    return model;
}

START_TEST(respelling_keeps_the_key_and_the_bytes)
{
    uint64_t seed = 200 + _i;
    for (int round = 0; round < rounds(); round++) {
        const struct model model = random_model(&seed);
        const struct model other = respell(model, &seed);
        const struct scbpf_filter *a = compile_model(&model, SCBPF_ENGINE_DIRECT);
        const struct scbpf_filter *b =
            compile_structs(context_with("", ""), parse_oci(model_json(&other)),
                            TARGET(.abi = model.abis[0], .engine = SCBPF_ENGINE_DIRECT));
        ck_assert_msg(!strcmp(scbpf_filter_key(a), scbpf_filter_key(b)), "%s", model_json(&model));
        ck_assert(same_program(a, b));
    }
}
END_TEST

static struct model change(struct model model, uint64_t *seed)
{
    struct model_rule *rule = &model.rules[random_below(seed, (size_t)model.count)];
    const struct model_rule fresh = random_rule(seed);
    const struct model_rule old = *rule;
    switch (random_below(seed, 5)) {
    case 0:
        rule->verdict = fresh.verdict;
        break;
    case 1:
        rule->name = fresh.name;
        break;
    case 2:
        rule->conditions[0].value ^= UINT64_C(1) << random_below(seed, 64);
        break;
    case 3:
        rule->conditions[0].op = (rule->conditions[0].op + 1) % MASKED_EQ;
        break;
    default:
        *rule = model.rules[0];
        model.rules[0] = old;
    }
    return model;
}

struct comparison {
    const struct scbpf_filter *filters[2];
    int differences;
};

static void check_difference(void *data, const struct scbpf_difference *difference)
{
    struct comparison *comparison = data;
    struct scbpf_call last = difference->example;
    last.number = difference->last_number;
    ck_assert_uint_ne(difference->verdicts[0], difference->verdicts[1]);
    for (int i = 0; i < 2; i++) {
        ck_assert_uint_eq(run(comparison->filters[i], &difference->example),
                          difference->verdicts[i]);
        ck_assert_uint_eq(run(comparison->filters[i], &last), difference->verdicts[i]);
    }
    comparison->differences++;
}

START_TEST(a_change_of_meaning_changes_the_key_and_diff_shows_it)
{
    uint64_t seed = 300 + _i;
    int changed = 0;
    for (int round = 0; round < rounds(); round++) {
        const struct model model = random_model(&seed);
        const struct model other = change(model, &seed);
        const struct scbpf_filter *a = compile_model(&model, SCBPF_ENGINE_DIRECT);
        const struct scbpf_filter *b = compile_model(&other, SCBPF_ENGINE_DIRECT);
        const struct sock_fprog *programs[] = {scbpf_filter_program(a), scbpf_filter_program(b)};
        struct comparison comparison = {{a, b}, 0};
        ck_assert_int_eq(scbpf_diff(context_with("", ""), scbpf_filter_abi(a), programs[0]->filter,
                                    programs[0]->len * 8UL, programs[1]->filter,
                                    programs[1]->len * 8UL, check_difference, &comparison),
                         0);
        const bool same_key = strcmp(scbpf_filter_key(a), scbpf_filter_key(b)) == 0;
        ck_assert(comparison.differences || agrees(b, &model, true, &seed));
        ck_assert(!same_key || (same_program(a, b) && !comparison.differences));
        changed += comparison.differences > 0;
    }
    ck_assert_int_gt(changed, rounds() / 4);
}
END_TEST

struct answer {
    int deciding;
    uint32_t verdict;
    long rule; /* -1 for the default */
};

static void take_case(void *data, const struct scbpf_case *item)
{
    struct answer *answer = data;
    const char *index = strchr(item->path, '[');
    if (item->role == SCBPF_ROLE_DECIDES)
        *answer = (struct answer){answer->deciding + 1, item->verdict,
                                  index ? strtol(index + 1, NULL, 10) : -1};
}

START_TEST(explain_names_one_rule_that_has_the_verdict)
{
    uint64_t seed = 400 + _i;
    struct scbpf_context *context = context_with("", "");
    for (int round = 0; round < rounds(); round++) {
        const struct model model = random_model(&seed);
        const char *text = model_json(&model);
        for (int i = 0; i < 10; i++) {
            const struct probe probe = random_probe(&model, &seed);
            struct answer answer = {0};
            ck_assert_int_eq(scbpf_explain(context, text, strlen(text),
                                           TARGET(.abi = model.abis[0]), &probe.call, true,
                                           take_case, &answer),
                             0);
            ck_assert_msg(answer.deciding == 1 && answer.verdict == probe.wanted, "%s", text);
            ck_assert_uint_eq(answer.rule < 0 ? model.default_verdict
                                              : model.rules[answer.rule].verdict,
                              probe.wanted);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, checked_and_direct_give_the_models_verdicts_in_the_same_bytes, 0,
                        SEEDS);
    tcase_add_loop_test(tests, libseccomp_is_right_or_warns_or_refuses, 0, SEEDS);
    tcase_add_loop_test(tests, respelling_keeps_the_key_and_the_bytes, 0, SEEDS);
    tcase_add_loop_test(tests, a_change_of_meaning_changes_the_key_and_diff_shows_it, 0, SEEDS);
    tcase_add_loop_test(tests, explain_names_one_rule_that_has_the_verdict, 0, SEEDS);
}
