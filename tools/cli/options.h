/* The command line: which commands there are, and the options that they share. */
#pragma once

#include <scbpf.h>
#include <stdio.h>

enum { EXIT_MISUSE = 2 };

enum option_id {
    OPT_OUTPUT,
    OPT_FORMAT,
    OPT_STYLE,
    OPT_FORM,
    OPT_ABI,
    OPT_RECORD,
    OPT_ALL,
    OPT_ALL_TARGETS,
    OPT_FAIL_ON,
    OPT_IGNORE,
    OPT_ACCEPT,
    OPT_ALLOW,
    OPT_DENY,
    OPT_UNION,
    OPT_INTERSECT,
    OPT_CHECK,
    OPT_REMOVE,
    OPT_MAX_AGE,
    OPT_MAX_SIZE,
    OPT_STALE,
    OPT_DRY_RUN,
    OPT_SYSTEM,
    OPT_DIR,
    OPT_LISTEN,
    OPT_LOG,
    OPT_FROM,
    OPT_AGAINST,
    OPT_DENIALS,
    OPT_NAME,
    OPT_BASE,
    OPT_ARCH,
    OPT_CAPS,
    OPT_KERNEL,
    OPT_FOR,
    OPT_LIBSECCOMP,
    OPT_ENGINE,
    OPT_ENOSYS,
    OPT_NARROW,
    OPT_STRICT,
    OPT_CACHE_DIR,
    OPT_SYSTEM_DIR,
    OPT_NO_CACHE,
    OPT_JSON,
    OPT_VERBOSE,
    OPT_HELP,
    OPTION_COUNT
};

typedef uint64_t option_set;
_Static_assert(OPTION_COUNT <= 64, "an option_set has a bit for each option");

#define WITH(option) ((option_set)1 << OPT_##option)
#define WITH_TARGET                                                                                \
    (WITH(ARCH) | WITH(CAPS) | WITH(KERNEL) | WITH(FOR) | WITH(ENGINE) | WITH(ENOSYS) |            \
     WITH(NARROW) | WITH(STRICT))
#define WITH_ONE_PROFILE (WITH(NAME) | WITH(BASE))
#define WITH_STORES (WITH(CACHE_DIR) | WITH(SYSTEM_DIR) | WITH(NO_CACHE))

struct words {
    const char **items; /* ends with NULL */
    size_t count;
};

struct arguments {
    const struct command *command;
    struct words operands;
    struct words options[OPTION_COUNT]; /* each time that it was given */
};

struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *details;
    const char *example;
    option_set options;    /* those that it takes */
    option_set repeatable; /* those with a value that it takes more than once */
    size_t least_operands, most_operands;
    int trouble_status; /* for every failure of its own, misuse too; 0 for the usual ones */
    int (*run)(const struct arguments *arguments);
};

extern const struct command annotate_command, audit_command, cache_command, check_command,
    compile_command, diff_command, disasm_command, explain_command, fix_command, flatten_command,
    merge_command, node_command, record_command, resolve_command, run_command, warm_command;

/* Parses the words after the command's name, and runs it. Returns the exit status. */
int run_with_arguments(const struct command *command, int argc, char **argv);

/* Prints a complaint and where to find help. Returns the exit status. */
int misuse(const struct arguments *arguments, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static inline bool given(const struct arguments *arguments, enum option_id option)
{
    return arguments->options[option].count > 0;
}

/* NULL if the option was not given. */
static inline const char *value_of(const struct arguments *arguments, enum option_id option)
{
    return given(arguments, option) ? arguments->options[option].items[0] : NULL;
}

void add_word(struct words *words, const char *word);

/* Reads a number in C's notation; a negative one wraps around. */
bool parse_number(const char *text, uint64_t *number);
