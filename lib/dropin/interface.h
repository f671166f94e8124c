/*
 * The binary interface of libseccomp 2.6: its numbers, structs and 37 functions. Programs use the
 * system's seccomp.h. This stands in for it here, where that may be older or absent.
 */
#pragma once

#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>

struct scmp_version {
    unsigned major, minor, micro;
};

struct scmp_arg_cmp {
    unsigned arg;
    unsigned op; /* an enum op, plus one */
    uint64_t datum_a, datum_b;
};

enum attribute {
    ATTRIBUTE_DEFAULT_ACTION = 1,
    ATTRIBUTE_FOREIGN_ACTION,
    ATTRIBUTE_NO_NEW_PRIVS,
    ATTRIBUTE_TSYNC,
    ATTRIBUTE_MINUS_ONE, /* rules may name syscall -1 */
    ATTRIBUTE_LOG,
    ATTRIBUTE_SPEC_ALLOW,
    ATTRIBUTE_OPTIMIZE,
    ATTRIBUTE_RAW_ERRORS,
    ATTRIBUTE_WAIT_KILLABLE,
    ATTRIBUTE_END
};

/* What a name resolves to that is no syscall. */
enum { UNKNOWN_NAME = -1 };

struct filter;

#pragma GCC visibility push(default)

const struct scmp_version *seccomp_version(void);
unsigned seccomp_api_get(void);
int seccomp_api_set(unsigned level);

struct filter *seccomp_init(uint32_t default_action);
int seccomp_reset(struct filter *filter, uint32_t default_action);
void seccomp_release(struct filter *filter);
int seccomp_merge(struct filter *filter, struct filter *other);
int seccomp_attr_get(const struct filter *filter, unsigned attribute, uint32_t *value);
int seccomp_attr_set(struct filter *filter, unsigned attribute, uint32_t value);

uint32_t seccomp_arch_resolve_name(const char *name);
uint32_t seccomp_arch_native(void);
int seccomp_arch_exist(const struct filter *filter, uint32_t token);
int seccomp_arch_add(struct filter *filter, uint32_t token);
int seccomp_arch_remove(struct filter *filter, uint32_t token);

int seccomp_syscall_resolve_name(const char *name);
int seccomp_syscall_resolve_name_arch(uint32_t token, const char *name);
int seccomp_syscall_resolve_name_rewrite(uint32_t token, const char *name);
char *seccomp_syscall_resolve_num_arch(uint32_t token, int number);

int seccomp_syscall_priority(struct filter *filter, int syscall, uint8_t priority);
int seccomp_rule_add(struct filter *filter, uint32_t action, int syscall, unsigned count, ...);
int seccomp_rule_add_exact(struct filter *filter, uint32_t action, int syscall, unsigned count,
                           ...);
int seccomp_rule_add_array(struct filter *filter, uint32_t action, int syscall, unsigned count,
                           const struct scmp_arg_cmp *args);
int seccomp_rule_add_exact_array(struct filter *filter, uint32_t action, int syscall,
                                 unsigned count, const struct scmp_arg_cmp *args);

int seccomp_transaction_start(struct filter *filter);
int seccomp_transaction_commit(struct filter *filter);
void seccomp_transaction_reject(struct filter *filter);

int seccomp_precompute(struct filter *filter);
int seccomp_load(struct filter *filter);
int seccomp_export_bpf(struct filter *filter, int fd);
int seccomp_export_bpf_mem(struct filter *filter, void *buffer, size_t *size);
int seccomp_export_pfc(const struct filter *filter, int fd);

int seccomp_notify_fd(const struct filter *filter);
int seccomp_notify_alloc(struct seccomp_notif **request, struct seccomp_notif_resp **response);
void seccomp_notify_free(struct seccomp_notif *request, struct seccomp_notif_resp *response);
int seccomp_notify_receive(int fd, struct seccomp_notif *request);
int seccomp_notify_respond(int fd, struct seccomp_notif_resp *response);
int seccomp_notify_id_valid(int fd, uint64_t id);

#pragma GCC visibility pop
