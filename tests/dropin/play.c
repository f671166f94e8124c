#include "dropin/play.h"

#include <sys/mman.h>

#include "dropin/library.h"
#include "dropin/reading.h"
#include "fuzz/fuzz.h"
#include "support/interpreter.h"

enum { MOST_TRANSACTIONS = 4 };

/* One filter in both libraries, and what it should mean. */
struct pair {
    scmp_filter_ctx real, ours;
    struct reading reading;
    struct reading saved[MOST_TRANSACTIONS];
    int transactions;
    /* libseccomp takes back a failed rule or a transaction from a copy, which it does not update
     * when architectures change. From then on it would lose them. */
    bool has_copy, stale_copy;
    bool merged; /* before 2.6.1, libseccomp then forgets that the other filter notifies */
    bool frozen; /* the copy has an architecture too many, so another rule may crash it */
};

struct game {
    const struct library *real, *ours;
    struct span input;
    struct score *score;
    bool only_equal; /* otherwise one condition a rule: libseccomp may hang on other shapes */
    bool over;
    struct pair pairs[2];
};

static const uint32_t actions[] = {SCMP_ACT_ALLOW,    SCMP_ACT_ERRNO(1),     SCMP_ACT_KILL,
                                   SCMP_ACT_TRAP,     SCMP_ACT_LOG,          SCMP_ACT_TRACE(7),
                                   SCMP_ACT_NOTIFY,   SCMP_ACT_KILL_PROCESS, SCMP_ACT_ALLOW,
                                   SCMP_ACT_ERRNO(1), SCMP_ACT_ERRNO(4095),  SCMP_ACT_TRAP | 1};
static const uint64_t values[] = {0, 1, 2, 23, 0xff, 0xffffffff, 0x100000001, UINT64_MAX};

/* libseccomp leaks a rule that a later one subsumes. */
void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));

static void ignore_leaks(bool ignore)
{
    if (__lsan_disable)
        (ignore ? __lsan_disable : __lsan_enable)();
}

static int agree(struct game *game, const char *function, int real, int ours)
{
    if (real != ours) {
        fprintf(stderr, "seccomp_%s gives %d, but %d in the drop-in\n", function, real, ours);
        abort();
    }
    game->score->calls++;
    game->score->failures += real < 0;
    return real;
}

#define BOTH(game, pair, function, ...)                                                            \
    agree(game, #function, (game)->real->function((pair)->real, ##__VA_ARGS__),                    \
          (game)->ours->function((pair)->ours, ##__VA_ARGS__))

static void start_reading(struct pair *pair, uint32_t default_action)
{
    *pair = (struct pair){pair->real, pair->ours, .reading = new_reading(default_action)};
}

static void init(struct game *game, struct pair *pair, uint32_t action)
{
    pair->real = game->real->init(action);
    pair->ours = game->ours->init(action);
    agree(game, "init", pair->real ? 0 : -1, pair->ours ? 0 : -1);
    start_reading(pair, action);
}

static void change_architectures(struct game *game, struct pair *pair)
{
    const size_t id = choose(&game->input, choose(&game->input, 3) ? 5 : abi_count());
    const uint32_t token = game->real->arch_resolve_name(scbpf_abi_at(id)->name);
    if (!token || !pair->real) /* an older libseccomp lacks some, and none checks for NULL */
        return;
    REQUIRE(game->ours->arch_resolve_name(scbpf_abi_at(id)->name) == token);
    const uint32_t asked = choose(&game->input, 16) == 15 ? token + 0x1000 : token;
    BOTH(game, pair, arch_exist, asked);
    const bool adds = choose(&game->input, 3);
    if ((adds ? BOTH(game, pair, arch_add, token) : BOTH(game, pair, arch_remove, token)) < 0)
        return;
    set_covered(&pair->reading, id, adds);
    pair->stale_copy |= pair->has_copy;
    pair->frozen |= pair->has_copy && !adds;
}

static void change_attribute(struct game *game, struct pair *pair)
{
    const int attribute = (int)choose(&game->input, game->real->precompute ? 12 : 10);
    const uint32_t value = attribute == SCMP_FLTATR_ACT_BADARCH ? PICK(&game->input, actions)
                                                                : (uint32_t)choose(&game->input, 4);
    /* libseccomp keeps a rule for -1 that it no longer emits; the plain reading cannot. */
    if (attribute == SCMP_FLTATR_API_TSKIP && !value)
        return;
    if (attribute == SCMP_FLTATR_CTL_TSYNC && pair->merged)
        return;
    if (BOTH(game, pair, attr_set, attribute, value) == 0 && attribute == SCMP_FLTATR_ACT_BADARCH)
        pair->reading.foreign_action = value;
    uint32_t real = 0;
    uint32_t ours = 0;
    agree(game, "attr_get", game->real->attr_get(pair->real, attribute, &real),
          game->ours->attr_get(pair->ours, attribute, &ours));
    REQUIRE(real == ours);
}

static struct written_rule choose_rule(struct game *game, int *number)
{
    static const int odd_numbers[] = {-1, -1, -2, -99, -9000, 1000, 1001, 0x3fffffff, 0x7fffffff};
    struct span *input = &game->input;
    struct written_rule rule = {.action = PICK(input, actions)};
    if (choose(input, 8)) {
        rule.name = PICK(input, reading_names);
        *number = agree(game, "syscall_resolve_name", game->real->syscall_resolve_name(rule.name),
                        game->ours->syscall_resolve_name(rule.name));
    } else {
        *number = rule.number = PICK(input, odd_numbers);
    }
    const bool only_equal = game->only_equal || meets_in_a_multiplexer(rule.name);
    rule.count = (unsigned)choose(input, game->only_equal ? 4 : 2);
    for (unsigned i = 0; i < rule.count; i++) {
        const int op = only_equal ? SCMP_CMP_EQ : (int)choose(input, 9);
        const unsigned arg = (unsigned)choose(input, choose(input, 8) ? 3 : 7);
        rule.args[i] = (struct scmp_arg_cmp){arg, op, PICK(input, values), 0};
        if (op == SCMP_CMP_MASKED_EQ) {
            rule.args[i].datum_a |= 1; /* libseccomp takes an empty mask for no condition */
            rule.args[i].datum_b = PICK(input, values);
        }
    }
    return rule;
}

/* Chance would seldom give a rule that repeats an earlier one, covers it or is covered by it. */
static void imitate(struct game *game, const struct reading *reading, struct written_rule *rule,
                    int *number)
{
    const struct written_rule *earlier = &reading->rules[choose(&game->input, reading->rule_count)];
    if (!earlier->name || (!game->only_equal && meets_in_a_multiplexer(earlier->name)))
        return;
    const struct written_rule fresh = *rule;
    *rule = *earlier;
    *number = game->real->syscall_resolve_name(rule->name);
    if (choose(&game->input, 2))
        rule->action = fresh.action;
    const size_t change = game->only_equal ? choose(&game->input, 4) : 0;
    if (change == 1 && rule->count > 1) {
        rule->count--;
        rule->args[choose(&game->input, earlier->count)] = earlier->args[rule->count];
    } else if (change == 2 && rule->count < COUNT_OF(rule->args) && fresh.count) {
        rule->args[rule->count++] = fresh.args[0];
    }
}

static void add_rule(struct game *game, struct pair *pair)
{
    int number;
    struct written_rule rule = choose_rule(game, &number);
    if (pair->reading.rule_count && choose(&game->input, 3) == 2)
        imitate(game, &pair->reading, &rule, &number);
    const bool exact = choose(&game->input, 6) == 5;
    if (pair->reading.rule_count == MOST_RULES || pair->frozen)
        return;
    const int ours = (exact ? game->ours->rule_add_exact_array : game->ours->rule_add_array)(
        pair->ours, rule.action, number, rule.count, rule.args);
    if (ours < 0 && pair->stale_copy)
        return;
    const int real = (exact ? game->real->rule_add_exact_array : game->real->rule_add_array)(
        pair->real, rule.action, number, rule.count, rule.args);
    /* Overlaps aside: libseccomp refuses some that the drop-in takes, and the two part ways. */
    game->over = real == -EEXIST && ours == 0 && may_overlap(&pair->reading, &rule);
    if (game->over || agree(game, exact ? "rule_add_exact" : "rule_add", real, ours) < 0)
        return;
    write_rule(&pair->reading, rule);
    pair->has_copy = true;
}

static void set_priority(struct game *game, struct pair *pair)
{
    int number;
    choose_rule(game, &number);
    const uint8_t priority = (uint8_t)choose(&game->input, 256);
    BOTH(game, pair, syscall_priority, number, priority);
}

static void merge(struct game *game, struct pair *pair, struct pair *other)
{
    if (pair->reading.rule_count + other->reading.rule_count > MOST_RULES ||
        agree(game, "merge", game->real->merge(pair->real, other->real),
              game->ours->merge(pair->ours, other->ours)) < 0)
        return;
    merge_readings(&pair->reading, &other->reading);
    pair->merged = true;
    pair->stale_copy |= pair->has_copy;
    init(game, other, pair->reading.default_action);
}

static void transact(struct game *game, struct pair *pair)
{
    const size_t step = choose(&game->input, 3);
    if (!game->real->transaction_start || pair->stale_copy || !pair->reading.abis || !pair->real)
        return;
    if (step == 0 && pair->transactions < MOST_TRANSACTIONS) {
        BOTH(game, pair, transaction_start);
        pair->saved[pair->transactions++] = pair->reading;
        pair->has_copy = true;
    } else if (step == 1 && pair->transactions) {
        BOTH(game, pair, transaction_commit);
        pair->transactions--;
    } else if (step == 2 && pair->transactions) {
        game->real->transaction_reject(pair->real);
        game->ours->transaction_reject(pair->ours);
        const uint32_t foreign_action = pair->reading.foreign_action;
        pair->reading = pair->saved[--pair->transactions];
        pair->reading.foreign_action = foreign_action;
    }
}

struct trial {
    const struct reading *reading;
    const struct scbpf_abi *abi;
    struct sock_filter code[2][BPF_MAXINSNS];
    struct sock_fprog programs[2]; /* libseccomp's, and the drop-in's */
    int differences;               /* that the second reading does not account for */
};

static int export_program(const struct library *library, scmp_filter_ctx filter,
                          struct sock_fprog *program)
{
    SCOPED_FD fd = memfd_create("program", MFD_CLOEXEC);
    TRY(library->export_bpf(filter, fd));
    const ssize_t size = pread(fd, program->filter, BPF_MAXINSNS * sizeof *program->filter, 0);
    program->len = (unsigned short)((size_t)size / sizeof *program->filter);
    return 0;
}

static void check_call(const struct trial *trial, const struct scbpf_call *call)
{
    REQUIRE(interpret(&trial->programs[1], trial->abi, call) ==
            read_verdict(trial->reading, call, true));
}

static void check_difference(void *data, const struct scbpf_difference *difference)
{
    struct trial *trial = data;
    check_call(trial, &difference->example);
    trial->differences +=
        difference->verdicts[0] != read_verdict(trial->reading, &difference->example, false);
}

/* The proof's machinery finds every kind of call on which the two programs differ. */
static void compare_programs(struct game *game, struct pair *pair)
{
    static struct trial trial;
    trial.reading = &pair->reading;
    trial.differences = 0;
    for (int i = 0; i < 2; i++)
        trial.programs[i].filter = trial.code[i];
    if (agree(game, "export_bpf", export_program(game->real, pair->real, &trial.programs[0]),
              export_program(game->ours, pair->ours, &trial.programs[1])) < 0)
        return;
    trial.abi = scbpf_abi_at((size_t)__builtin_ctz(pair->reading.abis));
    for (int i = 0; i < 20; i++) {
        struct scbpf_call call = {.audit_arch = scbpf_abi_at(choose(&game->input, 5))->audit_arch};
        scbpf_syscall_number(scbpf_abi_of_call(call.audit_arch, 0),
                             PICK(&game->input, reading_names), &call.number);
        for (int arg = 0; arg < 3; arg++)
            call.args[arg] = PICK(&game->input, values);
        check_call(&trial, &call);
    }

    struct scbpf_context *context;
    REQUIRE(scbpf_context_new(NULL, &context) == 0);
    const int compared =
        scbpf_diff(context, trial.abi, trial.code[0],
                   trial.programs[0].len * sizeof(struct sock_filter), trial.code[1],
                   trial.programs[1].len * sizeof(struct sock_filter), check_difference, &trial);
    scbpf_context_free(context);
    REQUIRE(compared == 0 || trial.abi->big_endian); /* some releases export those wrongly */
    game->score->programs++;
    game->score->equal_programs += compared == 0 && !trial.differences;
}

static void take_turn(struct game *game)
{
    const size_t which = choose(&game->input, 4) == 3;
    struct pair *pair = &game->pairs[which];
    const size_t move = choose(&game->input, 32);
    if (move < 16) {
        add_rule(game, pair);
    } else if (move < 22) {
        change_architectures(game, pair);
    } else if (move < 25) {
        change_attribute(game, pair);
    } else if (move < 28) {
        transact(game, pair);
    } else if (move == 28) {
        merge(game, pair, &game->pairs[!which]);
    } else if (move == 29) {
        set_priority(game, pair);
    } else if (move == 30) {
        compare_programs(game, pair);
    } else if (pair->real) { /* without a filter it would ask the kernel anew */
        const uint32_t action = PICK(&game->input, actions);
        if (BOTH(game, pair, reset, action) == 0)
            start_reading(pair, action);
    }
}

void play(struct span choices, struct score *score)
{
    static struct game game;
    game = (struct game){real_library(), drop_in_library(), choices, .score = score};
    ignore_leaks(true);
    const unsigned level = 6 - (unsigned)choose(&game.input, 7);
    const unsigned valid_level = choose(&game.input, 3) || !level ? 6 : level;
    agree(&game, "api_set", game.real->api_set(level), game.ours->api_set(level));
    agree(&game, "api_set", game.real->api_set(valid_level), game.ours->api_set(valid_level));
    game.only_equal = choose(&game.input, 2);
    const uint32_t default_action = PICK(&game.input, actions);
    for (int i = 0; i < 2; i++)
        init(&game, &game.pairs[i], default_action);
    for (int turn = 0; turn < 40 && game.input.size && !game.over; turn++)
        take_turn(&game);
    for (int i = 0; i < 2; i++) {
        if (!game.over)
            compare_programs(&game, &game.pairs[i]);
        game.real->release(game.pairs[i].real);
        game.ours->release(game.pairs[i].ours);
    }
    ignore_leaks(false);
}
