/* The drop-in in a new process that has little stack, or whose heap may not grow. */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <seccomp.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/hard_shapes.h"
#include "support/oci.h"

enum { SMALL_STACK = 16 * 1024, LAST_FAMILY = 45 };

static void require(bool condition, const char *what)
{
    if (!condition)
        errx(1, "%s failed", what);
}

static void refuse_families(scmp_filter_ctx filter, enum scmp_compare op, uint64_t family)
{
    const struct scmp_arg_cmp test = {0, op, family, 0};
    require(seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EXDEV), SCMP_SYS(socket), 1, &test) == 0,
            "adding a rule");
}

/* The 44 rules that systemd makes of RestrictAddressFamilies, with three families allowed. */
static void *restrict_families(void *unused)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    refuse_families(filter, SCMP_CMP_LT, 1);
    refuse_families(filter, SCMP_CMP_GT, LAST_FAMILY);
    for (uint64_t family = 1; family <= LAST_FAMILY; family++)
        if (family != 2 && family != 10 && family != 16)
            refuse_families(filter, SCMP_CMP_EQ, family);
    require(seccomp_load(filter) == 0, "loading");
    seccomp_release(filter);
    require(syscall(SYS_socket, 3L, -1L, 0L) == -1 && errno == EXDEV, "the filter");
    return unused;
}

static void *compile_profile(void *profile)
{
    require(compile_alone(profile).len, "compiling");
    return NULL;
}

static void run_on_a_small_stack(void *(*work)(void *), void *data)
{
    pthread_attr_t attributes;
    pthread_t thread;
    const long least = PTHREAD_STACK_MIN;
    require(pthread_attr_init(&attributes) == 0 &&
                pthread_attr_setstacksize(&attributes, least > SMALL_STACK ? least : SMALL_STACK) ==
                    0 &&
                pthread_create(&thread, &attributes, work, data) == 0 &&
                pthread_join(thread, NULL) == 0,
            "running a thread");
}

static void with_a_small_stack(void)
{
    run_on_a_small_stack(restrict_families, NULL);
    for (const struct hard_shape *each = hard_shapes; each < hard_shapes + HARD_SHAPE_COUNT; each++)
        run_on_a_small_stack(compile_profile,
                             parse_oci(hard_shape_json(each, each->rules, true, 0)));
}

/* Several filters in a row, as a service gets them. */
static void without_brk(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    require(seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, SCMP_SYS(brk), 0) == 0 &&
                seccomp_load(filter) == 0,
            "denying brk");
    seccomp_release(filter);
    for (int i = 0; i < 5; i++)
        restrict_families(NULL);
}

int main(int argc, char **argv)
{
    require(argc == 2, "giving one of stack and brk");
    (strcmp(argv[1], "stack") == 0 ? with_a_small_stack : without_brk)();
    return 0;
}
