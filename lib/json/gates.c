#include "json/gates.h"

#include <errno.h>
#include <string.h>

#include "names/capabilities.h"
#include "json/document.h"

_Static_assert(2 * ABI_COUNT < 63, "a gate has two bits for each ABI");

static int add_arch(void *arches, const char *name, const struct path *path)
{
    (void)path;
    const struct abi *abi = scb_abi_find(name);
    uint64_t bit = UNKNOWN_TO_GATES;
    if (abi && scb_abi_has_selector(abi, name))
        bit = UINT64_C(1) << (2 * abi->id + (strcmp(name, abi->selector.docker) != 0));
    *(uint64_t *)arches |= bit;
    return 0;
}

static int add_capability(void *capabilities, const char *name, const struct path *path)
{
    (void)path;
    const uint64_t bit = scb_capability(name);
    *(uint64_t *)capabilities |= bit ? bit : UNKNOWN_TO_GATES;
    return 0;
}

static int read_gate(struct gate *gate, const struct value *object, struct report *report)
{
    enum { ARCHES, CAPS, MIN_KERNEL, KEY_COUNT };
    static const char *const keys[] = {"arches", "caps", "minKernel", NULL};
    struct value members[KEY_COUNT];
    const char *kernel;
    TRY(scb_json_members(object->json, &object->path, keys, members, false, report));
    TRY(scb_json_strings(&members[ARCHES], add_arch, &gate->arches, report));
    TRY(scb_json_strings(&members[CAPS], add_capability, &gate->capabilities, report));
    TRY(scb_json_string(&members[MIN_KERNEL], &kernel, report));
    if (!kernel || !scb_kernel_version(kernel, &gate->kernel))
        gate->kernel = 0;
    return 0;
}

static int read_entries(struct template_facts *facts, const struct value *array,
                        struct report *report)
{
    static const char *const keys[] = {"includes", "excludes", NULL};
    size_t length;
    TRY(scb_json_array(array, &length, report));
    facts->gates = NEW(report->arena, struct gates, length);
    if (!facts->gates)
        return -ENOMEM;
    for (size_t i = 0; i < length; i++) {
        const struct value element = element_of(array, i);
        struct value members[2];
        TRY(scb_json_members(element.json, &element.path, keys, members, false, report));
        TRY(read_gate(&facts->gates[i].includes, &members[0], report));
        TRY(read_gate(&facts->gates[i].excludes, &members[1], report));
    }
    return 0;
}

static int add_abi(void *abis, const char *name, const struct path *path)
{
    (void)path;
    const struct abi *abi = name ? scb_abi_find(name) : NULL;
    *(uint32_t *)abis |= abi ? 1U << abi->id : 0;
    return 0;
}

static void cover(struct template_facts *facts, const struct abi *target, uint32_t abis)
{
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        if (abi->family == target->family)
            facts->covered[target->id] |= abis & 1U << abi->id;
}

static int read_arch_map(struct template_facts *facts, const struct value *array,
                         struct report *report)
{
    static const char *const keys[] = {"architecture", "subArchitectures", NULL};
    size_t length;
    uint32_t mapped = 0;
    TRY(scb_json_array(array, &length, report));
    for (size_t i = 0; i < length; i++) {
        const struct value element = element_of(array, i);
        struct value members[2];
        const char *name;
        uint32_t abis = 0;
        TRY(scb_json_members(element.json, &element.path, keys, members, false, report));
        TRY(scb_json_string(&members[0], &name, report));
        TRY(scb_json_strings(&members[1], add_abi, &abis, report));
        const struct abi *target = name ? scb_abi_find(name) : NULL;
        if (!target || strcmp(name, scb_abi_constant(target).chars) != 0 ||
            mapped >> target->id & 1)
            continue;
        mapped |= 1U << target->id;
        cover(facts, target, abis);
    }
    return 0;
}

static int read_document(struct template_facts *facts, json_object *root, struct target target,
                         struct report *report)
{
    enum { ARCHITECTURES, ARCH_MAP, SYSCALLS, KEY_COUNT };
    static const char *const keys[] = {"architectures", "archMap", "syscalls", NULL};
    struct document document;
    struct value members[KEY_COUNT];
    uint32_t listed = 0;
    TRY(scb_document_open(&document, root, &target, report));
    facts->capabilities = target.capabilities;
    TRY(scb_json_members(document.profile, document.path, keys, members, false, report));
    TRY(scb_json_strings(&members[ARCHITECTURES], add_abi, &listed, report));
    for (const struct abi *abi = scb_abis; abi < scb_abis + ABI_COUNT; abi++)
        cover(facts, abi, listed | 1U << abi->id);
    TRY(read_arch_map(facts, &members[ARCH_MAP], report));
    return read_entries(facts, &members[SYSCALLS], report);
}

int scb_read_gates(struct template_facts *facts, struct span json, const struct target *target,
                   struct report *report)
{
    *facts = (struct template_facts){0};
    json_object *root = NULL;
    int result = scb_json_parse(json, report, &root);
    if (result == 0)
        result = read_document(facts, root, *target, report);
    json_object_put(root);
    return result;
}
