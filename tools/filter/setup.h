/* Turns the shared options into the library's context and target, and compiles with them. */
#pragma once

#include "input/input.h"

struct setup {
    const struct arguments *arguments;
    struct scbpf_context *context;
    struct scbpf_target target;
    const struct scbpf_abi *abi;
    char *caps_text;
    struct words caps;
};

#define SCOPED_SETUP __attribute__((cleanup(close_setup))) struct setup
#define SCOPED_FILTER __attribute__((cleanup(free_filter))) struct scbpf_filter *

/* Both return 0, or the exit status after complaining. A command without store options gets no
 * store. choose_target() takes the values of --arch, --caps, --kernel and --engine, or NULL. */
int open_setup(struct setup *setup, const struct arguments *arguments);
int choose_target(struct setup *setup, const char *arch, const char *caps, const char *kernel,
                  const char *engine);

/* An ABI by any of its names, or by an audit record's arch= value. NULL names this machine's. */
const struct scbpf_abi *find_abi(const char *text);

void close_setup(struct setup *setup);
void free_filter(struct scbpf_filter **filter);

/* Prints why the context's last call failed; with --json, as an object too. */
void report_failure(const struct setup *setup, const struct input *input);

/* Prints nothing. NULL if it fails, and the context then says why. */
struct scbpf_filter *try_compile(const struct setup *setup, const struct input *input,
                                 const struct scbpf_target *target);

/* Prints diagnostics from `least` up, or all with --verbose. NULL after report_failure(). */
struct scbpf_filter *compile_input(const struct setup *setup, const struct input *input,
                                   enum scbpf_severity least);

size_t size_of_program(const struct scbpf_filter *filter);

const char *engine_name(enum scbpf_engine engine);
const char *source_name(enum scbpf_source source);
