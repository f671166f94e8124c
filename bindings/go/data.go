// Package scbpf compiles an OCI seccomp profile to a proved BPF filter, or finds the filter in a
// cache, and loads it.
//
// It calls the C library, which it finds through pkg-config. For a static binary, build with the
// tag scbpf_static. Any number of goroutines may compile at once.
//
// Without cgo the package has only its plain data, such as Filter. Code that compiles or loads
// does not build then.
package scbpf

import (
	"fmt"
	"syscall"
)

// Filter is a compiled profile. It is plain data: there is nothing to close, and encoding/json
// carries it to another process.
type Filter struct {
	// Program is an array of struct sock_filter, in the byte order of ABI.
	Program []byte `json:"program"`
	// Flags are the profile's, and FlagNewListener if the program can notify.
	Flags Flags `json:"flags"`
	// ABI is the target, such as "x86_64".
	ABI string `json:"abi"`
	// Key names the profile's meaning, in 32 hexadecimal digits.
	Key              string `json:"key"`
	Source           Source `json:"source"`
	ListenerPath     string `json:"listenerPath,omitempty"`
	ListenerMetadata string `json:"listenerMetadata,omitempty"`
	// Diagnostics holds the warnings and notes, but only if Options.Diagnostics asked for them.
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
}

// Source says where a program came from. One that only a newer C library knows reads "unknown(N)".
type Source string

// The sources, by the names that the scbpf command prints.
const (
	SourceCompiled Source = "compiled"
	SourceCache    Source = "cache"
	SourceSystem   Source = "system"
)

// Flags say how to load a program.
type Flags uint32

// All but the last are the kernel's SECCOMP_FILTER_FLAG_* values.
const (
	FlagTSync            Flags = 0x01
	FlagLog              Flags = 0x02
	FlagSpecAllow        Flags = 0x04
	FlagNewListener      Flags = 0x08
	FlagWaitKillableRecv Flags = 0x20
	// FlagNoNewPrivs sets no_new_privs first.
	FlagNoNewPrivs Flags = 0x80000000
)

// ErrJITLimit is the errno of a kernel that has no JIT memory left.
const ErrJITLimit syscall.Errno = 524

// Severity is the weight of a diagnostic. One that only a newer C library knows reads "unknown(N)".
type Severity string

const (
	// SeverityNote leaves nothing for the profile's author to fix.
	SeverityNote Severity = "note"
	// SeverityWarning means that the filter may not be what its author meant.
	SeverityWarning Severity = "warning"
	// SeverityError means that no filter was made.
	SeverityError Severity = "error"
)

// Diagnostic is one finding about a profile. Its strings are printable ASCII.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	// Code is permanent, such as "dead-rule".
	Code string `json:"code"`
	// Path is a JSON path, such as "$.syscalls[3].names[0]".
	Path    string `json:"path"`
	Message string `json:"message"`
	// Remedy is empty if there is nothing to do.
	Remedy string `json:"remedy,omitempty"`
	// Line and Column are its place in JSON text, from 1; otherwise they are 0.
	Line   int `json:"line,omitempty"`
	Column int `json:"column,omitempty"`
}

// String gives the diagnostic as one line.
func (d Diagnostic) String() string {
	return fmt.Sprintf("%s: %s: %s [%s]", d.Severity, d.Path, d.Message, d.Code)
}

// Error is a failure to compile or to load. errors.Is matches its errno; scbpf.h lists them.
type Error struct {
	Errno   syscall.Errno
	Message string
	// Diagnostics is all that compiling found, whether or not Options.Diagnostics was set.
	Diagnostics []Diagnostic
}

func (e *Error) Error() string {
	return "scbpf: " + e.Message
}

func (e *Error) Unwrap() error {
	return e.Errno
}
