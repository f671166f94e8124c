/* Only for the shared library, whose code is all the drop-in's. */
#include "dropin/filter.h"

/* The linker's name for the end of the code. */
extern const char etext[] __attribute__((visibility("hidden")));

/* What a compile runs is linked behind the caller. Its address would not do: on some machines that
 * of a function points at data. */
OWN_FRAME void scb_preload_code(void)
{
    const char *caller = __builtin_extract_return_addr(__builtin_return_address(0));
    preload(caller, (uintptr_t)etext - (uintptr_t)caller);
}
