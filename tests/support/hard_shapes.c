#include "support/hard_shapes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/scratch.h"

struct test {
    const char *op; /* NULL for no condition */
    uint64_t value, value_two;
};

struct shape_writer {
    uint64_t seed;
    FILE *out;
    const char *name, *action, *separator;
    unsigned count;
};

static uint64_t word(struct shape_writer *writer)
{
    return random_next(&writer->seed) >> 32;
}

static void write_rule(struct shape_writer *writer, const struct test args[6])
{
    fprintf(writer->out, "%s{\"names\":[\"%s\"],\"action\":\"SCMP_ACT_%s\",\"args\":[",
            writer->separator, writer->name, writer->action);
    writer->separator = ",\n";
    const char *comma = "";
    for (int i = 0; i < 6; i++) {
        if (!args[i].op)
            continue;
        fprintf(writer->out,
                "%s{\"op\":\"SCMP_CMP_%s\",\"index\":%d,\"value\":%" PRIu64 ",\"valueTwo\":%" PRIu64
                "}",
                comma, args[i].op, i, args[i].value, args[i].value_two);
        comma = ",";
    }
    fputs("]}", writer->out);
}

#define RULE(writer, ...) write_rule(writer, (const struct test[6]){__VA_ARGS__})

/* A broad rule, and then two narrower ones with the same conditions and different actions. */
static void twins(struct shape_writer *writer)
{
    for (unsigned i = 0; i < writer->count; i += 3) {
        struct test args[6] = {{"EQ", word(writer), 0}};
        writer->action = "TRAP";
        write_rule(writer, args);
        args[1 + random_below(&writer->seed, 5)] = (struct test){"EQ", word(writer), 0};
        write_rule(writer, args);
        writer->action = "LOG";
        write_rule(writer, args);
    }
}

/* Most rules lie behind one of a few that have a single condition, or behind two NE together. */
static void covered(struct shape_writer *writer)
{
    const uint64_t key = word(writer);
    const bool by_a_pair = random_below(&writer->seed, 2);
    RULE(writer, {"EQ", key, 0});
    if (by_a_pair) {
        RULE(writer, [5] = {"NE", word(writer), 0});
        RULE(writer, [5] = {"NE", word(writer), 0});
    }
    for (unsigned i = 0; i < writer->count; i++) {
        struct test args[6] = {{"EQ", by_a_pair ? word(writer) : key, 0}};
        for (int tries = 0; tries < 5; tries++)
            args[1 + random_below(&writer->seed, 4)] =
                (struct test){random_below(&writer->seed, 2) ? "EQ" : "NE", word(writer), 0};
        write_rule(writer, args);
    }
}

/* "No flag but these", as the complement of a 32-bit number gives it. */
static void masks(struct shape_writer *writer)
{
    for (unsigned i = 0; i < writer->count; i++)
        RULE(writer, [2] = {"MASKED_EQ", ~word(writer), 0});
}

static void scattered(struct shape_writer *writer)
{
    for (unsigned i = 0; i < writer->count; i++)
        RULE(writer, [1] = {"EQ", word(writer), 0});
}

static void pairs(struct shape_writer *writer)
{
    for (unsigned i = 0; i < writer->count; i++) {
        const uint64_t first = word(writer);
        RULE(writer, {"EQ", first, 0}, {"EQ", word(writer), 0});
    }
}

static void keyed_pairs(struct shape_writer *writer)
{
    for (unsigned i = 0; i < writer->count; i++)
        RULE(writer, {"EQ", i % 40, 0}, {"EQ", word(writer), 0});
}

const struct hard_shape hard_shapes[HARD_SHAPE_COUNT] = {
    {"twins", 90, twins},           {"covered", 340, covered}, {"masks", 1200, masks},
    {"scattered", 3600, scattered}, {"pairs", 450, pairs},     {"keyed-pairs", 1900, keyed_pairs}};

const struct hard_shape *hard_shape_named(const char *name)
{
    for (size_t i = 0; i < HARD_SHAPE_COUNT; i++)
        if (strcmp(hard_shapes[i].name, name) == 0)
            return &hard_shapes[i];
    abort();
}

char *hard_shape_json(const struct hard_shape *shape, unsigned rules, bool three_abis,
                      uint64_t seed)
{
    char *text;
    size_t size;
    struct shape_writer writer = {seed, open_memstream(&text, &size), "ioctl", "ALLOW", "", rules};
    if (!writer.out)
        abort();
    fprintf(writer.out,
            "{\"defaultAction\":\"SCMP_ACT_ERRNO\",\"architectures\":[\"SCMP_ARCH_X86_64\"%s],"
            "\"syscalls\":[\n",
            three_abis ? ",\"SCMP_ARCH_X86\",\"SCMP_ARCH_X32\"" : "");
    shape->write(&writer);
    fputs("]}\n", writer.out);
    fclose(writer.out);
    char *kept = format("%s", text);
    free(text);
    return kept;
}
