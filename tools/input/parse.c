/* From a file's bytes to its documents, and an error if they hold no profile. */
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>

#include "input/catalog.h"
#include "input/limits.h"
#include "input/yaml.h"
#include "text/json.h"

struct file *open_file(struct catalog *catalog, const char *path, enum rank rank)
{
    struct file *file = TAKE(&catalog->arena, struct file, 1);
    *file = (struct file){TAKE_TEXT(&catalog->arena, "%s", name_of_file(path)), rank, .count = 0};
    file->data = load_file(&catalog->arena, path, FILE_SIZE_LIMIT, &file->size);
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0) {
        file->device = status.st_dev;
        file->inode = status.st_ino;
    }
    return file;
}

/* Windows PowerShell saves what is redirected as UTF-16, and kubectl reads that. Anything else
 * comes back as it is. */
static struct span from_utf16(struct span text, struct arena *arena)
{
    if (strncmp(text.data, "\xff\xfe", 2) != 0 && strncmp(text.data, "\xfe\xff", 2) != 0)
        return text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return text;
    size_t left = text.size;
    size_t room = 2 * left;
    char *in = unconst(text.data);
    char *converted = TAKE(arena, char, room + 1);
    char *out = converted;
    const bool is_valid = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    iconv_close(converter);
    return is_valid ? (struct span){converted, (size_t)(out - converted)} : text;
}

/* Files that are joined bring a byte order mark each. */
static struct span without_inner_marks(struct span text, struct arena *arena)
{
    if (!memmem(text.data, text.size, "\n" BYTE_ORDER_MARK, 1 + MARK_SIZE))
        return text;
    const char *chars = text.data;
    char *kept = TAKE(arena, char, text.size + 1);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        kept[size++] = chars[i];
        i += strncmp(chars + i, "\n" BYTE_ORDER_MARK, 1 + MARK_SIZE) == 0 ? MARK_SIZE : 0;
    }
    return (struct span){kept, size};
}

/* Binary data counts too: the parser of JSON says what it is. */
static bool is_json(const struct source *source)
{
    if (memchr(source->text, 0, source->size))
        return true;
    return strspn(scb_skip_space(source->text), "{[/") && !scb_source_mentions(source, "\n---");
}

static bool is_bare(const struct node *document)
{
    return scb_find_member_nocase(scb_profile_in(document), "defaultAction") &&
           scb_document_kind(document) != DOCUMENT_OPERATOR;
}

/* kubectl and the engines print one object after another. A runtime reads one profile. */
static bool parse_json(struct source *source, node_list *documents, struct report *report)
{
    source->is_yaml = false;
    size_t offset = 0;
    do {
        struct node *root;
        if (must(scb_json_parse(source, &offset, report, &root)) < 0)
            return false;
        must(PUSH(report->arena, documents, root));
        if (offset < source->size && is_bare(root))
            return must(scb_json_refuse(source, offset, "expected the end of the text", report)) ==
                   0;
    } while (offset < source->size);
    return true;
}

static bool is_called_json(const struct file *file)
{
    const char *extension = strrchr(file->name, '.');
    return extension && strcasecmp(extension, ".json") == 0;
}

static bool parse_text(const struct file *file, struct source *source, node_list *documents,
                       struct report *report)
{
    if (is_json(source))
        return parse_json(source, documents, report);
    const bool is_yaml = parse_yaml(source, documents, report);
    /* JSON after a comment is YAML too, but not to the runtime that gets a file of this name. */
    const bool has_brace =
        documents->count == 1 && source->text[documents->items[0]->offset] == '{';
    if (!is_called_json(file) || (is_yaml && !has_brace))
        return is_yaml;
    *report = (struct report){.arena = report->arena};
    return parse_json(source, documents, report);
}

static bool is_log(const struct source *source)
{
    return scb_source_mentions(source, "type=1326") || scb_source_mentions(source, "type=SECCOMP");
}

static void refuse_without_profile(struct source *source, const node_list *documents,
                                   const struct node *reference, struct report *report)
{
    const struct node *first = documents->count ? documents->items[0] : place_at(source, 0);
    const char *kind = string_of(member_of(first, "kind"));
    const char *remedy = "give a seccomp profile, or a file of JSON or YAML that holds one";
    if (is_log(source))
        add_finding(report, CODE_NO_PROFILE, first,
                    "scbpf explain --record - reads it from standard input",
                    "this is a log of seccomp records, not a profile");
    else if (reference)
        add_finding(report, CODE_NO_PROFILE, reference,
                    "give that file; a localhostProfile is below the kubelet's seccomp directory, "
                    "usually /var/lib/kubelet/seccomp",
                    "this only names a profile: %.200s", reference->text);
    else if (!documents->count)
        add_finding(report, CODE_NO_PROFILE, first, remedy,
                    "the file is empty, or has only comments");
    else if (first->kind == NODE_NUMBER)
        add_finding(report, CODE_NO_PROFILE, first, "scbpf resolve names a syscall by its number",
                    "this is a number, not a profile");
    else if (kind)
        add_finding(report, CODE_NO_PROFILE, first, remedy, "there is no profile in this %.60s%s",
                    kind, documents->count > 1 ? ", or in the objects after it" : "");
    else
        add_finding(report, CODE_NO_PROFILE, first, remedy,
                    "this text is neither a profile nor an object that holds one");
}

/* Whether a file that does not parse is an error even in a directory. */
static bool was_meant(const struct file *file, const struct source *source)
{
    const bool is_template = strncmp(scb_skip_space(source->text), "{{", 2) == 0;
    return scb_source_mentions(source, "SCMP_ACT_") ||
           scb_source_mentions(source, "kind: SeccompProfile") ||
           (!is_template && (is_json(source) || is_called_json(file)));
}

/* Returns whether `found` is to be listed. */
static bool search_text(struct catalog *catalog, struct source *source, enum demand demand,
                        struct found *found)
{
    struct file *file = found->file;
    struct report *report = &found->findings;
    node_list documents = {0};
    if (!parse_text(file, source, &documents, report)) {
        if (source->is_yaml && is_log(source)) {
            *report = (struct report){.arena = report->arena};
            refuse_without_profile(source, &(node_list){0}, NULL, report);
        }
        return demand == DEMAND_PROFILE || was_meant(file, source);
    }
    /* A runtime would get a profile of JSON as it is, and refuse it. */
    if (!source->is_yaml && is_bare(documents.items[0]) && (unsigned char)*file->data >= 0xfe) {
        struct source *raw = new_source((struct span){file->data, file->size}, *source->origin);
        return must(scb_json_refuse(raw, 0, "", report)) < 0;
    }

    const struct node *reference = search_documents(catalog, file, &documents);
    const bool is_plain_json = !source->is_yaml && !member_of(documents.items[0], "kind");
    const bool is_demanded = demand == DEMAND_PROFILE ||
                             (demand == DEMAND_IN_JSON && is_plain_json) ||
                             (is_called_json(file) && source->is_yaml);
    if (file->count || !is_demanded)
        return false;
    /* The reader says what is missing from it. */
    if (is_plain_json && !reference) {
        found->kind = INPUT_PROFILE;
        found->node = documents.items[0];
    } else {
        refuse_without_profile(source, &documents, reference, report);
    }
    return true;
}

void add_file(struct catalog *catalog, struct file *file, enum demand demand)
{
    struct arena *arena = &catalog->arena;
    struct found *found = new_found(catalog, file);
    const struct origin origin = {arena, .file = file->name};
    const struct span bytes = {file->data, file->size};
    if (!file->data)
        found->failure = "it cannot be read";
    else if (file->size > FILE_SIZE_LIMIT)
        add_finding(&found->findings, CODE_LIMIT_EXCEEDED, NULL, "split the file",
                    "the file is longer than the limit of %d bytes, and one profile may have %d",
                    FILE_SIZE_LIMIT, SCBPF_JSON_LIMIT);
    else if (catalog->flags & WITH_PROGRAMS && scb_looks_like_program(new_source(bytes, origin)))
        found->kind = INPUT_PROGRAM;
    else if (!search_text(catalog,
                          new_source(without_inner_marks(from_utf16(bytes, arena), arena), origin),
                          demand, found))
        return;
    add_found(catalog, found);
}
