/* Calls to the drop-in and to libseccomp. The proof must accept each program that the drop-in
 * makes. */
#include "dropin/play.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    play((struct span){data, size}, &(struct score){0});
    return 0;
}
