/* Runs a command under a profile: the parent compiles, and the child loads plain bytes and flags.
 *
 *   cc run.c $(pkg-config --cflags --libs scbpf) -o run
 *   ./run PROFILE COMMAND...
 */
#include <err.h>
#include <scbpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct scbpf_filter *compile(const char *json, size_t length)
{
    const struct scbpf_target target = {.size = sizeof target, .engine = SCBPF_ENGINE_DIRECT};
    struct scbpf_context *context;
    struct scbpf_filter *filter;
    if (scbpf_context_new(NULL, &context) < 0)
        errx(1, "out of memory");
    if (scbpf_compile_json(context, json, length, &target, &filter) < 0)
        errx(1, "%s", scbpf_context_error(context));
    scbpf_context_free(context);
    return filter;
}

static void load(const struct sock_fprog *program, uint32_t flags)
{
    const int result = scbpf_load(program->filter, program->len * sizeof *program->filter,
                                  flags | SCBPF_FLAG_NO_NEW_PRIVS, NULL);
    if (result < 0)
        errx(1, "%s", scbpf_load_error(result));
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: run PROFILE COMMAND...");
    static char json[SCBPF_JSON_LIMIT + 1];
    FILE *file = fopen(argv[1], "re");
    const size_t length = file ? fread(json, 1, sizeof json, file) : 0;
    if (!file || ferror(file) || fclose(file))
        err(1, "%s", argv[1]);
    struct scbpf_filter *filter = compile(json, length);

    const pid_t child = fork();
    if (child == 0) {
        load(scbpf_filter_program(filter), scbpf_filter_flags(filter));
        execvp(argv[2], &argv[2]);
        err(1, "%s", argv[2]);
    }
    scbpf_filter_free(filter);
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(1, "cannot run %s", argv[2]);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
