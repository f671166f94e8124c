// Package scbpf compiles an OCI seccomp profile to a proved BPF filter, or finds the filter in a
// cache, and loads it.
//
// It calls the C library, which it finds through pkg-config. For a static binary, build with the
// tag scbpf_static. Any number of goroutines may compile at once.
package scbpf

/*
#cgo !scbpf_static pkg-config: scbpf
#cgo scbpf_static pkg-config: --static scbpf
#include <scbpf.h>
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"

	"github.com/opencontainers/runtime-spec/specs-go"
)

// Source says where a program came from.
type Source string

// The sources, by the names that the scbpf command prints.
const (
	SourceCompiled Source = "compiled"
	SourceCache    Source = "cache"
	SourceSystem   Source = "system"
)

var sources = [...]Source{
	C.SCBPF_SOURCE_COMPILED: SourceCompiled,
	C.SCBPF_SOURCE_CACHE:    SourceCache,
	C.SCBPF_SOURCE_SYSTEM:   SourceSystem,
}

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

// Version gives the version of the C library in use, such as "1.0.0".
func Version() string {
	return C.GoString(C.scbpf_version())
}

// Compile gives the filter for a profile. Trouble with a store is never a failure. An error is an
// *Error.
//
// As in the JSON, nil Flags mean SPEC_ALLOW and empty Flags mean none, and a nil ErrnoRet means
// EPERM.
func Compile(profile *specs.LinuxSeccomp, options Options) (*Filter, error) {
	if profile == nil {
		return nil, badArgument("$", "the profile is nil")
	}
	memory := newArena(sizeOfProfile(profile))
	defer memory.free()
	structs, err := memory.profile(profile)
	if err != nil {
		return nil, err
	}
	return compile(options, func(context *cContext, target *cTarget, filter **cFilter) C.int {
		return C.scbpf_compile(context, structs, target, filter)
	})
}

// CompileJSON is Compile for the text of an OCI profile, a Docker or Podman template, a bundle's
// config.json or a Kubernetes SeccompProfile.
func CompileJSON(text []byte, options Options) (*Filter, error) {
	return compile(options, func(context *cContext, target *cTarget, filter **cFilter) C.int {
		return C.scbpf_compile_json(context, (*C.char)(address(text)), C.size_t(len(text)), target, filter)
	})
}

type (
	cContext = C.struct_scbpf_context
	cTarget  = C.struct_scbpf_target
	cFilter  = C.struct_scbpf_filter
)

func compile(options Options, call func(*cContext, *cTarget, **cFilter) C.int) (*Filter, error) {
	memory := newArena(options.size())
	defer memory.free()
	stores, target := memory.stores(options), memory.target(options)
	if err := memory.check("$"); err != nil {
		return nil, err
	}
	if options.Log != nil {
		handle := cgo.NewHandle(options.Log)
		defer handle.Delete()
		memory.logTo(handle, stores)
	}

	var context *cContext
	if result := C.scbpf_context_new(stores, &context); result < 0 {
		return nil, plainError(result)
	}
	defer C.scbpf_context_free(context)
	var filter *cFilter
	if result := call(context, target, &filter); result < 0 {
		return nil, contextError(context, result)
	}
	defer C.scbpf_filter_free(filter)
	return copyFilter(filter, options.Diagnostics)
}

func copyFilter(filter *cFilter, withDiagnostics bool) (*Filter, error) {
	var first *C.struct_scbpf_diagnostic
	if withDiagnostics {
		if result := C.scbpf_filter_diagnostics(filter, &first); result < 0 {
			return nil, plainError(result)
		}
	}
	program := C.scbpf_filter_program(filter)
	return &Filter{
		Program:          C.GoBytes(unsafe.Pointer(program.filter), C.int(program.len)*C.sizeof_struct_sock_filter),
		Flags:            Flags(C.scbpf_filter_flags(filter)),
		ABI:              C.GoString(C.scbpf_filter_abi(filter).name),
		Key:              C.GoString(C.scbpf_filter_key(filter)),
		Source:           sources[C.scbpf_filter_source(filter)],
		ListenerPath:     C.GoString(C.scbpf_filter_listener_path(filter)),
		ListenerMetadata: C.GoString(C.scbpf_filter_listener_metadata(filter)),
		Diagnostics:      copyDiagnostics(first),
	}, nil
}
