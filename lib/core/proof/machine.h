/* Runs a program on one architecture value and number, and on all arguments at once. */
#pragma once

#include "bpf/program.h"
#include "proof/region.h"

/* An instruction, and what the accumulator holds there: the word of seccomp_data at `offset`,
 * masked. Only ld and `and` write the accumulator, so it never holds anything else. */
struct state {
    uint32_t pc, offset, mask;
};

/* A comparison of the number that the last run made before any fork, and at which a higher number
 * may turn off. Every call from that run's up to both of these comes there too. */
struct waypoint {
    uint32_t pc, mask;
    uint32_t last_arch, last_number;
};

enum { MOST_WAYPOINTS = 24 };

struct machine {
    struct bdds *bdds;
    const struct program *program;
    /* By pc, or NULL. A path that comes to one of these ends there, in scb_bdd_stop(pc). */
    const bool *stops;
    bool sketches; /* it joins forks with scb_bdd_sketch() */

    const struct sock_filter *code; /* in the host's byte order */
    VECTOR(struct fork) stack;
    struct finished *finished; /* by pc */
    uint32_t round;            /* entries of `finished` from other rounds are void */
    uint32_t arch, number;
    uint32_t last_arch, last_number;           /* calls up to these go the same way so far */
    struct waypoint trail[MOST_WAYPOINTS + 1]; /* and a spare place */
    size_t waypoints;
    bool forked;        /* in this run */
    bool read_the_call; /* a jump has tested the architecture or the number */
};

/* Adds to the counts that scb_bdds_order() takes. */
void scb_count_masks(const struct program *program, size_t masks[OPERAND_COUNT]);

/* The program must be valid, and hold only instructions that scb_analysable() accepts. */
int scb_machine_init(struct machine *machine, struct bdds *bdds, const struct program *program);

/* The `ask` of a subject. */
struct region scb_machine_run(void *self, uint32_t arch, uint32_t number);

/* Runs from one of the stops. False unless what happens there depends on the arguments alone. */
bool scb_machine_resume(struct machine *machine, uint32_t pc, bdd *verdicts);
