#include "emit/assembler.h"

#include <errno.h>

enum { REACH = UINT8_MAX, USUAL_LENGTH = 256 };

struct line {
    struct sock_filter instruction;
    uint16_t targets[2]; /* as they were asked for */
    uint16_t stand_in;   /* the latest line that does what this one does */
    uint16_t same_hash;  /* an earlier line, plus one */
};

static int make_room(struct assembler *assembler)
{
    if (assembler->lines.count == BPF_MAXINSNS)
        return -E2BIG;
    return RESERVE_AND_FREE(assembler->arena, &assembler->lines,
                            assembler->lines.count ? 1 : USUAL_LENGTH);
}

static label append(struct assembler *assembler, struct sock_filter instruction)
{
    if (!assembler->error)
        assembler->error = make_room(assembler);
    if (assembler->error)
        return 0;
    const label position = (label)assembler->lines.count++;
    assembler->lines.items[position] =
        (struct line){.instruction = instruction, .stand_in = (uint16_t)position};
    return position;
}

/* How many instructions a jump that is appended now must skip. */
static uint32_t distance(const struct assembler *assembler, label target)
{
    return (uint32_t)assembler->lines.count - 1 - assembler->lines.items[target].stand_in;
}

/* Appends one instruction that does what `target` does: a copy if possible, else a jump. */
static void add_stand_in(struct assembler *assembler, label target)
{
    struct sock_filter copy = assembler->lines.items[target].instruction;
    const uint32_t moved = (uint32_t)assembler->lines.count - target;
    const bool still_reaches = copy.jt + moved <= REACH && copy.jf + moved <= REACH;
    if (BPF_CLASS(copy.code) == BPF_JMP && still_reaches) {
        copy.jt = (uint8_t)(copy.jt + moved);
        copy.jf = (uint8_t)(copy.jf + moved);
    } else if (copy.code != RET) {
        copy = (struct sock_filter){.code = JA, .k = moved - 1};
    }
    const label position = append(assembler, copy);
    if (!assembler->error)
        assembler->lines.items[target].stand_in = (uint16_t)position;
}

static void place_next(struct assembler *assembler, label target)
{
    if (distance(assembler, target) > 0)
        add_stand_in(assembler, target);
}

/* Gives a jump its distances. A stand-in for one target can push the other out of reach. */
static void aim(struct assembler *assembler, struct sock_filter *jump, label taken, label not_taken)
{
    while (!assembler->error) {
        if (distance(assembler, taken) > REACH)
            add_stand_in(assembler, taken);
        else if (distance(assembler, not_taken) > REACH)
            add_stand_in(assembler, not_taken);
        else
            break;
    }
    jump->jt = (uint8_t)distance(assembler, taken);
    jump->jf = (uint8_t)distance(assembler, not_taken);
}

/* An instruction that is no jump goes on to `taken`, unless it returns. */
static label add_line(struct assembler *assembler, struct sock_filter instruction, label taken,
                      label not_taken)
{
    if (assembler->error)
        return 0;
    const uint32_t hash =
        (instruction.k + instruction.code * 31U + taken * 8191U + not_taken * 131U) * 0x9e3779b1U;
    uint16_t *bucket = &assembler->shared[(hash >> 16) % COUNT_OF(assembler->shared)];
    for (uint16_t at = *bucket; at; at = assembler->lines.items[at - 1].same_hash) {
        const struct line *line = &assembler->lines.items[at - 1];
        if (line->instruction.code == instruction.code && line->instruction.k == instruction.k &&
            line->targets[0] == taken && line->targets[1] == not_taken)
            return at - 1U;
    }

    if (BPF_CLASS(instruction.code) == BPF_JMP)
        aim(assembler, &instruction, taken, not_taken);
    else if (instruction.code != RET)
        place_next(assembler, taken);
    const label position = append(assembler, instruction);
    if (assembler->error)
        return 0;
    assembler->lines.items[position] = (struct line){
        instruction, {(uint16_t)taken, (uint16_t)not_taken}, (uint16_t)position, *bucket};
    *bucket = (uint16_t)(position + 1);
    return position;
}

label scb_asm_return(struct assembler *assembler, uint32_t verdict)
{
    return add_line(assembler, (struct sock_filter){.code = RET, .k = verdict}, 0, 0);
}

label scb_asm_step(struct assembler *assembler, uint16_t code, uint32_t k, label next)
{
    return add_line(assembler, (struct sock_filter){.code = code, .k = k}, next, 0);
}

label scb_asm_branch(struct assembler *assembler, uint16_t code, uint32_t k, label taken,
                     label not_taken)
{
    return add_line(assembler, (struct sock_filter){.code = code, .k = k}, taken, not_taken);
}

label scb_asm_landmark(struct assembler *assembler, uint32_t offset, label next)
{
    if (!assembler->error)
        place_next(assembler, next);
    return append(assembler, (struct sock_filter){.code = LD, .k = offset});
}

int scb_asm_finish(struct assembler *assembler, label entry, const struct abi *abi,
                   struct arena *arena, struct program *program)
{
    if (!assembler->error)
        place_next(assembler, entry);
    TRY(assembler->error);
    const size_t length = assembler->lines.count;
    struct sock_filter *code = NEW(arena, struct sock_filter, length);
    if (!code)
        return -ENOMEM;
    for (size_t pc = 0; pc < length; pc++)
        code[pc] = in_order_of(abi, assembler->lines.items[length - 1 - pc].instruction);
    *program = (struct program){code, length, abi};
    return 0;
}
