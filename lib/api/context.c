#include "api/context.h"

#include <stdlib.h>

#include "base/sized.h"
#include "text/node.h"

const char *scbpf_version(void)
{
    return SCBPF_VERSION;
}

/* A store's path is `base` and then `suffix`; an empty base turns the store off. */
struct location {
    const char *base;
    char
        suffix[8]; /* no pointer: the linker may put "" on a page that a hit has no other use for */
    bool named;    /* by the caller or the environment */
};

static struct location locate(const char *given, const char *variable, const char *built_in)
{
    const char *named = given ? given : secure_getenv(variable);
    return (struct location){named ? named : built_in, "", named != NULL};
}

/* Never the home directory: containers often mount it. */
static struct location locate_cache(const char *given)
{
    const struct location location = locate(given, "SCBPF_CACHE_DIR", BUILT_IN_CACHE_DIR);
    if (location.named)
        return location;
    const char *runtime = secure_getenv("XDG_RUNTIME_DIR");
    const bool has_runtime = runtime && runtime[0] == '/';
    if (geteuid() == 0 && !(has_runtime && scb_in_user_namespace()))
        return location;
    return (struct location){has_runtime ? runtime : "", "/scbpf", false};
}

static size_t size_of_path(struct location location)
{
    return strlen(location.base) + strlen(location.suffix) + 1;
}

static const char *write_path(char *path, struct location location)
{
    stpcpy(stpcpy(path, location.base), location.suffix);
    return *location.base ? path : NULL;
}

int scbpf_context_new(const struct scbpf_options *options, struct scbpf_context **context)
{
    if (!context)
        return -EINVAL;
    *context = NULL;
    struct scbpf_options wanted;
    TRY(READ_SIZED(&wanted, log_data, options));
    const struct location cache = locate_cache(wanted.cache_dir);
    const struct location system =
        locate(wanted.system_dir, "SCBPF_SYSTEM_DIR", BUILT_IN_SYSTEM_DIR);
    struct scbpf_context *made =
        calloc(1, sizeof *made + size_of_path(cache) + size_of_path(system));
    if (!made)
        return -ENOMEM;
    made->stores.cache = (struct store){.path = write_path(made->paths, cache),
                                        .source = SCBPF_SOURCE_CACHE,
                                        .make_parents = cache.named};
    made->stores.system =
        (struct store){.path = write_path(made->paths + size_of_path(cache), system),
                       .source = SCBPF_SOURCE_SYSTEM,
                       .make_parents = true,
                       .built_in = strcmp(system.base, BUILT_IN_SYSTEM_DIR) == 0};
    made->stores.log = wanted.log;
    made->stores.log_data = wanted.log_data;
    made->error = "";
    *context = made;
    return 0;
}

void scbpf_context_free(struct scbpf_context *context)
{
    if (context)
        scb_arena_free(&context->call);
    free(context);
}

const char *scbpf_context_error(const struct scbpf_context *context)
{
    return context ? context->error : "";
}

const struct scbpf_diagnostic *scbpf_context_diagnostics(const struct scbpf_context *context)
{
    return context ? context->diagnostics : NULL;
}

static void forget_call(struct scbpf_context *context)
{
    scb_arena_free(&context->call);
    context->diagnostics = NULL;
    context->error = "";
}

int scb_call_begin(struct scbpf_context *context, struct report *report)
{
    if (!context)
        return -EINVAL;
    if (context->busy)
        return -EBUSY;
    context->busy = true;
    forget_call(context);
    *report = (struct report){.arena = &context->call};
    return 0;
}

/* For a failure that came without a diagnostic. NULL if memory runs out. */
static const struct scbpf_diagnostic *describe_errno(struct scbpf_context *context, int result)
{
    struct report report = {.arena = &context->call};
    const int added = scb_report(&report, CODE_UNEXPECTED_FAILURE, NULL, "%s (errno %d)",
                                 scb_printable(strerror(-result)).chars, -result);
    return added == -ENOMEM ? NULL : report.first;
}

int scb_call_end(struct scbpf_context *context, struct report *report, int result)
{
    static const struct diagnostic out_of_memory = {
        .public = {NULL, SCBPF_ERROR, "out-of-memory", "$", "out of memory", "", 0, 0}};
    context->busy = false;
    if (result >= 0) {
        forget_call(context);
        return 0;
    }
    scb_locate(report);
    const struct scbpf_diagnostic *found = NULL;
    if (result != -ENOMEM)
        found = scb_first_error(report->first) ? report->first : describe_errno(context, result);
    context->diagnostics = found ? found : &out_of_memory.public;
    const struct scbpf_diagnostic *error = scb_first_error(context->diagnostics);
    const char *placed = NULL;
    if (error->path[1])
        placed = scb_format(&context->call, "%s: %s", error->path, error->message);
    else if (error->line)
        placed = scb_format(&context->call, "line %u, column %u: %s", error->line, error->column,
                            error->message);
    context->error = placed ? placed : error->message;
    return result;
}
