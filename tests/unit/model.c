#include "unit/model.h"

#include <inttypes.h>

#define PICK(array) (array)[random_below(seed, LENGTH(array))]

const char *const model_names[] = {"getppid",    "socket", "fchmod", "bind",
                                   "socketcall", "shmget", "ipc",    NULL};

static const struct {
    const char *name;
    uint32_t verdict;
} actions[] = {
    {"KILL_PROCESS", SECCOMP_RET_KILL_PROCESS},
    {"KILL", KILL},
    {"TRAP", SECCOMP_RET_TRAP},
    {"ERRNO", ERRNO(0)},
    {"ERRNO", ERRNO(1)},
    {"ERRNO", ERRNO(13)},
    {"ERRNO", ERRNO(4095)},
    {"NOTIFY", SECCOMP_RET_USER_NOTIF},
    {"TRACE", SECCOMP_RET_TRACE | 1},
    {"TRACE", SECCOMP_RET_TRACE | 65535},
    {"LOG", SECCOMP_RET_LOG},
    {"ALLOW", ALLOW},
    {"ALLOW", ALLOW},
};

static const uint64_t edges[] = {0,
                                 1,
                                 2,
                                 9,
                                 23,
                                 0xff,
                                 0xff9c,
                                 0x10017,
                                 0x7fffffff,
                                 0x80000000,
                                 0xfffffffe,
                                 0xffffffff,
                                 0x100000000,
                                 0x100000005,
                                 0xff00000000,
                                 0xffffffff00000000,
                                 0xffffffffffffff9c,
                                 0x8000000000000000,
                                 UINT64_MAX};

struct model_rule random_rule(uint64_t *seed)
{
    /* Early names are likelier, so that rules meet. */
    const uint32_t name = random_below(seed, random_below(seed, LENGTH(model_names) - 1) + 1);
    struct model_rule rule = {model_names[name], PICK(actions).verdict, 0, {{0}}};
    rule.count = random_below(seed, 10) ? 1 + (int)random_below(seed, MODEL_CONDITIONS) : 0;
    const bool repeats = random_below(seed, 5) == 0;
    const unsigned first = random_below(seed, 4) ? random_below(seed, 2) : 3;
    for (int i = 0; i < rule.count; i++) {
        struct model_condition *condition = &rule.conditions[i];
        condition->index = first + (repeats ? random_below(seed, 2) : (unsigned)i);
        condition->op = random_below(seed, MASKED_EQ + 1);
        condition->value = PICK(edges);
        condition->value_two = condition->op == MASKED_EQ ? PICK(edges) : 0;
    }
    return rule;
}

struct model random_model(uint64_t *seed)
{
    static const char *const families[][3] = {{"x86_64", "x86", "x32"},
                                              {"x86_64", "x86"},
                                              {"x86_64"},
                                              {"x32", "x86_64"},
                                              {"x32"},
                                              {"x86"},
                                              {"aarch64", "arm"},
                                              {"s390x", "s390"},
                                              {"mips64", "mips", "mips64n32"},
                                              {"ppc64le"}};
    struct model model = {.default_verdict = PICK(actions).verdict};
    memcpy(model.abis, PICK(families), sizeof model.abis);
    model.count = 1 + (int)random_below(seed, MODEL_RULES - 2);
    for (int i = 0; i < model.count; i++)
        model.rules[i] = random_rule(seed);
    return model;
}

void random_args(const struct model *model, uint64_t *seed, uint64_t args[6])
{
    for (int i = 0; i < 6; i++)
        args[i] = PICK(edges);
    for (int tries = 0; tries < 2; tries++) {
        const struct model_rule *rule = &model->rules[random_below(seed, (size_t)model->count)];
        for (int i = 0; i < rule->count; i++) {
            const struct model_condition *condition = &rule->conditions[i];
            uint64_t *arg = &args[condition->index];
            *arg = condition->op == MASKED_EQ ? condition->value_two : condition->value;
            *arg += (uint64_t)random_below(seed, 3) - 1;
            *arg ^= random_below(seed, 4) ? 0 : UINT64_C(1) << random_below(seed, 64);
        }
    }
}

static char *action_json(const char *action_key, const char *errno_key, uint32_t verdict)
{
    int i = 0;
    while (actions[i].verdict != verdict)
        i++;
    const bool has_errno = !strcmp(actions[i].name, "ERRNO") || !strcmp(actions[i].name, "TRACE");
    return format("'%s':'SCMP_ACT_%s','%s':%s", action_key, actions[i].name, errno_key,
                  has_errno ? format("%u", verdict & 0xffff) : "null");
}

char *model_json(const struct model *model)
{
    static const char *const ops[] = {"NE", "LT", "LE", "EQ", "GE", "GT", "MASKED_EQ"};
    char *text = format("{%s,'architectures':[",
                        action_json("defaultAction", "defaultErrnoRet", model->default_verdict));
    for (int i = 0; i < 3 && model->abis[i]; i++)
        text = format("%s%s'SCMP_ARCH_%s'", text, i ? "," : "", model->abis[i]);
    text = format("%s],'syscalls':[", text);
    for (int i = 0; i < model->count; i++) {
        const struct model_rule *rule = &model->rules[i];
        const char *args = "";
        for (const struct model_condition *c = rule->conditions; c < rule->conditions + rule->count;
             c++)
            args = format("%s%s{'index':%u,'op':'SCMP_CMP_%s','value':%" PRIu64
                          ",'valueTwo':%" PRIu64 "}",
                          args, *args ? "," : "", c->index, ops[c->op], c->value, c->value_two);
        text = format("%s%s{'names':['%s'],%s,'args':[%s]}", text, i ? "," : "", rule->name,
                      action_json("action", "errnoRet", rule->verdict), args);
    }
    return json(format("%s]}", text));
}

static const struct model_rule *first_unconditional(const struct model *model, const char *name)
{
    for (const struct model_rule *rule = model->rules; rule < model->rules + model->count; rule++)
        if (!rule->count && rule->verdict != model->default_verdict && !strcmp(rule->name, name))
            return rule;
    return NULL;
}

/* Whether a rule for another syscall applies to this call of a multiplexer. */
static bool is_inherited(const struct model *model, const struct model_rule *rule,
                         const char *syscall, uint64_t call)
{
    const bool is_ipc = strcmp(syscall, "ipc") == 0;
    if (rank(rule->verdict) < rank(model->default_verdict))
        call &= is_ipc ? 0xffff : 0xffffffff;
    if (is_ipc)
        return call == 23 && !strcmp(rule->name, "shmget");
    return !strcmp(syscall, "socketcall") && ((call == 1 && !strcmp(rule->name, "socket")) ||
                                              (call == 2 && !strcmp(rule->name, "bind")));
}

static bool repeats_an_index(const struct model_rule *rule)
{
    unsigned indexes = 0;
    for (int i = 0; i < rule->count; i++)
        indexes |= 1U << rule->conditions[i].index;
    return __builtin_popcount(indexes) < rule->count;
}

/* The rules that count, one for each alternative. */
static int spell_out(const struct model *model, struct model_rule *rules)
{
    int count = 0;
    for (const struct model_rule *rule = model->rules; rule < model->rules + model->count; rule++) {
        const struct model_rule *only = first_unconditional(model, rule->name);
        if (rule->verdict == model->default_verdict || (only && only != rule))
            continue;
        if (!repeats_an_index(rule))
            rules[count++] = *rule;
        for (int i = 0; repeats_an_index(rule) && i < rule->count; i++)
            rules[count++] =
                (struct model_rule){rule->name, rule->verdict, 1, {rule->conditions[i]}};
    }
    return count;
}

static int side(const struct model_rule *rule)
{
    const enum model_op op = rule->count == 1 ? rule->conditions->op : EQ;
    return (op == GT || op == GE) - (op == LT || op == LE);
}

static unsigned __int128 reach(const struct model_rule *rung)
{
    const struct model_condition *bound = rung->conditions;
    const unsigned __int128 beyond = side(rung) > 0 ? ~bound->value : bound->value;
    return beyond + (bound->op == LE || bound->op == GE);
}

/* A bubble sort of each ladder, which leaves the other rules where they are. */
static void sort_ladders(struct model_rule *rules, int count)
{
    for (int pass = 0; pass < count; pass++) {
        for (struct model_rule *a = rules; a < rules + count; a++) {
            struct model_rule *b = a + 1;
            while (b < rules + count &&
                   (strcmp(a->name, b->name) != 0 || rank(a->verdict) != rank(b->verdict) ||
                    side(a) != side(b) || a->conditions->index != b->conditions->index))
                b++;
            if (side(a) && b < rules + count && reach(b) < reach(a)) {
                const struct model_rule looser = *a;
                *a = *b;
                *b = looser;
            }
        }
    }
}

uint32_t model_reading(const struct model *model, struct view view, const char *syscall,
                       const uint64_t args[6])
{
    const struct model_rule *best = first_unconditional(model, syscall);
    if (best)
        return best->verdict;
    struct model_rule rules[MODEL_RULES * MODEL_CONDITIONS];
    const int count = spell_out(model, rules);
    sort_ladders(rules, count);
    const uint64_t call =
        view.abi_bits == 32 || view.read_bits[0] == 32 ? (uint32_t)args[0] : args[0];
    for (const struct model_rule *rule = rules; rule < rules + count; rule++) {
        const bool inherited = is_inherited(model, rule, syscall, call);
        bool matches = inherited || strcmp(rule->name, syscall) == 0;
        for (const struct model_condition *c = rule->conditions; c < rule->conditions + rule->count;
             c++)
            matches &= (inherited && c->index == 0) || condition_holds(*c, args, view);
        if (matches && (!best || rank(rule->verdict) < rank(best->verdict)))
            best = rule;
    }
    return best ? best->verdict : model->default_verdict;
}

uint32_t model_verdict(const struct model *model, const struct scbpf_abi *abi, const char *syscall,
                       const uint64_t args[6])
{
    return judged_twice(model_reading(model, on_registers(abi), syscall, args),
                        model_reading(model, as_kernel_reads(abi, syscall), syscall, args));
}
