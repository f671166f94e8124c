/* What the store's suites share. */
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/harness.h"

#define OK(call) ck_assert_msg((call) >= 0, "%s: %s", #call, strerror(errno))

enum { COMPILED = SCBPF_SOURCE_COMPILED, CACHE = SCBPF_SOURCE_CACHE, SYSTEM = SCBPF_SOURCE_SYSTEM };

/* `full` if SCBPF_CAMPAIGN is set. */
unsigned trials(unsigned quick, unsigned full);

/* A small profile. Each number below 4095 gives another program. */
char *sample(unsigned number);

struct outcome {
    bool right; /* the call succeeded, with the program that a compile without stores gives */
    int source;
    const char *notes; /* of cache trouble */
    const char *log;
};

/* Compiles under `strict`. It does not use Check, so any process may call it. */
struct outcome look_up(const char *cache, const char *system, const char *text);

/* The right program from this source, with `note` in a note of trouble; with NULL, no such note. */
#define EXPECT(call, from, note)                                                                   \
    do {                                                                                           \
        const struct outcome got = call;                                                           \
        ck_assert_msg(is_outcome(got, from, note), "right: %d, source: %d\n%s", got.right,         \
                      got.source, got.log);                                                        \
    } while (0)
bool is_outcome(struct outcome outcome, int source, const char *note);

void warm_with(const char *system, const char *text, const struct scbpf_target *target);

struct census {
    unsigned policies, texts, damaged, left_over;
    uint64_t bytes;
};

struct census census_of(const char *store);

struct paths {
    size_t count;
    char **items;
};

struct paths matching(const char *directory, const char *pattern);
#define SHARDS(store) matching(store, format("%s/*", shards_dir()))
#define DRAFTS(store) matching(store, format("%s.*", shards_dir()))

/* v1, or what stands for it with the LMDB that is loaded. */
const char *shards_dir(void);

/* The text with its "v1" replaced by that. */
char *with_v1(const char *text);

struct stat status_of(const char *path);

/* The exit status of a child, or 128 and its signal. */
int wait_for(pid_t child);

/* For tests that change their process for good. A leak checker could not run there. */
void in_child(void (*body)(void));

/* unshare(2), with a user namespace too if the caller lacks the privilege. Mounts stay private. */
bool enter_namespaces(int flags);
bool can_enter_namespaces(int flags);

/* Makes the caller root of a new user namespace, in which no other user is mapped. */
bool become_namespace_root(void);
