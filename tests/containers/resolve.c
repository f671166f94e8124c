/* Prints the OCI profile that Docker would hand to a runtime for a template. */
#include <err.h>
#include <stdio.h>

#include "support/oci.h"
#include "support/scratch.h"

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "expected the path of a profile");
    const char *profile = resolve_template(read_file(argv[1], NULL));
    if (!profile)
        errx(1, "%s is not a profile", argv[1]);
    return puts(profile) == EOF;
}
