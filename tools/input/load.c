/* Tells what kind of file this is, and says so if it holds no profile. */
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>

#include "input/bounds.h"
#include "input/entry.h"
#include "input/syntax.h"
#include "terminal.h"

struct loading {
    struct entries *entries;
    struct file *file;
    enum demand demand;
    bool is_called_json;
    char *data;
    size_t size;
    struct source *source;
};

static void refuse(const struct loading *loading, const char *code, size_t offset,
                   const char *message, const char *remedy)
{
    const struct finding_kind kind = {SCBPF_ERROR, code, remedy};
    struct entry *entry = add_entry(loading->entries, loading->file);
    entry->finding = take_copy(loading->entries->pool, &kind, sizeof kind);
    entry->position = position_at(loading->source, offset);
    entry->message = message;
}

static void refuse_limit(const struct loading *loading, size_t offset, const char *message)
{
    refuse(loading, "limit-exceeded", offset, message, "split the file, or make it simpler");
}

/* The library gets the very bytes: to find them in a store, or to say what is wrong with them. */
static void keep_bytes(const struct loading *loading, struct entry *entry)
{
    entry->data = loading->data;
    entry->size = loading->size;
    entry->source = memchr(loading->data, 0, loading->size) && *opening_of(loading->data) != '{'
                        ? NULL
                        : loading->source;
}

static void hand_over(const struct loading *loading)
{
    keep_bytes(loading, add_entry(loading->entries, loading->file));
}

static bool is_log(const struct source *source)
{
    return mentions(source, "type=1326") || mentions(source, "type=SECCOMP");
}

static void refuse_foreign(const struct loading *loading, const struct node *documents)
{
    const struct node *first = documents && documents->size ? documents->items[0] : NULL;
    const char *kind = string_of(member_of(first, "kind"));
    const char *message = "this text is neither a profile nor an object that holds one";
    const char *remedy = "give a seccomp profile, a config.json, a SeccompProfile, a ConfigMap, "
                         "or the output of docker inspect or crictl inspect";
    if (is_log(loading->source)) {
        message = "this is a log of seccomp records, not a profile";
        remedy = "scbpf explain --record - reads it from standard input";
    } else if (!first) {
        message = "the file is empty, or has only comments";
    } else if (first->kind == NODE_LITERAL && !strchr("tf", *first->text)) {
        message = "this is a number, not a profile";
        remedy = "scbpf resolve names a syscall by its number";
    } else if (kind) {
        message = take_text(loading->entries->pool, "there is no profile in this %.60s%s", kind,
                            documents->size > 1 ? ", or in the objects after it" : "");
        if (mentions(loading->source, "localhostProfile"))
            remedy = "give the file that localhostProfile names: on a node it is below the "
                     "kubelet's seccomp directory, usually /var/lib/kubelet/seccomp";
    }
    refuse(loading, "no-profile", first ? first->offset : 0, message, remedy);
}

static void unwrap_all(const struct loading *loading, const struct node *documents)
{
    struct entries *entries = loading->entries;
    const struct entry *before = entries->last;
    for (size_t i = 0; i < documents->size && loading->file->entries <= FILE_PROFILE_LIMIT; i++)
        unwrap(entries, loading->file, documents->items[i]);
    if (entries->strays && loading->file->entries <= FILE_PROFILE_LIMIT)
        add_strays(entries->strays, loading->file, documents,
                   before ? before->next : entries->first);
    if (!loading->file->entries && loading->demand == DEMAND_PROFILE)
        refuse_foreign(loading, documents);
}

static const char *remedy_for(const struct source *source, const struct flaw *flaw)
{
    const char *at = source->text + (flaw->offset < source->size ? flaw->offset : source->size);
    if (*at == '`')
        return "remove the Markdown fence around the text";
    if (*at == '\t')
        return "indent with spaces, not tabs";
    if (strstr(flaw->message, "UTF-8") || strstr(flaw->message, "Unicode"))
        return "save the file as UTF-8";
    if (mentions(source, "{{"))
        return "if this is a template, render it first, as with: helm template . | scbpf check -";
    if (mentions(source, "\xc2\xa0"))
        return "the file has no-break spaces, as text from a web page may: make them plain ones";
    return "check the indentation, and quote a string that has a colon or a #";
}

static void load_yaml(const struct loading *loading)
{
    struct flaw flaw = {0};
    const struct node *documents = parse_yaml(loading->source, &flaw);
    /* JSON after a comment is YAML too, but not to the runtime that gets a file of this name. */
    const bool has_brace =
        length_of(documents) && loading->source->text[documents->items[0]->offset] == '{';
    if (loading->is_called_json && *opening_of(loading->source->text) == '`') {
        refuse(loading, "not-json", flaw.offset, "not JSON: this is Markdown",
               remedy_for(loading->source, &flaw));
        return;
    }
    if (loading->is_called_json && (has_brace || (!documents && !flaw.is_limit))) {
        hand_over(loading);
        return;
    }
    if (documents) {
        unwrap_all(loading, documents);
        return;
    }
    if (loading->demand != DEMAND_PROFILE && !speaks_of_seccomp(loading->source))
        return;
    if (flaw.is_limit)
        refuse_limit(loading, flaw.offset, flaw.message);
    else if (is_log(loading->source))
        refuse_foreign(loading, NULL);
    else
        refuse(loading, "not-yaml", flaw.offset,
               take_text(loading->entries->pool, "not YAML: %s", flaw.message),
               remedy_for(loading->source, &flaw));
}

static bool wraps(const struct node *document)
{
    return is_wrapper(length_of(document) ? document->items[0] : document);
}

static void load_json(const struct loading *loading)
{
    struct source *source = loading->source;
    const bool may_wrap = mentions(source, "\"kind\"") || mentions(source, "\"HostConfig\"") ||
                          mentions(source, "\"runtimeSpec\"");
    const bool is_wanted = loading->demand != DEMAND_NOTHING || speaks_of_seccomp(source);
    if (!may_wrap && is_wanted) {
        hand_over(loading);
        return;
    }
    struct flaw flaw = {0};
    const struct node *documents = scan_json(source, &flaw);
    if (!documents && flaw.is_limit) {
        refuse_limit(loading, flaw.offset, flaw.message);
    } else if (!documents && loading->size > SCBPF_JSON_LIMIT) {
        refuse(loading, "not-json", flaw.offset,
               take_text(source->pool, "not JSON: %s", flaw.message),
               "JSON has no comments or trailing commas");
    } else if (documents && wraps(documents->items[0])) {
        unwrap_all(loading, documents);
        struct entry *last = loading->entries->last;
        if (loading->file->entries == 1 && documents->size == 1 &&
            last->node == documents->items[0])
            keep_bytes(loading, last);
    } else if (!documents || is_wanted || is_bare_profile(documents->items[0])) {
        hand_over(loading);
    }
}

/* Windows PowerShell saves what is redirected as UTF-16, and kubectl reads that. */
static void read_utf16(struct loading *loading)
{
    const bool little = strncmp(loading->data, "\xff\xfe", 2) == 0;
    if (!little && strncmp(loading->data, "\xfe\xff", 2) != 0)
        return;
    iconv_t converter = iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
    if ((intptr_t)converter == -1)
        return;
    size_t left = loading->size;
    size_t room = 2 * left;
    char *in = loading->data;
    char *text = take(loading->entries->pool, room + 1);
    char *out = text;
    const bool converted = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    iconv_close(converter);
    if (!converted || memchr(text, 0, (size_t)(out - text)))
        return;
    struct source *source =
        new_source(loading->entries->pool, loading->file->name, text, (size_t)(out - text));
    /* A runtime would get plain JSON as it is, and refuse it. */
    const char opening = *opening_of(source->text);
    if (opening == '{' || opening == '[') {
        const struct node *documents = scan_json(source, &(struct flaw){0});
        if (!documents || !wraps(documents->items[0]))
            return;
    }
    loading->data = text;
    loading->size = (size_t)(out - text);
    loading->source = source;
}

static void load_text(struct loading *loading)
{
    if (loading->size <= FILE_SIZE_LIMIT)
        read_utf16(loading);
    const char *opening = opening_of(loading->source->text);
    const bool is_binary = memchr(loading->data, 0, loading->size);
    const bool is_comment = strncmp(opening, "//", 2) == 0 || strncmp(opening, "/*", 2) == 0;
    const bool is_template = strncmp(opening, "{{", 2) == 0;
    if (is_binary)
        hand_over(loading);
    else if (loading->size > FILE_SIZE_LIMIT)
        refuse_limit(loading, 0,
                     take_text(loading->entries->pool,
                               "the file is longer than the limit of %d bytes, and one profile may "
                               "have %d",
                               FILE_SIZE_LIMIT, SCBPF_JSON_LIMIT));
    else if (is_template && loading->demand != DEMAND_PROFILE &&
             !speaks_of_seccomp(loading->source))
        return;
    else if (*opening == '{' || *opening == '[' || is_comment)
        load_json(loading);
    else
        load_yaml(loading);
}

/* Nothing of such a file is used. */
static void refuse_crowded(const struct loading *loading, struct entry *before)
{
    for (struct entry *each = before ? before->next : loading->entries->first; each;
         each = each->next)
        each->is_resource = false;
    loading->entries->last = before;
    loading->file->entries = 0;
    refuse_limit(loading, 0,
                 take_text(loading->entries->pool,
                           "the file has more profiles than the limit of %d", FILE_PROFILE_LIMIT));
}

void add_file(struct entries *entries, const char *path, enum rank rank, enum demand demand)
{
    struct pool *pool = entries->pool;
    struct file *file = take(pool, sizeof *file);
    *file = (struct file){.name = take_text(pool, "%s", name_of_file(path)), .rank = rank};
    struct loading loading = {.entries = entries, .file = file, .demand = demand};
    loading.data = read_file(pool, path, FILE_SIZE_LIMIT, &loading.size);
    if (!loading.data) {
        add_entry(entries, file)->failure = "it cannot be read";
        return;
    }
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0) {
        file->device = status.st_dev;
        file->inode = status.st_ino;
    }
    /* Whatever is called .json and is no JSON, a runtime would refuse. */
    const char *extension = strrchr(path, '.');
    loading.source = new_source(pool, file->name, loading.data, loading.size);
    const char opening = *opening_of(loading.source->text);
    loading.is_called_json = extension && strcasecmp(extension, ".json") == 0;
    if (loading.is_called_json && opening != '{' && opening != '[')
        loading.demand = DEMAND_PROFILE;

    struct entry *before = entries->last;
    load_text(&loading);
    if (file->entries > FILE_PROFILE_LIMIT)
        refuse_crowded(&loading, before);
}
