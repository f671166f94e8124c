/* Cuts a log into lines, and long lines into pieces, for the reader of each kind. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"
#include "input/log_reader.h"

enum { PIECE_SIZE = 1 << 16, MOST_COMPLAINTS = 10 };

struct splitter {
    struct log_reader reader;
    enum { AT_START, IN_RECORDS, IN_STRACE } place; /* in the line */
    char piece[PIECE_SIZE + 1];
    size_t length;
};

void visit_call(struct log_reader *reader, const struct logged_call *call)
{
    reader->stopped = reader->stopped || !reader->scan->visit(call, reader->scan->data);
}

void reject_record(struct log_reader *reader, size_t line, const char *format, ...)
{
    if (reader->scan->unreadable++ >= MOST_COMPLAINTS)
        return;
    va_list values;
    va_start(values, format);
    SCOPED char *problem = vtext_of(format, values);
    va_end(values);
    complain("cannot read the record in line %zu of %s: %s", line, reader->name, problem);
}

const struct scbpf_abi *likely_target(const struct log_reader *reader, const struct scbpf_abi *abi)
{
    return scbpf_abi_related(abi, reader->scan->abi) ? reader->scan->abi : abi;
}

/* Reads the first `length` bytes, and keeps the rest. */
static void take_piece(struct splitter *splitter, size_t length)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct log_reader *reader = &splitter->reader;
    char *text = splitter->piece;
    const char next = text[length];
    text[length] = '\0';
    if (splitter->place == AT_START) {
        if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
            text += strlen(byte_order_mark);
        begin_audit_line(reader, text);
        splitter->place = read_strace_line(reader, text) ? IN_STRACE : IN_RECORDS;
    }
    /* What a traced program reads and writes is no record, however much it looks like one. */
    if (splitter->place == IN_RECORDS)
        read_audit_fields(reader, text);
    splitter->piece[length] = next;
    splitter->length -= length;
    memmove(splitter->piece, splitter->piece + length, splitter->length);
}

static void add_byte(struct splitter *splitter, char byte)
{
    splitter->piece[splitter->length++] = byte;
    if (splitter->length < PIECE_SIZE)
        return;
    const char *gap = memrchr(splitter->piece, ' ', PIECE_SIZE);
    take_piece(splitter, gap ? (size_t)(gap + 1 - splitter->piece) : PIECE_SIZE);
}

static void end_line(struct splitter *splitter)
{
    if (splitter->length)
        take_piece(splitter, splitter->length);
    splitter->place = AT_START;
}

bool scan_log(FILE *file, const char *name, struct log_scan *scan)
{
    SCOPED struct splitter *splitter = need(calloc(1, sizeof *splitter));
    struct log_reader *reader = &splitter->reader;
    reader->scan = scan;
    reader->name = name;
    reader->line = 1;
    scan->unreadable = 0;
    /* A crash leaves zeros in a log, and the next record comes straight after them. */
    for (int byte, last = 0; !reader->stopped && (byte = getc_unlocked(file)) != EOF; last = byte) {
        if (byte != '\n' && byte != '\r' && byte != '\0') {
            add_byte(splitter, (char)byte);
            continue;
        }
        end_line(splitter);
        reader->line += byte == '\r' || (byte == '\n' && last != '\r');
    }
    if (ferror(file)) {
        complain("cannot read %s: %s", name, strerror(errno));
        reader->stopped = true;
    }
    if (!reader->stopped) {
        end_line(splitter);
        end_audit_record(reader);
    }
    if (scan->unreadable > MOST_COMPLAINTS)
        complain("cannot read %zu more records of %s", scan->unreadable - MOST_COMPLAINTS, name);
    return !reader->stopped;
}
