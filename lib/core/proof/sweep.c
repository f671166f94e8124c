#include <errno.h>

#include "proof/region.h"

struct sweeper {
    struct bdds *bdds;
    const struct subject *subjects;
    struct culprit *reached;
    VECTOR(struct disagreement) found;
};

/* Covers every number for one architecture value, and finds how far the answers hold. */
static int sweep_numbers(struct sweeper *sweeper, uint32_t arch, uint32_t *last_arch)
{
    struct region regions[2] = {0};
    for (uint32_t number = 0;;) {
        uint32_t last = UINT32_MAX;
        for (size_t i = 0; i < 2; i++) {
            if (number == 0 || number > regions[i].last_number)
                regions[i] = sweeper->subjects[i].ask(sweeper->subjects[i].self, arch, number);
            narrow(last_arch, regions[i].last_arch);
            narrow(&last, regions[i].last_number);
        }
        if (!scb_bdds_work(sweeper->bdds, 1)) {
            *sweeper->reached = (struct culprit){scb_abi_of_call(arch, number), number};
            return sweeper->bdds->error;
        }
        if (regions[0].verdicts != regions[1].verdicts) {
            const struct disagreement found = {
                arch, arch, number, last, {regions[0].verdicts, regions[1].verdicts}};
            TRY(PUSH(sweeper->bdds->arena, &sweeper->found, found));
            scb_bdds_work(sweeper->bdds, 16);
        }
        if (last == UINT32_MAX)
            return 0;
        number = last + 1;
    }
}

int scb_sweep(struct bdds *bdds, const struct subject subjects[2],
              int (*each)(void *data, const struct disagreement *found), void *data,
              struct culprit *reached)
{
    *reached = (struct culprit){0};
    struct sweeper sweeper = {bdds, subjects, reached, {0}};
    for (uint32_t arch = 0;;) {
        uint32_t last_arch = UINT32_MAX;
        sweeper.found.count = 0;
        TRY(sweep_numbers(&sweeper, arch, &last_arch));
        for (size_t i = 0; i < sweeper.found.count; i++) {
            sweeper.found.items[i].last_arch = last_arch;
            TRY(each(data, &sweeper.found.items[i]));
        }
        if (last_arch == UINT32_MAX)
            return bdds->error;
        arch = last_arch + 1;
    }
}
