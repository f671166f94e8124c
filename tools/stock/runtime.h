/* How each stock runtime turns a profile into a filter. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct runtime {
    char name[24];        /* as --for has it, such as "runc" or "runc-1.1.5" */
    const char *software; /* without the release */
    bool reads_six_conditions;
    bool loads_annotation; /* in place of the profile, if a bundle has one */
    bool asks_for_tree;    /* if the rules have more than TREE_THRESHOLD names */
    bool adds_stub;
    bool stub_has_native; /* even if the profile does not list that architecture */
};

enum { TREE_THRESHOLD = 32 };

/* Reads the first `length` characters. Without a release, the runtime is the newest. */
bool find_runtime(struct runtime *runtime, const char *name, size_t length);

/* The same for a name that is known to be one. */
struct runtime runtime_named(const char *name);
