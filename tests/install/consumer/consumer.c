/* Compiles the profile in its argument with an installed scbpf, and prints the key. Also C++. */
#include <scbpf.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    struct scbpf_context *context;
    struct scbpf_filter *filter;
    if (argc != 2 || scbpf_context_new(NULL, &context) < 0)
        return 2;
    const int result = scbpf_compile_json(context, argv[1], strlen(argv[1]), NULL, &filter);
    puts(result < 0 ? scbpf_context_error(context) : scbpf_filter_key(filter));
    scbpf_filter_free(filter);
    scbpf_context_free(context);
    return result < 0;
}
