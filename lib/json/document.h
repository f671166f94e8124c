/* Finds the profile in a JSON document: a bare one, a config.json or a SeccompProfile. */
#pragma once

#include "profile/target.h"
#include "json/value.h"

enum document_kind { DOCUMENT_PROFILE, DOCUMENT_CONFIG, DOCUMENT_KUBERNETES };

struct document {
    enum document_kind kind;
    json_object *profile;
    const struct path *path; /* never freed */
    bool no_new_privs;
};

/* A config.json's bounding set becomes the target's capabilities, unless it was given some. */
int scb_document_open(struct document *document, json_object *root, struct target *target,
                      struct report *report);
