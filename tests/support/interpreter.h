/* Runs a program on one call, as the kernel would. It shares nothing with the library. */
#pragma once

#include <scbpf.h>

/* The program is in the byte order of `target`. Aborts on what the action cache cannot emulate. */
uint32_t interpret(const struct sock_fprog *program, const struct scbpf_abi *target,
                   const struct scbpf_call *call);
