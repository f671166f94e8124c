/* Prints libseccomp's estimated and real CPU time for a profile. engines.py drives it. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/meter.h"
#include "engine/cost.h"
#include "engine/libseccomp.h"
#include "support/scratch.h"

/* The linker sends the library's calls through the second. */
int real_export(struct offers *abis, size_t count, uint32_t default_verdict, struct arena *arena,
                struct export *export) __asm__("__real_scb_libseccomp_export");
int timed_export(struct offers *abis, size_t count, uint32_t default_verdict, struct arena *arena,
                 struct export *export) __asm__("__wrap_scb_libseccomp_export");

int timed_export(struct offers *abis, size_t count, uint32_t default_verdict, struct arena *arena,
                 struct export *export)
{
    struct cost cost;
    TRY(scb_libseccomp_cost(abis, count, UINT64_MAX, &cost));
    meter_start();
    const int result = real_export(abis, count, default_verdict, arena, export);
    const double time = meter_stop();
    /* It stops short where libseccomp refuses a rule. */
    for (size_t i = 0; i < count; i++)
        if (memchr(abis[i].withheld, WITHHELD_REFUSED, abis[i].part->table.count))
            return result;
    printf("%f %f\n", (double)cost.time, time);
    return result;
}

/* PROFILE ABI. It prints nothing unless libseccomp takes all of the rules. */
int main(int argc, char **argv)
{
    const struct scbpf_options options = {sizeof options, "", "", NULL, NULL};
    struct scbpf_context *context;
    if (argc != 3 || scbpf_context_new(&options, &context) < 0)
        return EXIT_FAILURE;
    size_t size;
    const char *json = read_file(argv[1], &size);
    const struct scbpf_target target = {
        .size = sizeof target, .abi = argv[2], .engine = SCBPF_ENGINE_LIBSECCOMP};
    struct scbpf_filter *filter;
    const int result = scbpf_compile_json(context, json, size, &target, &filter);
    return result == 0 || result == -E2BIG || result == -EOPNOTSUPP ? EXIT_SUCCESS : EXIT_FAILURE;
}
