/* From crun 1.8.1 to 1.29.1, src/libcrun/seccomp.c; and runc 1.1.5 to 1.5.1, libcontainer/seccomp/.
 */
#include "stock/runtime.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define RELEASE(major, minor, patch) (((uint64_t)(major)*1000 + (minor)) * 1000 + (patch))

/* Reads "-1.2" or "-1.1.5", or nothing for the newest. 0 for anything else. */
static uint64_t read_release(const char *text)
{
    unsigned long parts[3] = {0};
    size_t count = 0;
    for (; count < 3 && *text == (count ? '.' : '-'); count++) {
        const size_t digits = strspn(++text, "0123456789");
        if (!digits || digits > 3)
            return 0;
        parts[count] = strtoul(text, NULL, 10);
        text += digits;
    }
    if (*text || count == 1)
        return 0;
    return count ? RELEASE(parts[0], parts[1], parts[2]) : UINT64_MAX;
}

bool find_runtime(struct runtime *runtime, const char *name, size_t length)
{
    *runtime = (struct runtime){0};
    if (length < 4 || length >= sizeof runtime->name)
        return false;
    memcpy(runtime->name, name, length);
    const uint64_t release = read_release(runtime->name + 4);
    if (strncmp(name, "crun", 4) == 0) {
        runtime->software = "crun";
        runtime->reads_six_conditions = runtime->loads_annotation = true;
    } else if (strncmp(name, "runc", 4) == 0) {
        runtime->software = "runc";
        runtime->adds_stub = true;
        runtime->stub_has_native = release >= RELEASE(1, 1, 13);
        runtime->asks_for_tree = release >= RELEASE(1, 2, 0);
    }
    return runtime->software && release;
}

struct runtime runtime_named(const char *name)
{
    struct runtime runtime;
    find_runtime(&runtime, name, strlen(name));
    return runtime;
}
