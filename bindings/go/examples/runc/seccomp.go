package main

import (
	"errors"

	"github.com/opencontainers/runtime-spec/specs-go"

	"scbpf"
)

// compileSeccomp runs in the parent. A nil filter means that the container has none.
func compileSeccomp(profile *specs.LinuxSeccomp) (*scbpf.Filter, error) {
	if profile == nil || profile.DefaultAction == "" && len(profile.Syscalls) == 0 {
		return nil, nil
	}
	if notifiesWrite(profile) {
		return nil, errors.New("SCMP_ACT_NOTIFY on write would block the listener's hand-over")
	}
	filter, err := scbpf.Compile(profile, scbpf.Options{ENOSYS: true})
	if err != nil {
		return nil, err
	}
	filter.Flags &^= scbpf.FlagTSync // runc filters only the thread that calls execve.
	return filter, nil
}

// loadSeccomp runs in the container's init. It gives the listener, or -1.
func loadSeccomp(filter *scbpf.Filter) (int, error) {
	if filter == nil {
		return -1, nil
	}
	return filter.Load(0)
}

func notifiesWrite(profile *specs.LinuxSeccomp) bool {
	for _, rule := range profile.Syscalls {
		for _, name := range rule.Names {
			if name == "write" && rule.Action == specs.ActNotify {
				return true
			}
		}
	}
	return profile.DefaultAction == specs.ActNotify
}
