#include "report/sarif.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "input/files.h"

static const char schema[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

static const struct {
    const char *code, *cause, *remedy;
} codes[] = {
#include "codes.inc"
};

struct run {
    json_object *rules, *results, *notifications;
};

/* NULL if there is no such member. */
static const char *text_in(json_object *object, const char *key)
{
    return json_object_get_string(json_object_object_get(object, key));
}

static void put_uri(json_object *object, const char *path)
{
    SCOPED char *uri = need(calloc(3 * strlen(path) + sizeof "file://", 1));
    char *end = stpcpy(uri, *path == '/' ? "file://" : "");
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++) {
        const bool is_plain = *byte < 0x80 && (isalnum(*byte) || strchr("/-._~", *byte));
        end += is_plain ? sprintf(end, "%c", *byte) : sprintf(end, "%%%02X", *byte);
    }
    put_text(object, "uri", uri);
}

/* In a message, {0} is a placeholder and [text](target) a link. A profile's text must be neither.
 */
static void put_message(json_object *object, const char *key, const char *text)
{
    const bool looks_like_link = strstr(text, "](") != NULL;
    SCOPED char *escaped = need(calloc(2 * strlen(text) + 1, 1));
    for (char *end = escaped; *text; *end++ = *text++) {
        if (strchr("{}", *text))
            *end++ = *text;
        else if (looks_like_link && strchr("[]\\", *text))
            *end++ = '\\';
    }
    put_text(put(object, key, new_object()), "text", escaped);
}

static void add_rule(json_object *rules, const char *code)
{
    json_object *rule = append(rules, new_object());
    put_text(rule, "id", code);
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
        if (strcmp(codes[i].code, code) != 0)
            continue;
        put_message(rule, "shortDescription", codes[i].cause);
        put_message(rule, "fullDescription", codes[i].cause);
        put_message(rule, "help", *codes[i].remedy ? codes[i].remedy : "Nothing to fix");
    }
}

/* A code becomes a rule when it is first seen. */
static size_t rule_index(json_object *rules, const char *code)
{
    const size_t count = json_object_array_length(rules);
    for (size_t i = 0; i < count; i++)
        if (strcmp(text_in(json_object_array_get_idx(rules, i), "id"), code) == 0)
            return i;
    add_rule(rules, code);
    return count;
}

static void put_physical_location(json_object *location, const char *path, json_object *diagnostic)
{
    json_object *physical = put(location, "physicalLocation", new_object());
    put_uri(put(physical, "artifactLocation", new_object()), path);
    json_object *line = json_object_object_get(diagnostic, "line");
    json_object *column = json_object_object_get(diagnostic, "column");
    json_object *region = put(physical, "region", new_object());
    /* A raw program has no lines, and viewers show no finding without one. */
    put_number(region, "startLine", line ? json_object_get_uint64(line) : 1);
    if (column)
        put_number(region, "startColumn", json_object_get_uint64(column));
}

static void put_location(json_object *result, json_object *file, json_object *diagnostic)
{
    const char *operand = text_in(file, "file");
    const char *base = text_in(diagnostic, "file");
    const bool is_process = names_process(operand);
    json_object *location = append(put(result, "locations", new_array()), new_object());
    if (!is_process)
        put_physical_location(location, base ? base : operand, diagnostic);
    json_object *logical = append(put(location, "logicalLocations", new_array()), new_object());
    put_text(logical, "fullyQualifiedName", is_process ? operand : text_in(diagnostic, "path"));
}

static char *describe(json_object *file, json_object *diagnostic)
{
    const char *profile = text_in(file, "profile");
    const char *remedy = text_in(diagnostic, "remedy");
    SCOPED char *opening = profile ? text_of("in %s: ", profile) : need(strdup(""));
    char *text = text_of("%s%s%s%s", opening, text_in(diagnostic, "message"),
                         *remedy ? "\nFix: " : "", remedy);
    return text;
}

static void add_result(struct run *run, json_object *file, json_object *diagnostic)
{
    const char *code = text_in(diagnostic, "code");
    json_object *result = append(run->results, new_object());
    put_text(result, "ruleId", code);
    put_number(result, "ruleIndex", rule_index(run->rules, code));
    put_text(result, "level", text_in(diagnostic, "severity"));
    SCOPED char *text = describe(file, diagnostic);
    put_message(result, "message", text);
    put_location(result, file, diagnostic);
}

static void add_unread(struct run *run, json_object *file)
{
    json_object *notification = append(run->notifications, new_object());
    put_text(notification, "level", "error");
    SCOPED char *text = text_of("%s could not be read", text_in(file, "file"));
    put_message(notification, "message", text);
}

static void add_file(struct run *run, json_object *file)
{
    json_object *diagnostics = json_object_object_get(file, "diagnostics");
    const size_t count = json_object_array_length(diagnostics);
    for (size_t i = 0; i < count; i++)
        add_result(run, file, json_object_array_get_idx(diagnostics, i));
    if (!count && !json_object_get_boolean(json_object_object_get(file, "valid")))
        add_unread(run, file);
}

json_object *sarif_of(const char *command, json_object *files)
{
    json_object *log = new_object();
    put_text(log, "$schema", schema);
    put_text(log, "version", "2.1.0");
    json_object *object = append(put(log, "runs", new_array()), new_object());
    json_object *driver = put(put(object, "tool", new_object()), "driver", new_object());
    put_text(driver, "name", "scbpf");
    put_text(driver, "semanticVersion", scbpf_version());
    put_text(object, "columnKind", "unicodeCodePoints");
    /* A service keeps the findings of check and of audit apart by this. */
    SCOPED char *category = text_of("scbpf/%s/", command);
    put_text(put(object, "automationDetails", new_object()), "id", category);
    json_object *invocation = append(put(object, "invocations", new_array()), new_object());

    struct run run = {.rules = put(driver, "rules", new_array()),
                      .results = put(object, "results", new_array()),
                      .notifications = put(invocation, "toolExecutionNotifications", new_array())};
    for (size_t i = 0; i < json_object_array_length(files); i++)
        add_file(&run, json_object_array_get_idx(files, i));
    put_flag(invocation, "executionSuccessful", !json_object_array_length(run.notifications));
    return log;
}
