#include "store/entry.h"

#include <string.h>

int scb_entry_encode(const struct entry_fields *fields, struct arena *arena, struct span *value)
{
    struct writer writer = {.arena = arena};
    TRY(RESERVE(arena, &writer.bytes,
                fields->body.size + fields->program.size + fields->diagnostics.size + 256));
    scb_put_number(&writer, fields->time);
    scb_put_bytes(&writer, fields->head);
    scb_put_bytes(&writer, fields->body);
    scb_put_bytes(&writer, (struct span){&fields->filter_key, sizeof fields->filter_key});
    scb_put_bytes(&writer, fields->program);
    scb_put_number(&writer, fields->min_kernel);
    scb_put_number(&writer, fields->loading.flags);
    scb_put_text(&writer, fields->loading.listener_path);
    scb_put_text(&writer, fields->loading.listener_metadata);
    scb_put_bytes(&writer, fields->diagnostics);
    return scb_written(&writer, value);
}

bool scb_entry_decode(struct span value, struct entry_fields *fields)
{
    struct reader reader = {.rest = value};
    fields->time = scb_get_number(&reader, UINT64_MAX);
    fields->head = scb_get_bytes(&reader);
    fields->body = scb_get_bytes(&reader);
    const struct span filter_key = scb_get_bytes(&reader);
    fields->program = scb_get_bytes(&reader);
    fields->min_kernel = (uint32_t)scb_get_number(&reader, UINT32_MAX);
    fields->loading.flags = (uint32_t)scb_get_number(&reader, INT32_MAX);
    fields->loading.listener_path = scb_get_text(&reader);
    fields->loading.listener_metadata = scb_get_text(&reader);
    fields->diagnostics = scb_get_bytes(&reader);

    const size_t length = fields->program.size / sizeof(struct sock_filter);
    if (reader.failed || reader.rest.size || filter_key.size != sizeof fields->filter_key ||
        fields->program.size % sizeof(struct sock_filter) || !length || length > BPF_MAXINSNS)
        return false;
    memcpy(&fields->filter_key, filter_key.data, filter_key.size);
    return true;
}

uint64_t scb_entry_time(const struct store_entry *entry)
{
    struct entry_fields fields;
    return scb_entry_decode(entry->value, &fields) ? fields.time : 0;
}

bool scb_entry_is_for(const struct entry_fields *fields, const struct key *key)
{
    return scb_same_bytes(fields->head, key->head) && scb_same_bytes(fields->body, key->body);
}

int scb_entry_compare(const void *a, const void *b)
{
    return memcmp(&((const struct store_entry *)a)->hash, &((const struct store_entry *)b)->hash,
                  sizeof(struct hash));
}
