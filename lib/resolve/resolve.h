/* Between a document and the profile that it means for one target. */
#pragma once

#include "document/document.h"
#include "profile/profile.h"
#include "software/target.h"

/* Reports the document's findings and its own. The profile points into the document, which does not
 * change, and allocates from the report's arena. */
int scb_resolve(struct profile *profile, const struct document *document,
                const struct target *target, struct report *report);

/* The plain OCI profile that means what this one does. It points into the profile. */
int scb_flat_document(struct document *flat, const struct profile *profile, struct arena *arena);

/* One of its rules, with every condition of the entry. */
int scb_flat_rule(struct written_rule *rule, const struct entry *entry, struct arena *arena);
