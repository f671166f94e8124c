/* Runs a command under a filter, and lists the calls that it denied. */
#pragma once

#include "filter/setup.h"

/* `start` runs in the child: it loads the program in place of the filter's own, and executes the
 * command. Returns the exit status. */
int run_with_denials(const struct setup *setup, const struct input *input,
                     const struct scbpf_filter *filter,
                     void (*start)(const struct setup *setup, const struct scbpf_filter *filter,
                                   const struct scbpf_program *program));
