/* Checks values and puts them into a profile. Both readers go through here, so they agree. */
#pragma once

#include "profile/profile.h"

struct builder {
    struct profile *profile;
    struct report *report;
    size_t names;
    size_t conditional_rules;
};

/* An action and its errno as they were written; a NULL string is absent. */
struct action_words {
    const char *action;
    const char *errno_name;
    uint64_t errno_number;
    bool has_number;
};

struct builder scb_builder(struct profile *profile, const struct abi *target, enum reading reading,
                           struct report *report);

int scb_build_default(struct builder *builder, const struct action_words *words);
int scb_build_listener(struct builder *builder, const char *path, const char *metadata);
int scb_build_flag(struct builder *builder, const char *name, const struct path *path);
int scb_build_find_abi(struct builder *builder, const char *name, const struct path *path,
                       const struct abi **abi);
void scb_build_cover(struct builder *builder, const struct abi *abi);

/* Call scb_build_entries once; then for each entry, begin, add what it was sized for, and end. */
int scb_build_entries(struct builder *builder, size_t count);
int scb_build_begin(struct builder *builder, struct entry *entry, size_t names, size_t conditions,
                    const struct path *path);
int scb_build_name(struct builder *builder, struct entry *entry, const char *name);
int scb_build_condition(struct builder *builder, struct entry *entry, const struct scbpf_arg *arg,
                        const struct path *path);
int scb_build_end(struct builder *builder, struct entry *entry, const struct action_words *words,
                  const struct path *path);
