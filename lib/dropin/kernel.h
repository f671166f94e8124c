/* What the kernel can do, and the process's listener. The API makes both global. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In the order of the API levels that bring them. */
enum feature {
    FEATURE_SYSCALL,
    FEATURE_TSYNC,
    FEATURE_LOG_FLAG,
    FEATURE_LOG_ACTION,
    FEATURE_KILL_PROCESS,
    FEATURE_SPEC_ALLOW,
    FEATURE_LISTENER,
    FEATURE_NOTIFY,
    FEATURE_TSYNC_ESRCH,
    FEATURE_WAIT_KILLABLE,
    FEATURE_COUNT
};

/* Asks the kernel the first time, unless seccomp_api_set() has given the answer. */
bool scb_kernel_has(enum feature feature);

/* Whether the value is an action, and one that the kernel knows. */
bool scb_kernel_takes(uint32_t action);

/* The descriptor that loading a filter made, or -1. */
int scb_listener(void);
void scb_set_listener(int fd);

/* Closes the listener, and forgets the features. */
void scb_kernel_forget(void);
