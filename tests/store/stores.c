#include "stores.h"

#include <glob.h>
#include <lmdb.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>

unsigned trials(unsigned quick, unsigned full)
{
    return getenv("SCBPF_CAMPAIGN") ? full : quick;
}

char *sample(unsigned number)
{
    return json(format("{'defaultAction': 'SCMP_ACT_ALLOW', 'syscalls': [{'names': ['mkdirat'], "
                       "'action': 'SCMP_ACT_ERRNO', 'errnoRet': %u}]}",
                       number + 1));
}

static void add_to_log(void *data, enum scbpf_log_level level, const char *message)
{
    (void)level;
    struct outcome *outcome = data;
    outcome->log = format("%s%s\n", outcome->log, message);
}

static struct scbpf_filter *compile_logged(const char *cache, const char *system, const char *text,
                                           struct outcome *outcome)
{
    const struct scbpf_options options = {sizeof options, cache, system, add_to_log, outcome};
    struct scbpf_context *context;
    struct scbpf_filter *filter = NULL;
    if (scbpf_context_new(&options, &context) == 0 &&
        scbpf_compile_json(context, text, strlen(text), TARGET(.strict = true), &filter) < 0)
        outcome->log = format("%s%s\n", outcome->log, scbpf_context_error(context));
    scbpf_context_free(context);
    return filter;
}

struct outcome look_up(const char *cache, const char *system, const char *text)
{
    struct outcome outcome = {.source = -1, .notes = "", .log = ""};
    struct scbpf_filter *filter = compile_logged(cache, system, text, &outcome);
    struct scbpf_filter *fresh = compile_logged("", "", text, &outcome);
    const struct scbpf_diagnostic *each;
    if (filter && fresh && scbpf_filter_diagnostics(filter, &each) == 0) {
        outcome.source = scbpf_filter_source(filter);
        outcome.right = same_program(filter, fresh) &&
                        strcmp(scbpf_filter_key(filter), scbpf_filter_key(fresh)) == 0;
        for (; each; each = each->next)
            if (each->severity == SCBPF_NOTE && strcmp(each->code, "cache-trouble") == 0)
                outcome.notes = format("%s%s\n", outcome.notes, each->message);
    }
    scbpf_filter_free(filter);
    scbpf_filter_free(fresh);
    return outcome;
}

bool is_outcome(struct outcome outcome, int source, const char *note)
{
    return outcome.right && outcome.source == source &&
           (note ? *outcome.notes && strstr(outcome.notes, note) && strstr(outcome.log, note)
                 : !*outcome.notes);
}

void warm_with(const char *system, const char *text, const struct scbpf_target *target)
{
    struct scbpf_context *context = context_with("", system);
    struct scbpf_warm *warm;
    struct scbpf_filter *filter;
    ck_assert_msg(scbpf_warm_new(context, &warm) == 0 &&
                      scbpf_warm_add(warm, text, strlen(text), target, &filter) == 0 &&
                      scbpf_warm_commit(warm, NULL) == 0,
                  "%s", scbpf_context_error(context));
    scbpf_filter_free(filter);
    scbpf_warm_free(warm);
}

static void count_item(void *data, const struct scbpf_item *item)
{
    struct census *census = data;
    census->policies += item->kind == SCBPF_ITEM_POLICY;
    census->texts += item->kind == SCBPF_ITEM_TEXT;
    census->damaged += item->kind == SCBPF_ITEM_DAMAGED;
    census->left_over += item->kind == SCBPF_ITEM_LEFT_OVER;
    census->bytes += item->disk_size;
}

struct census census_of(const char *store)
{
    struct census census = {0};
    struct scbpf_context *context = context_with(store, "");
    ck_assert_msg(scbpf_store_list(context, SCBPF_SOURCE_CACHE, count_item, &census) == 0, "%s",
                  scbpf_context_error(context));
    return census;
}

struct paths matching(const char *directory, const char *pattern)
{
    glob_t found = {0};
    glob(format("%s/%s", directory, pattern), 0, NULL, &found);
    const struct paths paths = {found.gl_pathc, keep(found.gl_pathc, sizeof(char *))};
    for (size_t i = 0; i < paths.count; i++)
        paths.items[i] = format("%s", found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

struct stat status_of(const char *path)
{
    struct stat status;
    ck_assert_msg(lstat(path, &status) == 0, "%s: %s", path, strerror(errno));
    return status;
}

int wait_for(pid_t child)
{
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

const char *shards_dir(void)
{
    int major;
    int minor;
    mdb_version(&major, &minor, NULL);
    return major == 0 ? "v1" : format("v1-lmdb%d.%d", major, minor);
}

char *with_v1(const char *text)
{
    const char *found = strstr(text, "v1");
    if (!found)
        return format("%s", text);
    return format("%.*s%s%s", (int)(found - text), text, shards_dir(), found + 2);
}

void in_child(void (*body)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        body();
        _exit(0);
    }
    ck_assert_int_eq(wait_for(child), 0);
}

static bool write_setting(const char *name, const char *value)
{
    const int fd = open(format("/proc/self/%s", name), O_WRONLY);
    return fd >= 0 && write(fd, value, strlen(value)) > 0 && close(fd) == 0;
}

bool become_namespace_root(void)
{
    const char *users = format("0 %u 1", geteuid());
    const char *groups = format("0 %u 1", getegid());
    return unshare(CLONE_NEWUSER) == 0 && write_setting("setgroups", "deny") &&
           write_setting("uid_map", users) && write_setting("gid_map", groups);
}

bool enter_namespaces(int flags)
{
    return (unshare(flags) == 0 || (become_namespace_root() && unshare(flags) == 0)) &&
           (!(flags & CLONE_NEWNS) || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0);
}

bool can_enter_namespaces(int flags)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(!enter_namespaces(flags));
    return wait_for(child) == 0;
}
