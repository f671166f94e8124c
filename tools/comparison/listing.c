#include "comparison/listing.h"

#include <stdlib.h>
#include <string.h>

#include "comparison/phrase.h"
#include "comparison/when.h"

enum { SHORT_LIST = 3 };

static const char no_abi[] = "other architectures";

static bool is_of_whole_abi(const struct comparison *comparison, const struct place *place,
                            size_t side)
{
    return abis_only_in(comparison, place->target, side) & abi_bit(place->abi);
}

/* Whether the targets named in `seen` are all on which both sides cover the ABI. */
static bool is_everywhere(const struct comparison *comparison, const char *abi, json_object *seen)
{
    const struct targets *targets = comparison->targets;
    const uint64_t bit = abi_bit(scbpf_abi_find(abi));
    for (size_t i = 0; i < targets->abi_count; i++)
        if (comparison->covered[i][0] & comparison->covered[i][1] & bit &&
            !json_object_object_get_ex(seen, targets->abis[i]->name, NULL))
            return false;
    return true;
}

/* The ABIs that have the syscall, or all if it is NULL, and are not among `names`. */
static struct words abis_missing(json_object *names, const char *syscall)
{
    struct words missing = {0};
    for (size_t i = 0; scbpf_abi_at(i); i++) {
        const struct scbpf_abi *abi = scbpf_abi_at(i);
        uint32_t number;
        if ((!syscall || scbpf_syscall_number(abi, syscall, &number) == 0) &&
            !json_object_object_get_ex(names, abi->name, NULL))
            add_word(&missing, abi->name);
    }
    return missing;
}

static void name_by_target(json_object *names, const char *abi, json_object *targets)
{
    struct json_object_iter each;
    json_object_object_foreachC (targets, each) {
        SCOPED char *name = strcmp(abi, each.key) == 0 ? text_of("native %s", abi)
                                                       : text_of("%s on %s", abi, each.key);
        put(names, name, NULL);
    }
}

/* `abis` holds, by ABI, the targets on which the change shows. */
static char *abis_text(const struct comparison *comparison, json_object *abis, const char *syscall)
{
    SCOPED_JSON names = new_object();
    bool only_plain_names = true;
    struct json_object_iter each;
    json_object_object_foreachC (abis, each) {
        if (is_everywhere(comparison, each.key, each.val)) {
            put(names, each.key, NULL);
        } else {
            name_by_target(names, each.key, each.val);
            only_plain_names = false;
        }
    }
    SCOPED_WORDS listed = sorted_keys(names);
    SCOPED_WORDS missing = abis_missing(names, syscall);
    const bool is_long = listed.count > SHORT_LIST && listed.count > missing.count;
    char *text = NULL;
    if (comparison->targets->abi_count > 1 && only_plain_names && is_long) {
        extend(&text, missing.count ? "every ABI but " : "every ABI");
        extend_by_list(&text, &missing, SIZE_MAX);
    } else {
        extend_by_list(&text, &listed, SIZE_MAX);
    }
    return text;
}

/* Files the change under its heading, once for each condition that it has somewhere. */
static void file_change(const struct comparison *comparison, const struct change *change,
                        json_object *headings)
{
    SCOPED_JSON by_when = new_object();
    for (const struct place *place = change->places; place; place = place->next) {
        if (is_of_whole_abi(comparison, place, 0) || is_of_whole_abi(comparison, place, 1))
            continue;
        SCOPED_JSON when = when_of(comparison->targets, place->points, change->capabilities);
        SCOPED char *text = when_text(when);
        put(member(member(by_when, text), place->abi ? place->abi->name : no_abi),
            comparison->targets->abis[place->target]->name, NULL);
    }
    struct json_object_iter each;
    json_object_object_foreachC (by_when, each) {
        SCOPED char *abis = abis_text(comparison, each.val, change->syscall);
        put(member(member(member(headings, change->heading), each.key), abis), change->label, NULL);
    }
}

/* Calls that changed alike on the same ABIs share a paragraph. */
static void print_paragraphs(const char *when, json_object *by_abis)
{
    struct json_object_iter each;
    json_object_object_foreachC (by_abis, each) {
        SCOPED char *lead = text_of("  %s%s:", each.key, when);
        SCOPED_WORDS labels = sorted_keys(each.val);
        print_paragraph(CYAN, lead, &labels);
    }
}

static void print_direction(const struct comparison *comparison, enum direction direction)
{
    SCOPED_JSON headings = new_object();
    for (const struct change *change = comparison->changes; change; change = change->next)
        if (change->direction == direction)
            file_change(comparison, change, headings);
    struct json_object_iter each;
    json_object_object_foreachC (headings, each) {
        print_paragraph(BOLD, each.key, NULL);
        SCOPED_WORDS whens = sorted_keys(each.val);
        for (size_t i = 0; i < whens.count; i++)
            print_paragraphs(whens.items[i], member(each.val, whens.items[i]));
    }
}

static void print_whole_abis(const struct comparison *comparison, size_t side)
{
    const struct targets *targets = comparison->targets;
    SCOPED_JSON names = new_object();
    unsigned directions = 0;
    for (const struct change *change = comparison->changes; change; change = change->next)
        for (const struct place *place = change->places; place; place = place->next) {
            if (!is_of_whole_abi(comparison, place, side))
                continue;
            directions |= change->direction;
            SCOPED char *name = text_of("%s", place->abi->name);
            if (targets->abi_count > 1)
                extend(&name, " on %s", targets->abis[place->target]->name);
            put(names, name, NULL);
        }
    SCOPED_WORDS abis = sorted_keys(names);
    if (abis.count) {
        SCOPED char *lead = text_of("Whole %s %s (%s):", plural(abis.count, "ABI", "ABIs"),
                                    side ? "gained" : "lost", relation_of(directions));
        print_paragraph(BOLD, lead, &abis);
    }
}

void print_changes(const struct comparison *comparison)
{
    print_whole_abis(comparison, 1);
    print_direction(comparison, LOOSER);
    print_whole_abis(comparison, 0);
    print_direction(comparison, STRICTER);
    print_direction(comparison, OTHER_DATA);
}
