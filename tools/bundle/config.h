/* Puts a program into a config.json for crun. The command and the launcher share this. */
#pragma once

#include <scbpf.h>

#include "document/document.h"
#include "software/software.h"

/* The caller frees every text that these return. */

/* A program as the annotation holds it. */
char *program_in_base64(const struct scbpf_filter *filter);

/* Why the annotations cannot be edited, or NULL. */
char *annotations_problem(const struct node *config);

/* Why crun would read the profile otherwise than scbpf does, or NULL. */
char *profile_problem(const struct document *document);

/* Whether crun is to refuse a syscall that it does not know. It checks only while it compiles. */
bool fails_on_unknown_names(const struct node *config);

/* Why the launcher leaves a configuration or a profile to stock crun, or NULL. */
char *launcher_problem(const struct document *document);

/* The whole text with the annotation set. */
char *annotated_text(const struct node *config, const char *program);
