#include "author/kubernetes.h"

#include <ctype.h>

#include "author/draft.h"
#include "comparison/phrase.h"
#include "names/verdict.h"
#include "text/json.h"

/* That of the object that was edited, or else the output file's as far as Kubernetes takes it. */
static const char *object_name(const struct setup *setup, const struct document *document,
                               struct arena *arena)
{
    enum { LONGEST = 63 };
    const char *own = string_of(member_of(member_of(document->root, "metadata"), "name"));
    if (own && document->kind == DOCUMENT_OPERATOR)
        return own;
    const char *path = value_of(setup->arguments, OPT_OUTPUT);
    const char *file = !path ? "" : strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    char *name = TAKE(arena, char, LONGEST + 1);
    size_t length = 0;
    for (; *file && *file != '.' && length < LONGEST; file++)
        if (isalnum((unsigned char)*file))
            name[length++] = (char)tolower((unsigned char)*file);
        else if (length)
            name[length++] = '-';
    while (length && name[length - 1] == '-')
        name[--length] = '\0';
    return length ? name : "profile";
}

/* The schema takes a list of names as a set. */
static void drop_repeats(struct strings *names)
{
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++) {
        size_t first = 0;
        while (first < kept && strcmp(names->items[first], names->items[i]) != 0)
            first++;
        if (first == kept)
            names->items[kept++] = names->items[i];
    }
    names->count = kept;
}

static const char *object_text(const struct setup *setup, const struct document *document,
                               struct arena *arena)
{
    const struct profile profile = profile_of(document, &setup->target, arena);
    struct document spec;
    must(scb_flat_document(&spec, &profile, arena));
    scb_drop_key(&spec.object, KEY_DEFAULT_ERRNO_RET);
    if (!document->root) /* a new one may be for other machines too */
        spec.architectures = document->architectures;
    for (size_t i = 0; i < spec.rules.count; i++)
        drop_repeats(&spec.rules.items[i].names);
    struct span text;
    must(scb_document_write(&spec, arena, &text));
    const char *space = string_of(member_of(member_of(document->root, "metadata"), "namespace"));
    return TAKE_TEXT(
        arena,
        "{\"apiVersion\": \"security-profiles-operator.x-k8s.io/v1beta1\", "
        "\"kind\": \"SeccompProfile\", \"metadata\": {\"name\": %s%s%s}, \"spec\": %s}",
        (char *)need(scb_json_quote(object_name(setup, document, arena), arena)),
        space ? ", \"namespace\": " : "", space ? (char *)need(scb_json_quote(space, arena)) : "",
        (const char *)text.data);
}

/* A syscall shows the change better than a number that names none. */
static void keep_example(void *data, const struct scbpf_difference *difference)
{
    struct scbpf_difference *example = data;
    if (!example->syscall)
        *example = *difference;
}

static bool means_the_same(const struct setup *setup, const struct scbpf_filter *a,
                           const struct scbpf_filter *b)
{
    struct scbpf_difference example = {0};
    if (must(scbpf_diff(setup->context, setup->abi, scbpf_filter_program(a)->filter,
                        size_of_program(a), scbpf_filter_program(b)->filter, size_of_program(b),
                        keep_example, &example)) < 0)
        return !complain("%s", scbpf_context_error(setup->context));
    if (example.verdicts[0] != example.verdicts[1])
        return !complain(
            "a SeccompProfile has no defaultErrnoRet and no errnoRet of 0, so %s would "
            "get %s, not %s; write JSON and put that file on the node",
            example.syscall ? example.syscall : "an unknown call",
            scb_verdict_text(abi_of(setup->abi), example.verdicts[1]).chars,
            scb_verdict_text(abi_of(setup->abi), example.verdicts[0]).chars);
    if (scbpf_filter_flags(a) != scbpf_filter_flags(b))
        return !complain("a SeccompProfile has no empty list of flags, so the filter would load "
                         "with SPEC_ALLOW; list a flag, such as SECCOMP_FILTER_FLAG_LOG");
    return true;
}

bool make_seccomp_profile(const struct setup *setup, const struct document *document,
                          const struct scbpf_filter *filter, struct input *input,
                          struct arena *arena)
{
    const char *text = object_text(setup, document, arena);
    input->bytes = (struct span){text, strlen(text)};
    input->document = need(scb_document_parse(input->bytes, arena));
    struct scbpf_target target = setup->target;
    target.software = "kubernetes";
    SCOPED_FILTER on_node = try_compile(setup, input, &target);
    if (!on_node)
        report_failure(setup, input);
    return on_node && means_the_same(setup, filter, on_node);
}

/* YAML reads a few short words as true, false or null, and no syscall is one of them. */
static bool needs_no_quotes(const char *text)
{
    enum { LONGEST_KEYWORD = sizeof "false" - 1 };
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_-./", *at))
            return false;
    return scb_name_find(text) >= 0 ||
           (isalpha((unsigned char)*text) && strlen(text) > LONGEST_KEYWORD);
}

/* Goes on after a key's colon, or after the dash of an item. */
static void print_value(FILE *stream, const struct node *node, int indent, bool is_item,
                        struct arena *arena)
{
    const bool is_list = node->kind == NODE_ARRAY;
    if (node->kind == NODE_STRING && !needs_no_quotes(node->text)) {
        fprintf(stream, " %s\n", (char *)need(scb_json_quote(node->text, arena)));
        return;
    }
    if (node->kind < NODE_ARRAY || !node->size) {
        fprintf(stream, " %s\n", is_list ? "[]" : node->text);
        return;
    }
    fputs(is_item ? " " : indent ? "\n" : "", stream);
    for (size_t i = 0; i < node->size; i++) {
        fprintf(stream, "%*s", is_item && !i ? 0 : indent, "");
        if (is_list)
            fputs("-", stream);
        else
            fprintf(stream, "%s:", node->items[i++]->text);
        print_value(stream, node->items[i], indent + 2, is_list, arena);
    }
}

struct span yaml_of(const struct node *object, struct arena *arena)
{
    SCOPED char *text = NULL;
    size_t size;
    FILE *stream = need(open_memstream(&text, &size));
    print_value(stream, object, 0, false, arena);
    const bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed)
        out_of_memory();
    return (struct span){need(scb_copy(arena, text, size)), size};
}
