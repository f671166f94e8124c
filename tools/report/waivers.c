#include "report/waivers.h"

#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"

static bool is_code(const char *word)
{
    for (size_t i = 0; scbpf_diagnostic_code(i); i++)
        if (strcmp(scbpf_diagnostic_code(i), word) == 0)
            return true;
    return false;
}

static int read_ignored(const struct arguments *arguments, json_object *ignored)
{
    const struct words *lists = &arguments->options[OPT_IGNORE];
    int status = 0;
    for (size_t i = 0; i < lists->count && !status; i++) {
        char *list = need(strdup(lists->items[i]));
        for (char *rest = list, *code; !status && (code = strsep(&rest, ","));) {
            put(ignored, code, NULL);
            if (!is_code(code))
                status = misuse(arguments, "there is no diagnostic code \"%s\"", code);
        }
        free(list);
    }
    return status;
}

static int read_accepted(const struct arguments *arguments, json_object *accepted)
{
    const struct words *findings = &arguments->options[OPT_ACCEPT];
    for (size_t i = 0; i < findings->count; i++) {
        if (!strchr(findings->items[i], ':'))
            return misuse(arguments,
                          "--accept takes a code and a place, such as dead-rule:setns, not \"%s\"",
                          findings->items[i]);
        put_number(accepted, findings->items[i], 0);
    }
    return 0;
}

int read_waivers(struct waivers *waivers, const struct arguments *arguments)
{
    *waivers = (struct waivers){.ignored = new_object(), .accepted = new_object()};
    const int status = read_ignored(arguments, waivers->ignored);
    return status ? status : read_accepted(arguments, waivers->accepted);
}

void free_waivers(struct waivers *waivers)
{
    json_object_put(waivers->ignored);
    json_object_put(waivers->accepted);
}

/* Takes over the spelling. */
static bool use_if_given(struct waivers *waivers, char *spelling)
{
    json_object *matches = json_object_object_get(waivers->accepted, spelling);
    free(spelling);
    return matches && json_object_int_inc(matches, 1);
}

/* Files and keys may hold colons, so the finding is spelt in each way, and no value is parsed. */
static bool is_accepted_at(struct waivers *waivers, const struct input *input, const char *code,
                           const char *place)
{
    bool accepted = use_if_given(waivers, text_of("%s:%s", code, place));
    accepted |= use_if_given(waivers, text_of("%s:%s:%s", input->file, code, place));
    if (input->profile)
        accepted |=
            use_if_given(waivers, text_of("%s#%s:%s:%s", input->file, input->profile, code, place));
    return accepted;
}

static bool is_accepted(struct waivers *waivers, const struct input *input,
                        const struct scbpf_diagnostic *diagnostic)
{
    if (!json_object_object_length(waivers->accepted))
        return false;
    const char *word = string_of(scb_diagnostic_node(diagnostic));
    /* The reader's findings all have the path $, so it would name them all. */
    const bool has_path = !word || strcmp(diagnostic->path, "$") != 0;
    const bool by_path =
        has_path && is_accepted_at(waivers, input, diagnostic->code, diagnostic->path);
    const bool by_word = word && is_accepted_at(waivers, input, diagnostic->code, word);
    return by_path || by_word;
}

bool is_waived(struct waivers *waivers, const struct input *input,
               const struct scbpf_diagnostic *diagnostic)
{
    if (diagnostic->severity == SCBPF_ERROR)
        return false;
    return is_accepted(waivers, input, diagnostic) ||
           json_object_object_get_ex(waivers->ignored, diagnostic->code, NULL);
}

void report_waivers(const struct waivers *waivers)
{
    json_object_object_foreach (waivers->accepted, spelling, matches) {
        const size_t count = (size_t)json_object_get_uint64(matches);
        if (!count)
            complain("no warning or note matches --accept %s", spelling);
        else if (count > 1)
            complain("--accept %s silences %zu findings", spelling, count);
    }
}
