/* The supervisor's side of a listener. */
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "dropin/filter.h"
#include "dropin/kernel.h"

/* What kernels before 5.9 took for SECCOMP_IOCTL_NOTIF_ID_VALID. */
#define OLD_ID_VALID SECCOMP_IOR(2, __u64)

int seccomp_notify_fd(const struct filter *filter)
{
    if (!is_usable(filter))
        return -EINVAL;
    const int fd = scb_listener();
    return fd < 0 ? -EFAULT : fd;
}

/* The kernel's structs may have grown. It is asked once, since a filter may come to forbid that. */
static int get_sizes(size_t *request, size_t *response)
{
    static _Atomic uint32_t known;
    if (!known) {
        struct seccomp_notif_sizes sizes;
        if (syscall(SYS_seccomp, SECCOMP_GET_NOTIF_SIZES, 0, &sizes) < 0)
            return -ECANCELED;
        known = (uint32_t)sizes.seccomp_notif << 16 | sizes.seccomp_notif_resp;
    }
    *request = known >> 16;
    *response = known & UINT16_MAX;
    return *request && *response ? 0 : -EFAULT;
}

int seccomp_notify_alloc(struct seccomp_notif **request, struct seccomp_notif_resp **response)
{
    seccomp_api_get();
    if (!scb_kernel_has(FEATURE_SYSCALL))
        return -EOPNOTSUPP;
    size_t request_size;
    size_t response_size;
    TRY(get_sizes(&request_size, &response_size));
    struct seccomp_notif *new_request = request ? calloc(1, request_size) : NULL;
    struct seccomp_notif_resp *new_response = response ? calloc(1, response_size) : NULL;
    if ((request && !new_request) || (response && !new_response)) {
        seccomp_notify_free(new_request, new_response);
        return -ENOMEM;
    }
    if (request)
        *request = new_request;
    if (response)
        *response = new_response;
    return 0;
}

void seccomp_notify_free(struct seccomp_notif *request, struct seccomp_notif_resp *response)
{
    free(request);
    free(response);
}

/* On -ECANCELED, errno has the cause. musl declares a request as an int. */
static int control(int fd, unsigned long request, void *data)
{
    if (!scb_kernel_has(FEATURE_NOTIFY))
        return -EOPNOTSUPP;
    return syscall(SYS_ioctl, fd, request, data) < 0 ? -ECANCELED : 0;
}

int seccomp_notify_receive(int fd, struct seccomp_notif *request)
{
    return control(fd, SECCOMP_IOCTL_NOTIF_RECV, request);
}

int seccomp_notify_respond(int fd, struct seccomp_notif_resp *response)
{
    return control(fd, SECCOMP_IOCTL_NOTIF_SEND, response);
}

int seccomp_notify_id_valid(int fd, uint64_t id)
{
    seccomp_api_get();
    int result = control(fd, SECCOMP_IOCTL_NOTIF_ID_VALID, &id);
    if (result == -ECANCELED && errno == EINVAL)
        result = control(fd, OLD_ID_VALID, &id);
    return result == -ECANCELED ? -ENOENT : result;
}
