#include "stock/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "names/libseccomp_version.h"

static bool find_function(void *handle, const char *file, const char *name, void *function)
{
    void *found = dlsym(handle, name);
    if (!found)
        complain("%s is no libseccomp 2.4 or later: it lacks %s", file, name);
    memcpy(function, (const void *)&found, sizeof found);
    return found != NULL;
}

static bool load_file(struct libseccomp *library, const char *file)
{
    /* The loader would search for a bare name. */
    char *path = text_of("%s%s", strchr(file, '/') ? "" : "./", file);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    bool found = handle != NULL;
    if (!handle)
        complain("cannot load %s as libseccomp: %s", file, dlerror());
#define X(name) found = found && find_function(handle, file, "seccomp_" #name, &library->name);
    LIBSECCOMP_FUNCTIONS(X)
#undef X
    return found;
}

bool open_libseccomp(struct libseccomp *library, const char *file)
{
#define X(name) seccomp_##name,
    *library = (struct libseccomp){LIBSECCOMP_FUNCTIONS(X)};
#undef X
    return !file || load_file(library, file);
}

struct text libseccomp_release(const struct libseccomp *library)
{
    const struct scmp_version *version = library->version();
    return scb_libseccomp_version_text(version->micro >= DROP_IN_MICRO
                                           ? DROP_IN_VERSION
                                           : version->major << 16 | version->minor << 8 |
                                                 version->micro);
}

const char *libseccomp_file(const struct libseccomp *library)
{
    Dl_info place;
    return dladdr(library->version(), &place) && place.dli_fname ? place.dli_fname : "";
}

void put_libseccomp(json_object *object, const struct libseccomp *library)
{
    json_object *member = put(object, "libseccomp", new_object());
    put_text(member, "version", libseccomp_release(library).chars);
    put_text(member, "file", libseccomp_file(library));
}
