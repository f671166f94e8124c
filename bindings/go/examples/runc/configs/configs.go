// Package configs stands for runc's libcontainer/configs: a profile as a container's state holds it.
package configs

import "github.com/opencontainers/runtime-spec/specs-go"

type (
	Action   int
	Operator int
)

const (
	Errno Action = iota + 1
	Allow
	Notify
)

type Seccomp struct {
	DefaultAction   Action
	DefaultErrnoRet *uint
	Architectures   []string
	Flags           []specs.LinuxSeccompFlag
	Syscalls        []*Syscall
}

type Syscall struct {
	Name     string
	Action   Action
	ErrnoRet *uint
	Args     []*Arg
}

type Arg struct {
	Index           uint
	Op              Operator
	Value, ValueTwo uint64
}
