/* Any file gives profiles, each with a place in it, or an error that says why not. */
#include "fuzz.h"
#include "input/catalog.h"
#include "resolve/resolve.h"

static void require_places(const struct input *input, const struct scbpf_diagnostic *each,
                           size_t size)
{
    for (; each; each = each->next) {
        const struct location location = locate(input, each);
        REQUIRE(strcmp(location.file, input->file) == 0 || !location.line);
        REQUIRE(location.line <= size + 1 && location.column <= 2 * size + 1);
    }
}

static void resolve(const struct input *input, size_t size)
{
    SCOPED_ARENA arena = {0};
    struct report report = {.arena = &arena};
    const struct scbpf_target given = {
        .size = sizeof given, .kernel = "6.1", .software = size % 2 ? "crun" : "docker,runc"};
    struct target target;
    struct profile profile;
    REQUIRE(scb_target_resolve(&target, &given, true, &report) == 0);
    const int result = scb_resolve(&profile, input->document, &target, &report);
    REQUIRE((result < 0) == (scb_first_error(report.first) != NULL));
    require_printable(report.first);
    require_places(input, report.first, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_CATALOG catalog = new_catalog(&(struct arguments){0}, size % 2 ? WITH_PROGRAMS : 0);
    struct file file = {size % 3 ? "p.yaml" : "p.json", RANK_OF_OPERAND,
                        scb_copy_text(&catalog->arena, (const char *)data, size), .size = size};
    add_file(catalog, &file, DEMAND_PROFILE);
    REQUIRE(catalog->list.first != NULL);
    catalog->list.last->next = catalog->strays.first;
    catalog->next = catalog->list.first;
    for (const struct input *input; (input = next_input(catalog));) {
        REQUIRE(input->kind != INPUT_NOTHING || input->findings.first);
        require_places(input, input->findings.first, size);
        if (input->document)
            resolve(input, size);
    }
    return 0;
}
