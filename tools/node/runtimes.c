#include "node/runtimes.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/memory.h"
#include "node/files.h"

const char *const runtime_names[] = {"crun", "runc", "youki", NULL};

/* An engine's PATH is not the caller's, and some bring a runtime of their own. */
static const char usual_folders[] =
    "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin:/usr/libexec/crio:"
    "/var/lib/rancher/k3s/data/current/bin:/var/lib/rancher/rke2/bin:/var/lib/k0s/bin";

const char *runtime_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *const *name = runtime_names;
    while (*name && strcmp(*name, slash ? slash + 1 : path) != 0)
        name++;
    return *name;
}

static bool is_launcher(const char *path)
{
    SCOPED_ARENA arena = {0};
    return settings_in(bytes_of(&arena, path));
}

struct words installed_runtimes(struct arena *arena, const char *name)
{
    const char *given = getenv("PATH");
    char *folders = TAKE_TEXT(arena, "%s:%s", given ? given : "", usual_folders);
    struct words found = {0};
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = TAKE_TEXT(arena, "%s/%s", folder, name);
        bool is_new = *folder == '/' && access(path, X_OK) == 0;
        for (size_t i = 0; is_new && i < found.count; i++)
            is_new = !names_same_file(found.items[i], path);
        if (is_new && !is_launcher(path))
            add_word(&found, path);
    }
    return found;
}

static bool read_part(struct span file, uint64_t offset, void *part, size_t size)
{
    if (offset > file.size || size > file.size - offset)
        return false;
    memcpy(part, (const char *)file.data + offset, size);
    return true;
}

/* The dynamic loader that an ELF file asks for: "" if it is static, and NULL for another file. */
static const char *loader_of(struct span file)
{
    ElfW(Ehdr) header;
    if (!read_part(file, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof(ElfW(Phdr)))
        return NULL;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (!read_part(file, header.e_phoff + i * sizeof segment, &segment, sizeof segment))
            return NULL;
        if (segment.p_type == PT_INTERP)
            return segment.p_offset < file.size ? (const char *)file.data + segment.p_offset : NULL;
    }
    return "";
}

/* The loaders of glibc and musl both print "NAME => PATH (ADDRESS)". */
static const char *libseccomp_of(struct arena *arena, const char *loader, const char *program)
{
    static const char before[] = "libseccomp.so.2 => ";
    const char *list = output_of(arena, (const char *[]){loader, "--list", program, NULL}).text;
    const char *start = strstr(list, before);
    const char *end = start ? strstr(start, " (0x") : NULL;
    if (!end)
        return NULL;
    start += strlen(before);
    return real_path(arena, TAKE_TEXT(arena, "%.*s", (int)(end - start), start));
}

static void *find_text(struct span bytes, const char *text)
{
    return bytes.data ? memmem(bytes.data, bytes.size, text, strlen(text)) : NULL;
}

struct linkage linkage_of(struct arena *arena, const char *path)
{
    SCOPED_ARENA scratch = {0};
    const char *program = real_path(&scratch, path);
    const struct span file = program ? bytes_of(&scratch, program) : (struct span){0};
    const char *loader = loader_of(file);
    if (!loader)
        return (struct linkage){0};
    const char *library = *loader ? libseccomp_of(arena, loader, program) : NULL;
    /* The drop-in's messages have the name, even when it is stripped. */
    const bool has_drop_in = find_text(library ? bytes_of(&scratch, library) : file, "scbpf");
    return (struct linkage){true, !*loader, library, has_drop_in};
}

static bool ignores_annotation(struct arena *arena, const char *crun)
{
    static const char early[] = "crun version 0.";
    const char *text = output_of(arena, (const char *[]){crun, "--version", NULL}).text;
    return strncmp(text, early, strlen(early)) == 0 && strtol(text + strlen(early), NULL, 10) < 18;
}

const char *why_unreachable(struct arena *arena, const char *path, struct linkage linkage)
{
    if (!linkage.is_program)
        return "it is no program for this machine; if it is a script, give the path of the "
               "runtime that it starts";
    if (strcmp(runtime_name_of(path), "crun") == 0)
        return ignores_annotation(arena, path)
                   ? "it takes no compiled filter; upgrade it to crun 0.18 or later"
                   : NULL;
    if (!linkage.libseccomp)
        return "it loads no shared libseccomp; rebuild it with the drop-in (docs/drop-in.md), use "
               "crun, or keep it and mend your profiles with 'scbpf fix'";
    return NULL;
}

struct settings *settings_in(struct span bytes)
{
    char *mark = find_text(bytes, SETTINGS_MARK);
    if (!mark || (size_t)(mark - (const char *)bytes.data) + sizeof(struct settings) > bytes.size)
        return NULL;
    return (struct settings *)mark; /* all its members are bytes */
}

const struct settings *launcher_at(struct arena *arena, const char *path)
{
    struct stat status;
    if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return NULL;
    const struct settings *settings = settings_in(bytes_of(arena, path));
    return settings && runtime_name_of(settings->runtime.path) ? settings : NULL;
}
