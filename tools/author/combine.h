/* The union or the intersection of profiles, for one target. */
#pragma once

#include "author/meaning.h"
#include "author/publish.h"

/* Remarks on each call that is rounded toward denial. Complains when it returns false. */
bool combine(struct document *result, struct goal goal, struct publisher *publisher,
             struct arena *arena);
