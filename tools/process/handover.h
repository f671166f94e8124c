/* Sends a filter's listener to the agent at its listenerPath, as an OCI runtime does. */
#pragma once

#include <pthread.h>
#include <scbpf.h>
#include <stdatomic.h>

struct handover {
    const char *path;
    int socket;
    char *message;
    int failure_status;
    pthread_t thread;
    atomic_int listener;
    atomic_bool sent;
};

/* Call before loading: it connects, and starts a thread that the filter will not cover, since the
 * filter may deny or notify sendmsg. Complains if it returns false. */
bool start_handover(struct handover *handover, const struct scbpf_filter *filter,
                    int failure_status);

/* Call after loading. Makes no syscall. If sending fails, the process exits with that status. */
void finish_handover(struct handover *handover, int listener);
