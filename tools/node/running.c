#include "node/running.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comparison/phrase.h"
#include "software/software.h"

/* Those of Podman and CRI-O, containerd and Docker. The name need not tell the runtime. */
static const char *const state_folders[] = {
    "/run/crun/*", "/run/runc/*", "/run/containerd/runc/*/*", "/run/docker/runtime-*/*/*"};
static const char *const rootless_folders[] = {"crun/*", "runc/*", "docker/runtime-*/*/*"};

static int is_trouble(const char *path, int error)
{
    if (error == ENOENT || error == ENOTDIR)
        return 0;
    return complain("cannot look for containers in %s: %s", path, strerror(error));
}

/* Takes a missing file for a container that has just ended. */
static json_object *read_state(const char *path, bool *complete)
{
    json_object *state = json_object_from_file(path);
    if (!state && (access(path, R_OK) == 0 || errno == EACCES))
        *complete = !complain("cannot read a container's state from %s", path);
    return state;
}

static json_object *find(json_object *object, const char *outer, const char *inner)
{
    return json_object_object_get(json_object_object_get(object, outer), inner);
}

static const char *bundle_of_runc(json_object *state, const char *otherwise)
{
    static const char key[] = "bundle=";
    json_object *labels = find(state, "config", "labels");
    const bool is_list = json_object_is_type(labels, json_type_array);
    for (size_t i = 0; is_list && i < json_object_array_length(labels); i++) {
        const char *label = json_object_get_string(json_object_array_get_idx(labels, i));
        if (label && strncmp(label, key, strlen(key)) == 0)
            return label + strlen(key);
    }
    return otherwise;
}

/* crun's copy of the configuration, unless the launcher may have annotated it. */
static const char *folder_of_crun(struct arena *arena, json_object *config, const char *folder,
                                  bool *complete)
{
    if (!find(config, "annotations", CRUN_PROGRAM_ANNOTATION))
        return folder;
    SCOPED_JSON status = read_state(TAKE_TEXT(arena, "%s/status", folder), complete);
    const char *bundle = json_object_get_string(json_object_object_get(status, "bundle"));
    return bundle ? TAKE_TEXT(arena, "%s", bundle) : folder;
}

/* runc keeps its own form of the configuration, and the bundle's path. */
static struct container *container_in(struct arena *arena, const char *folder, bool *complete)
{
    SCOPED_JSON config = read_state(TAKE_TEXT(arena, "%s/config.json", folder), complete);
    SCOPED_JSON state = read_state(TAKE_TEXT(arena, "%s/state.json", folder), complete);
    if (!config && !state)
        return NULL;
    struct container *container = TAKE(arena, struct container, 1);
    container->id = TAKE_TEXT(arena, "%s", strrchr(folder, '/') + 1);
    container->runtime = config ? "crun" : "runc";
    if (find(config, "linux", "seccomp"))
        container->config =
            TAKE_TEXT(arena, "%s/config.json", folder_of_crun(arena, config, folder, complete));
    else if (find(state, "config", "seccomp"))
        container->config = TAKE_TEXT(arena, "%s/config.json", bundle_of_runc(state, folder));
    return container;
}

static bool add_containers(struct arena *arena, const char *pattern, struct container ***end)
{
    glob_t folders;
    const int result = glob(pattern, 0, is_trouble, &folders);
    if (result == GLOB_NOSPACE)
        out_of_memory();
    bool complete = result != GLOB_ABORTED;
    for (size_t i = 0; result == 0 && i < folders.gl_pathc; i++)
        if ((**end = container_in(arena, folders.gl_pathv[i], &complete)))
            *end = &(**end)->next;
    globfree(&folders);
    return complete;
}

bool list_containers(struct arena *arena, struct container **first)
{
    const char *own = geteuid() ? getenv("XDG_RUNTIME_DIR") : NULL;
    struct container **end = first;
    bool complete = true;
    *first = NULL;
    for (size_t i = 0; own && i < COUNT_OF(rootless_folders); i++)
        complete &=
            add_containers(arena, TAKE_TEXT(arena, "%s/%s", own, rootless_folders[i]), &end);
    const bool is_rootless = *first;
    for (size_t i = 0; !is_rootless && i < COUNT_OF(state_folders); i++)
        complete &= add_containers(arena, state_folders[i], &end);
    return complete;
}
