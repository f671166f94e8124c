#include "comparison/drift.h"

#include "api/filter.h"
#include "cli/terminal.h"

static void note_difference(void *differs, const struct scbpf_difference *difference)
{
    (void)difference;
    *(bool *)differs = true;
}

static bool runs_filter_of(const struct setup *setup, const struct stock *stock,
                           const struct subject *profile, const struct subject *process)
{
    SCOPED_ARENA arena = {0};
    struct report refusal = {.arena = &arena};
    struct stock_filter filter;
    if (load_stock_filter(stock, &profile->filter->profile, &filter, &refusal) < 0)
        return false;
    bool differs = false;
    const struct scbpf_stack stack = {setup->abi, &filter.program, 1};
    const int result = scbpf_stack_diff(setup->context, &stack, &process->stack,
                                        SCBPF_DIFF_RUNNABLE, note_difference, &differs);
    return result == 0 && !differs;
}

void mention_runtime(const struct setup *setup, const struct subject *profile,
                     const struct subject *process)
{
    /* One for each way of making a filter. */
    static const char *const names[] = {"crun", "runc", "runc-1.1.13", "runc-1.1"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct stock stock = {runtime_named(names[i]), &setup->libseccomp};
        if (runs_filter_of(setup, &stock, profile, process)) {
            complain("%s does run this profile, as %s loads it with libseccomp %s; see --for %s",
                     process->name, names[i], libseccomp_release(stock.library).chars, names[i]);
            return;
        }
    }
}
