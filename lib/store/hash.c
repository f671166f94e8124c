#include "store/hash.h"

/* Loading one more shared library would cost a process more than all of its hashing. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/file.h"

static struct hash digest(const XXH3_state_t *state)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state));
    struct hash hash;
    memcpy(hash.bytes, canonical.digest, sizeof hash.bytes);
    return hash;
}

struct hash scb_hash(struct span first, struct span second)
{
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    XXH3_128bits_update(&state, first.data, first.size);
    XXH3_128bits_update(&state, second.data, second.size);
    return digest(&state);
}

int scb_hash_file(int fd, size_t size, struct hash *hash)
{
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    char buffer[8192];
    for (size_t done = 0; done < size; done += sizeof buffer) {
        const size_t part = size - done < sizeof buffer ? size - done : sizeof buffer;
        TRY(scb_read_at(fd, buffer, part, (off_t)done));
        XXH3_128bits_update(&state, buffer, part);
    }
    *hash = digest(&state);
    return 0;
}
