#include "dropin/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static const struct library *open_library(struct library *library, const char *path)
{
    if (library->init)
        return library;
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        fprintf(stderr, "%s\n", dlerror());
        abort();
    }
#define X(name) library->name = dlsym(handle, "seccomp_" #name);
    FUNCTIONS(X)
#undef X
    return library;
}

const struct library *real_library(void)
{
    static struct library library;
    return open_library(&library, "libseccomp.so.2");
}

const struct library *drop_in_library(void)
{
    static struct library library;
    real_library(); /* first, or the drop-in would answer to its name */
    return open_library(&library, DROP_IN_PATH);
}
