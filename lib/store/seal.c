#include "store/seal.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "store/hash.h"

struct label {
    char magic[8];
    uint8_t word_size;
    uint8_t big_endian;
    uint8_t index[2]; /* big-endian, like the size */
    uint8_t size[4];
};

struct seal {
    struct label label;
    struct hash hash; /* of all that comes before it */
};

static struct label label_for(size_t size, unsigned index)
{
    return (struct label){
        "scbpf/1",
        sizeof(size_t),
        __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
        {(uint8_t)(index >> 8), (uint8_t)index},
        {(uint8_t)(size >> 24), (uint8_t)(size >> 16), (uint8_t)(size >> 8), (uint8_t)size}};
}

int scb_seal_write(int fd, size_t size, unsigned index)
{
    const struct label label = label_for(size, index);
    struct hash hash;
    TRY(scb_write_at(fd, &label, sizeof label, (off_t)size));
    TRY(scb_hash_file(fd, size + sizeof label, &hash));
    return scb_write_at(fd, &hash, sizeof hash, (off_t)(size + sizeof label));
}

int scb_seal_verify(int fd, size_t file_size, unsigned index, const char **problem)
{
    struct seal seal;
    struct hash hash;
    *problem = "has no seal";
    if (file_size <= sizeof seal)
        return -EBADMSG;
    const size_t size = file_size - sizeof seal;
    TRY(scb_read_at(fd, &seal, sizeof seal, (off_t)size));
    const struct label wanted = label_for(size, index);
    if (memcmp(seal.label.magic, wanted.magic, sizeof wanted.magic) != 0 ||
        memcmp(seal.label.size, wanted.size, sizeof wanted.size) != 0)
        return -EBADMSG;
    TRY(scb_hash_file(fd, size + sizeof seal.label, &hash));
    *problem = "fails its checksum";
    if (memcmp(&hash, &seal.hash, sizeof hash) != 0)
        return -EBADMSG;
    *problem = "was written with another word size or byte order";
    if (seal.label.word_size != wanted.word_size || seal.label.big_endian != wanted.big_endian)
        return -ENOEXEC;
    *problem = "is sealed as another shard";
    return memcmp(&seal.label, &wanted, sizeof wanted) == 0 ? 0 : -EBADMSG;
}
