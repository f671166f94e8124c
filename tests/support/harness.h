/* What every Check suite shares. Each test runs in a process and a scratch directory of its own. */
#pragma once

#include <check.h>
#include <errno.h>
#include <linux/seccomp.h>
#include <scbpf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/interpreter.h"
#include "support/oci.h"
#include "support/scratch.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define EXAMPLE_PROFILE SOURCE_DIR "/docs/examples/profile.json"

#define ALLOW SECCOMP_RET_ALLOW
#define KILL SECCOMP_RET_KILL_THREAD
#define ERRNO(number) (SECCOMP_RET_ERRNO | (number))

/* Each suite defines this. The harness has main(). */
void add_tests(TCase *tests);

/* Prints the reason and ends the whole suite as skipped. Call it from add_tests(). */
_Noreturn void skip_suite(const char *reason);

/* Returns `possible`. If it is false, prints why add_tests() leaves tests out; then the suite ends
 * as skipped, unless one of the others fails. */
bool runs_if(bool possible, const char *otherwise);

/* A path in the test's scratch directory. */
char *scratch(const char *name);

/* JSON written with ' for ". */
char *json(const char *text);

/* The harness frees the contexts and filters that these return. "" turns a store off. */
struct scbpf_context *context_with(const char *cache_dir, const char *system_dir);
struct scbpf_filter *compile_in(struct scbpf_context *context, const char *text,
                                const struct scbpf_target *target);
struct scbpf_filter *compile_structs(struct scbpf_context *context,
                                     const struct scbpf_profile *profile,
                                     const struct scbpf_target *target);
struct scbpf_filter *compile(const char *text, const struct scbpf_target *target); /* no store */

#define TARGET(...) (&(const struct scbpf_target){.size = sizeof(struct scbpf_target), __VA_ARGS__})

/* The interpreter's verdict on a call by name. `abi` NULL is the filter's own. */
uint32_t verdict_with(const struct scbpf_filter *filter, const char *abi, const char *syscall,
                      const uint64_t args[6]);
#define VERDICT(filter, abi, syscall, ...)                                                         \
    verdict_with(filter, abi, syscall, (uint64_t[6]){__VA_ARGS__})

bool same_program(const struct scbpf_filter *a, const struct scbpf_filter *b);

/* The filter's first diagnostic with this code, or NULL. */
const struct scbpf_diagnostic *diagnostic_of(struct scbpf_filter *filter, const char *code);
