package scbpf

// #include <scbpf.h>
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe"

	"github.com/opencontainers/runtime-spec/specs-go"
)

var sources = map[uint32]Source{
	C.SCBPF_SOURCE_COMPILED: SourceCompiled,
	C.SCBPF_SOURCE_CACHE:    SourceCache,
	C.SCBPF_SOURCE_SYSTEM:   SourceSystem,
}

// nameOf also names a number that only a newer C library knows.
func nameOf[Name ~string](names map[uint32]Name, number uint32) Name {
	if name, known := names[number]; known {
		return name
	}
	return Name(fmt.Sprintf("unknown(%d)", number))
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
		Source:           nameOf(sources, uint32(C.scbpf_filter_source(filter))),
		ListenerPath:     C.GoString(C.scbpf_filter_listener_path(filter)),
		ListenerMetadata: C.GoString(C.scbpf_filter_listener_metadata(filter)),
		Diagnostics:      copyDiagnostics(first),
	}, nil
}
