/* Syscalls and their arguments, as people write them. */
#pragma once

#include <scbpf.h>
#include <stdio.h>

/* Reads a number that fits seccomp_data.nr; -1 is one. */
bool parse_syscall_number(const char *text, uint32_t *number);

/* Says that `abi`, or every ABI if it is NULL, lacks a name, and what may be meant. */
int complain_of_name(const struct scbpf_abi *abi, const char *name);

/* Such as "socket(40 AF_VSOCK, 1)", with at least `least` arguments. The caller frees it. */
char *call_text(const char *name, const struct scbpf_call *call, size_t least);

void show_verdict(FILE *stream, const struct scbpf_abi *abi, uint32_t verdict, int width);
