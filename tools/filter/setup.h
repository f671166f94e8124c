/* Turns the shared options into the library's context and target, and compiles with them. */
#pragma once

#include "input/input.h"
#include "stock/stock.h"

enum { MOST_RUNTIMES = 8 };

struct setup {
    const struct arguments *arguments;
    struct scbpf_context *context;
    struct scbpf_target target;
    const struct scbpf_abi *abi;
    char *caps_text;
    struct words caps;

    /* From --for and --libseccomp. Only a review or a new profile is for several runtimes. */
    struct runtime runtimes[MOST_RUNTIMES];
    size_t runtime_count;
    struct text engine;   /* what --for has beside them */
    struct text software; /* the target's: that, and one runtime */
    struct libseccomp libseccomp;
};

#define SCOPED_SETUP __attribute__((cleanup(close_setup))) struct setup
#define SCOPED_FILTER __attribute__((cleanup(free_filter))) struct scbpf_filter *

/* Both return 0, or the exit status after complaining. A command without store options gets no
 * store. choose_target() takes the values of --arch, --caps, --kernel and --engine, or NULL. */
int open_setup(struct setup *setup, const struct arguments *arguments);
int choose_target(struct setup *setup, const char *arch, const char *caps, const char *kernel,
                  const char *engine);

/* Makes one of the setup's runtimes the target's. */
void choose_runtime(struct setup *setup, const struct runtime *runtime);

bool asks_for_own_filter(const struct arguments *arguments);

/* Whether this runtime would make the filter of a profile. It would not if an option asks for
 * scbpf's own, or if it loads the bundle's annotation. If this machine's libseccomp lacks the ABI,
 * the answer is no as well, with one complaint. */
bool is_made_by(const struct setup *setup, const struct input *input, const struct runtime *runtime,
                const struct scbpf_abi *abi);

/* An ABI by any of its names, or by an audit record's arch= value. NULL names this machine's. */
const struct scbpf_abi *find_abi(const char *text);
int misuse_of_abi(const struct arguments *arguments, const char *text);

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

/* The filter that explain, diff and disasm speak of: with a runtime named, its program is the one
 * that the runtime would load. Prints like compile_input(). */
struct scbpf_filter *compile_as_loaded(const struct setup *setup, const struct input *input,
                                       const struct scbpf_target *target,
                                       enum scbpf_severity least);

/* Says who makes that program, also in `json` unless it is NULL. Empty if scbpf's compiler does. */
struct text filter_origin(const struct setup *setup, const struct input *input, json_object *json);

size_t size_of_program(const struct scbpf_filter *filter);

const char *engine_name(enum scbpf_engine engine);
const char *source_name(enum scbpf_source source);
