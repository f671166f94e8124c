/* XXH3-128, in its canonical big-endian form. */
#pragma once

#include <stdint.h>

#include "base/util.h"

struct hash {
    uint8_t bytes[16];
};

/* Of one run of bytes and then another. */
struct hash scb_hash(struct span first, struct span second);

/* Of the first `size` bytes of a file. */
int scb_hash_file(int fd, size_t size, struct hash *hash);
