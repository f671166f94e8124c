/* Notes where libseccomp's program for each ABI departs from the policy. It changes no program. */
#include <errno.h>

#include "bpf/validate.h"
#include "engine/cost.h"
#include "engine/engine.h"
#include "engine/libseccomp.h"
#include "engine/portions.h"
#include "proof/machine.h"
#include "proof/meaning.h"

/* For all ABIs together. They keep engine checked within 100 ms of direct, even where libseccomp
 * takes twice the estimate. */
#define TIME_BUDGET MILLISECONDS(24)
enum { WORK_BUDGET = 100000 };

/* Of two for one syscall, on different ABIs, the later is reported. */
enum outcome { AGREES, UNKNOWN, TOO_COMPLEX, TOO_SLOW, UNSAFE, WRONG, OUTCOME_COUNT };

struct comparison {
    const struct policy *policy;
    uint64_t time_left;
    size_t work_left;
    uint8_t outcomes[TABLE_NAME_COUNT]; /* by index in the table of names */
};

/* The diagrams for one program, which its syscalls share until one of them runs out of work. */
struct prover {
    struct arena *arena;
    const struct policy *policy;
    const struct program *program;
    struct bdds bdds;
    struct machine machine;
    struct meaning meaning;
};

static int start_afresh(struct prover *prover)
{
    size_t masks[OPERAND_COUNT] = {0};
    scb_count_masks(prover->program, masks);
    scb_arena_free(prover->arena);
    TRY(scb_bdds_init(&prover->bdds, WORK_BUDGET, prover->arena));
    scb_bdds_order(&prover->bdds, masks);
    prover->meaning = (struct meaning){.bdds = &prover->bdds, .policy = prover->policy};
    return scb_machine_init(&prover->machine, &prover->bdds, prover->program);
}

/* Gives an outcome. A syscall may use half of the work that is left, so that a tangled one does
 * not hide the others. The walk through the program to its code is free. */
static int compare_syscall(struct comparison *comparison, struct prover *prover, uint32_t number)
{
    struct bdds *bdds = &prover->bdds;
    if (bdds->error)
        TRY(start_afresh(prover));
    const size_t walk = prover->program->length + 1;
    const size_t share = comparison->work_left / 2;
    bdds->steps = 0;
    bdds->step_limit = walk + share;
    const uint32_t arch = prover->program->abi->public.audit_arch;
    const bdd found = scb_machine_run(&prover->machine, arch, number).verdicts;
    const bdd wanted =
        bdds->error ? found : scb_meaning_ask(&prover->meaning, arch, number).verdicts;
    if (bdds->steps > walk)
        comparison->work_left -= bdds->steps < bdds->step_limit ? bdds->steps - walk : share;
    if (bdds->error)
        return bdds->error == -E2BIG ? TOO_COMPLEX : bdds->error;
    return found == wanted ? AGREES : WRONG;
}

static bool ignores_bits(const struct abi_policy *part, uint32_t slot)
{
    const struct rule_list list = scb_rules_of(part, slot);
    for (size_t i = 0; i < list.count; i++)
        for (uint32_t j = 0; j < list.rules[i].count; j++)
            if (compared_bits(&list.rules[i].conditions[j]) < abi_width(part->abi))
                return true;
    return false;
}

static int compare_syscalls(struct comparison *comparison, const struct portion *portion,
                            const struct program *program)
{
    static const uint8_t if_withheld[] = {[WITHHELD_UNKNOWN] = UNKNOWN,
                                          [WITHHELD_SHAPE] = UNSAFE,
                                          [WITHHELD_SIZE] = TOO_SLOW,
                                          [WITHHELD_REFUSED] = UNSAFE};
    SCOPED_ARENA arena = {0};
    struct prover prover = {.arena = &arena, .policy = comparison->policy, .program = program};
    TRY(start_afresh(&prover));
    const struct offers *offers = &portion->offers;
    const struct abi_policy *part = offers->part;
    for (const uint32_t *at = portion->slots.items;
         at < portion->slots.items + portion->slots.count; at++) {
        const uint32_t slot = *at;
        const struct table_row *row = &part->table.rows[slot];
        /* libseccomp knows nothing of the options enosys and narrow. */
        if (scb_unmatched(part, row->number, 0) || ignores_bits(part, slot))
            continue;
        const int outcome = offers->withheld[slot] == GIVEN
                                ? compare_syscall(comparison, &prover, row->number)
                                : if_withheld[offers->withheld[slot]];
        TRY(outcome);
        if (outcome > comparison->outcomes[row->name])
            comparison->outcomes[row->name] = (uint8_t)outcome;
    }
    return 0;
}

/* Offers fewer and fewer conditions, until libseccomp can do with this ABI's share of the time. */
static int offer_affordable(struct comparison *comparison, size_t index, struct arena *arena,
                            struct offers *offers)
{
    const uint64_t share = comparison->time_left / (comparison->policy->abi_count - index);
    for (size_t conditions = MOST_CONDITIONS;; conditions = offers->conditions * 2 / 3) {
        struct cost cost;
        TRY(scb_offer_rules(offers, comparison->policy, index, conditions, arena));
        TRY(scb_libseccomp_cost(offers, 1, share, &cost));
        if (cost.time <= share || !offers->conditions) {
            comparison->time_left -= cost.time < share ? cost.time : share;
            return 0;
        }
    }
}

/* -EOPNOTSUPP, with the reason in export->trouble, if libseccomp is of no use for this ABI. */
static int compare_abi(struct comparison *comparison, size_t index, struct export *export)
{
    const struct policy *policy = comparison->policy;
    if (abi_is_swapped(policy->abis[index].abi)) {
        scb_append(&export->trouble, "some releases export the other byte order wrongly");
        return -EOPNOTSUPP;
    }
    SCOPED_ARENA arena = {0};
    struct offers offers;
    TRY(offer_affordable(comparison, index, &arena, &offers));
    portion_list portions = {0};
    TRY(scb_cut_into_portions(&offers, &arena, &portions));
    for (struct portion *portion = portions.items; portion < portions.items + portions.count;
         portion++) {
        TRY(scb_libseccomp_export(&portion->offers, 1, policy->default_verdict, &arena, export));
        if (!scb_analysable(&export->program, &export->trouble))
            return -EOPNOTSUPP;
        TRY(compare_syscalls(comparison, portion, &export->program));
    }
    return 0;
}

static int note(const struct comparison *comparison, enum outcome outcome, struct report *findings)
{
    static const struct {
        enum code code;
        const char *says;
    } notes[OUTCOME_COUNT] = {
        [UNKNOWN] = {CODE_LIBSECCOMP_UNKNOWN, "does not know these syscalls, so they were not "
                                              "compared"},
        [TOO_COMPLEX] = {CODE_LIBSECCOMP_WITHHELD, "makes code for these syscalls that is too "
                                                   "complex to compare"},
        [TOO_SLOW] = {CODE_LIBSECCOMP_WITHHELD, "would take too long over these syscalls, so they "
                                                "were not compared"},
        [UNSAFE] = {CODE_LIBSECCOMP_WITHHELD, "refuses or may hang on the rules of these "
                                              "syscalls, so they were not compared"},
        [WRONG] = {CODE_LIBSECCOMP_CORRECTED, "gets these syscalls wrong, unlike scbpf's program"},
    };
    struct text names = {0};
    for (size_t i = 0; i < TABLE_NAME_COUNT; i++)
        if (comparison->outcomes[i] == outcome)
            scb_append(&names, "%s%s", names.length ? ", " : "", scb_table_name(i));
    if (!names.length)
        return 0;
    return scb_report(findings, notes[outcome].code, NULL, "libseccomp %s %s: %s",
                      scb_libseccomp_version_text(scb_libseccomp_version()).chars,
                      notes[outcome].says, names.chars);
}

int scb_compare_with_libseccomp(const struct policy *policy, struct report *findings,
                                struct report *mishaps)
{
    if (scb_libseccomp_version() == DROP_IN_VERSION)
        return scb_report(findings, CODE_LIBSECCOMP_UNUSED, NULL,
                          "nothing was compared with libseccomp: " ONLY_THE_DROP_IN);
    struct comparison comparison = {policy, TIME_BUDGET, WORK_BUDGET, {0}};
    for (size_t i = 0; i < policy->abi_count; i++) {
        struct export export = {0};
        const int result = compare_abi(&comparison, i, &export);
        if (result != -EOPNOTSUPP)
            TRY(result);
        else
            TRY(scb_report(export.by_mishap ? mishaps : findings, CODE_LIBSECCOMP_UNUSED, NULL,
                           "%s was not compared with libseccomp: %s",
                           policy->abis[i].abi->public.name, export.trouble.chars));
    }
    for (enum outcome outcome = WRONG; outcome > AGREES; outcome--)
        TRY(note(&comparison, outcome, findings));
    return 0;
}
