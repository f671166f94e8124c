#include <stdlib.h>

#include "author/adjust.h"
#include "author/combine.h"
#include "author/vet.h"
#include "cli/terminal.h"

static int read_wishes(const struct arguments *arguments, enum option_id option, enum wish wish,
                       enum wish wishes[TABLE_NAME_COUNT])
{
    for (size_t i = 0; i < arguments->options[option].count; i++) {
        SCOPED char *list = text_of("%s", arguments->options[option].items[i]);
        for (char *word, *rest = list; (word = strsep(&rest, ", \t\n"));) {
            if (!*word)
                continue;
            const int name = scb_name_find(word);
            if (name < 0)
                return misuse(arguments, "no architecture has a syscall \"%s\"%s", word,
                              scb_suggestion(scb_syscall_nearest(word)).chars);
            if (wishes[name] && wishes[name] != wish)
                return misuse(arguments, "%s cannot be both allowed and denied", word);
            wishes[name] = wish;
        }
    }
    return 0;
}

static int adjust_one(const struct arguments *arguments, struct publisher *publisher)
{
    enum wish wishes[TABLE_NAME_COUNT] = {0};
    int status = read_wishes(arguments, OPT_ALLOW, WISH_ALLOW, wishes);
    status = status ? status : read_wishes(arguments, OPT_DENY, WISH_DENY, wishes);
    if (status)
        return status;
    SCOPED_SUBJECT base = {0};
    if (!read_source(publisher->setup, arguments->operands.items[0], &base))
        return EXIT_FAILURE;
    SCOPED_ARENA arena = {0};
    struct document result = *base.input.document;
    return adjust(&result, wishes, publisher, &arena) && publish(publisher, &result) ? EXIT_SUCCESS
                                                                                     : EXIT_FAILURE;
}

static int combine_all(const struct arguments *arguments, struct publisher *publisher)
{
    SCOPED_ARENA arena = {0};
    const size_t count = arguments->operands.count;
    struct subject *sources = TAKE(&arena, struct subject, count);
    const struct meaning **inputs = TAKE(&arena, const struct meaning *, count);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        done = read_source(publisher->setup, arguments->operands.items[i], &sources[i]);
        if (done)
            inputs[i] = meaning_of(sources[i].input.document, &publisher->setup->target, &arena);
    }
    const struct goal goal = {inputs, count, given(arguments, OPT_UNION) ? UNION : INTERSECTION};
    struct document result;
    done = done && combine(&result, goal, publisher, &arena) && publish(publisher, &result);
    for (size_t i = 0; i < count; i++)
        free_subject(&sources[i]);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int merge(const struct arguments *arguments)
{
    const bool adjusts = given(arguments, OPT_ALLOW) || given(arguments, OPT_DENY);
    if (adjusts + given(arguments, OPT_UNION) + given(arguments, OPT_INTERSECT) != 1)
        return misuse(arguments, "merge takes one of --union, --intersect, and --allow or --deny");
    if (adjusts && arguments->operands.count > 1)
        return misuse(arguments, "--allow and --deny take one profile; put commas between names");
    SCOPED_SETUP setup;
    SCOPED_PUBLISHER publisher = {0};
    int status = open_setup(&setup, arguments);
    status = status ? status : open_publisher(&publisher, &setup);
    if (status)
        return status;
    return adjusts ? adjust_one(arguments, &publisher) : combine_all(arguments, &publisher);
}

const struct command merge_command = {
    .name = "merge",
    .operands = "PROFILE...",
    .summary = "Allow or deny calls in a profile, or combine profiles",
    .details =
        "--allow and --deny keep the profile's template. --union and --intersect write a new\n"
        "profile for the target, and name each call that they round toward denial.\n",
    .example = "scbpf merge profile.json --allow ptrace --deny mkdir,mkdirat -o app.json",
    .options = WITH_ONE_PROFILE | WITH_PUBLISHING | WITH(ALLOW) | WITH(DENY) | WITH(UNION) |
               WITH(INTERSECT) | WITH(ARCH) | WITH(CAPS) | WITH(KERNEL) | WITH(FOR) |
               WITH(LIBSECCOMP),
    .repeatable = WITH(ALLOW) | WITH(DENY),
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = merge,
};
