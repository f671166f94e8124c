/* Which calls a difference is about, for people and for programs. */
#pragma once

#include "cli/json.h"

/* Such as "socket(arg0 in {38 AF_ALG, 40 AF_VSOCK})". The caller frees it. */
char *label_of(const struct scbpf_difference *difference);

/* Adds `terms` and `cut_short`. */
void put_terms(json_object *object, const struct scbpf_difference *difference);
