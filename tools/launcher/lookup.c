#include "launcher/lookup.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "api/request.h"
#include "base/file.h"
#include "bundle/config.h"
#include "cli/memory.h"
#include "launcher/fallbacks.h"

/* Far more than a look-up, a compile and the waits for the cache's locks take together. */
enum { PATIENCE_SECONDS = 2 };

/* The child's exit status. It has EXIT_FAILURE when memory runs out. */
enum outcome { ANNOTATED = 0, LEFT_AS_IT_IS = 2 };

static enum outcome decline(const char *reason)
{
    log_fallback("crun", reason);
    return LEFT_AS_IT_IS;
}

/* It opens nothing but a regular file, since what it read from a pipe would be lost to crun. */
static struct document *read_config(const char *path, struct arena *arena)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size > SCBPF_JSON_LIMIT)
        return NULL;
    const size_t size = (size_t)status.st_size;
    char *text = TAKE(arena, char, size + 1);
    SCOPED_FD fd = open(path, O_RDONLY);
    if (fd < 0 || scb_read_at(fd, text, size, 0) < 0)
        return NULL;
    return need(scb_document_parse((struct span){text, size}, arena));
}

/* The child frees nothing: it ends at once. */
static enum outcome annotate(const char *folder, const char *config, int copy)
{
    struct arena arena = {0};
    const char *path = folder ? TAKE_TEXT(&arena, "%s/%s", folder, config) : config;
    const struct document *document = read_config(path, &arena);
    if (!document || !document->root)
        return decline("the configuration is no regular file of JSON, or is longer than 2 MiB");
    const struct node *root = document->root;
    if (document->kind != DOCUMENT_CONFIG ||
        key_of(member_of(root, "annotations"), CRUN_PROGRAM_ANNOTATION))
        return LEFT_AS_IT_IS;
    const char *problem = launcher_problem(document);
    if (problem)
        return decline(problem);

    const struct scbpf_target target = {.size = sizeof target, .engine = SCBPF_ENGINE_DIRECT};
    struct scbpf_context *context;
    struct scbpf_filter *filter;
    must(scbpf_context_new(NULL, &context));
    if (scb_compile(context, &(struct request){.document = document, .target = &target}, &filter) <
        0)
        return decline(scbpf_context_error(context));

    const char *text = annotated_text(root, program_in_base64(filter));
    if (scb_write(copy, text, strlen(text)) < 0 ||
        fcntl(copy, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) < 0)
        return decline("the annotated copy cannot be written");
    return ANNOTATED;
}

/* The engine must not see a message of the child's, find its core in the bundle, or wait for it to
 * close a pipe after the launcher was killed. */
static void hide_child(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

/* `ended` is the set of SIGCHLD, which must be blocked. */
static bool ends_in_time(pid_t child, const sigset_t *ended, int *status)
{
    const struct timespec patience = {PATIENCE_SECONDS, 0};
    while (waitpid(child, status, WNOHANG) != child)
        if (sigtimedwait(ended, NULL, &patience) < 0 && errno != EINTR)
            return false;
    return true;
}

static enum outcome outcome_of(pid_t child, const sigset_t *ended)
{
    int status;
    if (!ends_in_time(child, ended, &status)) {
        kill(child, SIGKILL);
        ends_in_time(child, ended, &status);
        return decline("the look-up took too long");
    }
    if (WIFSIGNALED(status)) {
        struct text reason = {0};
        scb_append(&reason, "the look-up died of signal %d", WTERMSIG(status));
        return decline(reason.chars);
    }
    const int code = WEXITSTATUS(status);
    if (code == ANNOTATED || code == LEFT_AS_IT_IS)
        return (enum outcome)code;
    return decline("the look-up ran out of memory");
}

bool write_annotated(const char *folder, const char *config, int copy)
{
    /* An ignored SIGCHLD would lose the child's status. */
    struct sigaction given_action;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &given_action);
    sigset_t ended;
    sigset_t given_mask;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, &given_mask);

    const pid_t child = fork();
    if (child == 0) {
        hide_child();
        _exit((int)annotate(folder, config, copy));
    }
    const enum outcome outcome =
        child < 0 ? decline("no process can be made for the look-up") : outcome_of(child, &ended);

    /* This also discards a SIGCHLD that is pending. */
    sigaction(SIGCHLD, &given_action, NULL);
    sigprocmask(SIG_SETMASK, &given_mask, NULL);
    return outcome == ANNOTATED;
}
