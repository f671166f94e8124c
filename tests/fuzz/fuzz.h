/* What the fuzz targets share. */
#pragma once

#include <errno.h>
#include <scbpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), abort()))

/* Takes the input's next byte as one of `count` choices. Past the end it is the first. */
static inline size_t choose(struct span *input, size_t count)
{
    if (!input->size)
        return 0;
    const uint8_t *byte = input->data;
    *input = (struct span){byte + 1, input->size - 1};
    return *byte % count;
}

#define PICK(input, array) ((array)[choose(input, COUNT_OF(array))])

static inline void require_printable(const struct scbpf_diagnostic *each)
{
    for (; each; each = each->next) {
        const char *const texts[] = {each->code, each->path, each->message, each->remedy};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            for (const char *at = texts[i]; *at; at++)
                REQUIRE(*at >= ' ' && *at <= '~');
    }
}

static inline struct span program_of(const struct scbpf_filter *filter)
{
    const struct sock_fprog *program = scbpf_filter_program(filter);
    return (struct span){program->filter, program->len * sizeof *program->filter};
}
