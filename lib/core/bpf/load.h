/* Hands a program to the kernel. Nothing here may allocate or take a lock. */
#pragma once

#include <linux/filter.h>
#include <stddef.h>
#include <stdint.h>

#define FLAG_TSYNC_ESRCH 0x10U

/* One seccomp(2) call with the kernel's flags: its result, or a negative errno. */
long scb_set_filter(uint32_t flags, const struct sock_fprog *program);

/* As scbpf_load(). */
int scb_load(const void *program, size_t size, uint32_t flags, int *listener);
