#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "cli/terminal.h"
#include "node/folder.h"

enum { FIRST_LONG_OPTION = 256 };

static const struct {
    const char *name;
    char letter;
    const char *value;
    const char *help;
} known[OPTION_COUNT] = {
    [OPT_OUTPUT] = {"output", 'o', "FILE", "write the result there; - is standard output"},
    [OPT_FORMAT] = {"format", 0, "FORMAT", "raw (the default), base64 or c"},
    [OPT_STYLE] = {"format", 0, "STYLE", "text (the default), json or sarif"},
    [OPT_FORM] = {"format", 0, "FORM", "json (the default), or kubernetes for a SeccompProfile"},
    [OPT_ABI] = {"abi", 0, "ABI", "the call's ABI, or an audit record's arch= value"},
    [OPT_RECORD] = {"record", 0, "LINE", "an audit or kernel log record; - reads a whole log"},
    [OPT_ALL] = {"all", 0, NULL, "answer for every ABI"},
    [OPT_ALL_TARGETS] = {"all-targets", 0, NULL,
                         "compare for every architecture, capability and kernel"},
    [OPT_FAIL_ON] = {"fail-on", 0, "CHANGE",
                     "exit 1 for any change (the default), or only if looser"},
    [OPT_IGNORE] = {"ignore", 0, "CODE,...", "silence these warnings and notes"},
    [OPT_ACCEPT] = {"accept", 0, "FINDING", "silence one, such as dead-rule:setns"},
    [OPT_ALLOW] = {"allow", 0, "CALL,...", "allow these, whatever their arguments"},
    [OPT_DENY] = {"deny", 0, "CALL,...", "deny these, whatever their arguments"},
    [OPT_UNION] = {"union", 0, NULL, "allow what any of the profiles allows"},
    [OPT_INTERSECT] = {"intersect", 0, NULL, "allow what all of the profiles allow"},
    [OPT_CHECK] = {"check", 0, NULL, "change nothing; exit 1 unless the annotation is current"},
    [OPT_REMOVE] = {"remove", 0, NULL, "take the annotation out"},
    [OPT_MAX_AGE] = {"max-age", 0, "AGE", "prune entries older than this, such as 12h or 30d"},
    [OPT_MAX_SIZE] = {"max-size", 0, "SIZE", "prune the oldest down to this, such as 512K or 10M"},
    [OPT_STALE] = {"stale", 0, NULL, "prune entries that this build cannot use"},
    [OPT_DRY_RUN] = {"dry-run", 'n', NULL, "show what would be removed"},
    [OPT_SYSTEM] = {"system", 0, NULL, "work on the system store alone"},
    [OPT_DIR] = {"dir", 0, "DIR", "the launchers' folder (default: " NODE_DEFAULT_DIR ")"},
    [OPT_LISTEN] = {"listen", 0, "SOCKET", "record the containers that connect there"},
    [OPT_LOG] = {"log", 0, "FILE", "take the calls in a log or from strace; may be repeated"},
    [OPT_FROM] = {"from", 0, "FILE", "also allow what this profile does"},
    [OPT_AGAINST] = {"against", 0, "FILE", "say what is looser than in this profile"},
    [OPT_DENIALS] = {"denials", 0, NULL, "list the denied calls when the command has ended"},
    [OPT_NAME] = {"name", 0, "NAME", "the profile to take from a file that has several"},
    [OPT_BASE] = {"base", 0, "FILE", "a file or directory with base profiles; may be repeated"},
    [OPT_ARCH] = {"arch", 0, "ABI", "the target, such as x86_64 or arm64 (default: this one)"},
    [OPT_CAPS] = {"caps", 0, "CAP,...",
                  "a template's capabilities; '' is none (default: Docker's)"},
    [OPT_KERNEL] = {"kernel", 0, "X.Y", "a template's kernel (default: the running one)"},
    [OPT_FOR] = {"for", 0, "NAME,...", "what receives the profile, such as docker or podman,crun"},
    [OPT_LIBSECCOMP] = {"libseccomp", 0, "FILE", "the runtime's library (default: this machine's)"},
    [OPT_ENGINE] = {"engine", 0, "ENGINE", "checked (the default), direct or libseccomp"},
    [OPT_ENOSYS] = {"enosys", 0, NULL, "syscalls newer than the profile fail with ENOSYS"},
    [OPT_NARROW] = {"narrow", 0, NULL, "compare only the bits that the kernel reads"},
    [OPT_STRICT] = {"strict", 0, NULL, "warnings are errors"},
    [OPT_CACHE_DIR] = {"cache-dir", 0, "DIR", "the writable cache; '' is none"},
    [OPT_SYSTEM_DIR] = {"system-dir", 0, "DIR", "the read-only system store; '' is none"},
    [OPT_NO_CACHE] = {"no-cache", 0, NULL, "use neither store"},
    [OPT_JSON] = {"json", 0, NULL, "print the result as JSON"},
    [OPT_VERBOSE] = {"verbose", 'v', NULL, "show notes, and each look-up in a store"},
    [OPT_HELP] = {"help", 'h', NULL, "show this help"},
};

static option_set options_of(const struct command *command)
{
    return command->options | WITH(HELP);
}

static void print_help(const struct command *command)
{
    printf("Usage: scbpf %s [OPTION]... %s\n\n%s.\n%s\nOptions:\n", command->name,
           command->operands, command->summary, command->details);
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (!(options_of(command) >> id & 1))
            continue;
        int width = known[id].letter ? printf("  -%c, ", known[id].letter) : printf("      ");
        width += printf("--%s %s", known[id].name, known[id].value ? known[id].value : "");
        printf("%*s%s\n", 25 - width, "", known[id].help);
    }
    printf("\nExample:\n  %s\n", command->example);
}

int misuse(const struct arguments *arguments, const char *format, ...)
{
    const struct command *command = arguments->command;
    va_list values;
    va_start(values, format);
    vcomplain(format, values);
    va_end(values);
    fprintf(stderr, "Try 'scbpf %s --help'.\n", command->name);
    return command->trouble_status ? command->trouble_status : EXIT_MISUSE;
}

void add_word(struct words *words, const char *word)
{
    words->items = need(reallocarray(words->items, words->count + 2, sizeof *words->items));
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

bool parse_number(const char *text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 0);
    return isdigit((unsigned char)text[text[0] == '-']) && !*end && !errno;
}

static int option_of(int code)
{
    for (int id = 0; id < OPTION_COUNT; id++)
        if (code == FIRST_LONG_OPTION + id || code == known[id].letter)
            return id;
    return -1;
}

static int add_option(struct arguments *arguments, int code, const char *word)
{
    const struct command *command = arguments->command;
    const int id = option_of(code);
    if (code == ':')
        return misuse(arguments, "%s needs a value", word);
    if (id < 0 || !(options_of(command) >> id & 1))
        return misuse(arguments, "%s has no option %s", command->name, word);
    const option_set repeatable = command->repeatable | WITH(BASE);
    if (known[id].value && given(arguments, (enum option_id)id) && !(repeatable >> id & 1))
        return misuse(arguments, "%s takes --%s only once", command->name, known[id].name);
    add_word(&arguments->options[id], known[id].value ? optarg : "");
    return 0;
}

/* What follows the command that run or record starts is that command's. */
static bool has_own_words_left(const struct arguments *arguments)
{
    const struct words *operands = &arguments->operands;
    if (arguments->command == &run_command)
        return operands->count < 2;
    return arguments->command != &record_command || !operands->count;
}

static int parse(struct arguments *arguments, int argc, char **argv)
{
    struct option table[OPTION_COUNT + 1] = {0};
    size_t count = 0;
    for (int id = 0; id < OPTION_COUNT; id++)
        if (options_of(arguments->command) >> id & 1)
            table[count++] = (struct option){known[id].name, known[id].value != NULL, NULL,
                                             FIRST_LONG_OPTION + id};
    /* Digits are options here only so that a negative number can be an operand. */
    static const char letters[] = "-:o:nvh1::2::3::4::5::6::7::8::9::0::";
    while (has_own_words_left(arguments)) {
        const char *word = argv[optind];
        if (word && strcmp(word, "-") == 0) { /* musl's getopt would stop at it */
            add_word(&arguments->operands, argv[optind++]);
            continue;
        }
        const int code = getopt_long(argc, argv, letters, table, NULL);
        if (code == -1)
            break;
        if (code == 1 || (code >= '0' && code <= '9' && word[1] == code)) {
            add_word(&arguments->operands, word);
            continue;
        }
        const int status = add_option(arguments, code, word);
        if (status)
            return status;
    }
    while (optind < argc)
        add_word(&arguments->operands, argv[optind++]);
    return 0;
}

static int dispatch(const struct arguments *arguments)
{
    const struct command *command = arguments->command;
    if (given(arguments, OPT_HELP)) {
        print_help(command);
        return EXIT_SUCCESS;
    }
    if (arguments->operands.count < command->least_operands ||
        arguments->operands.count > command->most_operands)
        return misuse(arguments, "%s takes %s", command->name, command->operands);
    note_outputs(arguments);
    return command->run(arguments);
}

int run_with_arguments(const struct command *command, int argc, char **argv)
{
    struct arguments arguments = {.command = command};
    if (command->trouble_status)
        out_of_memory_status = command->trouble_status;
    int status = parse(&arguments, argc, argv);
    if (!status)
        status = dispatch(&arguments);
    free(arguments.operands.items);
    for (int id = 0; id < OPTION_COUNT; id++)
        free(arguments.options[id].items);
    return status;
}
