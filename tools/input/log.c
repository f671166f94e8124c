#include "input/log.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "cli/terminal.h"
#include "filter/setup.h"
#include "report/calls.h"

/* The kernel's records are under 9,000 bytes. */
enum { LINE_SIZE = 1 << 16, MOST_DISTINCT = 4096, MOST_COMPLAINTS = 10 };

struct field {
    const char *at; /* NULL if it is absent */
    char value[SCBPF_VERDICT_SIZE];
};

/* The last one counts: a process chooses its comm=, which comes first and may look like fields. */
static struct field find_field(const char *text, const char *key)
{
    struct field field = {0};
    for (const char *at = text; (at = strstr(at, key)); at++)
        if (at == text || isspace((unsigned char)at[-1]))
            field.at = at;
    if (field.at) {
        const char *value = field.at + strlen(key);
        const size_t length = strcspn(value, " \t\r\n\"',]\x1d");
        memcpy(field.value, value, length < sizeof field.value ? length : sizeof field.value - 1);
    }
    return field;
}

/* `ausearch -i` writes a name, "socketcall(bind)" or "unknown-syscall(999)". */
static bool read_syscall(char *text, const struct scbpf_abi *abi, uint32_t *number)
{
    char *inner = text;
    const char *name = strsep(&inner, "(");
    if (inner && strcmp(name, "unknown-syscall") == 0)
        name = strsep(&inner, ")");
    return parse_syscall_number(name, number) || scbpf_syscall_number(abi, name, number) == 0;
}

/* compat=1 says that a 64-bit kernel ran a 32-bit call. */
static const struct scbpf_abi *target_of(const struct scbpf_abi *abi, struct field compat)
{
    const struct scbpf_abi *native = scbpf_abi_find(NULL);
    if (!compat.at)
        return scbpf_abi_related(abi, native) ? native : abi;
    for (size_t i = 0; strcmp(compat.value, "0") != 0 && scbpf_abi_at(i); i++)
        if (scbpf_abi_at(i)->bits == 64 && scbpf_abi_related(abi, scbpf_abi_at(i)))
            return scbpf_abi_at(i);
    return abi;
}

static void read_action(struct log_record *record, struct field code)
{
    if (strncmp(code.value, "0x", 2) != 0) {
        memcpy(record->logged, code.value, sizeof record->logged);
        return;
    }
    scbpf_verdict_text(record->target, (uint32_t)strtoul(code.value, NULL, 16), record->logged);
    /* The kernel logs the action without its data. */
    char *data = strstr(record->logged, "(0)");
    if (data)
        *data = '\0';
}

/* rsyslog folds repeats into one line. */
static uint64_t repeats_of(const char *line)
{
    static const char phrase[] = "message repeated ";
    const char *at = strstr(line, phrase);
    const char *record = strstr(line, "audit");
    const uint32_t count = at && at < record ? (uint32_t)strtoul(at + strlen(phrase), NULL, 10) : 0;
    return count ? count : 1;
}

/* Gives NULL, or what is wrong for the caller to free. */
static char *parse_record(const char *line, struct log_record *record)
{
    const struct field arch = find_field(line, "arch=");
    struct field syscall = find_field(arch.at ? arch.at : "", "syscall=");
    if (!syscall.at)
        return text_of("it lacks the arch= and syscall= of a seccomp record");
    /* ausearch calls little-endian arm "armeb". */
    const struct scbpf_abi *abi = find_abi(strcmp(arch.value, "armeb") == 0 ? "arm" : arch.value);
    if (!abi)
        return text_of("there is no ABI \"%s\"", arch.value);
    *record = (struct log_record){.call.audit_arch = abi->audit_arch,
                                  .target = target_of(abi, find_field(syscall.at, "compat=")),
                                  .count = repeats_of(line)};
    if (!read_syscall(syscall.value, abi, &record->call.number))
        return text_of("%s has no syscall \"%s\"", abi->name, syscall.value);
    record->call.instruction_pointer = strtoull(find_field(syscall.at, "ip=").value, NULL, 16);
    read_action(record, find_field(syscall.at, "code="));
    return NULL;
}

/* Records of type SYSCALL have arch= and syscall= too, and then arguments. */
static bool is_seccomp_record(const char *line)
{
    const char *syscall = find_field(line, "syscall=").at;
    if (!syscall)
        return strstr(line, "type=1326 ") || strstr(line, "type=SECCOMP ");
    return find_field(line, "arch=").at && !find_field(syscall, "a0=").at;
}

static bool add_record(struct log *records, const struct log_record *record)
{
    for (size_t i = 0; i < records->count; i++) {
        struct log_record *known = &records->items[i];
        if (known->call.number == record->call.number &&
            known->call.audit_arch == record->call.audit_arch && known->target == record->target &&
            strcmp(known->logged, record->logged) == 0) {
            known->count += record->count;
            return true;
        }
    }
    if (records->count == MOST_DISTINCT)
        return false;
    records->items[records->count++] = *record;
    return true;
}

static int compare_records(const void *first, const void *second)
{
    const struct log_record *a = first;
    const struct log_record *b = second;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static bool read_lines(struct log *records)
{
    static char line[LINE_SIZE];
    size_t bad = 0;
    protect_input(stdin, "<stdin>");
    for (size_t number = 1; fgets(line, sizeof line, stdin); number++) {
        if (!is_seccomp_record(line))
            continue;
        struct log_record record = {0};
        char *problem = parse_record(line, &record);
        record.line = number;
        if (problem) {
            if (bad++ < MOST_COMPLAINTS)
                complain("cannot read the record in line %zu: %s", number, problem);
            free(problem);
        } else if (!add_record(records, &record)) {
            complain("the log has more than %d different records", MOST_DISTINCT);
            return false;
        }
    }
    if (ferror(stdin)) {
        complain("cannot read <stdin>: %s", strerror(errno));
        return false;
    }
    if (bad > MOST_COMPLAINTS)
        complain("cannot read %zu more records", bad - MOST_COMPLAINTS);
    if (!records->count && !bad)
        complain("standard input has no seccomp record (type=1326 or type=SECCOMP)");
    records->incomplete = bad > 0;
    qsort(records->items, records->count, sizeof *records->items, compare_records);
    return records->count > 0;
}

bool read_log(const char *text, struct log *records)
{
    records->items = need(calloc(MOST_DISTINCT, sizeof *records->items));
    if (strcmp(text, "-") == 0)
        return read_lines(records);
    char *problem = parse_record(text, &records->items[0]);
    if (problem)
        complain("cannot read the record: %s; for a file, write --record - <FILE", problem);
    records->count = !problem;
    free(problem);
    return records->count > 0;
}

void free_log(struct log *records)
{
    free(records->items);
}
