/* Puts launchers in place and takes them away. Each returns an exit status. */
#pragma once

/* `runtime` is a name or a path. */
int enable_launcher(const char *runtime, const char *folder);

/* For every launcher, or only those of this name or in this folder. */
int renew_launchers(const char *name, const char *folder);
int disable_launchers(const char *name, const char *folder);
