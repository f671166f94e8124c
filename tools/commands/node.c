#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/options.h"
#include "node/preview.h"
#include "node/runtimes.h"
#include "node/status.h"
#include "node/switch.h"

static int status(const struct arguments *arguments)
{
    if (arguments->operands.count > 1)
        return misuse(arguments, "status takes no operand");
    print_status(value_of(arguments, OPT_DIR), given(arguments, OPT_JSON));
    return EXIT_SUCCESS;
}

static int node(const struct arguments *arguments)
{
    const struct words operands = arguments->operands;
    const char *action = operands.items[0];
    if (strcmp(action, "preview") == 0)
        return given(arguments, OPT_DIR) ? misuse(arguments, "preview has no option --dir")
                                         : preview_switch(arguments);
    if (given(arguments, OPT_FOR) || given(arguments, OPT_LIBSECCOMP) ||
        given(arguments, OPT_CAPS) || given(arguments, OPT_BASE))
        return misuse(arguments, "--for, --libseccomp, --caps and --base are for preview");
    if (strcmp(action, "status") == 0)
        return status(arguments);
    const bool enables = strcmp(action, "enable") == 0;
    const bool renews = strcmp(action, "renew") == 0;
    if (!enables && !renews && strcmp(action, "disable") != 0)
        return misuse(arguments, "node takes %s, not \"%s\"", node_command.operands, action);
    if (given(arguments, OPT_JSON))
        return misuse(arguments, "%s has no option --json", action);

    const char *runtime = operands.items[1];
    const bool is_valid =
        runtime ? runtime_name_of(runtime) && (enables || !strchr(runtime, '/')) : !enables;
    if (!is_valid || operands.count > 2)
        return misuse(arguments, "%s takes one of crun, runc and youki%s", action,
                      enables ? ", or a path that ends in it" : ", or nothing for all");
    const char *folder = value_of(arguments, OPT_DIR);
    umask(022); /* rootless engines run the launchers too */
    if (enables)
        return enable_launcher(runtime, folder);
    return renews ? renew_launchers(runtime, folder) : disable_launchers(runtime, folder);
}

const struct command node_command = {
    .name = "node",
    .operands = "status|preview|enable|renew|disable [RUNTIME]",
    .summary = "Switch one container runtime to scbpf's filters, or back",
    .details =
        "RUNTIME is crun, runc or youki; enable also takes its path. status shows the runtimes\n"
        "and their launchers, and preview which calls would get another verdict. enable makes a\n"
        "launcher, and prints the lines that point an engine at it. renew makes the launchers\n"
        "anew after an upgrade. disable replaces them by links to the stock runtimes.\n",
    .example = "scbpf node enable crun",
    .options = WITH(DIR) | WITH(FOR) | WITH(LIBSECCOMP) | WITH(CAPS) | WITH(BASE) | WITH(JSON),
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = node,
};
