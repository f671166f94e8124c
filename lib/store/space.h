/*
 * Keeps the cache to a share of its file system. That is often a small tmpfs, in which the runtime
 * keeps its own state. Only writers come here.
 */
#pragma once

#include "store/directory.h"

/* -ENOSPC if writing a shard could leave the file system short. Else `*share` is the most bytes
 * that the cache may take. */
int scb_space_check(const struct directory *directory, uint64_t *share, struct text *why);

/* Removes the shards that were written longest ago, until the cache is within its share. */
int scb_space_trim(const struct directory *directory, struct text *why);
