/* strace's output, with any of the prefixes that its options add to a line, and its summary. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "filter/setup.h"
#include "input/log_reader.h"
#include "names/arguments.h"
#include "names/syscalls.h"
#include "report/calls.h"

#define DIGITS "0123456789"

/* What follows `prefix`, or NULL if the text starts otherwise. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *find_after(const char *text, const char *phrase)
{
    const char *at = strstr(text, phrase);
    return at ? at + strlen(phrase) : NULL;
}

static const char *read_word(const char *text, char word[WORD_SIZE])
{
    size_t length = 0;
    for (; length < WORD_SIZE - 1 && (isalnum((unsigned char)*text) || *text == '_'); text++)
        word[length++] = *text;
    word[length] = '\0';
    return text;
}

/* Passes over the pid and its name, times, an address and a number. */
static const char *skip_prefixes(const char *at)
{
    for (;;) {
        at += strspn(at, " \t:." DIGITS);
        const char *end = *at == '['                         ? strchr(at, ']')
                          : *at == '('                       ? strchr(at, ')')
                          : *at == '<' && !after(at, "<...") ? strchr(at, '>')
                                                             : NULL;
        if (!end)
            return at;
        at = end + 1;
    }
}

/* 0 where strace follows only one thread. */
static unsigned long pid_of(const char *line)
{
    const char *tagged = after(line, "[pid ");
    char *end;
    const unsigned long pid = strtoul(tagged ? tagged : line, &end, 10);
    return *end == ':' || *end == '.' ? 0 : pid;
}

/* strace does not say which ABI a call came through, so only a name that the target lacks tells. */
static bool find_call(const struct log_reader *reader, const char *name, struct scbpf_call *call)
{
    const struct scbpf_abi *target = reader->scan->abi;
    const char *number = after(name, "syscall_");
    call->audit_arch = target->audit_arch;
    if (number)
        return parse_syscall_number(number, &call->number);
    const struct scbpf_abi *abi = target;
    for (size_t i = 0; abi; abi = scbpf_abi_at(i++)) {
        call->audit_arch = abi->audit_arch;
        if (scbpf_abi_related(abi, target) && scbpf_syscall_number(abi, name, &call->number) == 0)
            return true;
    }
    return false;
}

/* Reads names and numbers, joined by |, as an argument of `namer`. */
static bool read_value(const char *at, const struct scbpf_abi *abi, uint32_t namer, unsigned index,
                       uint64_t *value)
{
    for (*value = 0;; at++) {
        char word[WORD_SIZE];
        uint64_t part = 0;
        at = read_word(at, word);
        const bool makes_no_namespace =
            (after(word, "CLONE_") && !after(word, "CLONE_NEW")) || after(word, "SIG");
        if (!parse_number(word, &part) &&
            scbpf_argument_value(abi, namer, index, word, &part) < 0 && !makes_no_namespace)
            return false;
        *value |= part;
        if (*at != '|')
            return *at != '\0'; /* or else the line is cut off */
    }
}

static void read_arguments(struct logged_call *logged, const char *name, const char *text)
{
    struct scbpf_call *call = &logged->call;
    const struct scbpf_abi *abi = scbpf_abi_of_call(call->audit_arch, call->number);
    uint32_t namer = call->number;
    unsigned index = 0;
    if (strcmp(name, "clone") == 0) {
        text = find_after(text, "flags=");
        index = scb_argument_position(abi_of(abi), NAME_clone, 0);
    } else if (strcmp(name, "clone3") == 0) {
        text = after(text, "{flags=");
        scbpf_syscall_number(abi, "unshare", &namer);
    } else if (strcmp(name, "socket") != 0 && strcmp(name, "socketpair") != 0 &&
               strcmp(name, "unshare") != 0) {
        return;
    }
    uint64_t value;
    if (!text || !read_value(text, abi, namer, index, &value))
        return;
    call->args[index] = value;
    logged->known_args = 1U << index;
}

/* The text after the last " = ", or NULL. */
static const char *result_of(const char *line)
{
    const char *result = NULL;
    for (const char *at = line; (at = find_after(at, " = "));)
        result = at;
    return result;
}

/* On x86, the kernel restores the register that held the number before it kills. */
static void note_result(struct traced_thread *thread, const char *line)
{
    const char *result = result_of(line);
    thread->returned_its_number = result && isdigit((unsigned char)*result) &&
                                  strtoul(result, NULL, 0) == thread->last.call.number;
}

static struct logged_call new_call(const struct log_reader *reader)
{
    return (struct logged_call){.target = reader->scan->abi, .count = 1, .line = reader->line};
}

static void reject_name(struct log_reader *reader, const char *name)
{
    reject_record(reader, reader->line,
                  "%s has no syscall \"%s\"; if the log is of another "
                  "architecture, name that with --arch",
                  reader->scan->abi->name, name);
}

static bool read_call(struct log_reader *reader, struct traced_thread *thread, const char *name,
                      const char *arguments)
{
    struct logged_call call = new_call(reader);
    if (find_call(reader, name, &call.call)) {
        read_arguments(&call, name, arguments);
        thread->last = call;
        note_result(thread, arguments);
        reader->last_caller = thread;
        visit_call(reader, &call);
        return true;
    }
    /* The traced program's own output may be in the same file. */
    const bool is_call = scb_name_find(name) >= 0 || strstr(arguments, ") = ") ||
                         strstr(arguments, "  = ") || strstr(arguments, "<unfinished ...>");
    if (is_call)
        reject_name(reader, name);
    return is_call;
}

static void visit_stopped(struct log_reader *reader, struct logged_call call, const char *action)
{
    call.by_seccomp = true;
    call.line = reader->line;
    snprintf(call.action, sizeof call.action, "%s", action);
    visit_call(reader, &call);
}

/* Only TRAP delivers the signal, and so shows what it carries. */
static void read_trap(struct log_reader *reader, const struct logged_call *last, const char *line)
{
    const char *syscall = find_after(line, "si_syscall=");
    const char *arch = find_after(line, "si_arch=");
    char name[WORD_SIZE];
    char abi_name[WORD_SIZE];
    if (!syscall || !arch || !*read_word(scb_skip_prefix(arch, "AUDIT_ARCH_"), abi_name)) {
        reject_record(reader, reader->line, "it lacks the si_syscall and si_arch of a SIGSYS");
        return;
    }
    read_word(scb_skip_prefix(syscall, "__NR_"), name);
    const struct scbpf_abi *abi = find_abi(strcmp(abi_name, "I386") == 0 ? "x86" : abi_name);
    struct logged_call call = new_call(reader);
    if (!abi || (!parse_syscall_number(name, &call.call.number) &&
                 scbpf_syscall_number(abi, name, &call.call.number) < 0)) {
        reject_record(reader, reader->line, "%s has no syscall \"%s\"", abi_name, name);
        return;
    }
    if (last->count && last->call.number == call.call.number &&
        last->call.audit_arch == abi->audit_arch)
        call = *last;
    const char *address = find_after(line, "si_call_addr=");
    call.call.instruction_pointer = address ? strtoull(address, NULL, 16) : 0;
    call.call.audit_arch = abi->audit_arch;
    call.target = likely_target(reader, abi);
    visit_stopped(reader, call, "TRAP");
}

/* Every thread of the process dies of the signal, and nothing says which one made the call. */
static void read_death(struct log_reader *reader, const struct traced_thread *thread)
{
    if (thread->last.count && (thread->returned_its_number || thread == reader->last_caller))
        visit_stopped(reader, thread->last, "KILL");
}

/* A row of -c's table ends with the name. */
static bool read_summary_row(struct log_reader *reader, const char *name)
{
    struct logged_call call = new_call(reader);
    if (strcmp(name, "total") == 0)
        reader->in_summary = false;
    else if (find_call(reader, name, &call.call))
        visit_call(reader, &call);
    else
        reject_name(reader, name);
    return true;
}

bool read_strace_line(struct log_reader *reader, char *line)
{
    const char *text = skip_prefixes(line);
    char name[WORD_SIZE];
    const char *rest = read_word(text, name);
    if (after(text, "% time") && strstr(text, "syscall")) {
        reader->in_summary = true;
        return true;
    }
    if (reader->in_summary && *name && !rest[strspn(rest, " \t")])
        return read_summary_row(reader, name);
    const bool is_call = islower((unsigned char)name[*name == '_']) && *rest == '(';
    if (!is_call && !after(text, "<... ") && !after(text, "--- SIG") && !after(text, "+++ "))
        return false;

    const unsigned long pid = pid_of(line);
    struct traced_thread *thread = &reader->threads[pid % THREAD_SLOTS];
    if (thread->pid != pid)
        *thread = (struct traced_thread){.pid = pid};
    /* On a terminal, strace's own message comes in the middle of a word. */
    char *message = strstr(line, "strace: Process ");
    if (message)
        *message = ' ';
    if (is_call)
        return read_call(reader, thread, name, rest + 1);
    if (after(text, "<... "))
        note_result(thread, text);
    else if (after(text, "--- SIGSYS ") && strstr(text, "si_call_addr="))
        read_trap(reader, &thread->last, text);
    else if (after(text, "+++ killed by SIGSYS"))
        read_death(reader, thread);
    if (after(text, "--- SIGSYS ") || after(text, "+++ "))
        thread->last.count = 0;
    return true;
}
