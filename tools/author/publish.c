#include "author/publish.h"

#include "author/draft.h"
#include "author/kubernetes.h"
#include "base/limits.h"
#include "cli/output.h"
#include "comparison/phrase.h"
#include "comparison/targets.h"
#include "engine/libseccomp.h"

static bool wants_kubernetes(const struct arguments *arguments)
{
    return given(arguments, OPT_FORM) && strcmp(value_of(arguments, OPT_FORM), "kubernetes") == 0;
}

int open_publisher(struct publisher *publisher, const struct setup *setup)
{
    const struct arguments *arguments = setup->arguments;
    const char *form = value_of(arguments, OPT_FORM);
    const char *output = value_of(arguments, OPT_OUTPUT);
    if (form && strcmp(form, "json") != 0 && !wants_kubernetes(arguments))
        return misuse(arguments, "the format is json or kubernetes, not \"%s\"", form);
    if (output && given(arguments, OPT_JSON) && strcmp(output, "-") == 0)
        return misuse(arguments, "--json and -o - cannot share standard output");
    *publisher = (struct publisher){setup, new_object(), NULL};
    publisher->remarks = put(publisher->report, "remarks", new_array());
    return 0;
}

void close_publisher(struct publisher *publisher)
{
    json_object_put(publisher->report);
}

void remark(struct publisher *publisher, const struct words *syscalls, const char *format, ...)
{
    if (syscalls && !syscalls->count)
        return;
    va_list values;
    va_start(values, format);
    SCOPED char *text = vtext_of(format, values);
    va_end(values);
    json_object *item = append(publisher->remarks, new_object());
    put_text(item, "message", text);
    put_words(item, "syscalls", syscalls ? syscalls : &(struct words){0});
    if (syscalls) {
        extend(&text, ": ");
        extend_by_list(&text, syscalls, SIZE_MAX);
    }
    complain("%s", text);
}

struct input written_input(const struct document *document, struct arena *arena)
{
    struct input input = {
        .kind = INPUT_PROFILE, .name = "the result", .findings = {.arena = arena}};
    must(scb_document_write(document, arena, &input.bytes));
    input.document = need(scb_document_parse(input.bytes, arena));
    return input;
}

static void mention_lacking_names(struct publisher *publisher, const struct profile *profile)
{
    uint8_t settled[KNOWN_NAMES_SIZE];
    scb_libseccomp_known_names(settled);
    SCOPED_WORDS lacking = {0};
    for (uint32_t number = 0; number < profile->entry_count; number++) {
        const struct entry *entry = &profile->entries[number];
        if (entry->left_out || entry->verdict == profile->default_verdict)
            continue;
        for (uint32_t i = 0; i < entry->name_count; i++) {
            const int name = entry->names[i].index;
            if (slot_of_index(profile->target, name) < 0 || settled[name / 8] >> name % 8 & 1)
                continue;
            settled[name / 8] |= (uint8_t)(1U << name % 8);
            add_word(&lacking, entry->names[i].text);
        }
    }
    sort_words(&lacking);
    remark(publisher, &lacking,
           "this machine's libseccomp %s lacks these names, so its runtimes give them the default",
           scb_libseccomp_version_text(scb_libseccomp_version()).chars);
}

bool publish(struct publisher *publisher, const struct document *document)
{
    const struct setup *setup = publisher->setup;
    const struct arguments *arguments = setup->arguments;
    SCOPED_ARENA arena = {0};
    struct input input = written_input(document, &arena);
    SCOPED_FILTER filter = compile_input(setup, &input, SCBPF_ERROR);
    if (!filter)
        return false;
    const struct profile profile = profile_of(input.document, &setup->target, &arena);
    struct span text = input.bytes;
    if (wants_kubernetes(arguments)) {
        if (!make_seccomp_profile(setup, document, filter, &input, &arena))
            return false;
        if (document->template_key)
            remark(publisher, NULL,
                   "a SeccompProfile holds no template, so this one is resolved for %s and the "
                   "capabilities of --caps",
                   setup->abi->name);
        text = yaml_of(input.document->root, &arena);
    }
    mention_lacking_names(publisher, &profile);

    const char *output = value_of(arguments, OPT_OUTPUT);
    if ((output || !given(arguments, OPT_JSON)) &&
        !write_output(output ? output : "-", text.data, text.size))
        return false;
    if (given(arguments, OPT_JSON)) {
        json_tokener *tokener = need(json_tokener_new_ex(LIMIT_NESTING + 1));
        put(publisher->report, "profile", json_tokener_parse_ex(tokener, input.bytes.data, -1));
        json_tokener_free(tokener);
        print_json(json_object_get(publisher->report));
    }
    return true;
}
