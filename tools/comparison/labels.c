#include "comparison/labels.h"

#include <inttypes.h>
#include <stdlib.h>

#include "comparison/phrase.h"
#include "report/calls.h"

enum { INSTRUCTION_POINTER = 6 };

struct labeller {
    const struct scbpf_call *call;
    const struct scbpf_abi *abi; /* of that call, or NULL */
    char *text;
};

static bool is_masked(const struct labeller *labeller, const struct scbpf_test *test)
{
    const bool is_32_bit = labeller->abi && labeller->abi->bits == 32;
    return test->mask != (is_32_bit ? UINT32_MAX : UINT64_MAX);
}

static void add_number(struct labeller *labeller, const struct scbpf_test *test, uint64_t value)
{
    const bool decimal = value < (is_masked(labeller, test) ? 10 : 4096);
    extend(&labeller->text, decimal ? "%" PRIu64 : "0x%" PRIx64, value);
}

static void add_value(struct labeller *labeller, const struct scbpf_test *test)
{
    char name[SCBPF_ARGUMENT_SIZE];
    add_number(labeller, test, test->low);
    if (!is_masked(labeller, test) && test->index != INSTRUCTION_POINTER &&
        *scbpf_argument_text(labeller->abi, labeller->call->number, test->index, test->low, name))
        extend(&labeller->text, " %s", name);
}

/* A range that is open at the top reads the same for 32 and 64 bits. */
static bool is_open(const struct labeller *labeller, const struct scbpf_test *test)
{
    return test->high == test->mask && !is_masked(labeller, test);
}

static void add_member(struct labeller *labeller, const struct scbpf_test *test)
{
    if (test->low == test->high) {
        add_value(labeller, test);
    } else if (is_open(labeller, test)) {
        extend(&labeller->text, ">= ");
        add_number(labeller, test, test->low);
    } else {
        add_number(labeller, test, test->low);
        extend(&labeller->text, "..");
        add_number(labeller, test, test->high);
    }
}

static void add_operand(struct labeller *labeller, const struct scbpf_test *test)
{
    const bool masked = is_masked(labeller, test);
    extend(&labeller->text, "%s", masked ? "(" : "");
    if (test->index == INSTRUCTION_POINTER)
        extend(&labeller->text, "ip");
    else
        extend(&labeller->text, "arg%u", test->index);
    if (masked)
        extend(&labeller->text, " & 0x%" PRIx64 ")", test->mask);
}

/* Tests that differ only in their bounds. */
static void add_run(struct labeller *labeller, const struct scbpf_test *tests, size_t count)
{
    add_operand(labeller, tests);
    if (count == 1 && tests->low == tests->high) {
        extend(&labeller->text, tests->excludes ? " != " : " == ");
        add_value(labeller, tests);
    } else if (count == 1 && is_open(labeller, tests)) {
        extend(&labeller->text, tests->excludes ? " < " : " >= ");
        add_number(labeller, tests, tests->low);
    } else if (count == 1 && tests->low == 0) {
        extend(&labeller->text, tests->excludes ? " > " : " <= ");
        add_number(labeller, tests, tests->high);
    } else {
        extend(&labeller->text, tests->excludes ? " not in {" : " in {");
        for (size_t i = 0; i < count; i++) {
            extend(&labeller->text, "%s", i ? ", " : "");
            add_member(labeller, &tests[i]);
        }
        extend(&labeller->text, "}");
    }
}

static bool are_alternatives(const struct scbpf_test *a, const struct scbpf_test *b)
{
    return a->index == b->index && !a->excludes && !b->excludes;
}

static bool share_run(const struct scbpf_test *a, const struct scbpf_test *b)
{
    return a->index == b->index && a->excludes == b->excludes && a->mask == b->mask;
}

static void add_term(struct labeller *labeller, const struct scbpf_term *term)
{
    const struct scbpf_test *end = term->tests + term->test_count;
    const bool only_alternatives = are_alternatives(term->tests, end - 1);
    bool bracketed = false;
    for (const struct scbpf_test *run = term->tests, *next; run < end; run = next) {
        next = run + 1;
        while (next < end && share_run(run, next))
            next++;
        const bool or_next = next < end && are_alternatives(run, next);
        if (or_next && !bracketed && !only_alternatives) {
            extend(&labeller->text, "(");
            bracketed = true;
        }
        add_run(labeller, run, (size_t)(next - run));
        if (!or_next && bracketed) {
            extend(&labeller->text, ")");
            bracketed = false;
        }
        if (next < end)
            extend(&labeller->text, or_next ? " || " : " && ");
    }
}

static void add_example(struct labeller *labeller)
{
    SCOPED char *example = call_text("", labeller->call, 1);
    extend(&labeller->text, "such as %s", example);
    if (labeller->call->instruction_pointer)
        extend(&labeller->text, " from 0x%" PRIx64, labeller->call->instruction_pointer);
}

char *label_of(const struct scbpf_difference *difference)
{
    const struct scbpf_call *call = &difference->example;
    struct labeller labeller = {call, scbpf_abi_of_call(call->audit_arch, call->number), NULL};
    const char *unnamed = difference->abi ? "unassigned numbers" : "some calls";
    extend(&labeller.text, "%s", difference->syscall ? difference->syscall : unnamed);
    if (difference->for_all_args)
        return labeller.text;
    extend(&labeller.text, "(");
    for (size_t i = 0; i < difference->term_count; i++) {
        const struct scbpf_term *term = &difference->terms[i];
        const struct scbpf_test *last = &term->tests[term->test_count - 1];
        const bool bracketed = difference->term_count > 1 && !share_run(term->tests, last);
        extend(&labeller.text, "%s%s", i ? " || " : "", bracketed ? "(" : "");
        add_term(&labeller, term);
        extend(&labeller.text, "%s", bracketed ? ")" : "");
    }
    if (!difference->term_count)
        add_example(&labeller);
    extend(&labeller.text, "%s)", difference->cut_short ? "; cut short: more differ" : "");
    return labeller.text;
}

void put_terms(json_object *object, const struct scbpf_difference *difference)
{
    json_object *terms = put(object, "terms", new_array());
    if (difference->for_all_args)
        append(terms, new_array());
    for (size_t i = 0; i < difference->term_count; i++) {
        const struct scbpf_term *term = &difference->terms[i];
        json_object *tests = append(terms, new_array());
        for (size_t j = 0; j < term->test_count; j++) {
            const struct scbpf_test *test = &term->tests[j];
            json_object *item = append(tests, new_object());
            put_number(item, "index", test->index);
            put_number(item, "mask", test->mask);
            put_number(item, "low", test->low);
            put_number(item, "high", test->high);
            put_flag(item, "excludes", test->excludes);
        }
    }
    put_flag(object, "cut_short", difference->cut_short);
}
