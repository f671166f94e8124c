/* Takes the place of the command's two parsers, so that a test sees whether either is called. */
#include <unistd.h>

enum { EXIT_PARSED = 99 };

void __wrap_scb_json_parse(void)
{
    _exit(EXIT_PARSED);
}

void __wrap_parse_yaml(void)
{
    _exit(EXIT_PARSED);
}
