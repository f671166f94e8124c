/*
 * Puts an odd entry behind a good seal, where a look-up will meet it. The first byte chooses a
 * text's or a policy's entry, the second which part of it to replace, and the rest replaces it.
 */
#include "fuzz.h"
#include "store/lock.h"
#include "store/shard.h"
#include "support/scratch.h"

static const char profile[] =
    "{\"defaultAction\": \"SCMP_ACT_ERRNO\", \"listenerPath\": \"/run/agent\", \"syscalls\": "
    "[{\"names\": [\"read\", \"reed\"], \"action\": \"SCMP_ACT_ALLOW\"}]}";
static const struct scbpf_target target = {
    .size = sizeof target, .abi = "x86_64", .kernel = "6.1", .engine = SCBPF_ENGINE_DIRECT};

static struct store store = {.source = SCBPF_SOURCE_CACHE};
static struct directory directory;
static struct scbpf_context *context;
static struct scbpf_filter *right;
static struct store_entry genuine[2];

static void keep_genuine(void *data, const struct scbpf_item *item)
{
    SCOPED_ARENA arena = {0};
    SCOPED_SHARD shard;
    store_entry_list entries = {0};
    const unsigned index = (unsigned)strtoul(strchr(item->file, '/') + 1, NULL, 16);
    REQUIRE(scb_shard_open(&shard, &directory, index, &(struct text){0}) == 0);
    REQUIRE(scb_shard_entries(&shard, &arena, &entries, &(struct text){0}) == 0);
    for (const struct store_entry *at = entries.items; at < entries.items + entries.count; at++) {
        char key[KEY_TEXT_SIZE];
        scb_key_text(&at->hash, key);
        if (strcmp(key, item->key) == 0)
            ((struct store_entry *)data)[item->kind] = (struct store_entry){
                at->hash,
                {memcpy(keep(at->value.size, 1), at->value.data, at->value.size), at->value.size}};
    }
}

static void tear_down(void)
{
    remove_tree(store.path);
}

static void set_up(void)
{
    store.path = make_scratch_dir();
    atexit(tear_down);
    const struct scbpf_options options = {sizeof options, store.path, "", NULL, NULL};
    REQUIRE(scbpf_context_new(&options, &context) == 0);
    REQUIRE(scbpf_compile_json(context, profile, strlen(profile), &target, &right) == 0);
    REQUIRE(scb_directory_open(&directory, &store, false, &(struct text){0}) == 0);
    REQUIRE(scbpf_store_list(context, SCBPF_SOURCE_CACHE, keep_genuine, genuine) == 0);
}

static struct store_entry forge(struct span input, struct arena *arena)
{
    struct store_entry entry = PICK(&input, genuine);
    struct entry_fields fields;
    REQUIRE(scb_entry_decode(entry.value, &fields));
    struct span *const parts[] = {&entry.value, &fields.head, &fields.program, &fields.diagnostics};
    struct span *part = PICK(&input, parts);
    *part = input;
    if (part != &entry.value)
        REQUIRE(scb_entry_encode(&fields, arena, &entry.value) == 0);
    if (scb_entry_decode(entry.value, &fields))
        entry.hash = scb_hash(fields.head, fields.body);
    return entry;
}

static void plant(struct store_entry entry)
{
    const unsigned index = shard_of(&entry.hash);
    struct text why = {0};
    SCOPED_LOCK lock = NO_LOCK;
    REQUIRE(scb_lock_shard(&lock, &directory, index, &why) == 0);
    REQUIRE(scb_shard_write(&directory, lock.fd, lock.draft.chars, index,
                            &(store_entry_list){&entry, 1, 1}, &why) == 0);
    REQUIRE(scb_shard_publish(&directory, lock.draft.chars, index, &why) == 0);
    lock.published = true;
}

static void count_unusable(void *count, const struct scbpf_item *item)
{
    REQUIRE(strlen(item->abi) + strlen(item->table_version) + strlen(item->key) > 0);
    REQUIRE(item->kind != SCBPF_ITEM_DAMAGED || *item->problem);
    *(size_t *)count += *item->problem != '\0';
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!context)
        set_up();
    SCOPED_ARENA arena = {0};
    const struct store_entry entry = forge((struct span){data, size}, &arena);
    REQUIRE(scbpf_store_clear(context, SCBPF_SOURCE_CACHE, NULL, NULL) == 0);
    plant(entry);
    size_t unusable = 0;
    REQUIRE(scbpf_store_list(context, SCBPF_SOURCE_CACHE, count_unusable, &unusable) == 0);

    /* Whoever can seal an entry chooses the filter, so a hit may give the planted program. */
    struct scbpf_filter *filter;
    struct entry_fields fields;
    const struct scbpf_diagnostic *first;
    REQUIRE(scbpf_compile_json(context, profile, strlen(profile), &target, &filter) == 0);
    const bool hit = scbpf_filter_source(filter) == SCBPF_SOURCE_CACHE;
    REQUIRE(!hit || scb_entry_decode(entry.value, &fields));
    REQUIRE(scb_same_bytes(program_of(filter), hit ? fields.program : program_of(right)));
    REQUIRE(scbpf_filter_diagnostics(filter, &first) == 0);
    scbpf_filter_free(filter);
    return 0;
}
