/* Making and editing documents. An edit allocates anew, so a copy of the struct from before it is
 * still the old profile. A name is an index in the table of names. */
#pragma once

#include "cli/memory.h"
#include "policy/rule.h"
#include "resolve/resolve.h"

/* A new profile in a stable order, from each name's rules. Of `frame`, only the target, the ABIs,
 * the default and the loading count; SCBPF_FLAG_SPEC_ALLOW alone writes no flags. */
struct document sorted_document(const struct profile *frame,
                                const struct rule_list by_name[TABLE_NAME_COUNT],
                                struct arena *arena);

/* A rule for one name. It has the selectors of `model`, unless that is NULL. */
struct written_rule new_rule(uint32_t name, const struct rule *rule,
                             const struct written_rule *model, struct arena *arena);

/* The same with the model's action too, whose errno may be a name. */
struct written_rule rule_like(uint32_t name, const struct rule *rule,
                              const struct written_rule *model, struct arena *arena);

bool rule_has_name(const struct written_rule *rule, uint32_t name);

/* Takes a name out of the rule at `index`, and puts other rules after it. A rule that has no name
 * left goes, and the first of the others gets its comments. */
void replace_name(struct document *document, size_t index, uint32_t name,
                  const struct written_rule *others, size_t count, struct arena *arena);

void remove_name(struct document *document, uint32_t name, struct arena *arena);

/* Adds a rule from new_rule() at the end. If both are new and plain, and have the same verdict, the
 * last rule takes the name instead. */
void append_rule(struct document *document, struct written_rule rule, struct arena *arena);

/* The same for a rule without conditions or selectors. */
void append_verdict(struct document *document, uint32_t name, uint32_t verdict,
                    struct arena *arena);

bool is_named(const struct document *document, uint32_t name);

/* What the document means for a target. Exits if it is not valid. */
struct profile profile_of(const struct document *document, const struct scbpf_target *target,
                          struct arena *arena);
