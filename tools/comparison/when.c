#include "comparison/when.h"

#include <stdlib.h>
#include <string.h>

#include "comparison/phrase.h"

/* The points of some ranges of kernels whose `fixed` switches are as in `setting`. */
struct block {
    size_t fixed, setting;
    size_t first_range, last_range;
};

struct grid {
    const struct targets *targets;
    const bool *points;
    bool *said;
    size_t switches; /* that matter */
};

/* Whether the change shows throughout the block. With `say`, its points count as said. */
static bool visit_block(const struct grid *grid, struct block block, bool say)
{
    const size_t loose = grid->switches & ~block.fixed;
    for (size_t range = block.first_range; range <= block.last_range; range++) {
        size_t on = 0;
        do {
            const size_t point =
                range << grid->targets->switches | (block.setting & block.fixed) | on;
            if (!grid->points[point])
                return false;
            grid->said[point] |= say;
            on = (on - loose) & loose;
        } while (on);
    }
    return true;
}

static struct block block_around(const struct grid *grid, size_t point)
{
    const size_t range = point >> grid->targets->switches;
    struct block block = {grid->switches, point & grid->switches, range, range};
    for (size_t left = grid->switches; left; left &= left - 1) {
        struct block wider = block;
        wider.fixed &= ~(left & -left);
        if (visit_block(grid, wider, false))
            block = wider;
    }
    struct block edge = block;
    while (block.last_range + 1 < grid->targets->kernel_ranges) {
        edge.first_range = edge.last_range = block.last_range + 1;
        if (!visit_block(grid, edge, false))
            break;
        block.last_range++;
    }
    while (block.first_range > 0) {
        edge.first_range = edge.last_range = block.first_range - 1;
        if (!visit_block(grid, edge, false))
            break;
        block.first_range--;
    }
    return block;
}

static void put_capabilities(json_object *object, const char *key, const struct targets *targets,
                             uint64_t capabilities, size_t switches)
{
    for (size_t i = 0; i < targets->capabilities.count; i++)
        if (!(switches >> targets->switch_of[i] & 1))
            capabilities &= ~(UINT64_C(1) << i);
    SCOPED_WORDS names = capability_names(targets, capabilities);
    put_words(object, key, &names);
}

json_object *when_of(const struct targets *targets, const bool *points, uint64_t capabilities)
{
    SCOPED bool *said = need(calloc(point_count(targets), sizeof(bool)));
    const struct grid grid = {targets, points, said, switches_of(targets, capabilities)};
    const char **kernels = targets->kernels.items;
    json_object *when = new_array();
    for (size_t point = 0; point < point_count(targets); point++) {
        if (!points[point] || said[point])
            continue;
        const struct block block = block_around(&grid, point);
        visit_block(&grid, block, true);
        json_object *item = append(when, new_object());
        put_capabilities(item, "with", targets, capabilities, block.fixed & block.setting);
        put_capabilities(item, "without", targets, capabilities, block.fixed & ~block.setting);
        put_text(item, "kernel_from", block.first_range ? kernels[block.first_range - 1] : NULL);
        put_text(item, "kernel_before",
                 block.last_range + 1 < targets->kernel_ranges ? kernels[block.last_range] : NULL);
    }
    return when;
}

static void add_capabilities(char **text, json_object *item, const char *key, const char *joint)
{
    json_object *names = json_object_object_get(item, key);
    for (size_t i = 0; i < json_object_array_length(names); i++)
        extend(text, " %s %s", i ? joint : key,
               json_object_get_string(json_object_array_get_idx(names, i)));
}

static void add_kernels(char **text, json_object *item)
{
    const char *from = json_object_get_string(json_object_object_get(item, "kernel_from"));
    const char *before = json_object_get_string(json_object_object_get(item, "kernel_before"));
    if (from)
        extend(text, " from kernel %s", from);
    if (before)
        extend(text, from ? " and before %s" : " before kernel %s", before);
}

char *when_text(json_object *when)
{
    char *text = need(strdup(""));
    for (size_t i = 0; i < json_object_array_length(when); i++) {
        json_object *item = json_object_array_get_idx(when, i);
        extend(&text, "%s", i ? "; or" : "");
        add_capabilities(&text, item, "with", "and");
        add_capabilities(&text, item, "without", "and without");
        add_kernels(&text, item);
    }
    return text;
}
