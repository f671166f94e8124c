/* The libseccomp that a stock runtime would call. */
#pragma once

#include <seccomp.h>

#include "base/text.h"
#include "cli/json.h"

/* None of these calls another public function, which the loader would take from the libseccomp that
 * the command itself links. */
#define LIBSECCOMP_FUNCTIONS(X)                                                                    \
    X(version)                                                                                     \
    X(api_set)                                                                                     \
    X(init)                                                                                        \
    X(attr_set)                                                                                    \
    X(arch_resolve_name)                                                                           \
    X(arch_native)                                                                                 \
    X(arch_add)                                                                                    \
    X(arch_remove)                                                                                 \
    X(syscall_resolve_name_arch)                                                                   \
    X(rule_add_array)                                                                              \
    X(export_bpf)

struct libseccomp {
#define X(name) __typeof__(seccomp_##name) *(name);
    LIBSECCOMP_FUNCTIONS(X)
#undef X
};

/* NULL is the machine's. Complains on failure. The library stays loaded. */
bool open_libseccomp(struct libseccomp *library, const char *file);

/* Such as "2.5.4", and where it was loaded from. */
struct text libseccomp_release(const struct libseccomp *library);
const char *libseccomp_file(const struct libseccomp *library);

/* Adds the member "libseccomp", which has both. */
void put_libseccomp(json_object *object, const struct libseccomp *library);
