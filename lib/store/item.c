#include "store/item.h"

#include <stdio.h>

#include "bpf/validate.h"

void scb_item_of_file(struct item *item, enum scbpf_item_kind kind, const char *name,
                      const char *problem, size_t size)
{
    *item = (struct item){.public = {.kind = kind,
                                     .file = item->file.chars,
                                     .problem = item->problem.chars,
                                     .key = item->key,
                                     .filter_key = item->filter_key,
                                     .abi = "",
                                     .libseccomp_version = item->libseccomp.chars,
                                     .table_version = "",
                                     .size = size,
                                     .disk_size = size}};
    snprintf(item->file.chars, sizeof item->file.chars, "%s", name);
    scb_append(&item->problem, "%s", problem);
}

static int check_diagnostics(const struct entry_fields *fields)
{
    SCOPED_ARENA arena = {0};
    return scb_report_decode(&(struct report){.arena = &arena}, fields->diagnostics);
}

static int damaged(struct item *item, const char *problem)
{
    scb_append(&item->problem, "%s", problem);
    return 0;
}

int scb_item_of_entry(struct item *item, const struct store_entry *entry,
                      const struct directory *directory, unsigned shard,
                      const struct libseccomp_traits *libseccomp)
{
    scb_item_of_file(item, SCBPF_ITEM_DAMAGED, scb_shard_name(directory, shard).chars, "",
                     entry->value.size);
    scb_key_text(&entry->hash, item->key);
    struct entry_fields fields;
    struct key_head head;
    if (!scb_entry_decode(entry->value, &fields) || !scb_key_read_head(fields.head, &head))
        return damaged(item, "the entry is malformed");
    const struct hash hash = scb_hash(fields.head, fields.body);
    if (memcmp(&hash, &entry->hash, sizeof hash) != 0 || shard_of(&hash) != shard)
        return damaged(item, "the entry does not belong under its key");

    /* Another release may have ABIs and codes that this one lacks. */
    const char *staleness = scb_key_staleness(&head, libseccomp);
    const struct program program = {fields.program.data,
                                    fields.program.size / sizeof(struct sock_filter),
                                    scb_abi_find(head.abi)};
    if (program.abi && !scb_valid(&program, &item->problem))
        return 0;
    const int decoded = *staleness ? 0 : check_diagnostics(&fields);
    if (decoded == -EBADMSG || (!*staleness && !program.abi))
        return damaged(item, "the entry is malformed");
    TRY(decoded);

    scb_append(&item->problem, "%s", staleness);
    scb_key_text(&fields.filter_key, item->filter_key);
    if (head.libseccomp)
        item->libseccomp = scb_libseccomp_version_text(head.libseccomp);
    struct scbpf_item *public = &item->public;
    public->kind = head.kind;
    public->abi = head.abi;
    public->table_version = head.table;
    public->generator_version = head.generator;
    public->engine = head.engine;
    public->enosys = head.enosys;
    public->narrow = head.narrow;
    public->instructions = (uint32_t)program.length;
    public->stored_at = fields.time;
    return 0;
}
