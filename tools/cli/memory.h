/* The command exits when memory runs out, so none of these fails. */
#pragma once

#include "base/arena.h"

extern int out_of_memory_status;

/* These exit with that status, and allocate nothing. */
_Noreturn void give_up(const char *cause);
_Noreturn void out_of_memory(void);

/* Each returns its argument, unless that is NULL or -ENOMEM. */
void *need(void *pointer) __attribute__((returns_nonnull));
int must(int result);

/* The caller frees the text. */
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *vtext_of(const char *format, va_list values)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* Frees a pointer to anything when its variable goes out of scope. */
#define SCOPED __attribute__((cleanup(free_pointer)))
void free_pointer(void *variable);

#define TAKE(arena, type, count) ((type *)need(NEW(arena, type, count)))
#define TAKE_TEXT(arena, ...) ((char *)need(scb_format(arena, __VA_ARGS__)))
