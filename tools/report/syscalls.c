#include "report/syscalls.h"

#include <stdlib.h>

#include "names/syscalls.h"

/* Reads `prefix` and the index after it. */
static bool read_step(const char **path, const char *prefix, size_t *index)
{
    if (strncmp(*path, prefix, strlen(prefix)) != 0 || (*path)[strlen(prefix)] != '[')
        return false;
    char *end;
    *index = strtoul(*path + strlen(prefix) + 1, &end, 10);
    *path = end + (*end == ']');
    return true;
}

static void add_name(struct words *words, const char *name)
{
    if (name && *name)
        add_word(words, name);
}

struct words syscalls_of(const struct input *input, const struct scbpf_diagnostic *diagnostic,
                         struct arena *arena)
{
    struct words words = {0};
    const char *listed = ((const struct diagnostic *)diagnostic)->syscalls;
    for (char *rest = listed ? TAKE_TEXT(arena, "%s", listed) : NULL; rest;)
        add_name(&words, strsep(&rest, " "));
    if (listed)
        return words;
    const struct document *document = input->document;
    const char *path = diagnostic->path;
    size_t index;
    if (!document ||
        !read_step(&path, scb_path_text(KEY_PATH(document->path, KEY_SYSCALLS)).chars, &index) ||
        index >= document->rules.count) {
        const char *word = string_of(scb_diagnostic_node(diagnostic));
        add_name(&words, word && scb_name_find(word) >= 0 ? word : NULL);
        return words;
    }
    const struct written_rule *rule = &document->rules.items[index];
    if (read_step(&path, ".names", &index) && index < rule->names.count) {
        add_name(&words, rule->names.items[index]);
        return words;
    }
    for (size_t i = 0; i < rule->names.count && strcmp(path, ".name") != 0; i++)
        add_name(&words, rule->names.items[i]);
    add_name(&words, rule->name);
    return words;
}
