#include "support/oci.h"

#include <ctype.h>
#include <json-c/json.h>
#include <seccomp.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dropin/library.h"
#include "support/scratch.h"

#if defined(__aarch64__)
#define DOCKER_ARCH "arm64"
#define OCI_ARCH "SCMP_ARCH_AARCH64"
#else
#define DOCKER_ARCH "amd64"
#define OCI_ARCH "SCMP_ARCH_X86_64"
#endif

static json_object *get(json_object *object, const char *key)
{
    struct json_object_iter member;
    if (json_object_is_type(object, json_type_object))
        json_object_object_foreachC (object, member)
            if (strcasecmp(member.key, key) == 0)
                return member.val;
    return NULL;
}

static size_t length(json_object *array)
{
    return array ? json_object_array_length(array) : 0;
}

static const char *text(json_object *string)
{
    return string ? format("%s", json_object_get_string(string)) : NULL;
}

/* How many of the array's strings are among the words, which have a space on each side. */
static size_t among(json_object *array, const char *words)
{
    size_t count = 0;
    for (size_t i = 0; i < length(array); i++)
        count += strstr(words, format(" %s ", json_object_get_string(
                                                  json_object_array_get_idx(array, i)))) != NULL;
    return count;
}

static bool is_selected(json_object *rule)
{
    static const char caps[] = " CAP_CHOWN CAP_DAC_OVERRIDE CAP_FSETID CAP_FOWNER CAP_MKNOD "
                               "CAP_NET_RAW CAP_SETGID CAP_SETUID CAP_SETFCAP CAP_SETPCAP "
                               "CAP_NET_BIND_SERVICE CAP_SYS_CHROOT CAP_KILL CAP_AUDIT_WRITE ";
    json_object *needs = get(rule, "includes");
    json_object *bans = get(rule, "excludes");
    return among(get(needs, "caps"), caps) == length(get(needs, "caps")) &&
           (!length(get(needs, "arches")) || among(get(needs, "arches"), " " DOCKER_ARCH " ")) &&
           !among(get(bans, "caps"), caps) && !among(get(bans, "arches"), " " DOCKER_ARCH " ") &&
           !get(bans, "minKernel");
}

static json_object *with_only(json_object *object, const char *const *keys)
{
    json_object *copy = json_object_new_object();
    for (; *keys; keys++)
        if (get(object, *keys))
            json_object_object_add(copy, *keys, json_object_get(get(object, *keys)));
    return copy;
}

char *resolve_template(const char *json)
{
    json_object *root = json_tokener_parse(json);
    json_object *template = get(root, "linux") ? get(get(root, "linux"), "seccomp") : root;
    if (!template)
        return NULL;
    json_object *profile =
        with_only(template, (const char *[]){"defaultAction", "defaultErrnoRet", "architectures",
                                             "flags", "listenerPath", "listenerMetadata", NULL});
    for (size_t i = 0; i < length(get(template, "archMap")); i++) {
        json_object *entry = json_object_array_get_idx(get(template, "archMap"), i);
        json_object *subs = get(entry, "subArchitectures");
        if (strcmp(text(get(entry, "architecture")), OCI_ARCH) != 0 || !subs)
            continue;
        json_object_array_add(subs, json_object_new_string(OCI_ARCH));
        json_object_object_add(profile, "architectures", json_object_get(subs));
    }
    json_object *rules = json_object_new_array();
    json_object_object_add(profile, "syscalls", rules);
    for (size_t i = 0; i < length(get(template, "syscalls")); i++) {
        json_object *rule = json_object_array_get_idx(get(template, "syscalls"), i);
        if (!is_selected(rule))
            continue;
        json_object *copy =
            with_only(rule, (const char *[]){"names", "action", "errnoRet", "args", NULL});
        if (!get(copy, "names"))
            json_object_object_add(copy, "names", json_object_new_array());
        if (json_object_get_string_len(get(rule, "name")))
            json_object_array_add(get(copy, "names"), json_object_get(get(rule, "name")));
        json_object_array_add(rules, copy);
    }
    char *resolved = format("%s", json_object_to_json_string(profile));
    json_object_put(profile);
    json_object_put(root);
    return resolved;
}

static const char *const *texts(json_object *array, size_t *count)
{
    *count = length(array);
    const char **items = keep(*count, sizeof *items);
    for (size_t i = 0; i < *count; i++)
        items[i] = text(json_object_array_get_idx(array, i));
    return items;
}

static struct scbpf_rule parse_rule(json_object *json)
{
    struct scbpf_rule rule = {.action = text(get(json, "action")),
                              .errno_ret = (uint32_t)json_object_get_int(get(json, "errnoRet")),
                              .has_errno_ret = get(json, "errnoRet") != NULL,
                              .arg_count = length(get(json, "args"))};
    rule.names = texts(get(json, "names"), &rule.name_count);
    struct scbpf_arg *args = keep(rule.arg_count, sizeof *args);
    for (size_t i = 0; i < rule.arg_count; i++) {
        json_object *arg = json_object_array_get_idx(get(json, "args"), i);
        args[i] =
            (struct scbpf_arg){(uint32_t)json_object_get_int(get(arg, "index")),
                               text(get(arg, "op")), json_object_get_uint64(get(arg, "value")),
                               json_object_get_uint64(get(arg, "valueTwo"))};
    }
    rule.args = args;
    return rule;
}

struct scbpf_profile *parse_oci(const char *json)
{
    json_object *root = json_tokener_parse(json);
    struct scbpf_profile *profile = keep(1, sizeof *profile);
    *profile = (struct scbpf_profile){
        .size = sizeof *profile,
        .default_action = text(get(root, "defaultAction")),
        .default_errno_ret = (uint32_t)json_object_get_int(get(root, "defaultErrnoRet")),
        .has_default_errno_ret = get(root, "defaultErrnoRet") != NULL,
        .has_flags = get(root, "flags") != NULL,
        .syscall_count = length(get(root, "syscalls")),
        .listener_path = text(get(root, "listenerPath")),
        .listener_metadata = text(get(root, "listenerMetadata"))};
    profile->flags = texts(get(root, "flags"), &profile->flag_count);
    profile->architectures = texts(get(root, "architectures"), &profile->architecture_count);
    struct scbpf_rule *rules = keep(profile->syscall_count, sizeof *rules);
    for (size_t i = 0; i < profile->syscall_count; i++)
        rules[i] = parse_rule(json_object_array_get_idx(get(root, "syscalls"), i));
    profile->syscalls = rules;
    json_object_put(root);
    return profile;
}

static uint32_t action_value(const char *name, bool has_errno, uint32_t number)
{
    static const struct {
        const char *name;
        uint32_t value;
    } actions[] = {{"ALLOW", SCMP_ACT_ALLOW},    {"ERRNO", SCMP_ACT_ERRNO(0)},
                   {"TRACE", SCMP_ACT_TRACE(0)}, {"KILL_PROCESS", SCMP_ACT_KILL_PROCESS},
                   {"TRAP", SCMP_ACT_TRAP},      {"LOG", SCMP_ACT_LOG},
                   {"NOTIFY", SCMP_ACT_NOTIFY}};
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++) {
        const uint32_t value = actions[i].value;
        const bool takes_errno = value == SCMP_ACT_ERRNO(0) || value == SCMP_ACT_TRACE(0);
        if (strcmp(name + strlen("SCMP_ACT_"), actions[i].name) == 0)
            return value | (!takes_errno ? 0 : has_errno ? number : 1);
    }
    return SCMP_ACT_KILL;
}

static int add_rule(const struct library *library, scmp_filter_ctx filter, uint32_t action,
                    int syscall, const struct scbpf_rule *rule)
{
    static const char *const ops[] = {"", "NE", "LT", "LE", "EQ", "GE", "GT", "MASKED_EQ"};
    struct scmp_arg_cmp args[6];
    unsigned count = 0;
    unsigned indexes = 0;
    for (; count < rule->arg_count && count < 6; count++) {
        const struct scbpf_arg *arg = &rule->args[count];
        args[count] = (struct scmp_arg_cmp){arg->index, SCMP_CMP_NE, arg->value, arg->value_two};
        while (args[count].op < SCMP_CMP_MASKED_EQ &&
               strcmp(ops[args[count].op], arg->op + strlen("SCMP_CMP_")) != 0)
            args[count].op++;
        indexes |= 1U << arg->index;
    }
    if ((unsigned)__builtin_popcount(indexes) == count)
        return library->rule_add_array(filter, action, syscall, count, args);
    int failed = 0;
    for (unsigned i = 0; i < count; i++)
        failed |= library->rule_add_array(filter, action, syscall, 1, &args[i]);
    return failed;
}

static struct sock_fprog compile_for(const struct library *library,
                                     const struct scbpf_profile *profile, bool native, bool tree)
{
    const uint32_t fallback = action_value(profile->default_action, profile->has_default_errno_ret,
                                           profile->default_errno_ret);
    scmp_filter_ctx filter = library->init(fallback);
    if (!native)
        library->arch_remove(filter, SCMP_ARCH_NATIVE);
    for (size_t i = 0; i < profile->architecture_count; i++) {
        char *name = format("%s", profile->architectures[i] + strlen("SCMP_ARCH_"));
        for (char *c = name; *c; c++)
            *c = (char)tolower(*c);
        library->arch_add(filter, library->arch_resolve_name(name));
    }
    int failed = tree ? library->attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2) : 0;
    for (size_t i = 0; i < profile->syscall_count; i++) {
        const struct scbpf_rule *rule = &profile->syscalls[i];
        const uint32_t action = action_value(rule->action, rule->has_errno_ret, rule->errno_ret);
        for (size_t j = 0; j < rule->name_count && action != fallback; j++) {
            const int syscall = library->syscall_resolve_name(rule->names[j]);
            if (syscall != __NR_SCMP_ERROR)
                failed |= add_rule(library, filter, action, syscall, rule);
        }
    }
    const int fd = memfd_create("filter", MFD_CLOEXEC);
    const size_t size =
        failed || library->export_bpf(filter, fd) < 0 ? 0 : (size_t)lseek(fd, 0, SEEK_CUR);
    struct sock_fprog program = {0, keep(size, 1)};
    if (pread(fd, program.filter, size, 0) == (ssize_t)size)
        program.len = (unsigned short)(size / sizeof *program.filter);
    close(fd);
    library->release(filter);
    return program;
}

/* They call by name, as a runtime does: a function whose address is taken is not bound lazily. */
#define CALL(type, name, parameters, ...)                                                          \
    static type call_##name parameters                                                             \
    {                                                                                              \
        return seccomp_##name(__VA_ARGS__);                                                        \
    }

/* clang-format off */
CALL(scmp_filter_ctx, init, (uint32_t action), action)
CALL(uint32_t, arch_resolve_name, (const char *name), name)
CALL(int, arch_add, (scmp_filter_ctx filter, uint32_t arch), filter, arch)
CALL(int, arch_remove, (scmp_filter_ctx filter, uint32_t arch), filter, arch)
CALL(int, attr_set, (scmp_filter_ctx filter, enum scmp_filter_attr attribute, uint32_t value),
     filter, attribute, value)
CALL(int, syscall_resolve_name, (const char *name), name)
CALL(int, rule_add_array, (scmp_filter_ctx filter, uint32_t action, int syscall, unsigned count,
                           const struct scmp_arg_cmp *args), filter, action, syscall, count, args)
CALL(int, export_bpf, (scmp_filter_ctx filter, int fd), filter, fd)
/* clang-format on */

static void call_release(scmp_filter_ctx filter)
{
    seccomp_release(filter);
}

static const struct library linked = {.init = call_init,
                                      .release = call_release,
                                      .attr_set = call_attr_set,
                                      .arch_resolve_name = call_arch_resolve_name,
                                      .arch_add = call_arch_add,
                                      .arch_remove = call_arch_remove,
                                      .syscall_resolve_name = call_syscall_resolve_name,
                                      .rule_add_array = call_rule_add_array,
                                      .export_bpf = call_export_bpf};

struct sock_fprog compile_as_runtime(const struct scbpf_profile *profile, bool tree)
{
    return compile_for(&linked, profile, true, tree);
}

struct sock_fprog compile_alone(const struct scbpf_profile *profile)
{
    return compile_for(&linked, profile, false, false);
}

struct sock_fprog compile_with(const struct library *library, const struct scbpf_profile *profile)
{
    return compile_for(library, profile, false, false);
}
