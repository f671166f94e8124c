#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>

#include "calls.h"
#include "drift.h"
#include "json.h"
#include "subject.h"
#include "terminal.h"

enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2, LINE_WIDTH = 100 };

/* Bits, so that they add up over a comparison. */
enum change { STRICTER = 1, LOOSER = 2, OTHER_DATA = 4 };

struct comparison {
    const struct scbpf_abi *target;
    unsigned changes;
    json_object *list;   /* with --json: every difference */
    json_object *groups; /* otherwise: by pair of verdicts and then by call, the ABIs */
};

/* By the kernel's order of actions. */
static enum change change_of(const uint32_t verdicts[2])
{
    const int32_t a = (int32_t)(verdicts[0] & SECCOMP_RET_ACTION_FULL);
    const int32_t b = (int32_t)(verdicts[1] & SECCOMP_RET_ACTION_FULL);
    return a == b ? OTHER_DATA : b < a ? STRICTER : LOOSER;
}

static const char *relation_of(unsigned changes)
{
    static const char *const names[] = {"different", "stricter", "looser", "both"};
    return changes ? names[changes & (STRICTER | LOOSER)] : "equivalent";
}

static void list_difference(const struct comparison *comparison,
                            const struct scbpf_difference *difference)
{
    const struct scbpf_call *example = &difference->example;
    json_object *object = append(comparison->list, new_object());
    char text[SCBPF_VERDICT_SIZE];
    put_text(object, "abi", difference->abi ? difference->abi->name : NULL);
    put_text(object, "syscall", difference->syscall);
    put_text(object, "a", scbpf_verdict_text(comparison->target, difference->verdicts[0], text));
    put_text(object, "b", scbpf_verdict_text(comparison->target, difference->verdicts[1], text));
    put_text(object, "change", relation_of(change_of(difference->verdicts)));
    put_flag(object, "for_all_args", difference->for_all_args);
    put_args(object, example->args);
    put_number(object, "instruction_pointer", example->instruction_pointer);
    put_number(object, "number", example->number);
    put_number(object, "last_number", difference->last_number);
    put_number(object, "audit_arch", example->audit_arch);
    put_number(object, "last_audit_arch", difference->last_audit_arch);
}

static json_object *member(json_object *object, const char *key)
{
    json_object *found = json_object_object_get(object, key);
    return found ? found : put(object, key, new_object());
}

static char *label_of(const struct scbpf_difference *difference)
{
    const char *name = difference->syscall;
    if (!name)
        name = difference->abi ? "unassigned numbers" : "some calls";
    if (difference->for_all_args)
        return need(strdup(name));
    char *call = call_text(name, &difference->example, 1);
    if (!difference->example.instruction_pointer)
        return call;
    char *placed =
        text_of("%s from %#llx", call, (unsigned long long)difference->example.instruction_pointer);
    free(call);
    return placed;
}

static void group_difference(const struct comparison *comparison,
                             const struct scbpf_difference *difference)
{
    const enum change change = change_of(difference->verdicts);
    char a[SCBPF_VERDICT_SIZE];
    char b[SCBPF_VERDICT_SIZE];
    char *heading =
        text_of("%s -> %s (%s)", scbpf_verdict_text(comparison->target, difference->verdicts[0], a),
                scbpf_verdict_text(comparison->target, difference->verdicts[1], b),
                change == OTHER_DATA ? "equally strict" : relation_of(change));
    char *label = label_of(difference);
    json_object *abis = member(member(comparison->groups, heading), label);
    put(abis, difference->abi ? difference->abi->name : "other architectures", NULL);
    free(label);
    free(heading);
}

static void add_difference(void *data, const struct scbpf_difference *difference)
{
    struct comparison *comparison = data;
    comparison->changes |= change_of(difference->verdicts);
    (comparison->list ? list_difference : group_difference)(comparison, difference);
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The keys of an object, sorted. The caller frees the items. */
static struct words sorted_keys(json_object *object)
{
    struct words keys = {0};
    struct json_object_iter each;
    json_object_object_foreachC (object, each)
        add_word(&keys, each.key);
    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_words);
    return keys;
}

static char *joined_keys(json_object *object)
{
    struct words keys = sorted_keys(object);
    char *text = need(strdup(""));
    for (size_t i = 0; i < keys.count; i++) {
        char *longer = text_of("%s%s%s", text, i ? ", " : "", keys.items[i]);
        free(text);
        text = longer;
    }
    free(keys.items);
    return text;
}

static void print_calls(const char *abis, json_object *calls)
{
    struct words labels = sorted_keys(calls);
    int column = show(stdout, CYAN, "  %s:", abis);
    for (size_t i = 0; i < labels.count; i++) {
        if (column + (int)strlen(labels.items[i]) + 2 > LINE_WIDTH)
            column = printf("\n   ") - 1;
        column += printf(" %s%s", labels.items[i], i + 1 < labels.count ? "," : "\n");
    }
    free(labels.items);
}

/* Calls that changed alike on the same ABIs share a paragraph. */
static void print_group(const char *heading, json_object *calls)
{
    json_object *by_abis = new_object();
    struct json_object_iter each;
    json_object_object_foreachC (calls, each) {
        char *abis = joined_keys(each.val);
        put(member(by_abis, abis), each.key, NULL);
        free(abis);
    }
    show(stdout, BOLD, "%s", heading);
    putchar('\n');
    json_object_object_foreachC (by_abis, each)
        print_calls(each.key, each.val);
    json_object_put(by_abis);
}

static void print_comparison(const struct comparison *comparison, const char *a, const char *b)
{
    static const char *const phrases[] = {"is as strict as, but returns other values than,",
                                          "is stricter than", "is looser than",
                                          "is both stricter and looser than"};
    struct json_object_iter each;
    json_object_object_foreachC (comparison->groups, each)
        print_group(each.key, each.val);
    show(stdout, PLAIN, "%s %s %s", b,
         comparison->changes ? phrases[comparison->changes & (STRICTER | LOOSER)]
                             : "is equivalent to",
         a);
    putchar('\n');
}

static int compare(const struct setup *setup, const struct subject *a, const struct subject *b)
{
    const bool json = given(setup->arguments, OPT_JSON);
    json_object *result = new_object();
    struct comparison comparison = {setup->abi, 0,
                                    json ? put(result, "differences", new_array()) : NULL, result};
    const bool live = a->kind == SUBJECT_PROCESS || b->kind == SUBJECT_PROCESS;
    if (scbpf_stack_diff(setup->context, &a->stack, &b->stack, live ? SCBPF_DIFF_RUNNABLE : 0,
                         add_difference, &comparison) < 0) {
        report_failure(setup, "scbpf");
        json_object_put(result);
        return EXIT_TROUBLE;
    }
    if (a->filter && b->filter &&
        (scbpf_filter_flags(a->filter) ^ scbpf_filter_flags(b->filter)) & ~SCBPF_FLAG_NEW_LISTENER)
        complain("the profiles also have different load flags, which are no part of a filter");
    if (json) {
        put_text(result, "relation", relation_of(comparison.changes));
        print_json(result);
    } else {
        print_comparison(&comparison, a->name, b->name);
        json_object_put(result);
    }
    if (comparison.changes && live && (a->filter || b->filter)) {
        fflush(stdout);
        mention_runtime(setup, a->filter ? a : b, a->filter ? b : a);
    }
    return comparison.changes ? EXIT_DIFFERENT : EXIT_SUCCESS;
}

static int diff(const struct arguments *arguments)
{
    const char **paths = arguments->operands.items;
    SCOPED_SETUP setup;
    const int status = open_setup(&setup, arguments);
    if (status)
        return status;
    if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        return misuse(arguments, "only one side can be standard input");
    SCOPED_SUBJECT a = {0};
    SCOPED_SUBJECT b = {0};
    if (!read_subject(&setup, paths[0], SCBPF_ERROR, &a) ||
        !read_subject(&setup, paths[1], SCBPF_ERROR, &b))
        return EXIT_TROUBLE;
    return compare(&setup, &a, &b);
}

const struct command diff_command = {
    .name = "diff",
    .operands = "A B",
    .summary = "Compare what two profiles, programs or processes mean",
    .details =
        "A and B are profiles, raw programs, or pid:N for a running process.\n"
        "A name alone differs for all arguments; one with arguments is an example. Exits 0 if\n"
        "they are equivalent, 1 if not, and 2 on trouble.\n",
    .example = "scbpf diff old.json new.json",
    .options = WITH_TARGET | WITH(JSON),
    .least_operands = 2,
    .most_operands = 2,
    .trouble_status = EXIT_TROUBLE,
    .run = diff,
};
