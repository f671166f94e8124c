#include "comparison/report.h"

#include <stdlib.h>
#include <string.h>

#include "comparison/listing.h"
#include "comparison/phrase.h"
#include "comparison/when.h"

enum { MOST_NAMES_IN_NOTE = 6 };

/* Such as "6.1". The caller frees it. */
static char *kernel_of(const struct setup *setup)
{
    SCOPED_ARENA arena = {0};
    struct target target;
    must(scb_target_resolve(&target, &setup->target, true, &(struct report){.arena = &arena}));
    return text_of("%u.%u", target.kernel >> 16, target.kernel & UINT16_MAX);
}

static bool hides_targets(const struct targets *targets, const struct setup *setup)
{
    const struct arguments *arguments = setup->arguments;
    const bool fixed =
        given(arguments, OPT_ARCH) || given(arguments, OPT_CAPS) || given(arguments, OPT_KERNEL);
    return (!targets->all || fixed) && (targets->other_rules.count || targets->other_abis.count);
}

static void add_held(char **text, const struct targets *targets, size_t side)
{
    SCOPED_WORDS held = capability_names(targets, targets->held[side]);
    extend(text, "%s", held.count ? "" : "none");
    extend_by_list(text, &held, SIZE_MAX);
}

static void add_capabilities(char **text, const struct targets *targets)
{
    const size_t count = targets->capabilities.count;
    if (targets->vary_capabilities) {
        extend(text, "; with and without ");
        if (count <= MOST_NAMES_IN_NOTE)
            extend_by_list(text, &targets->capabilities, SIZE_MAX);
        else
            extend(text, "each of the %zu capabilities that rules test", count);
        return;
    }
    extend(text, "; of the capabilities that rules test, ");
    add_held(text, targets, 0);
    if (targets->held[0] != targets->held[1]) {
        extend(text, " before and ");
        add_held(text, targets, 1);
        extend(text, " after");
    }
}

/* The kernel and the capabilities are named where a rule tests them. */
static void print_targets(const struct targets *targets, const struct setup *setup)
{
    SCOPED char *text =
        text_of("%s: %s", targets->all ? "Targets" : "Target",
                targets->abi_count > 1 ? "every architecture" : targets->abis[0]->name);
    if (targets->kernel_ranges > 1) {
        extend(&text, "; kernels before and from ");
        extend_by_list(&text, &targets->kernels, SIZE_MAX);
    } else if (targets->kernels.count) {
        SCOPED char *kernel = kernel_of(setup);
        extend(&text, "; kernel %s", kernel);
    }
    if (targets->capabilities.count)
        add_capabilities(&text, targets);
    print_paragraph(PLAIN, text, NULL);
}

static void print_hidden(const struct targets *targets)
{
    SCOPED char *text = text_of("Not compared: other targets, whose ");
    if (targets->other_rules.count) {
        extend(&text, "rules differ for ");
        extend_by_list(&text, &targets->other_rules, MOST_NAMES_IN_NOTE);
    }
    if (targets->other_abis.count) {
        extend(&text, "%sABIs differ on ", targets->other_rules.count ? ", and whose " : "");
        extend_by_list(&text, &targets->other_abis, MOST_NAMES_IN_NOTE);
    }
    extend(&text, "; see --all-targets%s",
           targets->all ? " without --arch, --caps and --kernel" : "");
    print_paragraph(YELLOW, text, NULL);
}

void print_report(const struct comparison *comparison, const struct setup *setup,
                  const struct subject *const sides[2])
{
    static const char *const phrases[] = {"is as strict as, but returns other values than,",
                                          "is stricter than", "is looser than",
                                          "is both stricter and looser than"};
    const struct targets *targets = comparison->targets;
    const unsigned directions = comparison->directions;
    print_targets(targets, setup);
    print_changes(comparison);
    show(stdout, PLAIN, "%s %s %s", sides[1]->name,
         directions ? phrases[directions & (STRICTER | LOOSER)] : "is equivalent to",
         sides[0]->name);
    if (!hides_targets(targets, setup)) {
        putchar('\n');
        return;
    }
    puts(targets->all ? " for these targets" : " for this target");
    print_hidden(targets);
}

static void put_held(json_object *object, const char *key, const struct targets *targets,
                     size_t side)
{
    SCOPED_WORDS held = capability_names(targets, targets->held[side]);
    put_words(object, key, &held);
}

/* What varies is null here, and `tested` says over what. */
static void put_target(json_object *result, const struct targets *targets,
                       const struct setup *setup)
{
    json_object *target = put(result, "target", new_object());
    SCOPED char *kernel = targets->all && !setup->target.kernel ? NULL : kernel_of(setup);
    put_text(target, "abi", targets->abi_count > 1 ? NULL : targets->abis[0]->name);
    put_text(target, "kernel", kernel);
    json_object *held =
        put(target, "capabilities", targets->vary_capabilities ? NULL : new_object());
    if (held) {
        put_held(held, "a", targets, 0);
        put_held(held, "b", targets, 1);
    }
    json_object *tested = put(result, "tested", new_object());
    put_words(tested, "capabilities", &targets->capabilities);
    put_words(tested, "kernels", &targets->kernels);
}

static void put_whole_abis(json_object *result, const char *key,
                           const struct comparison *comparison, size_t side)
{
    json_object *list = put(result, key, new_array());
    for (size_t target = 0; target < comparison->targets->abi_count; target++)
        for (uint64_t abis = abis_only_in(comparison, target, side); abis; abis &= abis - 1) {
            json_object *item = append(list, new_object());
            put_text(item, "abi", scbpf_abi_at((size_t)__builtin_ctzll(abis))->name);
            put_text(item, "target", comparison->targets->abis[target]->name);
        }
}

void put_report(json_object *result, const struct comparison *comparison, const struct setup *setup)
{
    const struct targets *targets = comparison->targets;
    for (const struct change *change = comparison->changes; change; change = change->next)
        for (const struct place *place = change->places; place; place = place->next) {
            put_text(place->item, "target", targets->abis[place->target]->name);
            put(place->item, "when", when_of(targets, place->points, change->capabilities));
        }
    put(result, "differences", json_object_get(comparison->differences));
    put_text(result, "relation", relation_of(comparison->directions));
    put_target(result, targets, setup);
    put_whole_abis(result, "gained", comparison, 1);
    put_whole_abis(result, "lost", comparison, 0);
    json_object *hidden =
        put(result, "not_compared", hides_targets(targets, setup) ? new_object() : NULL);
    if (hidden) {
        put_words(hidden, "syscalls", &targets->other_rules);
        put_words(hidden, "architectures", &targets->other_abis);
    }
}
