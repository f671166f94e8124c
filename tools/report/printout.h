/* Diagnostics as a compiler prints them. Those that differ only in their place are printed once. */
#pragma once

#include "cli/table.h"
#include "input/input.h"

/* Start it with its input, and the rest zero. */
struct printout {
    const struct input *input;
    struct arena arena;
    struct table by_text;
    struct remark *first, *last;
};

/* Takes a copy. */
void add_to_printout(struct printout *printout, const struct scbpf_diagnostic *diagnostic);
/* Prints to standard error, and leaves the printout empty. */
void flush_printout(struct printout *printout);

/* Starts with the input's own findings. Only those at least this severe are printed. */
void print_diagnostics(const struct input *input, const struct scbpf_diagnostic *first,
                       enum scbpf_severity least);
