package scbpf

// #include <scbpf.h>
import "C"

import (
	"runtime"
	"syscall"
)

// Each index is out of range, and so does not compile, unless Go's constant is the header's.
var (
	_ = [1]int{}[FlagTSync^C.SCBPF_FLAG_TSYNC]
	_ = [1]int{}[FlagLog^C.SCBPF_FLAG_LOG]
	_ = [1]int{}[FlagSpecAllow^C.SCBPF_FLAG_SPEC_ALLOW]
	_ = [1]int{}[FlagNewListener^C.SCBPF_FLAG_NEW_LISTENER]
	_ = [1]int{}[FlagWaitKillableRecv^C.SCBPF_FLAG_WAIT_KILLABLE_RECV]
	_ = [1]int{}[FlagNoNewPrivs^C.SCBPF_FLAG_NO_NEW_PRIVS]
	_ = [1]int{}[ErrJITLimit^C.SCBPF_EJITLIMIT]
)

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
