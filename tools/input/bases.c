/* Follows baseProfileName among the files that were given. */
#include <string.h>

#include "input/bounds.h"
#include "input/entry.h"

static const char base_key[] = "baseProfileName";

static const struct node *spec_of(const struct entry *entry)
{
    return member_of(entry->node, "spec");
}

static const char *base_name_of(const struct entry *entry)
{
    const char *name = string_of(member_of(spec_of(entry), base_key));
    return name && *name ? name : NULL;
}

static void refuse(struct input *input, const struct entry *child, const char *message,
                   const char *remedy)
{
    const struct finding_kind kind = {SCBPF_ERROR, "base-profile", remedy};
    add_finding(input, &kind, position_of(key_of(spec_of(child), base_key)), NULL, message);
}

static bool is_same_file(const struct file *a, const struct file *b)
{
    return a == b || (a->inode && a->inode == b->inode && a->device == b->device);
}

/* A file can be given twice, as an operand and inside a directory. */
static bool is_same(const struct entry *a, const struct entry *b)
{
    return is_same_file(a->file, b->file) && a->number == b->number;
}

/* Profiles were namespaced before they were cluster-wide. The lowest distance wins. */
static unsigned distance(const struct entry *child, const struct entry *base)
{
    enum { OTHER_NAMESPACE = 8 };
    const bool same_namespace =
        strcmp(child->scope ? child->scope : "", base->scope ? base->scope : "") == 0;
    return (same_namespace ? 0 : OTHER_NAMESPACE) +
           (is_same_file(child->file, base->file) ? 0 : 1 + base->file->rank);
}

static const struct entry *find_base(struct entries *entries, const struct entry *child,
                                     struct input *input)
{
    struct pool *pool = input->origin->pool;
    const char *name = base_name_of(child);
    const struct entry *best = NULL;
    const struct entry *rival = NULL;
    for (const struct entry *each = *slot_of(&entries->resources, name); each;
         each = each->namesake) {
        if (!each->is_resource)
            continue;
        if (!best || distance(child, each) < distance(child, best)) {
            best = each;
            rival = NULL;
        } else if (distance(child, each) == distance(child, best) && !is_same(each, best)) {
            rival = each;
        }
    }
    if (strncmp(name, "oci://", strlen("oci://")) == 0 && !best)
        refuse(input, child,
               take_text(pool,
                         "the base profile \"%.200s\" is in a registry, and nothing is fetched",
                         name),
               "pull it with spoc pull, give that file with --base, and refer to it by its name");
    else if (!best)
        refuse(
            input, child,
            take_text(
                pool,
                "this depends on the base profile \"%.200s\", which is in none of the files given",
                name),
            "give the file or directory that has it with --base");
    else if (rival)
        refuse(input, child,
               take_text(pool, "the base profile \"%.200s\" is both at %s:%u and at %s:%u", name,
                         rival->file->name, position_of(rival->node).line, best->file->name,
                         position_of(best->node).line),
               "give only one of the two");
    return rival ? NULL : best;
}

static const char *spell_chain(struct pool *pool, const struct entry *const *chain, size_t count)
{
    const char *text = take_text(pool, "%.200s", chain[0]->name ? chain[0]->name : "this profile");
    for (size_t i = 1; i < count; i++)
        text = take_text(pool, "%s -> %.200s", text, chain[i]->name);
    return text;
}

/* Gives the chain's length, or 0 after adding an error. */
static size_t follow_bases(struct entries *entries, const struct entry **chain, struct input *input)
{
    struct pool *pool = input->origin->pool;
    size_t count = 1;
    while (base_name_of(chain[count - 1])) {
        const struct entry *base = find_base(entries, chain[count - 1], input);
        if (!base)
            return 0;
        chain[count++] = base;
        bool is_cycle = false;
        for (size_t i = 0; i + 1 < count; i++)
            is_cycle |= is_same(chain[i], base);
        if (is_cycle)
            refuse(input, chain[0],
                   take_text(pool, "the base profiles form a cycle: %s",
                             spell_chain(pool, chain, count)),
                   "remove baseProfileName from one of them");
        else if (count > 1 + BASE_LIMIT)
            refuse(input, chain[0],
                   take_text(pool, "the operator follows at most %d base profiles: %s", BASE_LIMIT,
                             spell_chain(pool, chain, count)),
                   "merge some of them");
        if (is_cycle || count > 1 + BASE_LIMIT)
            return 0;
    }
    return count;
}

static bool is_sound_base(const struct entry *base, const struct entry *child, struct input *input)
{
    const struct node *name = member_of(spec_of(base), base_key);
    if (is_kind(spec_of(base), NODE_OBJECT) && (!name || string_of(name)))
        return true;
    refuse(input, child,
           take_text(input->origin->pool, "the base profile at %s:%u is malformed",
                     base->file->name, position_of(base->node).line),
           "run scbpf check on it");
    return false;
}

static struct node *rules_with_bases(struct entries *entries, const struct entry *entry,
                                     struct input *input)
{
    const struct entry *chain[BASE_LIMIT + 2] = {entry};
    const struct node *specs[BASE_LIMIT + 2];
    const size_t count = follow_bases(entries, chain, input);
    for (size_t i = 0; i < count; i++) {
        if (i && !is_sound_base(chain[i], chain[i - 1], input))
            return NULL;
        specs[i] = spec_of(chain[i]);
    }
    return count ? merge_rules(specs, count, input) : NULL;
}

const struct node *resolve_bases(struct entries *entries, const struct entry *entry,
                                 struct input *input)
{
    if (!entry->is_resource || !base_name_of(entry))
        return entry->node;
    struct pool *pool = input->origin->pool;
    struct node *spec = with_member(pool, spec_of(entry), base_key, NULL);
    struct node *rules = rules_with_bases(entries, entry, input);
    if (rules)
        spec = with_member(pool, spec, "syscalls", rules);
    return with_member(pool, entry->node, "spec", spec);
}
