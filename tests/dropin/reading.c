#include "dropin/reading.h"

#include <string.h>

#include "support/readings.h"

const char *const reading_names[] = {"read", "kill",       "open",   "stat64", "socket",
                                     "recv", "socketcall", "shmget", "ipc"};

static const struct {
    const char *name, *multiplexer;
    uint64_t call, read_bits;
} multiplexed[] = {{"socket", "socketcall", 1, 0xffffffff},
                   {"recv", "socketcall", 10, 0xffffffff},
                   {"shmget", "ipc", 23, 0xffff}};

static bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

size_t abi_count(void)
{
    size_t count = 0;
    while (scbpf_abi_at(count))
        count++;
    return count;
}

static uint32_t bit_of(const struct scbpf_abi *abi)
{
    for (size_t i = 0; abi && scbpf_abi_at(i); i++)
        if (scbpf_abi_at(i) == abi)
            return 1U << i;
    return 0;
}

struct reading new_reading(uint32_t default_action)
{
    return (struct reading){default_action, SCMP_ACT_KILL, .abis = bit_of(scbpf_abi_find(NULL))};
}

void set_covered(struct reading *reading, size_t abi, bool covered)
{
    reading->abis = (reading->abis & ~(1U << abi)) | (uint32_t)covered << abi;
    for (int i = 0; i < reading->rule_count; i++)
        reading->rules[i].abis &= reading->abis;
}

void write_rule(struct reading *reading, struct written_rule rule)
{
    rule.abis = reading->abis;
    reading->rules[reading->rule_count++] = rule;
}

void merge_readings(struct reading *reading, const struct reading *other)
{
    reading->abis |= other->abis;
    for (int i = 0; i < other->rule_count; i++)
        reading->rules[reading->rule_count++] = other->rules[i];
}

bool meets_in_a_multiplexer(const char *name)
{
    for (size_t i = 0; i < sizeof multiplexed / sizeof *multiplexed; i++)
        if (same(name, multiplexed[i].name) || same(name, multiplexed[i].multiplexer))
            return true;
    return false;
}

static bool same_syscall(const struct written_rule *a, const struct written_rule *b)
{
    return a->name == b->name && a->number == b->number;
}

bool may_overlap(const struct reading *reading, const struct written_rule *rule)
{
    for (const struct written_rule *other = reading->rules;
         other < reading->rules + reading->rule_count; other++)
        if (other->action != rule->action &&
            (same_syscall(other, rule) ||
             (meets_in_a_multiplexer(other->name) && meets_in_a_multiplexer(rule->name))))
            return true;
    return false;
}

static bool holds(const struct scmp_arg_cmp *test, const struct scbpf_call *call, struct view view)
{
    const struct model_condition condition = {test->arg, test->op - SCMP_CMP_NE, test->datum_a,
                                              test->datum_b};
    return condition_holds(condition, call->args, view);
}

static bool is_inherited(const struct reading *reading, const struct written_rule *rule,
                         const char *syscall, uint64_t first_arg)
{
    const bool restricts = rank(rule->action) < rank(reading->default_action);
    for (size_t i = 0; i < sizeof multiplexed / sizeof *multiplexed; i++)
        if (same(rule->name, multiplexed[i].name) && same(syscall, multiplexed[i].multiplexer))
            return (restricts ? first_arg & multiplexed[i].read_bits : first_arg) ==
                   multiplexed[i].call;
    return false;
}

static bool is_beaten(const struct reading *reading, const struct written_rule *rule, uint32_t abis)
{
    for (const struct written_rule *other = reading->rules;
         other < reading->rules + reading->rule_count; other++)
        if (!other->count && other->abis & abis && same_syscall(other, rule))
            return other != rule;
    return false;
}

static uint32_t read_once(const struct reading *reading, const struct scbpf_call *call,
                          uint32_t abis, const char *syscall, struct view view)
{
    const uint64_t width =
        UINT64_MAX >> (64 - (view.read_bits[0] ? view.read_bits[0] : view.abi_bits));
    const struct written_rule *best = NULL;
    for (const struct written_rule *rule = reading->rules;
         rule < reading->rules + reading->rule_count; rule++) {
        const bool own = rule->name ? same(rule->name, syscall)
                                    : rule->number >= -1 && (uint32_t)rule->number == call->number;
        const bool inherited = is_inherited(reading, rule, syscall, call->args[0] & width);
        bool matches = rule->abis & abis && (own || inherited) && !is_beaten(reading, rule, abis);
        if (matches && own && !rule->count)
            return rule->action;
        for (unsigned i = 0; i < rule->count; i++)
            matches &= (inherited && rule->args[i].arg == 0) || holds(&rule->args[i], call, view);
        if (matches && (!best || rank(rule->action) < rank(best->action)))
            best = rule;
    }
    return best ? best->action : reading->default_action;
}

uint32_t read_verdict(const struct reading *reading, const struct scbpf_call *call, bool twice)
{
    const struct scbpf_abi *abi = scbpf_abi_of_call(call->audit_arch, call->number);
    uint32_t abis = bit_of(abi);
    if (call->number == UINT32_MAX && abi == scbpf_abi_find("x86_64")) {
        if (!(reading->abis & abis))
            abi = scbpf_abi_find("x32");
        abis |= bit_of(scbpf_abi_find("x32"));
    }
    if (!(reading->abis & abis))
        return reading->foreign_action;

    const char *syscall = scbpf_syscall_name(abi, call->number);
    const uint32_t first = read_once(reading, call, abis, syscall, on_registers(abi));
    if (!twice)
        return first;
    return judged_twice(first,
                        read_once(reading, call, abis, syscall, as_kernel_reads(abi, syscall)));
}
