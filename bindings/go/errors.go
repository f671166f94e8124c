package scbpf

// #include <scbpf.h>
import "C"

import (
	"fmt"
	"syscall"
)

// Severity is the weight of a diagnostic.
type Severity string

const (
	// SeverityNote leaves nothing for the profile's author to fix.
	SeverityNote Severity = "note"
	// SeverityWarning means that the filter may not be what its author meant.
	SeverityWarning Severity = "warning"
	// SeverityError means that no filter was made.
	SeverityError Severity = "error"
)

var severities = [...]Severity{
	C.SCBPF_NOTE:    SeverityNote,
	C.SCBPF_WARNING: SeverityWarning,
	C.SCBPF_ERROR:   SeverityError,
}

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
	// Line and Column say where broken JSON breaks, from 1; otherwise they are 0.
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

func copyDiagnostics(first *C.struct_scbpf_diagnostic) (all []Diagnostic) {
	for item := first; item != nil; item = item.next {
		all = append(all, Diagnostic{
			Severity: severities[item.severity],
			Code:     C.GoString(item.code),
			Path:     C.GoString(item.path),
			Message:  C.GoString(item.message),
			Remedy:   C.GoString(item.remedy),
			Line:     int(item.line),
			Column:   int(item.column),
		})
	}
	return all
}

func plainError(result C.int) error {
	errno := syscall.Errno(-result)
	return &Error{Errno: errno, Message: errno.Error()}
}

func contextError(context *cContext, result C.int) error {
	return &Error{
		Errno:       syscall.Errno(-result),
		Message:     C.GoString(C.scbpf_context_error(context)),
		Diagnostics: copyDiagnostics(C.scbpf_context_diagnostics(context)),
	}
}

func loadError(result C.int) error {
	return &Error{Errno: syscall.Errno(-result), Message: C.GoString(C.scbpf_load_error(result))}
}

// badArgument is for what cannot reach the C library unchanged.
func badArgument(path, message string) error {
	found := Diagnostic{Severity: SeverityError, Code: "bad-argument", Path: path, Message: message}
	if path != "$" {
		message = path + ": " + message
	}
	return &Error{Errno: syscall.EINVAL, Message: message, Diagnostics: []Diagnostic{found}}
}
