#include "node/enosys.h"

#include "audit/libc_table.h"
#include "comparison/phrase.h"
#include "comparison/targets.h"
#include "names/errnos.h"
#include "names/verdict.h"

static void add_call(void *calls, const struct scbpf_difference *difference)
{
    if (!difference->syscall)
        return;
    const uint32_t enosys = SECCOMP_RET_ERRNO | scb_enosys(abi_of(difference->abi));
    if (difference->verdicts[0] == enosys && leniency(difference->verdicts[1]) <= leniency(enosys))
        put(calls, difference->syscall, NULL);
}

/* The functions of the C library that turn to an older call only after ENOSYS from one of these. */
static json_object *functions_at_risk(json_object *calls)
{
    json_object *functions = new_object();
    for (size_t i = 0; i < scb_successor_count; i++) {
        const struct successor *row = &scb_successors[i];
        if (row->fallback != NO_FALLBACK &&
            json_object_object_get_ex(calls, scb_table_name(row->newer), NULL))
            put(functions, row->function, NULL);
    }
    return functions;
}

static void print_meaning(const struct words *calls, const struct words *functions, unsigned enosys)
{
    print_paragraph(YELLOW, "No longer ENOSYS, which tells a program to use an older call:", calls);
    if (functions->count)
        print_paragraph(PLAIN,
                        "  A recent C library then fails, where it fell back, in:", functions);
    else
        print_paragraph(PLAIN, "  glibc and musl are not known to depend on that for these.", NULL);
    SCOPED char *remedy = text_of(
        "  To keep ENOSYS, give these calls a rule with SCMP_ACT_ERRNO and errnoRet %u.", enosys);
    print_paragraph(PLAIN, remedy, NULL);
}

void explain_lost_enosys(const struct setup *setup, const struct scbpf_stack *before,
                         const struct scbpf_stack *after, json_object *json)
{
    SCOPED_JSON lost = new_object();
    must(scbpf_stack_diff(setup->context, before, after, 0, add_call, lost));
    SCOPED_JSON at_risk = functions_at_risk(lost);
    SCOPED_WORDS calls = sorted_keys(lost);
    SCOPED_WORDS functions = sorted_keys(at_risk);
    if (json) {
        json_object *member = put(json, "enosys_lost", new_object());
        put_words(member, "syscalls", &calls);
        put_words(member, "libc_functions", &functions);
    } else if (calls.count) {
        print_meaning(&calls, &functions, scb_enosys(abi_of(setup->abi)));
    }
}
