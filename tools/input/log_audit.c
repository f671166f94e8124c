/* The kernel's seccomp records and the operator's, read field by field, so that it does not matter
 * what wraps them or where the lines end. */
#include <stdlib.h>
#include <string.h>

#include "filter/setup.h"
#include "input/log_reader.h"
#include "names/verdict.h"
#include "report/calls.h"

/* auditd puts 0x1d before the fields that it adds; the rest is JSON's and rsyslog's. */
#define SEPARATORS " \t\x1d\"',[]{}\\"

/* Where the tables of audit-userspace 2.8.5 to 4.2.1 name a number otherwise than the kernel does.
 * A row counts wherever the ABI lacks the first name: on no ABI is that another call's. */
static const char audit_names[][2][30] = {
    {"fadvise64_64", "arm_fadvise64_64"},
    {"fstatat64", "newfstatat"},
    {"getdents", "getdents64"},
    {"llseek", "_llseek"},
    {"madvise1", "madvise"},
    {"newfstat", "fstat"},
    {"newselect", "_newselect"},
    {"perf_counter_open", "perf_event_open"},
    {"pread", "pread64"},
    {"pwrite", "pwrite64"},
    {"sched_rr_get_interval64", "sched_rr_get_interval_time64"},
    {"sync_file_range", "sync_file_range2"},
    {"sys_kexec_load", "kexec_load"},
    {"sysctl", "_sysctl"},
    {"timerfd", "timerfd_create"},
};

static bool is(const char *word, const char *other)
{
    return strcmp(word, other) == 0;
}

/* `ausearch -i` writes a name, "socketcall(bind)" or "unknown-syscall(999)". */
static bool read_syscall(char *text, const struct scbpf_abi *abi, uint32_t *number)
{
    char *inner = text;
    const char *name = strsep(&inner, "(");
    if (inner && is(name, "unknown-syscall"))
        name = strsep(&inner, ")");
    if (parse_syscall_number(name, number) || scbpf_syscall_number(abi, name, number) == 0)
        return true;
    for (size_t i = 0; i < COUNT_OF(audit_names); i++)
        if (is(name, audit_names[i][0]))
            return scbpf_syscall_number(abi, audit_names[i][1], number) == 0;
    return false;
}

/* compat=1 says that a 64-bit kernel ran a 32-bit call. */
static const struct scbpf_abi *target_of(const struct log_reader *reader,
                                         const struct scbpf_abi *abi)
{
    const char *compat = reader->record.compat;
    if (!*compat)
        return likely_target(reader, abi);
    for (size_t i = 0; *compat != '0' && scbpf_abi_at(i); i++)
        if (scbpf_abi_at(i)->bits == 64 && scbpf_abi_related(abi, scbpf_abi_at(i)))
            return scbpf_abi_at(i);
    return abi;
}

/* Pasting loses the separator after the code, so what follows it may stick to it. A code that is
 * cut off is none of the kernel's, and leaves the action unknown. */
static void read_action(struct logged_call *call, char *code)
{
    static const char words[][13] = {"kill-process", "kill-thread", "kill", "trap", "errno",
                                     "user-notify",  "trace",       "log",  "allow"};
    static const uint32_t actions[] = {
        SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_KILL_THREAD, SECCOMP_RET_TRAP, SECCOMP_RET_ERRNO,
        SECCOMP_RET_USER_NOTIF,   SECCOMP_RET_TRACE,       SECCOMP_RET_LOG,  SECCOMP_RET_ALLOW};
    for (size_t i = 0; i < COUNT_OF(words) && !*call->action; i++)
        if (strncmp(code, words[i], strlen(words[i])) == 0)
            memcpy(call->action, words[i], sizeof words[i]);
    code[strspn(code, "x0123456789abcdef")] = '\0';
    if (strncmp(code, "0x", 2) != 0 || !code[2])
        return;
    const uint32_t verdict = (uint32_t)strtoul(code, NULL, 16);
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (actions[i] == (returns_errno(verdict) ? action_of(verdict) : verdict))
            scbpf_verdict_text(call->target, verdict, call->action);
    /* The kernel logs the action without its data. */
    char *data = strstr(call->action, "(0)");
    if (data)
        *data = '\0';
}

static void take_record(struct log_reader *reader)
{
    struct audit_record *record = &reader->record;
    /* ausearch calls little-endian arm "armeb". */
    const struct scbpf_abi *abi = find_abi(is(record->arch, "armeb") ? "arm" : record->arch);
    if (!abi) {
        reject_record(reader, record->line, "there is no ABI \"%s\"", record->arch);
        return;
    }
    struct logged_call call = {.call.audit_arch = abi->audit_arch,
                               .call.instruction_pointer = strtoull(record->ip, NULL, 16),
                               .target = target_of(reader, abi),
                               .by_seccomp = true,
                               .count = record->count,
                               .line = record->line};
    read_action(&call, record->code);
    if (read_syscall(record->syscall, abi, &call.call.number))
        visit_call(reader, &call);
    else
        reject_record(reader, record->line, "%s has no syscall \"%s\"", abi->name, record->syscall);
}

void end_audit_record(struct log_reader *reader)
{
    const struct audit_record *record = &reader->record;
    const bool is_whole = record->has_syscall && *record->arch;
    if (*record->enricher_id)
        reject_record(reader, record->line, "it has a syscallID and no syscallName");
    else if (!is_whole && (record->type == TYPE_SECCOMP || record->goes_further ||
                           (record->has_signal && *record->arch)))
        reject_record(reader, record->line, "it lacks the arch= and syscall= of a seccomp record");
    else if (is_whole && record->has_signal && !record->goes_further)
        reject_record(reader, record->line, "it is cut off at syscall=%s", record->syscall);
    else if (is_whole && (record->goes_further || record->type != TYPE_OTHER))
        take_record(reader);
    reader->record = (struct audit_record){0};
}

/* The enricher names no ABI, but the number and the name together do. */
static void take_enriched(struct log_reader *reader, const char *name)
{
    struct logged_call call = {.by_seccomp = true, .count = reader->repeats, .line = reader->line};
    const char *id = reader->record.enricher_id;
    const struct scbpf_abi *abi = reader->scan->abi;
    uint32_t number;
    const bool is_number = parse_syscall_number(id, &number);
    for (size_t i = 0; is_number && abi && !call.target; abi = scbpf_abi_at(i++))
        if (scbpf_syscall_number(abi, name, &call.call.number) == 0 && call.call.number == number)
            call.target = abi;
    if (call.target) {
        call.call.audit_arch = call.target->audit_arch;
        visit_call(reader, &call);
    } else {
        reject_record(reader, reader->line, "no ABI has \"%s\" as number %s", name, id);
    }
    reader->record = (struct audit_record){0};
}

/* Gives false for a field that is no longer part of the record. */
static bool read_after_syscall(struct audit_record *record, const char *key, const char *value)
{
    char *field = is(key, "compat") ? record->compat
                  : is(key, "ip")   ? record->ip
                  : is(key, "code") ? record->code
                                    : NULL;
    if (field) {
        memcpy(field, value, WORD_SIZE);
        record->goes_further = true;
        return true;
    }
    if (record->goes_further)
        return false;
    /* A record of type SYSCALL has the same two fields. And `ausearch -i` does not quote comm=,
     * which comes before exe=, and which a process chooses. */
    const bool is_other = is(key, "success") || is(key, "per") || is(key, "a0");
    if (is_other || is(key, "exe")) {
        *record = (struct audit_record){.type = is_other ? TYPE_OTHER : record->type,
                                        .line = record->line};
        return true;
    }
    record->goes_further = *key && strncmp(key, "compat", strlen(key)) == 0;
    return false;
}

static void read_field(struct log_reader *reader, const char *key, const char *value)
{
    struct audit_record *record = &reader->record;
    if (record->has_syscall && read_after_syscall(record, key, value))
        return;
    const bool is_id = is(key, "syscallID");
    if (record->has_syscall || is(key, "type") || is_id)
        end_audit_record(reader);
    if (is(key, "type")) {
        record->type = is(value, "SECCOMP") || is(value, "1326") ? TYPE_SECCOMP : TYPE_OTHER;
    } else if (is(key, "sig")) {
        record->has_signal = true;
    } else if (is(key, "arch")) {
        memcpy(record->arch, value, WORD_SIZE);
    } else if (is(key, "syscall")) {
        memcpy(record->syscall, value, WORD_SIZE);
        record->has_syscall = true;
    } else if (is_id) {
        memcpy(record->enricher_id, value, WORD_SIZE);
    } else if (is(key, "syscallName")) {
        take_enriched(reader, value);
    } else {
        return;
    }
    record->line = reader->line;
    record->count = reader->repeats;
}

static const char *copy_word(char word[WORD_SIZE], const char *text, size_t length)
{
    const size_t kept = length < WORD_SIZE ? length : WORD_SIZE - 1;
    memcpy(word, text, kept);
    word[kept] = '\0';
    return text + length;
}

/* A field is key=value, where either may be in quotes, and the quotes escaped. */
void read_audit_fields(struct log_reader *reader, const char *piece)
{
    for (const char *at = piece; *(at += strspn(at, SEPARATORS));) {
        char key[WORD_SIZE];
        char value[WORD_SIZE] = "";
        at = copy_word(key, at, strcspn(at, SEPARATORS "="));
        at += strspn(at, "\\\"");
        const bool has_value = *at == '=';
        if (has_value) {
            at += 1 + strspn(at + 1, "\\\"");
            at = copy_word(value, at, strcspn(at, SEPARATORS));
        }
        if (has_value || reader->record.has_syscall)
            read_field(reader, has_value || *key == 'c' ? key : "", value);
    }
}

void begin_audit_line(struct log_reader *reader, const char *line)
{
    /* Only a record of the kernel's goes on in another line. */
    const struct audit_record *record = &reader->record;
    if (record->type == TYPE_OTHER && !record->has_signal)
        end_audit_record(reader);

    /* rsyslog folds repeats into one line. */
    static const char phrase[] = "message repeated ";
    const char *at = strstr(line, phrase);
    const bool is_before_fields = at && !memchr(line, '=', (size_t)(at - line));
    const uint32_t count = is_before_fields ? (uint32_t)strtoul(at + strlen(phrase), NULL, 10) : 0;
    reader->repeats = count ? count : 1;
}
