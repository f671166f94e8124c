/* Any log gives whole calls, and the same ones whichever way its lines end. */
#include "input/log.h"

#include "fuzz.h"

struct digest {
    size_t size; /* of the log */
    uint64_t calls, hash;
};

static bool take_call(const struct logged_call *logged, void *data)
{
    struct digest *digest = data;
    const struct scbpf_call *call = &logged->call;
    REQUIRE(logged->target && logged->count && logged->line && logged->line <= digest->size + 1);
    REQUIRE(scbpf_abi_of_call(call->audit_arch, 0) != NULL);
    REQUIRE(memchr(logged->action, '\0', sizeof logged->action) != NULL);
    REQUIRE(logged->by_seccomp || !*logged->action);
    for (unsigned i = 0; i < COUNT_OF(call->args); i++)
        REQUIRE(logged->known_args >> i & 1 || !call->args[i]);
    digest->calls += logged->count;
    digest->hash = (digest->hash * 31 + call->number) * 31 + call->audit_arch + call->args[0];
    return true;
}

static struct digest digest_of(char *text, size_t size, const char *target)
{
    struct digest digest = {.size = size};
    struct log_scan scan = {.abi = scbpf_abi_find(target), .visit = take_call, .data = &digest};
    FILE *file = fmemopen(text, size, "r");
    REQUIRE(file && scan_log(file, "log", &scan));
    fclose(file);
    digest.calls += scan.unreadable;
    return digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char targets[][8] = {"x86_64", "aarch64", "s390x"};
    const char *target = targets[size % COUNT_OF(targets)];
    if (!size)
        return 0;
    char *text = malloc(size);
    REQUIRE(text != NULL);
    memcpy(text, data, size);
    const struct digest first = digest_of(text, size, target);
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\n')
            text[i] = i % 2 ? '\r' : '\0';
    const struct digest second = digest_of(text, size, target);
    REQUIRE(first.calls == second.calls && first.hash == second.hash);
    free(text);
    return 0;
}
