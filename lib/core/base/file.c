#include "base/file.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

int scb_read_at(int fd, void *buffer, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(fd, (char *)buffer + done, size - done, offset + (off_t)done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return got ? -errno : -ENODATA;
        done += got > 0 ? (size_t)got : 0;
    }
    return 0;
}

int scb_write(int fd, const void *buffer, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t put = write(fd, (const char *)buffer + done, size - done);
        if (put == 0 || (put < 0 && errno != EINTR))
            return put ? -errno : -ENOSPC;
        done += put > 0 ? (size_t)put : 0;
    }
    return 0;
}

int scb_write_at(int fd, const void *buffer, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t put =
            pwrite(fd, (const char *)buffer + done, size - done, offset + (off_t)done);
        if (put == 0 || (put < 0 && errno != EINTR))
            return put ? -errno : -ENOSPC;
        done += put > 0 ? (size_t)put : 0;
    }
    return 0;
}

bool scb_may_write(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) < 0 || limit.rlim_cur >= size;
}
