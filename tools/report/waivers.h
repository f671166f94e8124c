/* The warnings and notes that a review is told to leave out: --ignore and --accept. */
#pragma once

#include "cli/json.h"
#include "cli/options.h"
#include "input/input.h"

struct waivers {
    json_object *ignored;  /* a set of codes */
    json_object *accepted; /* for each value of --accept, how many findings have matched it */
};

#define SCOPED_WAIVERS __attribute__((cleanup(free_waivers))) struct waivers

/* Returns 0, or the exit status of a misuse. */
int read_waivers(struct waivers *waivers, const struct arguments *arguments);
void free_waivers(struct waivers *waivers);

/* An error never is. */
bool is_waived(struct waivers *waivers, const struct input *input,
               const struct scbpf_diagnostic *diagnostic);

/* Names each value of --accept that matched nothing, or more than the one finding that it is for.
 */
void report_waivers(const struct waivers *waivers);
