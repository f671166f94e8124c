/* libseccomp's functions, from the real one or from the drop-in. */
#pragma once

#include <seccomp.h>
#include <stdbool.h>
#include <stddef.h>

/* What 2.6 added, for builds with an older header. */
#if SCMP_VER_MINOR < 6
int seccomp_export_bpf_mem(scmp_filter_ctx ctx, void *buf, size_t *len);
int seccomp_precompute(scmp_filter_ctx ctx);
int seccomp_transaction_start(scmp_filter_ctx ctx);
int seccomp_transaction_commit(scmp_filter_ctx ctx);
void seccomp_transaction_reject(scmp_filter_ctx ctx);
#endif

/* clang-format off */
#define FUNCTIONS(X) \
    X(api_set) X(init) X(reset) X(release) X(merge) X(attr_get) X(attr_set) X(arch_resolve_name) \
    X(arch_exist) X(arch_add) X(arch_remove) X(syscall_resolve_name) X(syscall_resolve_name_arch) \
    X(syscall_resolve_name_rewrite) X(syscall_resolve_num_arch) X(syscall_priority) \
    X(rule_add_array) X(rule_add_exact_array) X(export_bpf) X(export_bpf_mem) X(precompute) \
    X(transaction_start) X(transaction_commit) X(transaction_reject)
/* clang-format on */

/* A function that the library lacks is NULL. */
struct library {
#define X(name) __typeof__(seccomp_##name) *(name);
    FUNCTIONS(X)
#undef X
};

const struct library *real_library(void);
const struct library *drop_in_library(void);
