/* Tells the differences that a runtime's own compiler makes from those of another profile. */
#pragma once

#include "filter/subject.h"

/* For a profile and a process that differ: says so if the runtime accounts for all of it. */
void mention_runtime(const struct setup *setup, const struct subject *profile,
                     const struct subject *process);
