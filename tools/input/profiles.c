#include "input/profiles.h"

bool read_profile(struct input *input, const struct arguments *arguments, const char *operand)
{
    (void)arguments;
    return read_input(input, operand);
}

struct position locate(const struct input *input, const struct scbpf_diagnostic *diagnostic)
{
    return (struct position){input->name, diagnostic->line, diagnostic->column};
}
