package scbpf

/*
#include <scbpf.h>

void scbpfGoLog(void *data, enum scbpf_log_level level, char *message);
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"
)

// Engine chooses what makes the program on a miss.
type Engine uint32

const (
	// EngineChecked gives scbpf's own proved program, the same bytes as EngineDirect. Past scbpf's
	// own limits of length or work, it gives libseccomp's program if the proof accepts it.
	EngineChecked Engine = C.SCBPF_ENGINE_CHECKED
	// EngineDirect gives scbpf's own proved program and never calls libseccomp. Use it in a runtime.
	EngineDirect Engine = C.SCBPF_ENGINE_DIRECT
	// EngineLibseccomp gives libseccomp's bytes, with a warning where they are wrong.
	EngineLibseccomp Engine = C.SCBPF_ENGINE_LIBSECCOMP
)

// LogLevel is the weight of a message about the stores.
type LogLevel uint32

const (
	// LogTrace tells of each look-up and write, and why it missed.
	LogTrace LogLevel = C.SCBPF_LOG_TRACE
	// LogTrouble tells of a store that was ignored, is damaged or could not be written.
	LogTrouble LogLevel = C.SCBPF_LOG_TROUBLE
)

// Options choose the stores and the target. The zero value means the default stores and this
// machine.
type Options struct {
	// CacheDir and SystemDir move a store. Empty means the environment's choice or the built-in path.
	CacheDir, SystemDir string
	// NoCache and NoSystem turn a store off.
	NoCache, NoSystem bool
	// Log hears what the stores do, on the goroutine that compiles. It must not panic.
	Log func(level LogLevel, message string)

	// ABI is the target, such as "aarch64" or "arm64". Empty means this machine's.
	ABI    string
	Engine Engine
	// ENOSYS makes syscalls newer than any in the profile fail with ENOSYS, as runc does.
	ENOSYS bool
	// Narrow makes conditions compare only the bits of an argument that the kernel reads.
	Narrow bool
	// Strict turns warnings into errors.
	Strict bool
	// Diagnostics fills Filter.Diagnostics. Working them out adds to the time of a hit.
	Diagnostics bool

	// Capabilities select the rules of a Docker or Podman template. Nil means a config.json's
	// bounding set, or else Docker's 14; an empty slice means none.
	Capabilities []string
	// Kernel, such as "6.1", also selects a template's rules. Empty means the running kernel.
	Kernel string
	// Software names what will receive the profile: a container engine, a runtime, or one of each,
	// as in "podman,crun". An engine's default capabilities take the place of Docker's.
	Software string
}

func (o Options) size() int {
	return sizeOf[C.struct_scbpf_options](1) + sizeOf[cTarget](1) + sizeOf[cgo.Handle](1) +
		sizeOfText(o.CacheDir, o.SystemDir, o.ABI, o.Kernel, o.Software) + sizeOfList(o.Capabilities)
}

func (a *arena) storeDir(path string, off bool) *C.char {
	if off {
		return a.text("")
	}
	return a.optionalText(path)
}

func (a *arena) stores(options Options) *C.struct_scbpf_options {
	return place(a, C.struct_scbpf_options{
		size:       C.sizeof_struct_scbpf_options,
		cache_dir:  a.storeDir(options.CacheDir, options.NoCache),
		system_dir: a.storeDir(options.SystemDir, options.NoSystem),
	})
}

func (a *arena) target(options Options) *cTarget {
	return place(a, cTarget{
		size:         C.sizeof_struct_scbpf_target,
		abi:          a.optionalText(options.ABI),
		capabilities: list(a, options.Capabilities),
		kernel:       a.optionalText(options.Kernel),
		software:     a.optionalText(options.Software),
		engine:       uint32(options.Engine),
		enosys:       C.bool(options.ENOSYS),
		narrow:       C.bool(options.Narrow),
		strict:       C.bool(options.Strict),
	})
}

func (a *arena) logTo(handle cgo.Handle, stores *C.struct_scbpf_options) {
	stores.log = (*[0]byte)(C.scbpfGoLog)
	stores.log_data = unsafe.Pointer(place(a, handle))
}

//export scbpfGoLog
func scbpfGoLog(data unsafe.Pointer, level C.enum_scbpf_log_level, message *C.char) {
	(*cgo.Handle)(data).Value().(func(LogLevel, string))(LogLevel(level), C.GoString(message))
}
