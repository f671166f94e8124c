#include "files.h"

#include <errno.h>
#include <scbpf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "terminal.h"

bool read_input(struct input *input, const char *path)
{
    const bool piped = strcmp(path, "-") == 0;
    *input = (struct input){piped ? "<stdin>" : path, need(malloc(SCBPF_JSON_LIMIT + 1)), 0};
    FILE *stream = piped ? stdin : fopen(path, "rbe");
    if (stream)
        input->size = fread(input->data, 1, SCBPF_JSON_LIMIT + 1, stream);
    const bool read = stream && !ferror(stream);
    if (!read)
        complain("cannot read %s: %s", input->name, strerror(errno));
    if (stream && !piped)
        fclose(stream);
    return read;
}

void free_input(struct input *input)
{
    free(input->data);
    input->data = NULL;
}

bool is_raw_program(const struct input *input)
{
    return input->size >= 2 && (!input->data[0] || !input->data[1]);
}

static bool write_and_close(FILE *stream, const void *data, size_t size, bool sync)
{
    const bool written = fwrite(data, 1, size, stream) == size && fflush(stream) == 0 &&
                         (!sync || fsync(fileno(stream)) == 0);
    const int error = errno;
    if (fclose(stream) != 0)
        return false;
    errno = error;
    return written;
}

/* `old` is NULL for a new file. The owner comes first, since changing it can clear mode bits. */
static bool inherit(int fd, const struct stat *old)
{
    const mode_t mask = umask(0);
    umask(mask);
    struct stat status;
    if (old && (fstat(fd, &status) < 0 ||
                ((status.st_uid != old->st_uid || status.st_gid != old->st_gid) &&
                 fchown(fd, old->st_uid, old->st_gid) < 0)))
        return false;
    return fchmod(fd, old ? old->st_mode & ALLPERMS : 0666 & ~mask) == 0;
}

static bool replace(const char *path, const struct stat *old, const void *data, size_t size)
{
    char *draft = text_of("%s.XXXXXX", path);
    const int fd = mkstemp(draft);
    FILE *stream = fd >= 0 && inherit(fd, old) ? fdopen(fd, "wb") : NULL;
    const bool replaced =
        stream && write_and_close(stream, data, size, old != NULL) && rename(draft, path) == 0;
    const int error = errno;
    if (fd >= 0 && !stream)
        close(fd);
    if (fd >= 0 && !replaced)
        unlink(draft);
    free(draft);
    errno = error;
    return replaced;
}

/* Renaming over one of these would cut it off from whoever holds it open. */
static bool names_a_descriptor(const char *path)
{
    return !strncmp(path, "/dev/std", 8) || !strncmp(path, "/dev/fd/", 8) ||
           !strncmp(path, "/proc/self/fd/", 14);
}

bool write_output(const char *path, const void *data, size_t size)
{
    struct stat old;
    bool written;
    if (strcmp(path, "-") == 0) {
        written = fwrite(data, 1, size, stdout) == size;
    } else if (stat(path, &old) < 0) {
        written = replace(path, NULL, data, size);
    } else if (!S_ISREG(old.st_mode) || names_a_descriptor(path)) {
        FILE *stream = fopen(path, "wbe");
        written = stream && write_and_close(stream, data, size, false);
    } else {
        char *real = realpath(path, NULL);
        written = real && replace(real, &old, data, size);
        free(real);
    }
    if (!written)
        complain("cannot write %s: %s", path, strerror(errno));
    return written;
}

char *to_base64(const void *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    char *text = need(calloc(size / 3 * 4 + 5, 1));
    char *out = text;
    for (size_t i = 0; i < size; i += 3) {
        uint32_t group = 0;
        for (size_t j = 0; j < 3; j++)
            group = group << 8 | (i + j < size ? bytes[i + j] : 0U);
        for (size_t j = 0; j < 4; j++)
            *out++ = (char)(i + j <= size ? digits[group >> (18 - 6 * j) & 63] : '=');
    }
    return text;
}
