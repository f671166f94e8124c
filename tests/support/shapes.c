#include "support/shapes.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/scratch.h"

#define PICK(seed, array) (array)[random_below(seed, sizeof(array) / sizeof *(array))]

enum spread { ONE_VALUE, FEW_VALUES, SMALL_VALUES, WORDS, WIDE_VALUES, SPREADS };
enum masking { ONE_MASK, FEW_MASKS, SPARSE_MASKS, WIDE_MASKS, SINGLE_BITS, MASKINGS };
enum verdicts { ONE_VERDICT, BY_PATTERN, BY_RULE, ERRNO_BY_RULE, VERDICT_STYLES };

/* How the rules of a pattern test one argument. No operator means that they do not. */
struct column {
    const char *op;
    enum spread spread;
    enum masking masking;
    uint64_t constant;
};

struct pattern {
    struct column args[6];
    const char *action;
};

struct shaper {
    uint64_t seed;
    FILE *out;
    enum verdicts verdicts;
    bool only_equal;
    bool keyed; /* argument 0 tells the patterns apart */
    const char *separator;
};

static const char *const actions[] = {"ALLOW", "LOG", "TRAP", "KILL"};

static uint64_t random_bits(uint64_t *seed, int count, unsigned width)
{
    uint64_t bits = 0;
    while (count--)
        bits |= UINT64_C(1) << random_below(seed, width);
    return bits;
}

static uint64_t value_in(const struct column *column, uint64_t *seed)
{
    if (column->spread == ONE_VALUE)
        return column->constant;
    if (column->spread == FEW_VALUES || column->spread == SMALL_VALUES)
        return 1 + random_below(seed, column->spread == FEW_VALUES ? 6 : 5000);
    return random_next(seed) >> (column->spread == WORDS ? 32 : 0);
}

static uint64_t mask_in(const struct column *column, uint64_t *seed)
{
    static const uint64_t few[] = {0xff00, 0xaaaaaaaa, 0x5555, 0xffffffff, 0xffff0000ffff};
    switch (column->masking) {
    case ONE_MASK:
        return few[column->constant % 5];
    case FEW_MASKS:
        return PICK(seed, few);
    case SPARSE_MASKS:
        return random_bits(seed, 4, 32);
    case WIDE_MASKS:
        return random_bits(seed, 6, 64) | 1;
    default:
        return random_bits(seed, 1, 32);
    }
}

static struct pattern random_pattern(struct shaper *shaper, unsigned number)
{
    static const char *const ops[] = {"EQ",        "EQ",        "EQ", "EQ", "EQ", "EQ", "MASKED_EQ",
                                      "MASKED_EQ", "MASKED_EQ", "LT", "LE", "GE", "GT", "NE"};
    uint64_t *seed = &shaper->seed;
    struct pattern pattern = {.action = PICK(seed, actions)};
    for (uint32_t left = 1 + random_below(seed, 1 + random_below(seed, 5)); left; left--) {
        struct column *column = &pattern.args[random_below(seed, 6)];
        column->op = shaper->only_equal ? "EQ" : PICK(seed, ops);
        column->spread = random_below(seed, SPREADS);
        column->masking = random_below(seed, MASKINGS);
        column->constant = 1 + random_below(seed, 10);
    }
    if (shaper->keyed)
        pattern.args[0] = (struct column){"EQ", ONE_VALUE, ONE_MASK, UINT64_C(3) * number};
    return pattern;
}

static void write_rule(struct shaper *shaper, const char *names, const struct pattern *pattern)
{
    uint64_t *seed = &shaper->seed;
    fprintf(shaper->out, "%s{\"names\":[%s],", shaper->separator, names);
    shaper->separator = ",\n";
    if (shaper->verdicts == ERRNO_BY_RULE)
        fprintf(shaper->out, "\"action\":\"SCMP_ACT_ERRNO\",\"errnoRet\":%u",
                2 + random_below(seed, 40));
    else if (shaper->verdicts == BY_RULE)
        fprintf(shaper->out, "\"action\":\"SCMP_ACT_%s\"", PICK(seed, actions));
    else
        fprintf(shaper->out, "\"action\":\"SCMP_ACT_%s\"",
                shaper->verdicts == BY_PATTERN ? pattern->action : "ALLOW");

    const char *separator = ",\"args\":[";
    for (int i = 0; i < 6; i++) {
        const struct column *column = &pattern->args[i];
        if (!column->op)
            continue;
        uint64_t value = value_in(column, seed);
        uint64_t expected = 0;
        if (column->op[0] == 'M') {
            const uint64_t mask = mask_in(column, seed);
            expected = value * 0x9e3779b97f4a7c15U & mask;
            value = mask;
        }
        fprintf(shaper->out,
                "%s{\"index\":%d,\"op\":\"SCMP_CMP_%s\",\"value\":%" PRIu64 ",\"valueTwo\":%" PRIu64
                "}",
                separator, i, column->op, value, expected);
        separator = ",";
    }
    fputs("]}", shaper->out);
}

static void write_syscall(struct shaper *shaper, const char *names, uint32_t rules)
{
    enum { MOST_PATTERNS = 40 };
    uint64_t *seed = &shaper->seed;
    struct pattern patterns[MOST_PATTERNS];
    const uint32_t count = 1 + random_below(seed, random_below(seed, 4) ? 4 : MOST_PATTERNS);
    for (uint32_t i = 0; i < count; i++)
        patterns[i] = random_pattern(shaper, i);
    for (uint32_t i = 0; i < rules; i++)
        write_rule(shaper, names, &patterns[random_below(seed, count)]);
}

char *shape_json(uint64_t seed)
{
    static const char *const abis[] = {"\"SCMP_ARCH_X86_64\"", "\"SCMP_ARCH_X86\"",
                                       "\"SCMP_ARCH_AARCH64\",\"SCMP_ARCH_ARM\"",
                                       "\"SCMP_ARCH_X86_64\",\"SCMP_ARCH_X86\",\"SCMP_ARCH_X32\""};
    static const char *const names[] = {
        "\"ioctl\"", "\"prctl\"",          "\"fcntl\",\"kill\",\"madvise\"",
        "\"clone\"", "\"read\",\"write\"", "\"futex\""};
    char *text;
    size_t size;
    struct shaper shaper = {seed, open_memstream(&text, &size), .separator = ""};
    if (!shaper.out)
        abort();
    shaper.verdicts =
        random_below(&shaper.seed, 2) ? ONE_VERDICT : random_below(&shaper.seed, VERDICT_STYLES);
    shaper.only_equal = shaper.verdicts == ERRNO_BY_RULE || !random_below(&shaper.seed, 4);
    shaper.keyed = !random_below(&shaper.seed, 3);
    fprintf(shaper.out,
            "{\"defaultAction\":\"SCMP_ACT_ERRNO\",\"architectures\":[%s],\"syscalls\":[\n",
            PICK(&shaper.seed, abis));
    const uint32_t syscalls = random_below(&shaper.seed, 3) ? 1 : 2 + random_below(&shaper.seed, 5);
    const uint32_t rules = 2 + random_below(&shaper.seed, 4U << random_below(&shaper.seed, 9));
    for (uint32_t i = 0; i < syscalls; i++)
        write_syscall(&shaper, names[i], 1 + rules / syscalls);
    fputs("]}\n", shaper.out);
    fclose(shaper.out);
    char *kept = format("%s", text);
    free(text);
    return kept;
}
