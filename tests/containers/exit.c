/* Makes one syscall, so that a container needs no more than its runtime does. */
#include <unistd.h>

_Noreturn void exit_at_once(void);

_Noreturn void exit_at_once(void)
{
    _exit(42);
}
