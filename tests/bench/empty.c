/* Linked in several ways, to see what each adds to the start of a process. */
int main(void)
{
    return 0;
}
