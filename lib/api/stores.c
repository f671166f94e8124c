/* Looking after a store. */
#include "api/context.h"
#include "api/traits.h"
#include "base/sized.h"
#include "store/manage.h"

/* NULL unless `source` names a store that is turned on. */
static const struct store *store_of(const struct scbpf_context *context, enum scbpf_source source)
{
    if (!context || (source != SCBPF_SOURCE_CACHE && source != SCBPF_SOURCE_SYSTEM))
        return NULL;
    const struct stores *stores = &context->stores;
    const struct store *store = source == SCBPF_SOURCE_CACHE ? &stores->cache : &stores->system;
    return store->path ? store : NULL;
}

const char *scbpf_store_dir(const struct scbpf_context *context, enum scbpf_source store)
{
    const struct store *found = store_of(context, store);
    return found ? found->path : NULL;
}

static int scan(struct scbpf_context *context, enum scbpf_source source, struct selection selection,
                const struct scbpf_prune *prune, struct report *report)
{
    if (source != SCBPF_SOURCE_CACHE && source != SCBPF_SOURCE_SYSTEM)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL, "there is no store %d", (int)source);
    if (!selection.everything && READ_SIZED(&selection.prune, dry_run, prune) < 0)
        return FAIL(report, CODE_BAD_ARGUMENT, NULL,
                    "prune has a wrong size, or sets a member that this release lacks");
    const struct store *store = store_of(context, source);
    if (!store)
        return 0;
    const struct libseccomp_traits libseccomp = libseccomp_traits_for(SCBPF_ENGINE_LIBSECCOMP);
    return scb_store_scan(&context->stores, store, &selection, &libseccomp, report);
}

static int call(struct scbpf_context *context, enum scbpf_source source, struct selection selection,
                const struct scbpf_prune *prune)
{
    struct report report;
    TRY(scb_call_begin(context, &report));
    return scb_call_end(context, &report, scan(context, source, selection, prune, &report));
}

int scbpf_store_list(struct scbpf_context *context, enum scbpf_source store,
                     void (*each)(void *data, const struct scbpf_item *item), void *data)
{
    return call(context, store, (struct selection){true, {.dry_run = true}, each, data}, NULL);
}

int scbpf_store_prune(struct scbpf_context *context, enum scbpf_source store,
                      const struct scbpf_prune *prune,
                      void (*each)(void *data, const struct scbpf_item *item), void *data)
{
    return call(context, store, (struct selection){.each = each, .data = data}, prune);
}

int scbpf_store_clear(struct scbpf_context *context, enum scbpf_source store,
                      void (*each)(void *data, const struct scbpf_item *item), void *data)
{
    return call(context, store, (struct selection){.everything = true, .each = each, .data = data},
                NULL);
}
