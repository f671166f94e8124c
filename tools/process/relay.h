/* Passes a tracer's signals on: to its command, and after that to the processes that it left. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "base/arena.h"

struct relay {
    struct arena *arena;
    pid_t command; /* 0 once it has ended */
    VECTOR(pid_t) threads;
    siginfo_t request_to_end; /* the last one; zero before */
    bool has_asked_orphans;   /* to end */
    bool stops_with_command;
};

/* Between the first two, a signal handler uses the relay, so hold signals while it changes. They
 * stay held after the second. */
void start_relay(struct relay *relay);
void stop_relay(void);
void hold_signals(void);
void release_signals(void);

void add_thread(struct relay *relay, pid_t id);
void remove_thread(struct relay *relay, pid_t id);

/* After Ctrl-Z, this process stops when the command has, so that the shell sees it. */
void note_group_stop(struct relay *relay, pid_t id);
