/* Gives crun an annotated copy of the configuration, in a file in memory. */
#pragma once

/* Returns, with the process as it was, if the stock command line is to run instead. */
void exec_annotated(const char *crun, int argc, char **argv);
