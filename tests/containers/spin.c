/* Makes no syscall, so that a container lives under any filter that lets it start. */
_Noreturn void spin(void);

_Noreturn void spin(void)
{
    for (;;)
        continue;
}
