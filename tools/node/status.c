#include "node/status.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/json.h"
#include "cli/terminal.h"
#include "launcher/fallbacks.h"
#include "node/files.h"
#include "node/folder.h"
#include "node/runtimes.h"

struct entry {
    const char *path;
    struct linkage linkage;
    const char *launcher; /* or NULL */
    const char *state;
    const char *advice; /* or NULL */
    struct fallbacks fallbacks;
};

typedef VECTOR(struct entry) entry_list;

static struct entry of_launcher(struct arena *arena, const char *launcher,
                                const struct settings *settings, const char *option)
{
    const char *path = settings->runtime.path;
    struct entry entry = {path, linkage_of(arena, path), launcher, .state = "on"};
    struct stat status;
    if (stat(launcher, &status) == 0)
        entry.fallbacks = fallbacks_since(runtime_name_of(path), status.st_mtim);
    const char *problem = has_copy(settings) ? copy_problem(settings) : NULL;
    if (access(launcher, X_OK) < 0) {
        entry.state = "broken";
        entry.advice =
            TAKE_TEXT(arena, "the launcher may not be executed; run 'scbpf node disable %s%s'",
                      runtime_name_of(path), option);
    } else if (access(path, X_OK) < 0) {
        entry.state = "broken";
        entry.advice =
            TAKE_TEXT(arena,
                      "the runtime has moved or is gone; once it is installed, run 'scbpf node "
                      "enable %s%s'",
                      runtime_name_of(path), option);
    } else if ((entry.advice = why_unreachable(arena, path, entry.linkage))) {
        entry.state = "unreachable";
    } else if (problem) {
        entry.state = "stale";
        entry.advice = TAKE_TEXT(arena, "%s; run 'scbpf node renew%s'", problem, option);
    }
    return entry;
}

static struct entry of_runtime(struct arena *arena, const char *path, const char *option)
{
    struct entry entry = {path, linkage_of(arena, path), .state = "unneeded"};
    if (entry.linkage.has_drop_in) {
        entry.advice = "it has the drop-in already";
    } else if ((entry.advice = why_unreachable(arena, path, entry.linkage))) {
        entry.state = "unreachable";
    } else {
        entry.state = "off";
        entry.advice = TAKE_TEXT(arena, "run 'scbpf node enable %s%s'", path, option);
    }
    return entry;
}

static void add_entries(struct arena *arena, entry_list *entries, const char *name,
                        const char *folder)
{
    const char *option = folder ? TAKE_TEXT(arena, " --dir %s", folder) : "";
    const size_t before = entries->count;
    const struct words folders = known_folders(arena, folder);
    for (size_t i = 0; i < folders.count; i++) {
        const char *launcher = TAKE_TEXT(arena, "%s/%s", folders.items[i], name);
        const struct settings *settings = launcher_at(arena, launcher);
        if (settings)
            must(PUSH(arena, entries, of_launcher(arena, launcher, settings, option)));
    }
    free(folders.items);

    const struct words paths = installed_runtimes(arena, name);
    for (size_t i = 0; i < paths.count; i++) {
        bool is_listed = false;
        for (size_t j = before; j < entries->count; j++)
            is_listed |= names_same_file(entries->items[j].path, paths.items[i]);
        if (!is_listed)
            must(PUSH(arena, entries, of_runtime(arena, paths.items[i], option)));
    }
    free(paths.items);
}

static const char *linking_of(struct linkage linkage)
{
    if (!linkage.is_program)
        return "unknown";
    return linkage.is_static ? "static" : "dynamic";
}

static void print_field(const char *label, const char *text)
{
    show(stdout, PLAIN, "  %-12s%s", label, text);
    putchar('\n');
}

static void print_entry(const struct entry *entry)
{
    const struct linkage linkage = entry->linkage;
    show(stdout, BOLD, "%s", entry->path);
    putchar('\n');
    print_field("linking", linking_of(linkage));
    if (linkage.is_program)
        print_field("libseccomp", linkage.libseccomp ? linkage.libseccomp : "built in, if any");
    SCOPED char *state = text_of("%s%s%s", entry->state, entry->advice ? ": " : "",
                                 entry->advice ? entry->advice : "");
    print_field("switch", state);
    if (!entry->launcher)
        return;
    print_field("launcher", entry->launcher);
    const struct fallbacks *fallbacks = &entry->fallbacks;
    struct tm parts = {0};
    char time[32];
    gmtime_r(&fallbacks->last_time, &parts);
    strftime(time, sizeof time, "%F %T UTC", &parts);
    SCOPED char *summary =
        text_of("%zu, the last at %s: %s", fallbacks->count, time, fallbacks->last_reason.chars);
    print_field("fall-backs", fallbacks->count ? summary : "none");
}

static void append_entry(json_object *list, const struct entry *entry)
{
    json_object *object = append(list, new_object());
    put_text(object, "name", runtime_name_of(entry->path));
    put_text(object, "path", entry->path);
    put_text(object, "linking", linking_of(entry->linkage));
    put_text(object, "libseccomp", entry->linkage.libseccomp);
    put_text(object, "switch", entry->state);
    put_text(object, "advice", entry->advice);
    put_text(object, "launcher", entry->launcher);
    put_number(object, "fallbacks", entry->fallbacks.count);
    put_text(object, "last_fallback",
             entry->fallbacks.count ? entry->fallbacks.last_reason.chars : NULL);
}

void print_status(const char *folder, bool as_json)
{
    SCOPED_ARENA arena = {0};
    entry_list entries = {0};
    for (const char *const *name = runtime_names; *name; name++)
        add_entries(&arena, &entries, *name, folder);
    if (as_json) {
        json_object *result = new_object();
        json_object *list = put(result, "runtimes", new_array());
        for (size_t i = 0; i < entries.count; i++)
            append_entry(list, &entries.items[i]);
        print_json(result);
        return;
    }
    if (!entries.count)
        puts("Found no crun, runc or youki. If there is one, add its folder to PATH.");
    for (size_t i = 0; i < entries.count; i++)
        print_entry(&entries.items[i]);
}
