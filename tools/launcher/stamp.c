#include "launcher/stamp.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* The device is left out, since its number can change at a reboot. The first page, with the
 * program's build ID, is taken in for images that give every file the same times. */
bool take_stamp(const char *path, struct hash *stamp)
{
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    char head[4096];
    const ssize_t size = fd >= 0 && fstat(fd, &status) == 0 ? read(fd, head, sizeof head) : -1;
    if (size < 0)
        return false;
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    *stamp = scb_hash((struct span){facts, sizeof facts}, (struct span){head, (size_t)size});
    return true;
}

bool is_unchanged(const struct stamped_file *file)
{
    struct hash now;
    return take_stamp(file->path, &now) && memcmp(&now, &file->stamp, sizeof now) == 0;
}
