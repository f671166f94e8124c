/* A line of the log is the time in nanoseconds, a space and the reason. */
#include "launcher/fallbacks.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "store/directory.h"

enum { LOG_LIMIT = 256 * 1024, LINE_SIZE = sizeof(struct text), BILLION = 1000000000 };
enum owner { ROOT, USER };

static int open_log(enum owner owner, const char *runtime, int flags)
{
    const char *folder = owner == ROOT ? "/run" : secure_getenv("XDG_RUNTIME_DIR");
    if (owner == USER && (!folder || folder[0] != '/' || strcmp(folder, "/run") == 0))
        return -1;
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/scbpf-%s.log", folder, runtime) >= (int)sizeof path)
        return -1;
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644);
}

static long long nanoseconds(struct timespec time)
{
    return (long long)time.tv_sec * BILLION + time.tv_nsec;
}

void log_fallback(const char *runtime, const char *reason)
{
    /* A rootless Docker has a /run of its own, which status cannot see. */
    const bool is_rootless = scb_in_user_namespace();
    const int flags = O_WRONLY | O_APPEND | O_CREAT;
    SCOPED_FD fd = open_log(is_rootless ? USER : ROOT, runtime, flags);
    if (fd < 0)
        fd = open_log(is_rootless ? ROOT : USER, runtime, flags);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) ||
        !scb_may_write(2 * (size_t)LOG_LIMIT) ||
        (status.st_size > LOG_LIMIT && ftruncate(fd, 0) < 0))
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char line[LINE_SIZE];
    const size_t length = strnlen(reason, LINE_SIZE - 32);
    snprintf(line, sizeof line, "%lld %.*s\n", nanoseconds(now), (int)length, reason);
    scb_write(fd, line, strlen(line));
}

struct fallbacks fallbacks_since(const char *runtime, struct timespec start)
{
    struct fallbacks found = {0};
    for (enum owner owner = ROOT; owner <= USER; owner++) {
        const int fd = open_log(owner, runtime, O_RDONLY);
        FILE *log = fd >= 0 ? fdopen(fd, "r") : NULL;
        for (char line[LINE_SIZE]; log && fgets(line, sizeof line, log);) {
            char *reason;
            const long long time = strtoll(line, &reason, 10);
            if (time < nanoseconds(start) || *reason++ != ' ')
                continue;
            found.count++;
            if (time / BILLION < found.last_time)
                continue;
            found.last_time = (time_t)(time / BILLION);
            found.last_reason = (struct text){0};
            scb_append(&found.last_reason, "%.*s", (int)strcspn(reason, "\n"), reason);
        }
        if (log)
            fclose(log);
    }
    return found;
}
