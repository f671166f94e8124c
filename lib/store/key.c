#include "store/key.h"

#include <string.h>

#include "argument_table.h"

static void put_number(struct writer *writer, char tag, uint64_t number)
{
    scb_put_number(writer, (uint8_t)tag);
    scb_put_number(writer, number);
}

static void put_text(struct writer *writer, char tag, const char *text)
{
    scb_put_number(writer, (uint8_t)tag);
    scb_put_text(writer, text);
}

int scb_key_make(struct key *key, enum scbpf_item_kind kind, const struct target *target,
                 const struct libseccomp_traits *libseccomp, struct span body, struct arena *arena)
{
    struct writer writer = {.arena = arena};
    put_number(&writer, 'k', kind);
    put_number(&writer, 'g', GENERATOR_VERSION);
    put_text(&writer, 't', TABLE_VERSION);
    put_text(&writer, 'a', target->abi->public.name);
    put_number(&writer, 'e', target->engine);
    put_number(&writer, 'o', target->enosys);
    if (target->engine != SCBPF_ENGINE_DIRECT)
        put_number(&writer, 'l', libseccomp->version);
    if (target->engine == SCBPF_ENGINE_LIBSECCOMP) {
        scb_put_number(&writer, 'n');
        scb_put_bytes(&writer, (struct span){libseccomp->known_names, KNOWN_NAMES_SIZE});
    }
    if (target->reading != READING_REGISTERS)
        put_text(&writer, target->reading == READING_NARROW ? 'w' : 'W', ARGUMENTS_VERSION);
    if (kind == SCBPF_ITEM_TEXT)
        put_number(&writer, 'c', target->capabilities);
    if (kind == SCBPF_ITEM_TEXT && target->receivers.engine)
        put_text(&writer, 'f', target->receivers.engine->name);
    if (kind == SCBPF_ITEM_TEXT && target->receivers.runtime)
        put_text(&writer, 'r', target->receivers.runtime->name);
    put_number(&writer, 'b', body.size);
    TRY(scb_written(&writer, &key->head));
    key->body = body;
    key->hash = scb_hash(key->head, body);
    return 0;
}

static struct reader *field(struct reader *reader, char tag)
{
    if (scb_get_number(reader, UINT8_MAX) != (uint8_t)tag)
        reader->failed = true;
    return reader;
}

bool scb_key_read_head(struct span encoded, struct key_head *head)
{
    struct reader reader = {.rest = encoded};
    *head = (struct key_head){0};
    head->kind = (enum scbpf_item_kind)scb_get_number(field(&reader, 'k'), SCBPF_ITEM_TEXT);
    head->generator = (uint32_t)scb_get_number(field(&reader, 'g'), UINT32_MAX);
    head->table = scb_get_text(field(&reader, 't'));
    head->abi = scb_get_text(field(&reader, 'a'));
    head->engine = (enum scbpf_engine)scb_get_number(field(&reader, 'e'), SCBPF_ENGINE_LIBSECCOMP);
    head->enosys = scb_get_number(field(&reader, 'o'), 1);
    if (head->engine != SCBPF_ENGINE_DIRECT)
        head->libseccomp = (uint32_t)scb_get_number(field(&reader, 'l'), UINT32_MAX);
    if (head->engine == SCBPF_ENGINE_LIBSECCOMP)
        head->known_names = scb_get_bytes(field(&reader, 'n'));
    struct reader ahead = reader;
    const char tag = (char)scb_get_number(&ahead, UINT8_MAX);
    head->narrow = tag == 'w';
    if (tag == 'w' || tag == 'W')
        head->arguments = scb_get_text(field(&reader, tag));
    return !reader.failed && head->table && head->abi;
}

const char *scb_key_staleness(const struct key_head *head,
                              const struct libseccomp_traits *libseccomp)
{
    if (head->generator != GENERATOR_VERSION)
        return "made by another version of scbpf's generator";
    if (strcmp(head->table, TABLE_VERSION) != 0)
        return "made with another syscall table";
    if (head->arguments && strcmp(head->arguments, ARGUMENTS_VERSION) != 0)
        return "made with another table of argument widths";
    if (head->engine != SCBPF_ENGINE_DIRECT && head->libseccomp != libseccomp->version)
        return "made with another version of libseccomp";
    if (head->engine != SCBPF_ENGINE_LIBSECCOMP)
        return "";
    return scb_same_bytes(head->known_names,
                          (struct span){libseccomp->known_names, KNOWN_NAMES_SIZE})
               ? ""
               : "made with a libseccomp that knows other syscalls";
}

void scb_key_text(const struct hash *hash, char text[KEY_TEXT_SIZE])
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < sizeof hash->bytes; i++) {
        *text++ = digits[hash->bytes[i] >> 4];
        *text++ = digits[hash->bytes[i] & 15];
    }
    *text = '\0';
}
