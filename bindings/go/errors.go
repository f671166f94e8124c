package scbpf

// #include <scbpf.h>
import "C"

import "syscall"

var severities = map[uint32]Severity{
	C.SCBPF_NOTE:    SeverityNote,
	C.SCBPF_WARNING: SeverityWarning,
	C.SCBPF_ERROR:   SeverityError,
}

func copyDiagnostics(first *C.struct_scbpf_diagnostic) (all []Diagnostic) {
	for item := first; item != nil; item = item.next {
		all = append(all, Diagnostic{
			Severity: nameOf(severities, uint32(item.severity)),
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
