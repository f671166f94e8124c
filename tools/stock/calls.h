/* The calls into libseccomp that a runtime makes for a profile, in its order. */
#pragma once

#include "profile/profile.h"
#include "stock/library.h"
#include "stock/runtime.h"

/* A runtime and its libseccomp. */
struct stock {
    struct runtime runtime;
    const struct libseccomp *library;
};

enum step { STEP_DEFAULT, STEP_ABI, STEP_RULE, STEP_EXPORT, STEP_DONE };

/* Written before each call, so that it tells where libseccomp failed, hung or crashed. */
struct progress {
    enum step step;
    enum abi_id abi;
    uint32_t entry, name;
    int error; /* a negative errno, if the call returned one */
};

/* Writes libseccomp's program to `fd`. Only for a child: it may never return, and frees nothing. */
void make_calls(const struct stock *stock, const struct profile *profile, int fd,
                volatile struct progress *progress);

/* libseccomp's number for a name on an ABI. Negative where the ABI lacks it, and for a call that
 * a multiplexer can make. */
int stock_number(const struct stock *stock, const struct abi *abi, const char *name);
