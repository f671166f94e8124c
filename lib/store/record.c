#include "store/record.h"

#include <string.h>

int scb_record_encode(const struct stored *stored, struct arena *arena, struct span *value)
{
    struct writer writer = {.arena = arena};
    TRY(RESERVE(arena, &writer.bytes,
                stored->body.size + stored->program.size + stored->diagnostics.size + 256));
    scb_put_number(&writer, stored->time);
    scb_put_bytes(&writer, stored->head);
    scb_put_bytes(&writer, stored->body);
    scb_put_bytes(&writer, (struct span){&stored->filter_key, sizeof stored->filter_key});
    scb_put_bytes(&writer, stored->program);
    scb_put_number(&writer, stored->min_kernel);
    scb_put_number(&writer, stored->loading.flags);
    scb_put_text(&writer, stored->loading.listener_path);
    scb_put_text(&writer, stored->loading.listener_metadata);
    scb_put_bytes(&writer, stored->diagnostics);
    return scb_written(&writer, value);
}

bool scb_record_decode(struct span value, struct stored *stored)
{
    struct reader reader = {.rest = value};
    stored->time = scb_get_number(&reader, UINT64_MAX);
    stored->head = scb_get_bytes(&reader);
    stored->body = scb_get_bytes(&reader);
    const struct span filter_key = scb_get_bytes(&reader);
    stored->program = scb_get_bytes(&reader);
    stored->min_kernel = (uint32_t)scb_get_number(&reader, UINT32_MAX);
    stored->loading.flags = (uint32_t)scb_get_number(&reader, INT32_MAX);
    stored->loading.listener_path = scb_get_text(&reader);
    stored->loading.listener_metadata = scb_get_text(&reader);
    stored->diagnostics = scb_get_bytes(&reader);

    const size_t length = stored->program.size / sizeof(struct sock_filter);
    if (reader.failed || reader.rest.size || filter_key.size != sizeof stored->filter_key ||
        stored->program.size % sizeof(struct sock_filter) || !length || length > BPF_MAXINSNS)
        return false;
    memcpy(&stored->filter_key, filter_key.data, filter_key.size);
    return true;
}

uint64_t scb_record_time(const struct record *record)
{
    struct stored stored;
    return scb_record_decode(record->value, &stored) ? stored.time : 0;
}

bool scb_record_is_for(const struct stored *stored, const struct key *key)
{
    return scb_same_bytes(stored->head, key->head) && scb_same_bytes(stored->body, key->body);
}

int scb_record_compare(const void *a, const void *b)
{
    return memcmp(&((const struct record *)a)->hash, &((const struct record *)b)->hash,
                  sizeof(struct hash));
}
