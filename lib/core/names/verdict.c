#include "names/verdict.h"

#include <inttypes.h>
#include <string.h>

#include "names/errnos.h"

static const struct {
    char name[24];
    uint32_t action;
} actions[] = {
    {"SCMP_ACT_ALLOW", SECCOMP_RET_ALLOW},
    {"SCMP_ACT_ERRNO", SECCOMP_RET_ERRNO},
    {"SCMP_ACT_KILL_THREAD", SECCOMP_RET_KILL_THREAD},
    {"SCMP_ACT_KILL", SECCOMP_RET_KILL_THREAD},
    {"SCMP_ACT_KILL_PROCESS", SECCOMP_RET_KILL_PROCESS},
    {"SCMP_ACT_TRAP", SECCOMP_RET_TRAP},
    {"SCMP_ACT_NOTIFY", SECCOMP_RET_USER_NOTIF},
    {"SCMP_ACT_TRACE", SECCOMP_RET_TRACE},
    {"SCMP_ACT_LOG", SECCOMP_RET_LOG},
};

bool scb_action_find(const char *name, uint32_t *action)
{
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strcmp(actions[i].name, name) == 0) {
            *action = actions[i].action;
            return true;
        }
    }
    return false;
}

/* From the end, so that KILL_THREAD gets its older name, which every runtime knows. */
const char *scb_action_name(uint32_t verdict)
{
    size_t i = COUNT_OF(actions) - 1;
    while (i && actions[i].action != action_of(verdict))
        i--;
    return actions[i].name;
}

/* Compares what follows the prefix, or every action would seem near every other. */
const char *scb_action_nearest(const char *name)
{
    const size_t prefix = strlen("SCMP_ACT_");
    struct nearest nearest = {.word = scb_skip_prefix(name, "SCMP_ACT_")};
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        scb_offer(&nearest, actions[i].name + prefix);
    return nearest.best ? nearest.best - prefix : NULL;
}

struct text scb_verdict_text(const struct abi *abi, uint32_t verdict)
{
    struct text text = {0};
    const uint32_t action = action_of(verdict);
    const uint32_t data = verdict & SECCOMP_RET_DATA;
    size_t i = 0;
    while (i < COUNT_OF(actions) && actions[i].action != action)
        i++;
    if (i == COUNT_OF(actions)) {
        scb_append(&text, "UNKNOWN(0x%08" PRIx32 ")", verdict);
        return text;
    }
    scb_append(&text, "%s", actions[i].name + strlen("SCMP_ACT_"));
    const char *name = action == SECCOMP_RET_ERRNO ? scb_errno_name(abi, data) : NULL;
    if (name)
        scb_append(&text, "(%" PRIu32 " %s)", data, name);
    else if (data || action == SECCOMP_RET_ERRNO || action == SECCOMP_RET_TRACE)
        scb_append(&text, "(%" PRIu32 ")", data);
    return text;
}

void scb_append_number(struct text *text, uint64_t number)
{
    scb_append(text, number < 4096 ? "%" PRIu64 : "0x%" PRIx64, number);
}

struct text scb_call_text(const char *name, const uint64_t args[6])
{
    size_t count = 6;
    while (count > 1 && !args[count - 1])
        count--;
    struct text text = {0};
    scb_append(&text, "%s(", name);
    for (size_t i = 0; i < count; i++) {
        scb_append_number(&text, args[i]);
        scb_append(&text, "%s", i + 1 < count ? ", " : ")");
    }
    return text;
}
