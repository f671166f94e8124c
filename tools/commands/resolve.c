#include <stdlib.h>
#include <string.h>

#include "cli/json.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "filter/setup.h"
#include "report/calls.h"

struct resolver {
    const struct scbpf_abi *abi; /* NULL for all */
    json_object *matches;        /* NULL without --json */
};

static bool resolve_on(const struct resolver *resolver, const struct scbpf_abi *abi,
                       const char *word)
{
    uint32_t number;
    const bool numeric = parse_syscall_number(word, &number);
    /* An audit record shows x32's calls under x86_64's architecture. */
    if (numeric && resolver->abi && !scbpf_syscall_name(abi, number))
        abi = number >> 30 ? scbpf_abi_of_call(abi->audit_arch, number) : abi;
    const char *name = numeric ? scbpf_syscall_name(abi, number) : word;
    if (!name || scbpf_syscall_number(abi, name, &number) < 0)
        return false;
    if (resolver->matches) {
        json_object *match = append(resolver->matches, new_object());
        put_text(match, "abi", abi->name);
        put_text(match, "syscall", name);
        put_number(match, "number", number);
    } else if (!resolver->abi) {
        printf("%-12s %-24s %u\n", abi->name, name, number);
    } else if (numeric) {
        puts(name);
    } else {
        printf("%u\n", number);
    }
    return true;
}

static int resolve_word(const struct resolver *resolver, const char *word)
{
    bool found = resolver->abi && resolve_on(resolver, resolver->abi, word);
    for (size_t i = 0; !resolver->abi && scbpf_abi_at(i); i++)
        found |= resolve_on(resolver, scbpf_abi_at(i), word);
    uint64_t number;
    if (found)
        return EXIT_SUCCESS;
    if (!parse_number(word, &number))
        return complain_of_name(resolver->abi, word);
    return complain("no syscall has the number %s on %s", word,
                    resolver->abi ? resolver->abi->name : "any ABI");
}

/* An audit record's fields may be pasted: arch= holds for the words after it. */
static int take_word(struct resolver *resolver, const char *word)
{
    if (strncmp(word, "syscall=", strlen("syscall=")) == 0)
        return resolve_word(resolver, word + strlen("syscall="));
    if (strncmp(word, "arch=", strlen("arch=")) != 0)
        return resolve_word(resolver, word);
    resolver->abi = find_abi(word + strlen("arch="));
    return resolver->abi ? EXIT_SUCCESS : complain("%s names no ABI", word);
}

static int resolve(const struct arguments *arguments)
{
    SCOPED_SETUP setup;
    int status = open_setup(&setup, arguments);
    if (status)
        return status;
    json_object *result = given(arguments, OPT_JSON) ? new_object() : NULL;
    struct resolver resolver = {given(arguments, OPT_ALL) ? NULL : setup.abi,
                                result ? put(result, "matches", new_array()) : NULL};
    for (const char **operand = arguments->operands.items; *operand; operand++) {
        if (strcmp(*operand, "-") != 0) {
            status |= take_word(&resolver, *operand);
            continue;
        }
        protect_input(stdin, "<stdin>");
        for (char word[128]; scanf("%127s", word) == 1;)
            status |= take_word(&resolver, word);
    }
    if (result)
        print_json(result);
    return status;
}

const struct command resolve_command = {
    .name = "resolve",
    .operands = "NAME|NUMBER...",
    .summary = "Look up a syscall's number or name",
    .details = "With - it reads them from standard input. Exits 1 if one is not found.\n",
    .example = "scbpf resolve --all openat2",
    .options = WITH(ALL) | WITH_TARGET | WITH(JSON),
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = resolve,
};
