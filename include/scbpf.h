/* SPDX-License-Identifier: MIT */
/*
 * scbpf: compile an OCI seccomp profile to a proved BPF filter once, then serve it from a cache.
 *
 * A runtime calls scbpf_context_new(), scbpf_compile() or scbpf_compile_json(), and
 * scbpf_filter_load(). All that it may need comes before the section "Names".
 *
 * Results: a function that returns int returns 0 or a negative errno. After a failure of one that
 * takes a context, scbpf_context_error() says why. The errnos are:
 *
 *   -EINVAL      a bad profile, program or argument; or a warning under `strict`
 *   -E2BIG       input past a documented limit, or a program too long for the kernel
 *   -EOPNOTSUPP  the engine or the store cannot serve this target or profile
 *   -EPROTO      the proof rejected the program (a bug in scbpf: please report it)
 *   -ENOMEM      out of memory
 *   -EIO         a store cannot be read or written (never from compiling)
 *   -ENOSPC      a system store is full
 *   -EBUSY       a callback used the context that called it; use another one there
 *
 * Loading has errnos of its own: see scbpf_load().
 *
 * Growth: structs that you pass begin with `size`. Set it to sizeof the struct and zero what you
 * do not use; a NULL pointer means all defaults. A size of 0 means the struct as it was in 1.0.0:
 * members added since are not read. Structs that the library hands out may gain members at the
 * end: read them through the pointer that you were given.
 *
 * Threads: the library has no global state. A context, and a warm batch with its context, belongs
 * to one thread at a time; contexts are cheap, so make one for each thread. Any number of threads
 * and processes may share stores, options, targets and profiles. A filter may be read by many
 * threads at once, except that the first successful scbpf_filter_diagnostics() on it must not run
 * beside another.
 *
 * Fork: compiling is not safe in the child of a threaded program. It allocates, and calls
 * libraries whose locks another thread may have held. Compile before fork, and load after it.
 *
 * The library never prints, exits or forks. No descriptor, mapping or thread outlives a call.
 */
#ifndef SCBPF_H
#define SCBPF_H

#include <linux/filter.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The version of this header. */
#define SCBPF_VERSION "1.2.0"

/* The longest JSON text that the library reads, in bytes. */
#define SCBPF_JSON_LIMIT 2097152

/* The version of the library in use, such as "1.0.0". */
const char *scbpf_version(void);

/* ---- Diagnostics ---- */

enum scbpf_severity {
    SCBPF_NOTE = 0,    /* nothing for the profile's author to fix */
    SCBPF_WARNING = 1, /* the filter may not be what its author meant */
    SCBPF_ERROR = 2    /* no filter was made */
};

/* Every string is printable ASCII: other bytes of the input appear as \xNN. None is NULL. */
struct scbpf_diagnostic {
    const struct scbpf_diagnostic *next;
    enum scbpf_severity severity;
    const char *code;    /* permanent, such as "dead-rule" */
    const char *path;    /* JSON path, such as "$.syscalls[3].names[0]"; "$" is the whole input */
    const char *message; /* what is wrong and what will happen */
    const char *remedy;  /* how to fix it; empty if there is nothing to do */
    uint32_t line;       /* in the JSON text, from 1; 0 if it has no place there */
    uint32_t column;
};

/* ---- Contexts ---- */

struct scbpf_context;

enum scbpf_log_level {
    SCBPF_LOG_TRACE = 0,  /* each look-up and write, and why it missed */
    SCBPF_LOG_TROUBLE = 1 /* a store was ignored, damaged or could not be written */
};

struct scbpf_options {
    size_t size;
    /* For both, "" means none. NULL means SCBPF_CACHE_DIR or SCBPF_SYSTEM_DIR, read with
     * secure_getenv(), or else the built-in path that scbpf(1) names. */
    const char *cache_dir;
    const char *system_dir;
    /* Called on the caller's thread. The message lasts until it returns. */
    void (*log)(void *data, enum scbpf_log_level level, const char *message);
    void *log_data;
};

/* Makes a context. It copies what it needs from `options` and opens no store. */
int scbpf_context_new(const struct scbpf_options *options, struct scbpf_context **context);

/* Frees a context, or nothing if NULL. Filters made with it stay valid. */
void scbpf_context_free(struct scbpf_context *context);

/* Why the last call failed, as one line; "" if it did not. Lasts until the context's next call. */
const char *scbpf_context_error(const struct scbpf_context *context);

/* All that the last call found, if it failed; otherwise NULL. Lasts as the error text does. */
const struct scbpf_diagnostic *scbpf_context_diagnostics(const struct scbpf_context *context);

/* ---- Compiling ---- */

enum scbpf_engine {
    /* scbpf's own program, proved. Past scbpf's limits of length or work, libseccomp's program, if
     * the proof accepts it. */
    SCBPF_ENGINE_CHECKED = 0,
    /* The same with no fall-back, so it never calls libseccomp: the one for runtimes. */
    SCBPF_ENGINE_DIRECT = 1,
    /* libseccomp's bytes, with a warning where they are wrong. */
    SCBPF_ENGINE_LIBSECCOMP = 2
};

struct scbpf_target {
    size_t size;
    const char *abi; /* NULL: the library's own */
    /* These two only select the rules of a Docker or Podman template. */
    const char *const *capabilities; /* ends with NULL; NULL: the bounding set, or Docker's 14 */
    const char *kernel;              /* such as "6.1"; NULL: the running kernel */
    enum scbpf_engine engine;
    bool enosys; /* syscalls newer than any in the profile fail with ENOSYS, as in runc */
    bool strict; /* warnings are errors */
    /* Since 1.1. What will receive the profile: a container engine, a runtime, or one of each, as
     * in "podman,crun". A JSON text is read as they read it; structs are taken as they are.
     * NULL: none in particular. */
    const char *software;
    bool narrow; /* since 1.1: compare only the bits of an argument that the kernel reads */
};

/* Checks a target by itself, to tell a bad setting from a bad profile. Compiling checks it too. */
int scbpf_target_check(struct scbpf_context *context, const struct scbpf_target *target);

/* A condition of a rule. It never grows. */
struct scbpf_arg {
    uint32_t index;
    const char *op; /* such as "SCMP_CMP_EQ" */
    uint64_t value;
    uint64_t value_two;
};

/* An element of a profile's `syscalls`. It never grows. */
struct scbpf_rule {
    const char *const *names;
    size_t name_count;
    const char *action; /* such as "SCMP_ACT_ALLOW" */
    const struct scbpf_arg *args;
    size_t arg_count;
    uint32_t errno_ret;
    bool has_errno_ret; /* false: EPERM */
};

/* Mirrors the OCI seccomp object, with its strings. */
struct scbpf_profile {
    size_t size;
    const char *default_action;
    uint32_t default_errno_ret;
    bool has_default_errno_ret;
    bool has_flags; /* tells an empty list (no flags) from an absent one (SPEC_ALLOW) */
    const char *const *flags;
    size_t flag_count;
    const char *const *architectures;
    size_t architecture_count;
    const struct scbpf_rule *syscalls;
    size_t syscall_count;
    const char *listener_path; /* these two may be NULL */
    const char *listener_metadata;
};

struct scbpf_filter;

/* Gives the filter for an OCI profile, a Docker or Podman template, a bundle's config.json or a
 * Kubernetes SeccompProfile. It looks in the system store and the cache, and on a miss compiles,
 * proves and stores. Trouble with a store is never a failure. The caller frees the filter, which
 * keeps no pointer into the arguments. On failure *filter is NULL. */
int scbpf_compile_json(struct scbpf_context *context, const char *json, size_t length,
                       const struct scbpf_target *target, struct scbpf_filter **filter);

/* The same for a profile that is already parsed: the same key and the same program. */
int scbpf_compile(struct scbpf_context *context, const struct scbpf_profile *profile,
                  const struct scbpf_target *target, struct scbpf_filter **filter);

/* ---- Filters: what these return lasts until the filter is freed ---- */

enum scbpf_source { SCBPF_SOURCE_COMPILED = 0, SCBPF_SOURCE_CACHE = 1, SCBPF_SOURCE_SYSTEM = 2 };

/* Frees a filter, or nothing if NULL. */
void scbpf_filter_free(struct scbpf_filter *filter);

/* The program. Its instructions are in the target's byte order. */
const struct sock_fprog *scbpf_filter_program(const struct scbpf_filter *filter);

/* The target that it was compiled for. */
const struct scbpf_abi *scbpf_filter_abi(const struct scbpf_filter *filter);

/* The key of the profile's meaning, as 32 hexadecimal digits. */
const char *scbpf_filter_key(const struct scbpf_filter *filter);

/* Where the program came from. */
enum scbpf_source scbpf_filter_source(const struct scbpf_filter *filter);

/* The SCBPF_FLAG_* bits to load it with: the profile's, and NEW_LISTENER if it can notify. */
uint32_t scbpf_filter_flags(const struct scbpf_filter *filter);

/* The profile's listenerPath and listenerMetadata, or NULL. */
const char *scbpf_filter_listener_path(const struct scbpf_filter *filter);
const char *scbpf_filter_listener_metadata(const struct scbpf_filter *filter);

/* Gives the first warning or note, or NULL: the same after a hit as after a miss, apart from notes
 * of cache trouble. They may be worked out on the first call, so it can fail with -ENOMEM. */
int scbpf_filter_diagnostics(struct scbpf_filter *filter, const struct scbpf_diagnostic **first);

/* ---- Loading: these allocate nothing and are safe between fork and exec ---- */

/* The kernel's SECCOMP_FILTER_FLAG_* values, for builds whose kernel headers lack some. */
#define SCBPF_FLAG_TSYNC 0x01U              /* filter all threads */
#define SCBPF_FLAG_LOG 0x02U                /* log every action but ALLOW */
#define SCBPF_FLAG_SPEC_ALLOW 0x04U         /* no Speculative Store Bypass mitigation */
#define SCBPF_FLAG_NEW_LISTENER 0x08U       /* make a descriptor for notifications */
#define SCBPF_FLAG_WAIT_KILLABLE_RECV 0x20U /* only a fatal signal interrupts a received call */
/* scbpf's own: set no_new_privs first. */
#define SCBPF_FLAG_NO_NEW_PRIVS 0x80000000U

/* The kernel's ENOTSUPP, which <errno.h> lacks. */
#define SCBPF_EJITLIMIT 524

/*
 * Installs `size` bytes of program on the calling thread, or with TSYNC on all threads. With
 * NEW_LISTENER, `listener` must not be NULL and receives a close-on-exec descriptor that the caller
 * closes; otherwise it receives -1, and may be NULL. TSYNC with a listener takes Linux 5.7.
 * WAIT_KILLABLE_RECV is ignored without one. Another process may have compiled the program. After
 * the filter is in place, no further syscall is made. Failures:
 *
 *   -EACCES           neither no_new_privs nor CAP_SYS_ADMIN
 *   -EOPNOTSUPP       the kernel lacks one of the flags
 *   -ESRCH            with TSYNC, another thread has a filter that this one lacks
 *   -EBUSY            an earlier filter already has a listener
 *   -SCBPF_EJITLIMIT  the kernel has no JIT memory left
 *   -EINVAL           a malformed program or a bad argument
 *
 * and whatever else seccomp(2) gives.
 */
int scbpf_load(const void *program, size_t size, uint32_t flags, int *listener);

/* Loads a filter with its own flags and `more_flags`; -ENOEXEC if it is for another ABI. */
int scbpf_filter_load(const struct scbpf_filter *filter, uint32_t more_flags, int *listener);

/* What a failure to load means, as a string that is never freed. */
const char *scbpf_load_error(int result);

/* A runtime needs nothing below this line. The rest is for tools. */

/* ---- Names ---- */

/* Owned by the library and never freed; pointers to the same ABI are equal. */
struct scbpf_abi {
    const char *name;    /* as in libseccomp, such as "x86_64" */
    uint32_t audit_arch; /* seccomp_data.arch */
    uint32_t bits;       /* of an argument: 32 or 64 */
    bool big_endian;
};

/* The ABI of a name such as "aarch64", "arm64" or "SCMP_ARCH_AARCH64", or NULL if there is none.
 * A NULL name gives the ABI that the library was built for. */
const struct scbpf_abi *scbpf_abi_find(const char *name);

/* The ABIs one by one, from index 0; NULL after the last. */
const struct scbpf_abi *scbpf_abi_at(size_t index);

/* The ABI that a call belongs to, or NULL. The number tells x32 from x86_64. */
const struct scbpf_abi *scbpf_abi_of_call(uint32_t audit_arch, uint32_t number);

/* Whether one kernel can run both, as it can x86_64 and x86. False if either is NULL. */
bool scbpf_abi_related(const struct scbpf_abi *a, const struct scbpf_abi *b);

/* Looks a syscall up by name; -ENOENT if the ABI lacks it. */
int scbpf_syscall_number(const struct scbpf_abi *abi, const char *name, uint32_t *number);

/* The name of a syscall number, or NULL. The string is never freed. */
const char *scbpf_syscall_name(const struct scbpf_abi *abi, uint32_t number);

/* The syscall of any ABI whose name is nearest to `name`, or NULL if none is near. */
const char *scbpf_syscall_nearest(const char *name);

/* The value of a name such as "AF_VSOCK", "CLONE_NEWUSER" or "AT_FDCWD" in a syscall's argument;
 * -ENOENT if the name is unknown, and -EDOM if it does not belong in that argument. */
int scbpf_argument_value(const struct scbpf_abi *abi, uint32_t number, unsigned index,
                         const char *name, uint64_t *value);

#define SCBPF_ARGUMENT_SIZE 512

/* Writes the name of such a value, or its flags joined by "|", or "", and returns `text`. */
const char *scbpf_argument_text(const struct scbpf_abi *abi, uint32_t number, unsigned index,
                                uint64_t value, char text[SCBPF_ARGUMENT_SIZE]);

#define SCBPF_VERDICT_SIZE 48

/* Writes a filter's return value as text, such as "ERRNO(1 EPERM)", and returns `text`. */
const char *scbpf_verdict_text(const struct scbpf_abi *abi, uint32_t verdict,
                               char text[SCBPF_VERDICT_SIZE]);

/* The diagnostic codes one by one, from index 0; NULL after the last. */
const char *scbpf_diagnostic_code(size_t index);

/* ---- Asking what a profile or a program means ---- */

/* Since 1.1. Gives the plain OCI profile that a text means for the target, once it is shown that
 * the target's software reads the same policy, flags and listener from it. A template is resolved
 * even for software that resolves none. `*flat` ends with a newline and lasts until the caller
 * frees the filter, which has the diagnostics of the input. `enosys` and `narrow` are no part of
 * the text. No store is used. On failure both are NULL. */
int scbpf_flatten(struct scbpf_context *context, const char *json, size_t length,
                  const struct scbpf_target *target, struct scbpf_filter **filter,
                  const char **flat);

/* A syscall as a filter sees it. It never grows. */
struct scbpf_call {
    uint32_t audit_arch;
    uint32_t number;
    uint64_t args[6];
    uint64_t instruction_pointer;
};

enum scbpf_role {
    SCBPF_ROLE_DECIDES = 0,   /* gives the verdict; without arguments, for the calls it matches */
    SCBPF_ROLE_NO_MATCH = 1,  /* its conditions do not hold */
    SCBPF_ROLE_OVERRULED = 2, /* another rule wins */
    SCBPF_ROLE_DROPPED = 3,   /* its action equals the default */
    SCBPF_ROLE_LEFT_OUT = 4   /* by a template's includes or excludes */
};

/* A rule that bears on a call, or what applies when none does. No string is NULL. */
struct scbpf_case {
    enum scbpf_role role;
    uint32_t verdict;
    const char *path;
    const char *conditions;       /* such as "arg0 == 8"; empty if there are none */
    const char *reason;           /* empty if the role says all */
    const char *named_conditions; /* since 1.1: such as "arg0 == 40 AF_VSOCK" */
};

/* Reports the cases of one syscall, the deciding ones first and in the order in which they are
 * tried. With `with_args` exactly one decides; if it does so on the bits that the kernel reads, its
 * reason says that, and its conditions are on those bits. A case lasts until `each` returns. */
int scbpf_explain(struct scbpf_context *context, const char *json, size_t length,
                  const struct scbpf_target *target, const struct scbpf_call *call, bool with_args,
                  void (*each)(void *data, const struct scbpf_case *item), void *data);

/* Checks `size` bytes of program, in the byte order of `abi`, as the kernel would. */
int scbpf_validate(struct scbpf_context *context, const struct scbpf_abi *abi, const void *program,
                   size_t size);

/* A raw program. It never grows. */
struct scbpf_program {
    const void *code;
    size_t size; /* in bytes */
};

/* The filters of one thread, in the order in which they were loaded. The strictest action wins,
 * with the data of the newest filter that returns it. It never grows. */
struct scbpf_stack {
    const struct scbpf_abi *abi; /* the target, which gives the byte order; NULL: the library's */
    const struct scbpf_program *programs;
    size_t count; /* at least 1 */
};

/* What a stack does with one call. It never grows. */
struct scbpf_outcome {
    uint32_t verdict;
    uint32_t program;     /* the index of the one that gives the verdict */
    uint32_t instruction; /* where that one ends */
    uint32_t args_read;   /* bit N: some program read argument N on the way */
    bool read_instruction_pointer;
};

/* Runs a stack on one call, with any instruction that the kernel accepts. */
int scbpf_stack_run(struct scbpf_context *context, const struct scbpf_stack *stack,
                    const struct scbpf_call *call, struct scbpf_outcome *outcome);

/* A test of one argument: low <= (argument & mask) <= high. It never grows. */
struct scbpf_test {
    uint64_t mask, low, high;
    uint32_t index; /* 6 is the instruction pointer */
    bool excludes;
};

/* The calls that pass no test that excludes and, for each argument that has other tests, one of
 * those. The tests are in the order of their arguments, the excluding ones last. It never grows. */
struct scbpf_term {
    const struct scbpf_test *tests;
    size_t test_count;
};

/* Calls that two programs treat differently. It holds for each architecture value and number from
 * the example's up to the last ones, with the example's arguments. */
struct scbpf_difference {
    const struct scbpf_abi *abi; /* NULL for several architecture values, or one without an ABI */
    const char *syscall;         /* NULL for numbers that name none */
    struct scbpf_call example;
    uint32_t last_audit_arch;
    uint32_t last_number;
    uint32_t verdicts[2]; /* of the two programs, for the example */
    bool for_all_args;    /* it holds whatever the arguments are */
    /* Since 1.1, with SCBPF_DIFF_SETS and unless it is for all arguments: it holds for exactly the
     * calls of these terms, or, if they are cut short, for others too. */
    const struct scbpf_term *terms;
    size_t term_count;
    bool cut_short;
};

/* Reports every pair of different verdicts that two programs give, exactly, in the order of
 * architecture values and numbers. Sizes are in bytes, and the byte order is that of `abi`. A
 * difference lasts until `each` returns. -EOPNOTSUPP for an instruction that it cannot analyse. */
int scbpf_diff(struct scbpf_context *context, const struct scbpf_abi *abi, const void *program_a,
               size_t size_a, const void *program_b, size_t size_b,
               void (*each)(void *data, const struct scbpf_difference *difference), void *data);

/* Leaves out the calls of architectures that no kernel of the first stack's ABI can run. */
#define SCBPF_DIFF_RUNNABLE 0x01U
/* Gives each difference its terms. */
#define SCBPF_DIFF_SETS 0x02U

/* The same for two stacks. `flags` are SCBPF_DIFF_* bits. */
int scbpf_stack_diff(struct scbpf_context *context, const struct scbpf_stack *a,
                     const struct scbpf_stack *b, uint32_t flags,
                     void (*each)(void *data, const struct scbpf_difference *difference),
                     void *data);

/* Whether a stack is for an ABI at all: false if one of its programs kills every call of it. */
int scbpf_stack_covers(struct scbpf_context *context, const struct scbpf_stack *stack,
                       const struct scbpf_abi *abi, bool *covers);

enum scbpf_factor_kind {
    SCBPF_FACTOR_CAPABILITY = 0,  /* `name` can change the verdicts of `syscall`; if NULL, of any */
    SCBPF_FACTOR_KERNEL = 1,      /* `name` is a minKernel; they come once each, the oldest first */
    SCBPF_FACTOR_OTHER_RULES = 2, /* rules for `syscall` differ, and depend on the target */
    SCBPF_FACTOR_OTHER_ABIS = 3   /* for the target `name`, the two cover different ABIs */
};

/* Something that makes a comparison depend on the target. It lasts until `each` returns. */
struct scbpf_factor {
    enum scbpf_factor_kind kind;
    const char *syscall;
    const char *name;
    bool held[2]; /* whether each profile gets the capability; a config.json has its own */
};

/* Reports what a comparison of two profiles for one target leaves out. */
int scbpf_diff_factors(struct scbpf_context *context, const char *json_a, size_t length_a,
                       const char *json_b, size_t length_b, const struct scbpf_target *target,
                       void (*each)(void *data, const struct scbpf_factor *factor), void *data);

/* ---- Auditing: where a filter does not do what its author wanted ---- */

/* Compiles a profile, without the stores, and reports its findings, the worst first. They are not
 * those of scbpf_filter_diagnostics(), and warnings never make it fail; on failure there are none.
 * Unlike the command it cannot run libseccomp, so it audits scbpf's program for the registers
 * alone, with `enosys` for runc. A finding lasts until `each` returns. */
int scbpf_audit_json(struct scbpf_context *context, const char *json, size_t length,
                     const struct scbpf_target *target,
                     void (*each)(void *data, const struct scbpf_diagnostic *finding), void *data);

/* The same for programs; of the target, only `software` counts. -EOPNOTSUPP as for scbpf_diff(). */
int scbpf_stack_audit(struct scbpf_context *context, const struct scbpf_stack *stack,
                      const struct scbpf_target *target,
                      void (*each)(void *data, const struct scbpf_diagnostic *finding), void *data);

/* ---- Warming a system store ---- */

struct scbpf_warm;

/* Starts a batch for the context's system store. Free it before the context. */
int scbpf_warm_new(struct scbpf_context *context, struct scbpf_warm **warm);

/* Compiles a profile afresh, as scbpf_compile_json() does on a miss, and adds it to the batch.
 * Unlike the command `warm`, it adds only this target. Nothing is written yet. The caller frees
 * the filter. */
int scbpf_warm_add(struct scbpf_warm *warm, const char *json, size_t length,
                   const struct scbpf_target *target, struct scbpf_filter **filter);

/* Adds the batch to the store, which it creates if need be. Every file is written before any is
 * put in place. If `added` is not NULL, it receives the number of entries that were new. */
int scbpf_warm_commit(struct scbpf_warm *warm, size_t *added);

/* Frees a batch, or nothing if NULL. */
void scbpf_warm_free(struct scbpf_warm *warm);

/* ---- Looking after a store: `store` is SCBPF_SOURCE_CACHE or SCBPF_SOURCE_SYSTEM ---- */

enum scbpf_item_kind {
    SCBPF_ITEM_POLICY = 0,   /* an entry found by a profile's meaning */
    SCBPF_ITEM_TEXT = 1,     /* an entry found by a profile's bytes */
    SCBPF_ITEM_DAMAGED = 2,  /* a file or an entry that look-ups ignore */
    SCBPF_ITEM_LEFT_OVER = 3 /* a file of a writer that died */
};

/* No string is NULL; those that do not apply are empty. An item lasts until `each` returns. */
struct scbpf_item {
    enum scbpf_item_kind kind;
    const char *file;       /* relative to the store's directory */
    const char *problem;    /* why this build cannot use it; empty if it can */
    const char *key;        /* the entry's own */
    const char *filter_key; /* as scbpf_filter_key() gives it */
    const char *abi;
    const char *libseccomp_version;
    const char *table_version;
    uint32_t generator_version;
    enum scbpf_engine engine;
    bool enosys;
    uint32_t instructions;
    uint64_t size;      /* in bytes */
    uint64_t disk_size; /* its share of its file */
    uint64_t stored_at; /* seconds since 1970; 0 in a system store */
    bool narrow;        /* since 1.1 */
};

struct scbpf_prune {
    size_t size;
    uint64_t max_age;  /* remove entries older than this many seconds; 0: no limit */
    uint64_t max_size; /* remove the oldest until the files take at most this; 0: no limit */
    bool stale;        /* remove entries that this build cannot use */
    bool dry_run;      /* report, but remove nothing */
};

/* The directory of a store, or NULL if it is turned off. Lasts as long as the context. */
const char *scbpf_store_dir(const struct scbpf_context *context, enum scbpf_source store);

/* Verifies a store and reports all that is in it. A store that does not exist is empty. This
 * and the next two pass over the files of another version of LMDB, and fail for a cache whose
 * directory is also the system store's. */
int scbpf_store_list(struct scbpf_context *context, enum scbpf_source store,
                     void (*each)(void *data, const struct scbpf_item *item), void *data);

/* Removes what `prune` selects, and always damaged and left-over files. Warmed entries have no
 * age. It reports what it removes, unless `each` is NULL. */
int scbpf_store_prune(struct scbpf_context *context, enum scbpf_source store,
                      const struct scbpf_prune *prune,
                      void (*each)(void *data, const struct scbpf_item *item), void *data);

/* Removes scbpf's own files, and no others. It reports them, unless `each` is NULL. */
int scbpf_store_clear(struct scbpf_context *context, enum scbpf_source store,
                      void (*each)(void *data, const struct scbpf_item *item), void *data);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
