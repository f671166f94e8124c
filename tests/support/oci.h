/* What happens to a profile on its way to a runtime, written apart from the library's reader. */
#pragma once

#include <scbpf.h>

/* The OCI profile that Docker makes of a template on this machine, with its default capabilities
 * and a new kernel. A config.json gives its profile. NULL if the text is not JSON. */
char *resolve_template(const char *json);

/* The structs that a runtime holds after parsing an OCI profile. */
struct scbpf_profile *parse_oci(const char *json);

/* Calls libseccomp as crun does, or with `tree` as runc does. The length is 0 if that fails. */
struct sock_fprog compile_as_runtime(const struct scbpf_profile *profile, bool tree);

/* The same as crun does, but for the listed architectures alone. */
struct sock_fprog compile_alone(const struct scbpf_profile *profile);

/* Likewise, with another libseccomp than the one that is linked. */
struct library;
struct sock_fprog compile_with(const struct library *library, const struct scbpf_profile *profile);
