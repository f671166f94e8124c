//go:build cgo && seccomp

package seccomp

import (
	"errors"
	"reflect"
	"strings"

	"github.com/opencontainers/runtime-spec/specs-go"

	"scbpf"
	"scbpf/examples/runc/configs"
	"scbpf/examples/runc/logrus"
)

// Filter is a compiled profile, on its way from the parent to the container's init.
type Filter = scbpf.Filter

// Compile runs in the parent, for every process that it starts.
func Compile(config *configs.Seccomp) (*Filter, error) {
	if config == nil {
		return nil, nil
	}
	return compile(config, scbpf.Options{})
}

// Load runs in the container's init. It gives the listener, or -1.
func Load(config *configs.Seccomp, filter *Filter) (listener int, err error) {
	// Only the profile says whether to filter. No store is opened: the paths here are the image's.
	if filter == nil {
		if filter, err = compile(config, scbpf.Options{NoCache: true, NoSystem: true}); err != nil {
			return -1, err
		}
	}
	logrus.Debugf("seccomp filter flags: %d", filter.Flags)
	return filter.Load(0)
}

func compile(config *configs.Seccomp, options scbpf.Options) (*Filter, error) {
	profile, err := toProfile(config)
	if err != nil {
		return nil, err
	}
	notifies, err := checkNotify(config)
	if err != nil {
		return nil, err
	}
	options.Engine, options.ENOSYS = scbpf.EngineDirect, true
	filter, err := scbpf.Compile(profile, options)
	if err != nil {
		return nil, err
	}
	filter.Flags &^= scbpf.FlagTSync // runc filters only the thread that calls execve.
	if notifies {
		filter.Flags |= scbpf.FlagNewListener // The agent expects one, even if no rule can apply.
	} else {
		filter.Flags &^= scbpf.FlagWaitKillableRecv // It means nothing without a listener.
	}
	return filter, nil
}

// checkNotify refuses to notify of write, which init needs to hand the listener over.
func checkNotify(config *configs.Seccomp) (notifies bool, err error) {
	if config.DefaultAction == configs.Notify {
		return false, errors.New("SCMP_ACT_NOTIFY cannot be used as default action")
	}
	for _, call := range config.Syscalls {
		if call.Action == configs.Notify && call.Name == "write" {
			return false, errors.New("SCMP_ACT_NOTIFY cannot be used for the write syscall")
		}
		notifies = notifies || call.Action == configs.Notify
	}
	return notifies, nil
}

// toProfile undoes specconv, which programs that use libcontainer need not have called.
func toProfile(config *configs.Seccomp) (*specs.LinuxSeccomp, error) {
	if config == nil {
		return nil, errors.New("there is no seccomp profile to compile")
	}
	profile := &specs.LinuxSeccomp{
		DefaultAction:   specs.LinuxSeccompAction(nameOf(actions, config.DefaultAction)),
		DefaultErrnoRet: config.DefaultErrnoRet,
		// Never nil, which would ask for the default: specconv has chosen that already.
		Flags: append([]specs.LinuxSeccompFlag{}, config.Flags...),
	}
	for _, arch := range config.Architectures {
		profile.Architectures = append(profile.Architectures, toArch(arch))
	}
	for i, call := range config.Syscalls {
		if call == nil {
			return nil, errors.New("the seccomp profile has a nil syscall")
		}
		if i > 0 && sameButForName(call, config.Syscalls[i-1]) {
			last := &profile.Syscalls[len(profile.Syscalls)-1]
			last.Names = append(last.Names, call.Name)
			continue
		}
		rule, err := toRule(call)
		if err != nil {
			return nil, err
		}
		profile.Syscalls = append(profile.Syscalls, rule)
	}
	return profile, nil
}

func sameButForName(a, b *configs.Syscall) bool {
	return a.Action == b.Action && reflect.DeepEqual(a.ErrnoRet, b.ErrnoRet) &&
		(len(a.Args)+len(b.Args) == 0 || reflect.DeepEqual(a.Args, b.Args))
}

func toRule(call *configs.Syscall) (specs.LinuxSyscall, error) {
	rule := specs.LinuxSyscall{
		Names:    []string{call.Name},
		Action:   specs.LinuxSeccompAction(nameOf(actions, call.Action)),
		ErrnoRet: call.ErrnoRet,
	}
	for _, arg := range call.Args {
		if arg == nil {
			return rule, errors.New("the seccomp profile has a nil condition")
		}
		rule.Args = append(rule.Args, specs.LinuxSeccompArg{
			Index:    arg.Index,
			Op:       specs.LinuxSeccompOperator(nameOf(operators, arg.Op)),
			Value:    arg.Value,
			ValueTwo: arg.ValueTwo,
		})
	}
	return rule, nil
}

// toArch takes the names that libseccomp's Go binding does.
func toArch(name string) specs.Arch {
	switch name = strings.ToUpper(name); name {
	case "AMD64", "X86-64", "X64":
		name = "X86_64"
	case "ARM64":
		name = "AARCH64"
	case "LOONG64":
		name = "LOONGARCH64"
	}
	return specs.Arch("SCMP_ARCH_" + name)
}

// nameOf gives "" for a value without a name, which scbpf refuses.
func nameOf[T comparable](names map[string]T, value T) string {
	for name, each := range names {
		if each == value {
			return name
		}
	}
	return ""
}
