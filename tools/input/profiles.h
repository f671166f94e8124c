/* The profiles that files hold, each as JSON for the library. Plain JSON stays as it is. */
#pragma once

#include "files.h"
#include "input/source.h"
#include "options.h"

/* Takes the one profile of a file, or the one that --name selects, with its bases merged. The nth
 * --name goes with the nth operand. A raw program comes back as it is. Complains on failure. */
bool read_profile(struct input *input, const struct arguments *arguments, const char *operand);

/* Takes a file as it is, to be edited. Complains on failure. */
bool read_input(struct input *input, const char *path);

/* Where a diagnostic of this input stands: for a rule that was merged in, in its base's file. */
struct position locate(const struct input *input, const struct scbpf_diagnostic *diagnostic);

/* The key or string that a diagnostic points at, such as a syscall; NULL if there is none. */
const char *word_at(const struct input *input, const struct scbpf_diagnostic *diagnostic);

enum profiles_flag {
    /* In a directory, a .json file that is no profile and wraps none is an error. */
    PROFILES_EVERY_JSON = 1,
    /* An operand pid:N comes through as an input of that name, without data or a failure. */
    PROFILES_AND_PROCESSES = 2,
    /* What looks like a profile, but is passed over, comes last, as an input with only a warning.
     */
    PROFILES_AND_STRAYS = 4,
};

#define SCOPED_PROFILES __attribute__((cleanup(close_profiles))) struct profiles *

/* Every profile in the operands, which may be directories. Each file is read once, here. */
struct profiles *open_profiles(const struct arguments *arguments, unsigned flags);
size_t count_profiles(const struct profiles *profiles);
/* NULL after the last. An input lasts until the next call, and may have a failure. */
const struct input *next_profile(struct profiles *profiles);
void close_profiles(struct profiles **profiles);
