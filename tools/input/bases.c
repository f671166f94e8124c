/* Follows baseProfileName among the files that were given. */
#include <string.h>

#include "input/catalog.h"
#include "input/limits.h"

/* A profile, then its base, and so on. */
struct lineage {
    const struct found *members[BASE_LIMIT + 2];
    const struct document *documents[BASE_LIMIT + 2];
    size_t count;
    struct report *findings;
};

static const struct node *base_key_of(const struct document *document)
{
    return key_of(document->object.node, scb_keys[KEY_BASE_PROFILE_NAME].name);
}

static bool is_same_file(const struct file *a, const struct file *b)
{
    return a == b || (a->inode && a->inode == b->inode && a->device == b->device);
}

/* A file can be given twice, as an operand and inside a directory. */
static bool is_same(const struct found *a, const struct found *b)
{
    return is_same_file(a->file, b->file) && a->number == b->number;
}

/* Profiles were namespaced before they were cluster-wide. The lowest distance wins. */
static unsigned distance(const struct found *child, const struct found *base)
{
    enum { OTHER_NAMESPACE = 8, UNUSUAL_PLACE = 16 };
    const bool same_namespace =
        strcmp(child->scope ? child->scope : "", base->scope ? base->scope : "") == 0;
    const unsigned place = base->is_unusual ? UNUSUAL_PLACE : 0;
    return place + (same_namespace ? 0 : OTHER_NAMESPACE) +
           (is_same_file(child->file, base->file) ? 0 : 1 + base->file->rank);
}

/* The base of the last member, or NULL after an error. */
static struct found *find_base(struct catalog *catalog, const struct lineage *lineage)
{
    const struct found *child = lineage->members[lineage->count - 1];
    const struct document *document = lineage->documents[lineage->count - 1];
    const char *name = document->base_name;
    struct found *best = NULL;
    const struct found *rival = NULL;
    for (struct found *each = *slot_of(&catalog->resources, name); each; each = each->namesake) {
        if (!best || distance(child, each) < distance(child, best)) {
            best = each;
            rival = NULL;
        } else if (distance(child, each) == distance(child, best) && !is_same(each, best)) {
            rival = each;
        }
    }
    const struct node *key = base_key_of(document);
    if (strncmp(name, "oci://", strlen("oci://")) == 0 && !best)
        add_finding(
            lineage->findings, CODE_BASE_PROFILE, key,
            "pull it with spoc pull, give that file with --base, and refer to it by its name",
            "the base profile \"%.200s\" is in a registry, and nothing is fetched", name);
    else if (!best)
        add_finding(
            lineage->findings, CODE_BASE_PROFILE, key,
            "give the file or directory that has it with --base",
            "this depends on the base profile \"%.200s\", which is in none of the files given",
            name);
    else if (rival)
        add_finding(lineage->findings, CODE_BASE_PROFILE, key, "give only one of the two",
                    "the base profile \"%.200s\" is both at %s:%u and at %s:%u", name,
                    rival->file->name, location_of(rival->node).line, best->file->name,
                    location_of(best->node).line);
    return rival ? NULL : best;
}

static const char *spell(const struct lineage *lineage)
{
    const char *text = lineage->members[0]->name ? lineage->members[0]->name : "this profile";
    for (size_t i = 1; i < lineage->count; i++)
        text = TAKE_TEXT(lineage->findings->arena, "%s -> %.200s", text, lineage->members[i]->name);
    return text;
}

/* Returns false after an error. */
static bool add_base(struct catalog *catalog, struct lineage *lineage)
{
    struct found *base = find_base(catalog, lineage);
    if (!base)
        return false;
    if (!base->as_base)
        base->as_base = need(scb_document_read(base->node, &catalog->arena));
    bool is_cycle = false;
    for (size_t i = 0; i < lineage->count; i++)
        is_cycle |= is_same(lineage->members[i], base);
    lineage->members[lineage->count] = base;
    lineage->documents[lineage->count++] = base->as_base;

    const struct node *key = base_key_of(lineage->documents[0]);
    const struct scbpf_diagnostic *error = scb_first_error(base->as_base->findings.first);
    if (is_cycle)
        add_finding(lineage->findings, CODE_BASE_PROFILE, key,
                    "remove baseProfileName from one of them", "the base profiles form a cycle: %s",
                    spell(lineage));
    else if (lineage->count > 1 + BASE_LIMIT)
        add_finding(lineage->findings, CODE_BASE_PROFILE, key, "merge some of them",
                    "the operator follows at most %d base profiles: %s", BASE_LIMIT,
                    spell(lineage));
    else if (error)
        add_finding(lineage->findings, CODE_BASE_PROFILE, key, "run scbpf check on it",
                    "the base profile at %s:%u is malformed: %s", base->file->name,
                    location_of(base->node).line, error->message);
    return !is_cycle && lineage->count <= 1 + BASE_LIMIT && !error;
}

/* Only a base's rules are inherited, so only what was found in those. */
static void inherit_findings(struct document *document, const struct document *base)
{
    const struct text rules = scb_path_text(KEY_PATH(base->path, KEY_SYSCALLS));
    for (const struct scbpf_diagnostic *each = base->findings.first; each; each = each->next)
        if (strncmp(each->path, rules.chars, rules.length) == 0)
            must(scb_report_again(&document->findings, each));
}

void merge_bases(struct catalog *catalog, const struct found *found, struct document *document,
                 struct report *findings)
{
    struct lineage lineage = {{found}, {document}, 1, findings};
    bool is_whole = true;
    while (is_whole &&
           is_filled(&lineage.documents[lineage.count - 1]->object, KEY_BASE_PROFILE_NAME))
        is_whole = add_base(catalog, &lineage);
    scb_drop_key(&document->object, KEY_BASE_PROFILE_NAME);
    if (!is_whole)
        return;
    for (size_t i = 1; i < lineage.count; i++)
        inherit_findings(document, lineage.documents[i]);
    merge_rules(document, lineage.documents + 1, lineage.count - 1, &found->file->merge_work,
                findings);
}
