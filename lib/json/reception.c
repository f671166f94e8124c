#include "json/reception.h"

#include <errno.h>
#include <string.h>

struct reception scb_reception(const struct document *document, const struct target *target,
                               struct report *report)
{
    const struct receivers *receivers = &target->receivers;
    const bool meets_engine = document->kind != DOCUMENT_CONFIG || target->flattening;
    return (struct reception){
        .profile = {document->profile, document->path ? *document->path : ROOT_PATH},
        .kind = document->kind,
        .target = target,
        .report = report,
        .engine = meets_engine ? receivers->engine : NULL,
        .runtime = receivers->runtime ? *receivers->runtime : scb_any_runtime()};
}

const struct software *scb_reception_parser(const struct reception *reception)
{
    if (reception->kind == DOCUMENT_KUBERNETES || reception->target->flattening)
        return NULL;
    return reception->engine ? reception->engine : &reception->runtime;
}

int scb_refuse(struct reception *reception, const struct software *who, const struct path *path,
               const char *format, ...)
{
    struct report *report = reception->report;
    if (reception->refused && scb_report_full(report))
        return 0;
    reception->refused = true;
    va_list arguments;
    va_start(arguments, format);
    const char *what = scb_vformat(report->arena, format, arguments);
    va_end(arguments);
    if (!what)
        return -ENOMEM;
    const int result = FAIL(report, CODE_SOFTWARE_REFUSES, path, "%s refuses %s", who->name, what);
    return result == -ENOMEM ? result : 0;
}

struct value scb_peek_member(const struct value *object, const char *key)
{
    struct value found = {NULL, {&object->path, key, 0}};
    if (!json_object_is_type(object->json, json_type_object))
        return found;
    struct json_object_iter member;
    json_object_object_foreachC (object->json, member) {
        if (member.val && scb_compare_nocase(member.key, key) == 0)
            found = (struct value){member.val, {&object->path, member.key, 0}};
    }
    return found;
}

size_t scb_peek_length(const struct value *array)
{
    const bool is_array = json_object_is_type(array->json, json_type_array);
    return is_array ? json_object_array_length(array->json) : 0;
}

const char *scb_peek_string(const struct value *value)
{
    const bool is_string = json_object_is_type(value->json, json_type_string);
    return is_string ? json_object_get_string(value->json) : "";
}

size_t scb_arch_map_find(const struct value *arch_map, const struct abi *abi)
{
    const struct text constant = scb_abi_constant(abi);
    size_t i = 0;
    for (; i < scb_peek_length(arch_map); i++) {
        const struct value element = element_of(arch_map, i);
        const struct value name = scb_peek_member(&element, "architecture");
        if (strcmp(scb_peek_string(&name), constant.chars) == 0)
            break;
    }
    return i;
}
