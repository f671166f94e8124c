/* The limits that docs/limits.md and docs/internals/architecture.md state. */
#pragma once

enum {
    LIMIT_NESTING = 100,
    LIMIT_VALUES = 1 << 21,         /* and keys, in one file */
    LIMIT_ENTRIES = 16384,          /* elements of "syscalls" */
    LIMIT_NAMES = 65536,            /* in all entries together */
    LIMIT_ENTRY_CONDITIONS = 256,   /* elements of one "args" */
    LIMIT_CONDITIONAL_RULES = 8192, /* one for each name, and each alternative of its conditions */
    LIMIT_DEPTH = 32,               /* words and masks tested on one path; bounds recursion */
    LIMIT_RIVALS = 4096,            /* one syscall's rules of one action with different errnos */
    LIMIT_GRAPH_EDGES = 2000000,
    LIMIT_WORK = 8000000,       /* steps of one proof or comparison */
    LIMIT_LINT_WORK = 2000000,  /* the same, when looking for mistakes */
    LIMIT_AUDIT_STEP = 1000000, /* the same, for one question of an audit about one syscall */
    LIMIT_AUDIT_GAPS = 6,       /* syscalls that an audit may find too complex */
    LIMIT_SET_WORK = 1500000,   /* the same, to describe the arguments of one difference */
    LIMIT_SETS_WORK = 60000000, /* and of all in one comparison */
    LIMIT_SET_TESTS = 256,      /* values, ranges and masks in one such description */
    LIMIT_DIAGRAM_NODES = 1 << 21,
    LIMIT_DIAGNOSTICS = 1000,
};
