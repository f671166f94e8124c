/* Lifts libseccomp's program for each ABI, and notes where it departs from the policy. */
#include <errno.h>

#include "base/limits.h"
#include "bpf/validate.h"
#include "engine/engine.h"
#include "engine/libseccomp.h"
#include "graph/lift.h"
#include "proof/machine.h"
#include "proof/meaning.h"

/* For each ABI. libseccomp's time grows with the square of this, and lifting recurses on it. */
enum { CONDITION_BUDGET = 192 };

enum outcome { AGREES, UNKNOWN, WITHHELD, WRONG };

struct checker {
    struct graph *graph;
    const struct policy *policy;
    uint8_t outcomes[TABLE_NAME_COUNT]; /* by index in the table of names */
};

/* Graphs that test different masks of one word can differ and still agree on every call. */
static int is_wrong(const struct checker *checker, const struct program *program, uint32_t number,
                    bool *wrong)
{
    SCOPED_ARENA arena = {0};
    struct bdds bdds;
    struct machine machine;
    TRY(scb_bdds_init(&bdds, LIMIT_LINT_WORK, &arena));
    TRY(scb_machine_init(&machine, &bdds, program));
    struct meaning meaning = {.bdds = &bdds, .policy = checker->policy};
    const uint32_t arch = program->abi->public.audit_arch;
    const bdd wanted = scb_meaning_ask(&meaning, arch, number).verdicts;
    *wrong = scb_machine_run(&machine, arch, number).verdicts != wanted && !bdds.error;
    return bdds.error == -ENOMEM ? -ENOMEM : 0;
}

static int compare_bodies(struct checker *checker, size_t index, const struct export *export,
                          const node_id *lifted, const node_id *bodies)
{
    const struct abi_policy *part = &checker->policy->abis[index];
    const struct syscall_table table = part->table;
    for (uint32_t slot = 0; slot < table.count; slot++) {
        uint8_t *outcome = &checker->outcomes[table.rows[slot].name];
        const uint8_t withheld = export->withheld[index][slot];
        /* Equal graphs are one node, so this is where libseccomp is right. */
        if (lifted[slot] == bodies[slot])
            continue;
        /* libseccomp knows nothing of the enosys option. */
        if (scb_unmatched(part, table.rows[slot].number, 0))
            continue;
        bool wrong = false;
        if (withheld == GIVEN)
            TRY(is_wrong(checker, &export->program, table.rows[slot].number, &wrong));
        if (wrong)
            *outcome = WRONG;
        else if (withheld != GIVEN && *outcome == AGREES)
            *outcome = withheld == WITHHELD_UNKNOWN ? UNKNOWN : WITHHELD;
    }
    return 0;
}

/* -EOPNOTSUPP, with the reason in export->trouble, if libseccomp is of no use for this ABI. */
static int check_abi(struct checker *checker, size_t index, const node_id *bodies,
                     struct export *export)
{
    struct graph *graph = checker->graph;
    const struct abi_policy *part = &checker->policy->abis[index];
    if (abi_is_swapped(part->abi)) {
        scb_append(&export->trouble, "some releases export the other byte order wrongly");
        return -EOPNOTSUPP;
    }
    TRY(scb_libseccomp_export(checker->policy, index, 1, CONDITION_BUDGET, graph->arena, export));
    if (!scb_analysable(&export->program, &export->trouble))
        return -EOPNOTSUPP;
    node_id *lifted = NEW(graph->arena, node_id, part->table.count);
    if (!lifted)
        return -ENOMEM;
    graph->steps = 0;
    const int result = scb_lift(graph, &export->program, lifted);
    if (result == 0 || result == -ENOMEM)
        return result ? result : compare_bodies(checker, index, export, lifted, bodies);
    graph->error = 0;
    scb_append(&export->trouble, "its program is too complex to lift");
    return -EOPNOTSUPP;
}

static int note(const struct checker *checker, enum outcome outcome, enum code code,
                const char *what, struct report *findings)
{
    struct text names = {0};
    for (size_t i = 0; i < TABLE_NAME_COUNT; i++)
        if (checker->outcomes[i] == outcome)
            scb_append(&names, "%s%s", names.length ? ", " : "", scb_table_name(i));
    if (!names.length)
        return 0;
    return scb_report(findings, code, NULL, "libseccomp %s %s, so scbpf compiled them itself: %s",
                      scb_libseccomp_version_text(scb_libseccomp_version()).chars, what,
                      names.chars);
}

int scb_check_libseccomp(struct graph *graph, const struct policy *policy,
                         const struct bodies *bodies, struct report *findings,
                         struct report *mishaps)
{
    struct checker checker = {graph, policy, {0}};
    for (size_t i = 0; i < policy->abi_count; i++) {
        struct export export = {0};
        const int result = check_abi(&checker, i, bodies->of[i], &export);
        if (result != -EOPNOTSUPP)
            TRY(result);
        else
            TRY(scb_report(export.by_mishap ? mishaps : findings, CODE_LIBSECCOMP_UNUSED, NULL,
                           "%s was compiled without libseccomp: %s",
                           policy->abis[i].abi->public.name, export.trouble.chars));
    }
    TRY(note(&checker, WRONG, CODE_LIBSECCOMP_CORRECTED, "gets these syscalls wrong", findings));
    TRY(note(&checker, UNKNOWN, CODE_LIBSECCOMP_UNKNOWN, "does not know these syscalls", findings));
    return note(&checker, WITHHELD, CODE_LIBSECCOMP_WITHHELD,
                "cannot safely be given the rules of these syscalls", findings);
}
