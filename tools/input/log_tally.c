#include "input/log_tally.h"

#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "cli/terminal.h"

enum { MOST_DISTINCT = 4096 };

static bool count_call(const struct logged_call *call, void *data)
{
    struct log_tally *tally = data;
    if (!call->by_seccomp)
        return true;
    for (size_t i = 0; i < tally->count; i++) {
        struct logged_call *known = &tally->items[i];
        if (known->call.number == call->call.number &&
            known->call.audit_arch == call->call.audit_arch && known->target == call->target &&
            strcmp(known->action, call->action) == 0) {
            known->count += call->count;
            return true;
        }
    }
    if (tally->count == MOST_DISTINCT) {
        complain("the log has more than %d different records", MOST_DISTINCT);
        return false;
    }
    struct logged_call *added = &tally->items[tally->count++];
    *added = *call;
    added->known_args = 0;
    memset(added->call.args, 0, sizeof added->call.args);
    return true;
}

/* Insertion, since equal counts keep their order. */
static void sort_by_count(struct log_tally *tally)
{
    for (size_t i = 1; i < tally->count; i++) {
        const struct logged_call moved = tally->items[i];
        size_t place = i;
        for (; place && tally->items[place - 1].count < moved.count; place--)
            tally->items[place] = tally->items[place - 1];
        tally->items[place] = moved;
    }
}

bool tally_log(const char *text, const struct scbpf_abi *abi, struct log_tally *tally)
{
    const bool is_input = strcmp(text, "-") == 0;
    tally->items = need(calloc(MOST_DISTINCT, sizeof *tally->items));
    if (is_input)
        protect_input(stdin, "<stdin>");
    SCOPED char *copy = need(strdup(text));
    FILE *file = is_input ? stdin : need(fmemopen(copy, strlen(text) + 1, "r"));
    struct log_scan scan = {.abi = abi, .visit = count_call, .data = tally};
    const bool finished = scan_log(file, is_input ? "<stdin>" : "--record", &scan);
    if (!is_input)
        fclose(file);
    const bool has_none = finished && !tally->count && !scan.unreadable;
    if (has_none && is_input)
        complain("standard input has no seccomp record (type=1326 or type=SECCOMP), no line of the "
                 "operator's enricher and no SIGSYS under strace");
    else if (has_none)
        complain("cannot read the record: it lacks the arch= and syscall= of a seccomp record; for "
                 "a file, write --record - <FILE");
    tally->incomplete = scan.unreadable > 0;
    sort_by_count(tally);
    return finished && tally->count > 0;
}

void free_tally(struct log_tally *tally)
{
    free(tally->items);
}
