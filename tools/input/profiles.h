/* The profiles that files hold, each as JSON for the library. Plain JSON stays as it is. */
#pragma once

#include "files.h"
#include "options.h"

/* Takes the one profile of a file, or the one that --name selects, with its bases merged. The nth
 * --name goes with the nth operand. A raw program comes back as it is. Complains on failure. */
bool read_profile(struct input *input, const struct arguments *arguments, const char *operand);

struct position {
    const char *file;      /* for a rule that was merged in, its base's */
    uint32_t line, column; /* from 1; 0 where there is no text to point at */
};

/* Where a diagnostic of this input stands. */
struct position locate(const struct input *input, const struct scbpf_diagnostic *diagnostic);
