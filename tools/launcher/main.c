/* Stands in for a runtime. Whatever goes wrong before an exec, the last one runs the stock runtime
 * with the arguments, descriptors, environment and signals that the launcher was given. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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

/* Where that cannot be told, it may be. */
static bool is_this_program(const char *path)
{
    struct stat own;
    struct stat other;
    return stat(path, &other) == 0 && (stat("/proc/self/exe", &own) < 0 ||
                                       (own.st_dev == other.st_dev && own.st_ino == other.st_ino));
}

/* Packages move a runtime between these folders, where an engine would still find it. */
static void exec_moved(const struct settings *settings, char **argv)
{
    char paths[2][32];
    snprintf(paths[0], sizeof paths[0], "/usr/sbin/%s", settings->name);
    snprintf(paths[1], sizeof paths[1], "/usr/bin/%s", settings->name);
    if (is_this_program(paths[0]) || is_this_program(paths[1]))
        return;
    log_fallback(settings->name, "the runtime is no longer where it was");
    execv(paths[0], argv);
    execv(paths[1], argv);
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
    if (error == ENOENT)
        exec_moved(settings, argv);
    fprintf(stderr, "scbpf: cannot run %s: %s\n", runtime, strerror(error));
    return error == ENOENT ? 127 : 126;
}
