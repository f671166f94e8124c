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
    struct report of_input; /* with paths, which depend on spelling */
    struct report
        of_engine; /* they depend on the policy alone; after a text hit, all that is stored */
    struct report of_call; /* never stored, such as trouble with a store */

    struct profile profile;
    bool linted;
};

struct scbpf_filter *scb_filter_new(void);
int scb_filter_set_program(struct scbpf_filter *filter, struct span code);

/* Adds the linter's warnings to `of_input`, once. */
int scb_filter_lint(struct scbpf_filter *filter);
