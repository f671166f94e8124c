/* The trailer that vouches for a shard. LMDB trusts its files, and can crash on a damaged one. */
#pragma once

#include "base/util.h"

/* Appends the seal to the `size` bytes that LMDB wrote. */
int scb_seal_write(int fd, size_t size, unsigned index);

/* With `*problem`, -EBADMSG for damage and -ENOEXEC for an intact shard of another kind of
 * machine. Another errno if the file cannot be read. */
int scb_seal_verify(int fd, size_t file_size, unsigned index, const char **problem);
