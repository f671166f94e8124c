/*
 * The input is a run of choices that always spell a valid profile, on few syscalls and with values
 * near the edges, so that rules meet. The proof judges each program, and the engines must agree.
 */
#include <ctype.h>

#include "base/codec.h"
#include "fuzz.h"

enum { MOST_RULES = 24, MOST_NAMES = 3, MOST_ARGS = 4, MOST_ABIS = 3 };

static const char *const actions[] = {"SCMP_ACT_ALLOW",        "SCMP_ACT_ERRNO", "SCMP_ACT_KILL",
                                      "SCMP_ACT_KILL_PROCESS", "SCMP_ACT_LOG",   "SCMP_ACT_TRACE",
                                      "SCMP_ACT_NOTIFY",       "SCMP_ACT_TRAP"};
static const char *const operators[] = {"SCMP_CMP_EQ",       "SCMP_CMP_NE", "SCMP_CMP_LT",
                                        "SCMP_CMP_LE",       "SCMP_CMP_GE", "SCMP_CMP_GT",
                                        "SCMP_CMP_MASKED_EQ"};
/* Multiplexed calls and their multiplexers, new ones, private ones, one with an argument of 16
 * bits, and one that no ABI has. */
static const char *const syscalls[] = {
    "read",  "fchmod", "socket", "socketcall", "connect",    "accept4", "recv",         "ipc",
    "shmat", "semop",  "clone",  "mseal",      "cacheflush", "_llseek", "rt_sigaction", "nothing"};
static const uint32_t words[] = {0,      1,          2,          3,          8,
                                 0xffff, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff};

struct choices {
    struct scbpf_target target;
    struct scbpf_profile profile;
    char abis[MOST_ABIS][32];
    const char *architectures[MOST_ABIS];
    struct scbpf_rule rules[MOST_RULES];
    const char *names[MOST_RULES][MOST_NAMES];
    struct scbpf_arg args[MOST_RULES][MOST_ARGS];
};

static const struct scbpf_abi *choose_abi(struct span *input)
{
    size_t count = 1;
    while (scbpf_abi_at(count))
        count++;
    return scbpf_abi_at(choose(input, count));
}

static uint64_t choose_word(struct span *input)
{
    const size_t choice = choose(input, COUNT_OF(words) + 2);
    if (choice < COUNT_OF(words))
        return words[choice];
    uint32_t word = 0;
    for (int i = choice == COUNT_OF(words) ? 1 : 4; i > 0; i--)
        word = word << 8 | (uint32_t)choose(input, 256);
    return word;
}

static uint64_t choose_value(struct span *input)
{
    const uint64_t high = choose_word(input);
    return high << 32 | choose_word(input);
}

static const char *choose_name(struct span *input, const char *abi)
{
    if (choose(input, 8) < 7)
        return PICK(input, syscalls);
    const char *name = scbpf_syscall_name(scbpf_abi_find(abi), 2 * (uint32_t)choose(input, 256));
    return name ? name : "exit";
}

static struct scbpf_rule choose_rule(struct span *input, const char *abi, const char **names,
                                     struct scbpf_arg *args)
{
    struct scbpf_rule rule = {.names = names, .action = PICK(input, actions), .args = args};
    rule.errno_ret = (uint32_t)choose(input, 4);
    rule.has_errno_ret = rule.errno_ret;
    rule.name_count = 1 + choose(input, MOST_NAMES);
    for (size_t i = 0; i < rule.name_count; i++)
        names[i] = choose_name(input, abi);
    rule.arg_count = choose(input, MOST_ARGS + 1);
    for (size_t i = 0; i < rule.arg_count; i++) {
        args[i].index = (uint32_t)choose(input, 6);
        args[i].op = PICK(input, operators);
        args[i].value = choose_value(input);
        args[i].value_two = strstr(args[i].op, "MASKED") ? choose_value(input) : 0;
    }
    return rule;
}

static void choose_all(struct choices *all, struct span *input)
{
    all->target = (struct scbpf_target){.size = sizeof all->target, .abi = choose_abi(input)->name};
    const size_t options = choose(input, 8);
    all->target.enosys = options % 4 == 3;
    all->target.narrow = options >= 6;
    struct scbpf_profile *profile = &all->profile;
    *profile = (struct scbpf_profile){.size = sizeof *profile,
                                      .default_action = PICK(input, actions),
                                      .architectures = all->architectures,
                                      .syscalls = all->rules};
    profile->architecture_count = choose(input, MOST_ABIS + 1);
    for (size_t i = 0; i < profile->architecture_count; i++) {
        snprintf(all->abis[i], sizeof all->abis[i], "SCMP_ARCH_%s", choose_abi(input)->name);
        for (char *at = all->abis[i]; *at; at++)
            *at = (char)toupper(*at);
        all->architectures[i] = all->abis[i];
    }
    for (size_t i = 0; i < MOST_RULES && input->size; i = ++profile->syscall_count)
        all->rules[i] = choose_rule(input, all->target.abi, all->names[i], all->args[i]);
}

/* NULL if the profile is past a limit, or one that engine libseccomp refuses. */
static struct scbpf_filter *compile(struct choices *all, enum scbpf_engine engine)
{
    const struct scbpf_options options = {
        .size = sizeof options, .cache_dir = "", .system_dir = ""};
    struct scbpf_context *context;
    struct scbpf_filter *filter;
    REQUIRE(scbpf_context_new(&options, &context) == 0);
    all->target.engine = engine;
    const int result = scbpf_compile(context, &all->profile, &all->target, &filter);
    const bool refused =
        result == -E2BIG || (result == -EOPNOTSUPP && engine == SCBPF_ENGINE_LIBSECCOMP);
    if (result < 0 && !refused)
        fprintf(stderr, "%s\n", scbpf_context_error(context));
    REQUIRE(result == 0 || refused);
    if (filter)
        REQUIRE(scbpf_validate(context, scbpf_filter_abi(filter), program_of(filter).data,
                               program_of(filter).size) == 0);
    scbpf_context_free(context);
    return filter;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    struct choices all;
    const bool verbatim_too = choose(&input, 4) == 3;
    choose_all(&all, &input);
    struct scbpf_filter *direct = compile(&all, SCBPF_ENGINE_DIRECT);
    struct scbpf_filter *checked = compile(&all, SCBPF_ENGINE_CHECKED);
    REQUIRE(checked || !direct);
    if (checked) {
        REQUIRE(!direct || scb_same_bytes(program_of(direct), program_of(checked)));
        const struct scbpf_diagnostic *first;
        REQUIRE(scbpf_filter_diagnostics(checked, &first) == 0);
        require_printable(first);
    }
    scbpf_filter_free(direct);
    scbpf_filter_free(checked);
    if (verbatim_too)
        scbpf_filter_free(compile(&all, SCBPF_ENGINE_LIBSECCOMP));
    return 0;
}
