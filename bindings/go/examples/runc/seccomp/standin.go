// Package seccomp stands for runc's libcontainer/seccomp. The files named scbpf_*.go are the ones
// to add there; this one stands for what runc has already.
package seccomp

import (
	"errors"
	"strings"

	"github.com/opencontainers/runtime-spec/specs-go"

	"scbpf/examples/runc/configs"
)

var ErrSeccompNotEnabled = errors.New("this build has no seccomp support")

var (
	actions = map[string]configs.Action{
		"SCMP_ACT_ERRNO": configs.Errno, "SCMP_ACT_ALLOW": configs.Allow, "SCMP_ACT_NOTIFY": configs.Notify,
		"SCMP_ACT_KILL": 4, "SCMP_ACT_KILL_THREAD": 5, "SCMP_ACT_KILL_PROCESS": 6,
		"SCMP_ACT_TRAP": 7, "SCMP_ACT_TRACE": 8, "SCMP_ACT_LOG": 9,
	}
	operators = map[string]configs.Operator{
		"SCMP_CMP_EQ": 1, "SCMP_CMP_NE": 2, "SCMP_CMP_LT": 3, "SCMP_CMP_LE": 4,
		"SCMP_CMP_GT": 5, "SCMP_CMP_GE": 6, "SCMP_CMP_MASKED_EQ": 7,
	}
)

// Setup stands for specconv.SetupSeccomp.
func Setup(profile *specs.LinuxSeccomp) *configs.Seccomp {
	if profile == nil || profile.DefaultAction == "" && len(profile.Syscalls) == 0 {
		return nil
	}
	config := &configs.Seccomp{
		DefaultAction:   actions[string(profile.DefaultAction)],
		DefaultErrnoRet: profile.DefaultErrnoRet,
		Flags:           profile.Flags,
	}
	if profile.Flags == nil {
		config.Flags = []specs.LinuxSeccompFlag{specs.LinuxSeccompFlagSpecAllow}
	}
	for _, arch := range profile.Architectures {
		config.Architectures = append(config.Architectures, strings.ToLower(strings.TrimPrefix(string(arch), "SCMP_ARCH_")))
	}
	for _, rule := range profile.Syscalls {
		var args []*configs.Arg
		for _, arg := range rule.Args {
			op := operators[string(arg.Op)]
			args = append(args, &configs.Arg{Index: arg.Index, Op: op, Value: arg.Value, ValueTwo: arg.ValueTwo})
		}
		for _, name := range rule.Names {
			call := configs.Syscall{Name: name, Action: actions[string(rule.Action)], ErrnoRet: rule.ErrnoRet, Args: args}
			config.Syscalls = append(config.Syscalls, &call)
		}
	}
	return config
}
