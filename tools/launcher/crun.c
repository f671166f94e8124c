#include "launcher/crun.h"

#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "launcher/fallbacks.h"
#include "launcher/lookup.h"

#define DEFAULT_CONFIG "config.json"

/* What the launcher needs from a command line of create or run. */
struct start {
    const char *bundle, *config, *preserve_fds;
    int options_end; /* the index after the last option */
};

/* The options of crun 1.8.1 to 1.29.1, whose parser is built on getopt_long too. */
static const struct option global_options[] = {
    {"debug", no_argument, NULL, 0},
    {"systemd-cgroup", no_argument, NULL, 0},
    {"cgroup-manager", required_argument, NULL, 0},
    {"log", required_argument, NULL, 0},
    {"log-format", required_argument, NULL, 0},
    {"log-level", required_argument, NULL, 0},
    {"root", required_argument, NULL, 0},
    {"rootless", required_argument, NULL, 0},
    {0},
};

static const struct option start_options[] = {
    {"bundle", required_argument, NULL, 'b'},
    {"config", required_argument, NULL, 'f'},
    {"preserve-fds", required_argument, NULL, 'p'},
    {"console-socket", required_argument, NULL, 0},
    {"pid-file", required_argument, NULL, 0},
    {"detach", no_argument, NULL, 0},
    {"keep", no_argument, NULL, 0},
    {"no-new-keyring", no_argument, NULL, 0},
    {"no-pivot", no_argument, NULL, 0},
    {"no-subreaper", no_argument, NULL, 0},
    {0},
};

static bool starts_container(const char *word)
{
    return strcmp(word, "create") == 0 || strcmp(word, "run") == 0;
}

/* An unknown option may take a value, so nothing after it can be read with certainty. */
static bool note_unknown_option(int argc, char **argv)
{
    bool may_start = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0)
            return false;
        may_start |= starts_container(argv[i]);
    }
    if (may_start)
        log_fallback("crun", "the command line has an option that the launcher does not know");
    return false;
}

/* False for any other command. exec needs nothing: it loads the program that create saved. */
static bool read_start(struct start *start, int argc, char **argv)
{
    opterr = 0;
    for (int code; (code = getopt_long(argc, argv, "+", global_options, NULL)) != -1;)
        if (code == '?')
            return note_unknown_option(argc, argv);
    if (optind >= argc || !starts_container(argv[optind]))
        return false;
    const int command = optind;
    start->options_end = command + 1;
    optind = 0;
    for (int code; (code = getopt_long(argc - command, argv + command, "+b:df:", start_options,
                                       NULL)) != -1;) {
        if (code == '?')
            return note_unknown_option(argc, argv);
        if (code == 'b')
            start->bundle = optarg;
        else if (code == 'f')
            start->config = optarg;
        else if (code == 'p')
            start->preserve_fds = optarg;
        start->options_end = command + optind;
    }
    return command + optind == argc - 1;
}

/* A count that makes no sense gives one that no process can have. */
static int count_of_descriptors(const char *text)
{
    enum { TOO_MANY = INT_MAX / 2 - 2 };
    const long count = text ? strtol(text, NULL, 10) : 0;
    return count >= 0 && count < TOO_MANY ? (int)count : TOO_MANY;
}

/* It stays open across the exec, above the descriptors that crun passes on to the container. */
static int open_copy(const struct start *start)
{
    SCOPED_FD fd = memfd_create(DEFAULT_CONFIG, MFD_ALLOW_SEALING);
    const int lowest = STDERR_FILENO + 1 + count_of_descriptors(start->preserve_fds) +
                       count_of_descriptors(getenv("LISTEN_FDS"));
    return fd < 0 || fd >= lowest ? take_fd(&fd) : fcntl(fd, F_DUPFD, lowest);
}

/* The last --config counts. */
static void exec_with_config(const char *crun, int argc, char **argv, int place, char *config)
{
    char **words = calloc((size_t)argc + 3, sizeof *words);
    if (words) {
        memcpy(words, argv, (size_t)place * sizeof *words);
        words[place] = unconst("--config");
        words[place + 1] = config;
        memcpy(words + place + 2, argv + place, (size_t)(argc - place) * sizeof *words);
        execv(crun, words);
    }
    free(words);
    log_fallback("crun", "crun cannot be executed with the annotated copy");
}

void exec_annotated(const char *crun, int argc, char **argv)
{
    struct start start = {.bundle = ".", .config = DEFAULT_CONFIG};
    if (!read_start(&start, argc, argv))
        return;
    SCOPED_FD copy = open_copy(&start);
    char copy_path[32];
    snprintf(copy_path, sizeof copy_path, "/proc/self/fd/%d", copy);
    if (copy < 0 || access(copy_path, R_OK) < 0) {
        log_fallback("crun", "no file in memory can be made, or /proc does not show it");
        return;
    }
    /* crun looks for any other name than the default before it enters the bundle. */
    const char *folder = strcmp(start.config, DEFAULT_CONFIG) == 0 ? start.bundle : NULL;
    if (write_annotated(folder, start.config, copy))
        exec_with_config(crun, argc, argv, start.options_end, copy_path);
}
