#include "software/reception.h"

#include <string.h>

struct reception scb_reception(const struct document *document, const struct target *target,
                               struct report *report)
{
    const struct receivers *receivers = &target->receivers;
    const bool meets_engine = document->kind != DOCUMENT_CONFIG || target->flattening;
    return (struct reception){.document = *document,
                              .target = target,
                              .report = report,
                              .engine = meets_engine ? receivers->engine : NULL,
                              .runtime =
                                  receivers->runtime ? *receivers->runtime : scb_any_runtime()};
}

const struct software *scb_reception_parser(const struct reception *reception)
{
    const struct document *document = &reception->document;
    const bool is_file = document->root && document->root->is_root;
    if (!is_file || document->kind == DOCUMENT_OPERATOR || reception->target->flattening)
        return NULL;
    return reception->engine ? reception->engine : &reception->runtime;
}

int scb_refuse_with(struct reception *reception, const struct software *who,
                    const struct path *path, const char *remedy, const char *format, ...)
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
    int result = FAIL(report, CODE_SOFTWARE_REFUSES, path, "%s refuses %s", who->name, what);
    if (remedy)
        result = scb_advise(report, result, remedy);
    return result == -ENOMEM ? result : 0;
}

static int refuse_text(struct reception *reception, size_t offset, const char *what)
{
    const struct node *place =
        scb_node_new(reception->document.root->source, NODE_NULL, offset, reception->report->arena);
    if (!place)
        return -ENOMEM;
    return scb_refuse(reception, scb_reception_parser(reception), AT_NODE(place), "%s", what);
}

int scb_reception_check_text(struct reception *reception)
{
    const struct software *parser = scb_reception_parser(reception);
    if (!parser)
        return 0;
    struct source *source = reception->document.root->source;
    if (source->is_yaml)
        return refuse_text(reception, reception->document.root->offset, "YAML: it reads only JSON");
    if (source->has_mark && has_quirk(parser, REFUSES_BYTE_ORDER_MARK))
        TRY(refuse_text(reception, 0, "a byte order mark"));
    if (source->laxity && has_quirk(parser, REFUSES_LAX_JSON))
        return refuse_text(reception, source->laxity_offset, source->laxity);
    if (!source->laxity || !has_quirk(parser, ONCE_REFUSED_LAX_JSON))
        return 0;
    return scb_report(reception->report, CODE_OLDER_REFUSES, NULL,
                      "older releases of %s refuse %s, as on line %u", parser->name, source->laxity,
                      scb_source_position(source, source->laxity_offset).line);
}

/* Only the first counts. Docker and Podman compare with the specification's constant, so no alias
 * matches. */
const struct arch_mapping *scb_arch_mapping_for(const struct document *document,
                                                const struct abi *abi)
{
    const struct text constant = scb_abi_constant(abi);
    for (size_t i = 0; i < document->arch_map.count; i++) {
        const struct arch_mapping *each = &document->arch_map.items[i];
        if (each->architecture && strcmp(each->architecture, constant.chars) == 0)
            return each;
    }
    return NULL;
}

size_t scb_flag_position(const struct document *document, uint32_t flag)
{
    const struct strings *flags = &document->flags;
    size_t i = 0;
    while (i < flags->count &&
           (!flags->items[i] || strcmp(flags->items[i], scb_flag_name(flag)) != 0))
        i++;
    return i;
}
