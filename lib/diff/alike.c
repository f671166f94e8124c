#include "diff/alike.h"

struct side {
    struct subject exact;
    struct side *other;
    struct machine sketcher;
    uint32_t arch, number; /* where `sketch` starts */
    struct region sketch;
};

static struct region sketch_at(struct side *side, uint32_t arch, uint32_t number)
{
    const bool known = side->sketch.last_number && arch == side->arch && number >= side->number &&
                       number <= side->sketch.last_number;
    if (!known) {
        side->sketch = scb_machine_run(&side->sketcher, arch, number);
        side->arch = arch;
        side->number = number;
    }
    return side->sketch;
}

/* Gives no diagram where both sides have the same code. A plain verdict is always given, since its
 * region may reach past the other side's. */
static struct region ask_side(void *self, uint32_t arch, uint32_t number)
{
    struct side *side = self;
    struct region region = sketch_at(side, arch, number);
    if (scb_bdd_is_end(side->sketcher.bdds, region.verdicts))
        return region;
    const struct region other = sketch_at(side->other, arch, number);
    /* The exact machine takes the same jumps, so its region is the sketch's. */
    region.verdicts = region.verdicts == other.verdicts
                          ? BDD_NONE
                          : side->exact.ask(side->exact.self, arch, number).verdicts;
    narrow(&region.last_arch, other.last_arch);
    narrow(&region.last_number, other.last_number);
    return region;
}

int scb_skip_alike(const struct stack stacks[2], struct bdds *bdds, struct subject subjects[2])
{
    if (stacks[0].count > 1 || stacks[1].count > 1)
        return 0;
    struct side *sides = NEW(bdds->arena, struct side, 2);
    if (!sides)
        return -ENOMEM;
    for (size_t i = 0; i < 2; i++) {
        sides[i] = (struct side){.exact = subjects[i], .other = &sides[1 - i]};
        TRY(scb_machine_init(&sides[i].sketcher, bdds, stacks[i].programs));
        sides[i].sketcher.sketches = true;
        subjects[i] = (struct subject){ask_side, &sides[i]};
    }
    return 0;
}
