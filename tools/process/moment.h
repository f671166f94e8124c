/* Chooses a thread and a moment at which a ptrace stop does no harm. */
#pragma once

#include <sys/types.h>

/* Returns as soon as the thread can be stopped, or else gives a sibling with as many filters that
 * can. Complains when it returns 0. */
pid_t await_harmless_moment(pid_t id);
