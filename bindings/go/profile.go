package scbpf

// #include <scbpf.h>
import "C"

import (
	"fmt"

	"github.com/opencontainers/runtime-spec/specs-go"
)

func sizeOfProfile(profile *specs.LinuxSeccomp) int {
	size := sizeOf[C.struct_scbpf_profile](1) + sizeOf[C.struct_scbpf_rule](len(profile.Syscalls)) +
		sizeOfText(string(profile.DefaultAction), profile.ListenerPath, profile.ListenerMetadata) +
		sizeOfList(profile.Flags) + sizeOfList(profile.Architectures)
	for _, rule := range profile.Syscalls {
		size += sizeOfList(rule.Names) + sizeOfText(rule.Action) + sizeOf[C.struct_scbpf_arg](len(rule.Args))
		for _, arg := range rule.Args {
			size += sizeOfText(arg.Op)
		}
	}
	return size
}

func (a *arena) profile(profile *specs.LinuxSeccomp) (*C.struct_scbpf_profile, error) {
	rules := allocate[C.struct_scbpf_rule](a, len(profile.Syscalls))
	for i := range rules {
		if rules[i] = a.rule(&profile.Syscalls[i]); a.refusal != "" {
			return nil, a.check(fmt.Sprintf("$.syscalls[%d]", i))
		}
	}
	structs := place(a, C.struct_scbpf_profile{
		size:                  C.sizeof_struct_scbpf_profile,
		default_action:        a.optionalText(string(profile.DefaultAction)),
		default_errno_ret:     a.number(profile.DefaultErrnoRet),
		has_default_errno_ret: profile.DefaultErrnoRet != nil,
		has_flags:             profile.Flags != nil,
		flags:                 list(a, profile.Flags),
		flag_count:            C.size_t(len(profile.Flags)),
		architectures:         list(a, profile.Architectures),
		architecture_count:    C.size_t(len(profile.Architectures)),
		syscalls:              (*C.struct_scbpf_rule)(address(rules)),
		syscall_count:         C.size_t(len(rules)),
		listener_path:         a.optionalText(profile.ListenerPath),
		listener_metadata:     a.optionalText(profile.ListenerMetadata),
	})
	return structs, a.check("$")
}

func (a *arena) rule(rule *specs.LinuxSyscall) C.struct_scbpf_rule {
	args := allocate[C.struct_scbpf_arg](a, len(rule.Args))
	for i := range args {
		arg := &rule.Args[i]
		args[i] = C.struct_scbpf_arg{
			index:     a.number(&arg.Index),
			op:        a.optionalText(string(arg.Op)),
			value:     C.uint64_t(arg.Value),
			value_two: C.uint64_t(arg.ValueTwo),
		}
	}
	return C.struct_scbpf_rule{
		names:         list(a, rule.Names),
		name_count:    C.size_t(len(rule.Names)),
		action:        a.optionalText(string(rule.Action)),
		args:          (*C.struct_scbpf_arg)(address(args)),
		arg_count:     C.size_t(len(args)),
		errno_ret:     a.number(rule.ErrnoRet),
		has_errno_ret: rule.ErrnoRet != nil,
	}
}
