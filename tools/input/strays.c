/* Finds profiles in what was passed over, such as one that a missing | or --- has put out of reach.
 */
#include <stdlib.h>
#include <string.h>

#include "input/bounds.h"
#include "input/entry.h"
#include "terminal.h"

struct search {
    struct entries *strays; /* NULL while the profiles that were taken are gone through */
    const struct file *file;
    struct table seen; /* by offset: an alias leads to a value again */
    size_t found;
};

/* Gives whether it is the first time. */
static bool see(struct search *search, size_t offset)
{
    char *key = text_of("%zu", offset);
    void **slot = slot_of(&search->seen, key);
    free(key);
    const bool is_new = !*slot;
    *slot = search;
    return is_new;
}

static bool is_action(const char *text)
{
    return strncmp(text, "SCMP_ACT_", strlen("SCMP_ACT_")) == 0;
}

/* In JSON or YAML, which may be quoted once more. */
static bool sets_default_action(const char *text)
{
    static const char key[] = "defaultAction";
    for (const char *at = text; (at = strstr(at, key));) {
        at += strlen(key);
        if (is_action(at + strspn(at, "\\\"': \t")))
            return true;
    }
    return false;
}

/* As in binaryData, a Secret or a MachineConfig. These are "SCMP_ACT_" at each alignment. */
static bool has_action_in_base64(const char *text)
{
    return strstr(text, "U0NNUF9BQ1Rf") || strstr(text, "NDTVBfQUNUX") ||
           strstr(text, "TQ01QX0FDVF");
}

static bool shows_profile(const struct node *key, const struct node *string)
{
    if (key && strcasecmp(key->text, "defaultAction") == 0)
        return is_action(string->text);
    /* kubectl keeps a copy of the object here. */
    if (key && strcmp(key->text, "kubectl.kubernetes.io/last-applied-configuration") == 0)
        return false;
    return sets_default_action(string->text) || has_action_in_base64(string->text);
}

static void add_stray(struct search *search, const struct node *place, const struct node *replaced)
{
    static const struct finding_kind lost = {SCBPF_WARNING, "repeated-key",
                                             "keep one of the two; put --- between objects"};
    static const struct finding_kind misplaced = {
        SCBPF_WARNING, "check-incomplete",
        "keep it in a file of its own, as the spec of a SeccompProfile, or as a string of JSON in "
        "the data of a ConfigMap"};
    struct pool *pool = search->strays->pool;
    /* The copy keeps it out of the file's count of profiles. */
    struct file *file = take_copy(pool, &(struct file){.name = search->file->name}, sizeof *file);
    if (replaced)
        set_finding(add_entry(search->strays, file), &lost, replaced,
                    take_text(pool,
                              "the profile under the key \"%.60s\" is lost: Kubernetes takes the "
                              "one that comes later in the mapping",
                              replaced->text));
    else
        set_finding(add_entry(search->strays, file), &misplaced, place,
                    "this looks like a profile, but none is read from here, so it is not checked");
}

/* `replaced` is the outermost key above the value that a later one replaces, or NULL. */
static void walk(struct search *search, const struct node *key, const struct node *value,
                 const struct node *replaced)
{
    if (value->kind == NODE_STRING && shows_profile(key, value) && see(search, value->offset) &&
        search->strays && ++search->found <= FINDING_LIMIT)
        add_stray(search, key ? key : value, replaced);
    for (size_t i = 0; i < length_of(value); i++)
        walk(search, NULL, value->items[i], replaced);
    for (size_t i = 0; value->kind == NODE_OBJECT && i < value->size; i += 2) {
        const struct node *member = value->items[i];
        walk(search, member, value->items[i + 1],
             !replaced && member->overridden ? member : replaced);
    }
}

/* Gives false if an entry is an error, which may well be about the same text. */
static bool see_taken(struct search *search, const struct entry *first)
{
    for (const struct entry *each = first; each; each = each->next) {
        if (each->node)
            walk(search, NULL, each->node, NULL);
        else if (each->source)
            see(search, each->source->start);
        else
            return false;
    }
    return true;
}

void add_strays(struct entries *strays, const struct file *file, const struct node *documents,
                const struct entry *taken)
{
    struct search search = {.file = file};
    if (see_taken(&search, taken)) {
        search.strays = strays;
        walk(&search, NULL, documents, NULL);
    }
    free_table(&search.seen);
}
