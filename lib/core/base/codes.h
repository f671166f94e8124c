/* Every diagnostic: its name here, permanent code, severity, errno if it stops a call, and remedy.
 * Entries store the code, so one may be added but never renamed or removed.
 * See docs/diagnostics.md. Those about YAML, merged bases and containers come from the
 * command, which has their remedies. */
#pragma once

/* clang-format off */
#define DIAGNOSTIC_CODES(X) \
    X(NOT_JSON, "not-json", ERROR, EINVAL, "JSON has no comments or trailing commas, and must be saved as UTF-8") \
    X(NOT_YAML, "not-yaml", ERROR, EINVAL, "") \
    X(NO_PROFILE, "no-profile", ERROR, EINVAL, "give a seccomp profile, or a config.json that has linux.seccomp") \
    X(BASE_PROFILE, "base-profile", ERROR, EINVAL, "merge the base profile's rules with scbpf flatten, or use the file that the operator writes to the node") \
    X(MISSING_KEY, "missing-key", ERROR, EINVAL, "add the key") \
    X(AMBIGUOUS_KEY, "ambiguous-key", ERROR, EINVAL, "keep one of the two keys") \
    X(BAD_TYPE, "bad-type", ERROR, EINVAL, "write the value as the type that is expected") \
    X(OUT_OF_RANGE, "out-of-range", ERROR, EINVAL, "use a value in the range") \
    X(UNKNOWN_ACTION, "unknown-action", ERROR, EINVAL, "use SCMP_ACT_ and one of ALLOW, ERRNO, KILL, KILL_PROCESS, KILL_THREAD, LOG, NOTIFY, TRACE, TRAP") \
    X(UNKNOWN_OPERATOR, "unknown-operator", ERROR, EINVAL, "use SCMP_CMP_ and one of EQ, NE, LT, LE, GT, GE, MASKED_EQ") \
    X(UNKNOWN_ABI, "unknown-abi", ERROR, EINVAL, "use one of libseccomp's names, such as SCMP_ARCH_X86_64 or SCMP_ARCH_AARCH64") \
    X(UNKNOWN_FLAG, "unknown-flag", ERROR, EINVAL, "use SECCOMP_FILTER_FLAG_ and one of TSYNC, LOG, SPEC_ALLOW, WAIT_KILLABLE_RECV") \
    X(UNKNOWN_ERRNO, "unknown-errno", ERROR, EINVAL, "use a name from errno(3), such as EPERM, or a number") \
    X(BAD_ARGUMENT, "bad-argument", ERROR, EINVAL, "") \
    X(BAD_PROGRAM, "bad-program", ERROR, EINVAL, "check that this is a raw seccomp program, in the byte order of the target") \
    X(UNSUPPORTED_PROGRAM, "unsupported-program", ERROR, EOPNOTSUPP, "read it with scbpf disasm instead") \
    X(LIMIT_EXCEEDED, "limit-exceeded", ERROR, E2BIG, "make the profile smaller") \
    X(TOO_COMPLEX, "too-complex", ERROR, E2BIG, "use fewer different masks and fewer overlapping conditions on one syscall") \
    X(PROGRAM_TOO_LONG, "program-too-long", ERROR, E2BIG, "use fewer conditions, ranges in place of lists of values, or fewer architectures") \
    X(ENGINE_REFUSED, "engine-refused", ERROR, EOPNOTSUPP, "change what the message names, or use an engine that it says compiles the profile") \
    X(SOFTWARE_REFUSES, "software-refuses", ERROR, EINVAL, "change what the message names; scbpf flatten writes the same rules in a spelling that it takes") \
    X(PROOF_FAILED, "proof-failed", ERROR, EPROTO, "this is a bug in scbpf: please report it with the profile") \
    X(OUT_OF_MEMORY, "out-of-memory", ERROR, ENOMEM, "") \
    X(UNEXPECTED_FAILURE, "unexpected-failure", ERROR, EPROTO, "this is a bug in scbpf: please report it with the profile") \
    X(STORE_FAILED, "store-failed", ERROR, EIO, "") \
    X(STORE_FULL, "store-full", ERROR, ENOSPC, "warm fewer profiles, or prune the store's stale entries") \
    X(STORE_LAYOUT, "store-layout", ERROR, EOPNOTSUPP, "run the target's own build of scbpf, for example under qemu-user") \
    X(UNKNOWN_KEY, "unknown-key", WARNING, EINVAL, "correct the key; if it is only a comment, start it with _") \
    X(UNKNOWN_SYSCALL, "unknown-syscall", WARNING, EINVAL, "correct the name; for a C library function, name the syscall that it makes") \
    X(UNKNOWN_SELECTOR, "unknown-selector", WARNING, EINVAL, "use Docker's spelling, such as amd64, arm64 or CAP_SYS_ADMIN") \
    X(TEMPLATE_KEY, "template-key", WARNING, EINVAL, "put what scbpf flatten writes in place of the profile") \
    X(OPERATOR_DROPS, "operator-drops", WARNING, EINVAL, "correct the key's letter case, or list a flag; for the rest, flatten the spec by itself and put that file on the node") \
    X(SOFTWARE_IGNORES, "software-ignores", WARNING, EINVAL, "give it what scbpf flatten writes without --for, and with the container's --caps") \
    X(FLAGS_DROPPED, "flags-dropped", WARNING, EINVAL, "list a flag, such as SECCOMP_FILTER_FLAG_LOG, so that SPEC_ALLOW is not implied") \
    X(REPEATED_KEY, "repeated-key", WARNING, EINVAL, "keep one of the two") \
    X(EMPTY_VALUE, "empty-value", WARNING, EINVAL, "write the number that is meant") \
    X(MERGED_RULE, "merged-rule", WARNING, EINVAL, "") \
    X(CONTAINER_CAPABILITIES, "container-capabilities", WARNING, EINVAL, "") \
    X(STALE_ANNOTATION, "stale-annotation", WARNING, EINVAL, "") \
    X(ERRNO_IGNORED, "errno-ignored", WARNING, EINVAL, "use SCMP_ACT_ERRNO if the call should fail with it; if the action is right, remove the errno") \
    X(VALUE_IGNORED, "value-ignored", WARNING, EINVAL, "to test bits, use SCMP_CMP_MASKED_EQ with the mask in value and the expected bits in valueTwo; to compare with value alone, remove valueTwo") \
    X(VALUE_TRUNCATED, "value-truncated", WARNING, EINVAL, "use a value that fits 32 bits, or leave the 32-bit architectures out") \
    X(VALUE_TOO_WIDE, "value-too-wide", WARNING, EINVAL, "use a value that fits the argument: an int is negative from 2147483648 up") \
    X(REPEATED_INDEX, "repeated-index", WARNING, EINVAL, "if any one may hold, write a rule for each; if all must hold, use one SCMP_CMP_MASKED_EQ or list the values that pass") \
    X(DEAD_RULE, "dead-rule", WARNING, EINVAL, "remove the syscall from the rule that should not apply") \
    X(OVERLAP, "overlap", WARNING, EINVAL, "narrow the conditions until no call matches both rules") \
    X(DROPPED_RULE, "dropped-rule", WARNING, EINVAL, "take these calls out of the other rule: give it conditions that they do not meet, or remove the syscall from it") \
    X(NEVER_MATCHES, "never-matches", WARNING, EINVAL, "name the syscall, and write conditions that the intended calls meet") \
    X(ALWAYS_MATCHES, "always-matches", WARNING, EINVAL, "separate rules are alternatives: write conditions that only the intended calls meet") \
    X(MULTIPLEXER_CONDITION, "multiplexer-condition", WARNING, EINVAL, "deny the multiplexer and the defunct nfsservctl in an unconditional rule whose action or errno is not the default's, or leave that architecture out") \
    X(NOTIFY_DEADLOCK, "notify-deadlock", WARNING, EINVAL, "name the syscalls to notify, and leave write out") \
    X(LIBSECCOMP_WRONG, "libseccomp-wrong", WARNING, EINVAL, "do not use engine libseccomp for this profile: the others return only proved programs") \
    X(RUNTIME_LOOSER, "runtime-looser", WARNING, EINVAL, "") \
    X(CHECK_INCOMPLETE, "check-incomplete", WARNING, EINVAL, "fix the other warnings, or simplify the rules, and check again") \
    X(WIDE_ARGUMENT, "wide-argument", WARNING, EINVAL, "") \
    X(MULTIPLEXER_BYPASS, "multiplexer-bypass", WARNING, EINVAL, "") \
    X(SIBLING_CALL, "sibling-call", WARNING, EINVAL, "") \
    X(WRONG_ARGUMENT, "wrong-argument", WARNING, EINVAL, "") \
    X(CANNOT_START, "cannot-start", WARNING, EINVAL, "") \
    X(NO_FALLBACK, "no-fallback", WARNING, EINVAL, "") \
    X(IGNORED_BITS, "ignored-bits", WARNING, EINVAL, "") \
    X(TRUNCATED_ARGUMENT, "truncated-argument", WARNING, EINVAL, "") \
    X(MISSING_SUCCESSOR, "missing-successor", WARNING, EINVAL, "") \
    X(STARTUP_CALL, "startup-call", WARNING, EINVAL, "") \
    X(RARE_CALL, "rare-call", WARNING, EINVAL, "") \
    X(POINTER_ARGUMENT, "pointer-argument", NOTE, EINVAL, "") \
    X(KILL_THREAD, "kill-thread", NOTE, EINVAL, "") \
    X(UNFILTERED_CALL, "unfiltered-call", NOTE, EINVAL, "") \
    X(EXPOSURE, "exposure", NOTE, EINVAL, "") \
    X(MULTIPLEXER_OPEN, "multiplexer-open", NOTE, EINVAL, "") \
    X(RUNTIME_STRICTER, "runtime-stricter", NOTE, EINVAL, "") \
    X(OLDER_REFUSES, "older-refuses", NOTE, EINVAL, "") \
    X(LIBSECCOMP_CORRECTED, "libseccomp-corrected", NOTE, EINVAL, "") \
    X(LIBSECCOMP_UNKNOWN, "libseccomp-unknown", NOTE, EINVAL, "") \
    X(LIBSECCOMP_WITHHELD, "libseccomp-withheld", NOTE, EINVAL, "") \
    X(LIBSECCOMP_UNUSED, "libseccomp-unused", NOTE, EINVAL, "") \
    X(LIBSECCOMP_FALLBACK, "libseccomp-fallback", NOTE, EINVAL, "") \
    X(CACHE_TROUBLE, "cache-trouble", NOTE, EINVAL, "")
/* clang-format on */

enum code {
#define X(name, code, severity, error, remedy) CODE_##name,
    DIAGNOSTIC_CODES(X)
#undef X
};
