/* Stands in for a runtime. Whatever goes wrong before an exec, the last one runs the stock runtime
 * with the arguments, descriptors, environment and signals that the launcher was given. */
#include <stdio.h>
#include <string.h>

#include "launcher/crun.h"
#include "launcher/fallbacks.h"
#include "launcher/settings.h"

/* `used` keeps the compiler from taking the contents for constant. */
__attribute__((used)) struct settings launcher_settings = {.mark = SETTINGS_MARK};

static void exec_copy(const struct settings *settings, char **argv)
{
    const char *problem = copy_problem(settings);
    if (!problem)
        execv(settings->copy.path, argv);
    log_fallback(settings->name, problem ? problem : "the copy cannot be executed");
}

int main(int argc, char **argv)
{
    const struct settings *settings = &launcher_settings;
    const char *runtime = settings->runtime.path;
    if (!*runtime) {
        fputs("scbpf: this is the template from which 'scbpf node enable' makes launchers\n",
              stderr);
        return 2;
    }
    if (has_copy(settings))
        exec_copy(settings, argv);
    else
        exec_annotated(runtime, argc, argv);
    execv(runtime, argv);
    const int error = errno;
    fprintf(stderr, "scbpf: cannot run %s: %s\n", runtime, strerror(error));
    return error == ENOENT ? 127 : 126;
}
