package scbpf

// #include <scbpf.h>
import "C"

import (
	"runtime"
	"syscall"
)

// Flags say how to load a program.
type Flags uint32

// All but the last are the kernel's SECCOMP_FILTER_FLAG_* values.
const (
	FlagTSync            Flags = C.SCBPF_FLAG_TSYNC
	FlagLog              Flags = C.SCBPF_FLAG_LOG
	FlagSpecAllow        Flags = C.SCBPF_FLAG_SPEC_ALLOW
	FlagNewListener      Flags = C.SCBPF_FLAG_NEW_LISTENER
	FlagWaitKillableRecv Flags = C.SCBPF_FLAG_WAIT_KILLABLE_RECV
	// FlagNoNewPrivs sets no_new_privs first.
	FlagNoNewPrivs Flags = C.SCBPF_FLAG_NO_NEW_PRIVS
)

// ErrJITLimit is the errno of a kernel that has no JIT memory left.
const ErrJITLimit syscall.Errno = C.SCBPF_EJITLIMIT

// Load installs a program. With FlagNewListener it gives a close-on-exec descriptor that the
// caller closes; otherwise it gives -1. An error is an *Error.
//
// A filter belongs to a thread, and goroutines move between threads. So on success the calling
// goroutine stays locked to its thread: it, and what it runs with os/exec or syscall.Exec, is
// filtered, and other goroutines are not. With FlagTSync every thread is filtered and no lock
// remains. Either way the filter must allow what the Go runtime calls, such as futex.
func Load(program []byte, flags Flags) (listener int, err error) {
	var descriptor C.int
	runtime.LockOSThread()
	result := C.scbpf_load(address(program), C.size_t(len(program)), C.uint32_t(flags), &descriptor)
	if result < 0 || flags&FlagTSync != 0 {
		runtime.UnlockOSThread()
	}
	if result < 0 {
		return -1, loadError(result)
	}
	return int(descriptor), nil
}

// Load is the function Load for the filter's program, with its own flags and more. It fails with
// ENOEXEC if the filter is for another ABI.
func (f *Filter) Load(more Flags) (listener int, err error) {
	if f.ABI != C.GoString(C.scbpf_abi_find(nil).name) {
		return -1, loadError(-C.int(syscall.ENOEXEC))
	}
	return Load(f.Program, f.Flags|more)
}
