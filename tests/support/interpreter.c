#include "support/interpreter.h"

#include <endian.h>
#include <stdlib.h>

static uint32_t word_at(uint32_t offset, bool big_endian, const struct scbpf_call *call)
{
    if (offset < 8)
        return offset ? call->audit_arch : call->number;
    const uint64_t wide = offset < 16 ? call->instruction_pointer : call->args[offset / 8 - 2];
    return (uint32_t)((offset % 8 == 0) == big_endian ? wide >> 32 : wide);
}

uint32_t interpret(const struct sock_fprog *program, const struct scbpf_abi *target,
                   const struct scbpf_call *call)
{
    uint32_t a = 0;
    for (size_t pc = 0; pc < program->len; pc++) {
        const struct sock_filter *step = &program->filter[pc];
        const uint32_t k = target->big_endian ? be32toh(step->k) : le32toh(step->k);
        switch (target->big_endian ? be16toh(step->code) : le16toh(step->code)) {
        case BPF_LD | BPF_ABS:
            a = word_at(k, target->big_endian, call);
            break;
        case BPF_ALU | BPF_AND:
            a &= k;
            break;
        case BPF_JMP | BPF_JA:
            pc += k;
            break;
        case BPF_JMP | BPF_JEQ:
            pc += a == k ? step->jt : step->jf;
            break;
        case BPF_JMP | BPF_JGT:
            pc += a > k ? step->jt : step->jf;
            break;
        case BPF_JMP | BPF_JGE:
            pc += a >= k ? step->jt : step->jf;
            break;
        case BPF_JMP | BPF_JSET:
            pc += a & k ? step->jt : step->jf;
            break;
        case BPF_RET:
            return k;
        default:
            abort();
        }
    }
    abort();
}
