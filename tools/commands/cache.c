#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/json.h"
#include "cli/terminal.h"
#include "filter/setup.h"

enum action { LIST, STATS, VERIFY, PRUNE, CLEAR, ACTION_COUNT };

static const char *const actions[] = {"list", "stats", "verify", "prune", "clear"};
static const char *const kinds[] = {[SCBPF_ITEM_POLICY] = "policy",
                                    [SCBPF_ITEM_TEXT] = "text",
                                    [SCBPF_ITEM_DAMAGED] = "damaged",
                                    [SCBPF_ITEM_LEFT_OVER] = "left-over"};

/* One action on one store. */
struct visit {
    enum action action;
    bool dry_run;
    const char *store, *directory;
    json_object *items; /* NULL without --json */
    size_t entries, stale, damaged, left_over;
    uint64_t bytes;
};

static bool is_entry(const struct scbpf_item *item)
{
    return item->kind == SCBPF_ITEM_POLICY || item->kind == SCBPF_ITEM_TEXT;
}

static void put_item(json_object *items, const struct scbpf_item *item)
{
    json_object *object = append(items, new_object());
    put_text(object, "kind", kinds[item->kind]);
    put_text(object, "file", item->file);
    put_flag(object, "usable", !*item->problem);
    put_text(object, "problem", *item->problem ? item->problem : NULL);
    put_number(object, "size", item->size);
    if (!is_entry(item))
        return;
    put_text(object, "key", item->filter_key);
    put_text(object, "entry_key", item->key);
    put_text(object, "arch", item->abi);
    put_text(object, "engine", engine_name(item->engine));
    put_flag(object, "enosys", item->enosys);
    put_flag(object, "narrow", item->narrow);
    put_text(object, "libseccomp", *item->libseccomp_version ? item->libseccomp_version : NULL);
    put_number(object, "generator", item->generator_version);
    put_text(object, "table", item->table_version);
    put_number(object, "instructions", item->instructions);
    put_number(object, "stored_at", item->stored_at);
}

static void print_item(const struct visit *visit, const struct scbpf_item *item)
{
    if (!is_entry(item)) {
        show(stdout, RED, "%s", kinds[item->kind]);
        show(stdout, PLAIN, " %s/%s: %s", visit->directory, item->file, item->problem);
        putchar('\n');
        return;
    }
    if (visit->entries == 1)
        printf("%-32s %-6s %-14s %-10s %-10s %-3s %-12s %6s %s\n", "KEY", "BY", "TARGET", "ENGINE",
               "LIBSECCOMP", "GEN", "TABLE", "BYTES", "USABLE");
    SCOPED char *target =
        text_of("%s%s%s", item->abi, item->enosys ? "+enosys" : "", item->narrow ? "+narrow" : "");
    show(stdout, PLAIN, "%s %-6s %-14s %-10s %-10s %-3u %-12s %6" PRIu64 " ", item->filter_key,
         kinds[item->kind], target, engine_name(item->engine),
         *item->libseccomp_version ? item->libseccomp_version : "-", item->generator_version,
         item->table_version, item->size);
    show(stdout, *item->problem ? YELLOW : PLAIN, "%s%s", *item->problem ? "no: " : "yes",
         item->problem);
    putchar('\n');
}

static void count_item(void *data, const struct scbpf_item *item)
{
    struct visit *visit = data;
    visit->entries += is_entry(item);
    visit->stale += is_entry(item) && *item->problem;
    visit->damaged += item->kind == SCBPF_ITEM_DAMAGED;
    visit->left_over += item->kind == SCBPF_ITEM_LEFT_OVER;
    visit->bytes += item->disk_size;
    const bool shown = visit->action == LIST || visit->action == PRUNE ||
                       (visit->action == VERIFY && !is_entry(item));
    if (shown && visit->items)
        put_item(visit->items, item);
    else if (shown)
        print_item(visit, item);
}

static void print_totals(const struct visit *visit)
{
    const char *verb = visit->action < PRUNE ? "" : visit->dry_run ? "would remove " : "removed ";
    show(stdout, BOLD, "%s %s: ", visit->store, visit->directory);
    printf("%s%zu %s (%zu stale), %zu damaged, %zu left over, %" PRIu64 " KiB\n", verb,
           visit->entries, plural(visit->entries, "entry", "entries"), visit->stale, visit->damaged,
           visit->left_over, (visit->bytes + 1023) / 1024);
}

static void put_totals(json_object *object, const struct visit *visit, const char *error)
{
    put_text(object, "store", visit->store);
    put_text(object, "directory", visit->directory);
    put_text(object, "error", error);
    put_number(object, "entries", visit->entries);
    put_number(object, "stale", visit->stale);
    put_number(object, "damaged", visit->damaged);
    put_number(object, "left_over", visit->left_over);
    put_number(object, "bytes", visit->bytes);
    put(object, "items", visit->items);
}

/* `usable` gets the number of entries that this build can use. */
static int visit_store(struct scbpf_context *context, enum scbpf_source store, enum action action,
                       const struct scbpf_prune *prune, json_object *stores, size_t *usable)
{
    struct visit visit = {action, prune->dry_run, source_name(store),
                          scbpf_store_dir(context, store), .items = NULL};
    if (!visit.directory)
        return EXIT_SUCCESS;
    visit.items = stores ? new_array() : NULL;
    int result;
    if (action == PRUNE)
        result = scbpf_store_prune(context, store, prune, count_item, &visit);
    else if (action == CLEAR && !prune->dry_run)
        result = scbpf_store_clear(context, store, count_item, &visit);
    else
        result = scbpf_store_list(context, store, count_item, &visit);
    const char *error = result < 0 ? scbpf_context_error(context) : NULL;
    if (stores)
        put_totals(append(stores, new_object()), &visit, error);
    else if (!error)
        print_totals(&visit);
    if (error)
        return complain("%s", error);
    *usable = visit.entries - visit.stale;
    return action == VERIFY && visit.damaged ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* A number, perhaps with one of `suffixes`, which scale it by `factors`. */
static bool parse_amount(const char *text, const char *suffixes, const uint32_t *factors,
                         uint64_t *amount)
{
    char *end;
    errno = 0;
    *amount = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || errno)
        return false;
    const char *suffix = *end && !end[1] ? strchr(suffixes, *end) : NULL;
    return !*end ||
           (suffix && !__builtin_mul_overflow(*amount, factors[suffix - suffixes], amount));
}

static int read_prune(const struct arguments *arguments, enum action action,
                      struct scbpf_prune *prune)
{
    static const uint32_t seconds[] = {1, 60, 3600, 86400, 604800};
    static const uint32_t bytes[] = {1 << 10, 1 << 10, 1 << 20, 1 << 30};
    const char *age = value_of(arguments, OPT_MAX_AGE);
    const char *size = value_of(arguments, OPT_MAX_SIZE);
    *prune = (struct scbpf_prune){.size = sizeof *prune,
                                  .stale = given(arguments, OPT_STALE) || (!age && !size),
                                  .dry_run = given(arguments, OPT_DRY_RUN)};
    if (action != PRUNE && (age || size || given(arguments, OPT_STALE)))
        return misuse(arguments, "--max-age, --max-size and --stale are for prune");
    if (age && !parse_amount(age, "smhdw", seconds, &prune->max_age))
        return misuse(arguments, "an age is a number and s, m, h, d or w, not \"%s\"", age);
    if (size && !parse_amount(size, "kKMG", bytes, &prune->max_size))
        return misuse(arguments, "a size is a number and perhaps K, M or G, not \"%s\"", size);
    if (age && given(arguments, OPT_SYSTEM)) {
        complain("a system store's entries have no age, so --max-age selects none of them");
        age = NULL;
        prune->max_age = 0;
    }
    /* To the library 0 means no limit; here it means that nothing stays. */
    if ((age && !prune->max_age) || (size && !prune->max_size))
        prune->max_size = 1;
    return 0;
}

static int cache(const struct arguments *arguments)
{
    const char *word = arguments->operands.items[0];
    enum action action = LIST;
    while (action < ACTION_COUNT && strcmp(actions[action], word) != 0)
        action++;
    if (action == ACTION_COUNT)
        return misuse(arguments, "cache takes %s, not \"%s\"", arguments->command->operands, word);
    SCOPED_SETUP setup;
    struct scbpf_prune prune;
    int status = open_setup(&setup, arguments);
    if (status || (status = read_prune(arguments, action, &prune)))
        return status;
    const bool system = given(arguments, OPT_SYSTEM);
    if (action >= PRUNE && !system && given(arguments, OPT_SYSTEM_DIR) &&
        !given(arguments, OPT_CACHE_DIR))
        return misuse(arguments, "%s changes a system store only with --system", word);

    json_object *result = given(arguments, OPT_JSON) ? new_object() : NULL;
    json_object *stores = result ? put(result, "stores", new_array()) : NULL;
    size_t usable = 0;
    if (system || action < PRUNE)
        status |= visit_store(setup.context, SCBPF_SOURCE_SYSTEM, action, &prune, stores, &usable);
    if (!system && !scbpf_store_dir(setup.context, SCBPF_SOURCE_CACHE))
        complain("there is no cache: it is turned off, or XDG_RUNTIME_DIR is not set");
    else if (!system)
        status |= visit_store(setup.context, SCBPF_SOURCE_CACHE, action, &prune, stores, &usable);
    /* This is an image build's check, so a store that can serve nothing must not pass. */
    if (system && action == VERIFY && !status && !usable)
        status = complain(
            "the system store has no usable entry: it is empty, missing or turned off, "
            "or was made with another version of LMDB, libseccomp or scbpf; warm it again");
    if (result)
        print_json(result);
    return status;
}

const struct command cache_command = {
    .name = "cache",
    .operands = "list|stats|verify|prune|clear",
    .summary = "Inspect or tidy the cache and the system store",
    .details =
        "list, stats and verify read both stores; verify exits 1 on damage, and with --system\n"
        "if no entry is usable. prune and clear change the cache alone, or with --system the\n"
        "system store. prune always removes damaged and left-over files, and stale entries too\n"
        "if it is given no limit.\n",
    .example = "scbpf cache prune --max-age 30d --dry-run",
    .options = WITH(MAX_AGE) | WITH(MAX_SIZE) | WITH(STALE) | WITH(DRY_RUN) | WITH(SYSTEM) |
               WITH(CACHE_DIR) | WITH(SYSTEM_DIR) | WITH(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = cache,
};
