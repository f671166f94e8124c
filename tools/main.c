#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "cli/terminal.h"

static const struct command *const commands[] = {&compile_command,
                                                 &warm_command,
                                                 &cache_command,
                                                 &annotate_command,
                                                 &run_command,
                                                 &check_command,
                                                 &audit_command,
                                                 &flatten_command,
                                                 &record_command,
                                                 &merge_command,
                                                 &fix_command,
                                                 &explain_command,
                                                 &diff_command,
                                                 &disasm_command,
                                                 &resolve_command,
                                                 &node_command,
                                                 NULL};

static void print_usage(FILE *stream)
{
    fputs("Usage: scbpf COMMAND [OPTION]... [OPERAND]...\n\n"
          "Compiles OCI seccomp profiles to proved BPF filters, and caches them.\n\nCommands:\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\nOptions:\n"
          "  -h, --help     show this help; 'scbpf COMMAND --help' shows a command's\n"
          "  -V, --version  show the version\n\n"
          "Example:\n  scbpf compile profile.json -o filter.bpf\n",
          stream);
}

static const struct command *find_command(const char *name)
{
    const struct command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static int run_without_command(const char *word)
{
    if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(word, "--version") || !strcmp(word, "-V")) {
        printf("scbpf %s\n", scbpf_version());
        return EXIT_SUCCESS;
    }
    complain("there is no command \"%s\"", word);
    fputs("Try 'scbpf --help'.\n", stderr);
    return EXIT_MISUSE;
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_MISUSE;
    }
    const struct command *command = find_command(argv[1]);
    const int status =
        command ? run_with_arguments(command, argc - 1, argv + 1) : run_without_command(argv[1]);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    complain("cannot write to standard output: %s", strerror(errno));
    return command && command->trouble_status ? command->trouble_status : EXIT_FAILURE;
}
