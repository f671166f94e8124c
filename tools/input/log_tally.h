/* The different calls that a filter logged or stopped, with the count of each. */
#pragma once

#include "input/log.h"

struct log_tally {
    struct logged_call *items; /* without arguments, and with the line where each first came */
    size_t count;
    bool incomplete; /* some could not be read */
};

#define SCOPED_TALLY __attribute__((cleanup(free_tally))) struct log_tally

/* Reads the text, or for "-" standard input, and puts the most frequent first. Complains of each
 * record that is bad, and gives false if none is left. */
bool tally_log(const char *text, const struct scbpf_abi *abi, struct log_tally *tally);
void free_tally(struct log_tally *tally);
