/* The result of a compile. It lives in its own arena. */
#pragma once

#include "profile/profile.h"
#include "store/key.h"

struct scbpf_filter {
    struct arena arena;
    struct sock_fprog program;
    const struct abi *abi;
    enum scbpf_source source;
    char key[KEY_TEXT_SIZE];
    struct loading loading;

    /* Kept apart until someone asks for them, and then joined in this order. */
    struct report diagnostics; /* of the input, with paths */
    struct report findings;    /* of the engine */
    struct report troubles;    /* of this call alone, such as with a store */

    struct profile profile;
    bool linted;
};

struct scbpf_filter *scb_filter_new(void);
int scb_filter_set_program(struct scbpf_filter *filter, struct span code);

/* Completes `diagnostics` with the linter's warnings and the findings. */
int scb_filter_lint(struct scbpf_filter *filter);
