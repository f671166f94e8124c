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
    const struct subject *subjects = sweeper->subjects;
    struct region a = subjects[0].ask(subjects[0].self, arch, 0);
    struct region b = subjects[1].ask(subjects[1].self, arch, 0);
    for (uint32_t number = 0;;) {
        const uint32_t last = a.last_number < b.last_number ? a.last_number : b.last_number;
        narrow(last_arch, a.last_arch);
        narrow(last_arch, b.last_arch);
        if (!scb_bdds_work(sweeper->bdds, 1)) {
            *sweeper->reached = (struct culprit){scb_abi_of_call(arch, number), number};
            return sweeper->bdds->error;
        }
        if (a.verdicts != b.verdicts) {
            const struct disagreement found = {arch, arch, number, last, {a.verdicts, b.verdicts}};
            TRY(PUSH(sweeper->bdds->arena, &sweeper->found, found));
            scb_bdds_work(sweeper->bdds, 16);
        }
        if (last == UINT32_MAX)
            return 0;
        number = last + 1;
        if (number > a.last_number)
            a = subjects[0].ask(subjects[0].self, arch, number);
        if (number > b.last_number)
            b = subjects[1].ask(subjects[1].self, arch, number);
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
