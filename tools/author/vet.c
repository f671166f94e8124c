#include "author/vet.h"

#include "api/filter.h"
#include "author/meaning.h"
#include "comparison/phrase.h"
#include "report/diagnostics.h"
#include "report/printout.h"
#include "report/syscalls.h"
#include "stock/faults.h"

struct collector {
    objections found;
    struct input input;
    struct stock stock;
    const struct profile *profile; /* while the findings are about libseccomp's program */
    bool has_engine;
    struct arena *arena;
};

bool has_objection(objections list, const char *code, int name)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].name == name && has_code(&list.items[i], code))
            return true;
    return false;
}

static bool is_lacking(const struct collector *collector, int name)
{
    if (!collector->profile || name == NO_NAME || scb_multiplexed_find(name))
        return false;
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (collector->profile->abis >> abi->id & 1 && slot_of_index(abi, name) >= 0 &&
            stock_number(&collector->stock, abi, scb_table_name((uint32_t)name)) < 0)
            return true;
    return false;
}

static bool counts(const struct collector *collector, const struct objection *objection)
{
    if (has_code(objection, "software-ignores"))
        return collector->has_engine || !collector->input.document->template_key;
    if (has_code(objection, "runtime-stricter") && collector->stock.runtime.adds_stub)
        return false;
    return (objection->severity != SCBPF_NOTE || has_code(objection, "runtime-stricter")) &&
           !is_lacking(collector, objection->name) &&
           !has_objection(collector->found, objection->code, objection->name);
}

static void collect(void *data, const struct scbpf_diagnostic *diagnostic)
{
    struct collector *collector = data;
    SCOPED_ARENA scratch = {0};
    SCOPED_WORDS names = syscalls_of(&collector->input, diagnostic, &scratch);
    struct objection objection = {TAKE_TEXT(collector->arena, "%s", diagnostic->code),
                                  TAKE_TEXT(collector->arena, "%s", diagnostic->message),
                                  diagnostic->severity, NO_NAME};
    for (size_t i = 0; i < (names.count ? names.count : 1); i++) {
        objection.name = names.count ? scb_name_find(names.items[i]) : NO_NAME;
        if (counts(collector, &objection))
            must(PUSH(collector->arena, &collector->found, objection));
    }
}

static void collect_all(struct collector *collector, const struct scbpf_diagnostic *first)
{
    for (; first; first = first->next)
        collect(collector, first);
}

/* Gives the runtime's program, which lives in the arena; `program` stays if there is none. */
static void check_stock_filter(struct collector *collector, struct scbpf_context *context,
                               const struct profile *profile, struct scbpf_program *program,
                               struct arena *arena)
{
    struct report report = {.arena = arena};
    struct stock_filter filter;
    if (load_stock_filter(&collector->stock, profile, &filter, &report) == 0) {
        find_stock_faults(context, &collector->stock, profile, &filter, ALL_FAULTS, &report);
        collector->profile = profile;
        *program = filter.program;
    }
    collect_all(collector, report.first);
    collector->profile = NULL;
}

/* Says whether the profile is valid for the target. */
static bool examine(struct collector *collector, const struct setup *setup,
                    const struct scbpf_target *target, enum scrutiny scrutiny)
{
    SCOPED_FILTER filter = try_compile(setup, &collector->input, target);
    collect_all(collector,
                filter ? diagnostics_of(filter) : scbpf_context_diagnostics(setup->context));
    if (!filter)
        return false;
    SCOPED_ARENA arena = {0};
    struct profile profile = filter->profile;
    profile.reading = READING_REGISTERS;
    struct scbpf_program program = {filter->program.filter, size_of_program(filter)};
    check_stock_filter(collector, setup->context, &profile, &program, &arena);
    const struct scbpf_stack stack = {&profile.target->public, &program, 1};
    if (scrutiny == CHECK_AND_AUDIT && must(scb_audit_with_profile(setup->context, &stack, &profile,
                                                                   target, collect, collector)) < 0)
        collect_all(collector, scbpf_context_diagnostics(setup->context));
    return true;
}

objections vet(const struct setup *setup, const struct scbpf_target *target,
               const struct document *document, enum scrutiny scrutiny, struct arena *arena)
{
    SCOPED_ARENA scratch = {0};
    struct collector collector = {.input = written_input(document, &scratch),
                                  .has_engine = setup->engine.length > 0,
                                  .arena = arena};
    const struct runtime both[] = {runtime_named("crun"), runtime_named("runc")};
    const struct runtime *runtimes = setup->runtime_count ? setup->runtimes : both;
    struct scbpf_target own = *target;
    bool is_valid = false;
    for (size_t i = 0; i < (setup->runtime_count ? setup->runtime_count : COUNT_OF(both)); i++) {
        collector.stock = (struct stock){runtimes[i], &setup->libseccomp};
        own.software = TAKE_TEXT(&scratch, "%s%s%s", setup->engine.chars,
                                 collector.has_engine ? "," : "", runtimes[i].software);
        is_valid |= examine(&collector, setup, &own, scrutiny);
    }
    /* What the runtimes refuse must not hide the other findings. */
    own.software = NULL;
    if (!is_valid)
        examine(&collector, setup, &own, scrutiny);
    return collector.found;
}

const struct objection *first_gained(objections before, objections after)
{
    for (size_t i = 0; i < after.count; i++) {
        const struct objection *each = &after.items[i];
        if (each->severity != SCBPF_NOTE && !has_objection(before, each->code, each->name))
            return each;
    }
    return NULL;
}

bool guard_rules(struct document *document, const struct scbpf_target *target, struct arena *arena)
{
    if (is_named(document, NAME_lookup_dcookie))
        return false;
    const struct profile profile = profile_of(document, target, arena);
    append_verdict(document, NAME_lookup_dcookie, denial_unlike(&profile), arena);
    return true;
}

static size_t count_looser(objections list)
{
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        count += has_code(&list.items[i], "runtime-looser");
    return count;
}

bool guard_if_lost(struct document *document, objections *found, const struct setup *setup,
                   struct arena *arena)
{
    struct document guarded = *document;
    if (!count_looser(*found) || !guard_rules(&guarded, &setup->target, arena))
        return false;
    const objections left = vet(setup, &setup->target, &guarded, CHECK, arena);
    if (count_looser(left) >= count_looser(*found))
        return false;
    *document = guarded;
    *found = left;
    return true;
}

void remark_on_guard(struct publisher *publisher)
{
    remark(publisher, &(struct words){(const char *[]){"lookup_dcookie"}, 1},
           "a defunct call is also denied, or libseccomp would lose the other rules");
}

bool refuse_result(const struct objection *objection)
{
    complain("nothing is written, because the result would have this fault: %s [%s]",
             objection->message, objection->code);
    return false;
}

bool read_source(const struct setup *setup, const char *operand, struct subject *source)
{
    if (!read_profile(&source->input, setup->arguments, operand, 0))
        return false;
    source->name = source->input.name;
    struct scbpf_target target = setup->target;
    target.software = NULL;
    source->filter = try_compile(setup, &source->input, &target);
    if (source->filter)
        print_diagnostics(&source->input, NULL, SCBPF_WARNING);
    else
        report_failure(setup, &source->input);
    return source->filter != NULL;
}
