//go:build cgo && seccomp

package seccomp

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/opencontainers/runtime-spec/specs-go"

	"scbpf"
	"scbpf/examples/runc/configs"
)

var noStores = scbpf.Options{NoCache: true, NoSystem: true}

// So a store that was warmed with the profile serves runc.
func TestAConfigHasTheKeyOfItsProfile(t *testing.T) {
	text, err := os.ReadFile("../../../../../tests/bindings/profiles.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct{ Profile *specs.LinuxSeccomp }
	if err := json.Unmarshal(text, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	warmed := noStores
	warmed.Engine, warmed.ENOSYS = scbpf.EngineDirect, true
	for i, each := range cases {
		want, err := scbpf.Compile(each.Profile, warmed)
		if err != nil {
			t.Fatal(err)
		}
		got, err := compile(Setup(each.Profile), noStores)
		if err != nil || got.Key != want.Key || got.Flags != want.Flags&^scbpf.FlagTSync {
			t.Errorf("case %d: got %+v, %v; want %+v", i, got, err, want)
		}
	}
}

func TestAConfigThatSpecconvDidNotMake(t *testing.T) {
	one, two := uint(1), uint(2)
	profile, err := toProfile(&configs.Seccomp{
		DefaultAction: configs.Allow,
		Architectures: []string{"amd64", "x86-64", "x64", "arm64", "loong64", "s390x"},
		Syscalls: []*configs.Syscall{
			{Name: "read", Action: configs.Errno, ErrnoRet: &one},
			{Name: "readv", Action: configs.Errno, ErrnoRet: &one},
			{Name: "write", Action: configs.Errno, ErrnoRet: &two},
			{Name: "writev", Action: configs.Errno, ErrnoRet: &two, Args: []*configs.Arg{{Op: 1}}},
		},
	})
	want := &specs.LinuxSeccomp{
		DefaultAction: specs.ActAllow,
		Flags:         []specs.LinuxSeccompFlag{},
		Architectures: []specs.Arch{
			specs.ArchX86_64, specs.ArchX86_64, specs.ArchX86_64, specs.ArchAARCH64, specs.ArchLOONGARCH64, specs.ArchS390X,
		},
		Syscalls: []specs.LinuxSyscall{
			{Names: []string{"read", "readv"}, Action: specs.ActErrno, ErrnoRet: &one},
			{Names: []string{"write"}, Action: specs.ActErrno, ErrnoRet: &two},
			{Names: []string{"writev"}, Action: specs.ActErrno, ErrnoRet: &two, Args: []specs.LinuxSeccompArg{{Op: specs.OpEqualTo}}},
		},
	}
	if err != nil || !reflect.DeepEqual(profile, want) {
		t.Errorf("got %+v, %v; want %+v", profile, err, want)
	}
}

func TestABadConfigIsAnError(t *testing.T) {
	allowBut := func(call *configs.Syscall) *configs.Seccomp {
		return &configs.Seccomp{DefaultAction: configs.Allow, Syscalls: []*configs.Syscall{call}}
	}
	for name, config := range map[string]*configs.Seccomp{
		"nil":              nil,
		"no default":       {},
		"bad architecture": {DefaultAction: configs.Allow, Architectures: []string{"z80"}},
		"nil syscall":      allowBut(nil),
		"bad action":       allowBut(&configs.Syscall{Name: "mount", Action: 99}),
		"nil condition":    allowBut(&configs.Syscall{Name: "mount", Action: configs.Errno, Args: []*configs.Arg{nil}}),
		"bad operator":     allowBut(&configs.Syscall{Name: "mount", Action: configs.Errno, Args: []*configs.Arg{{Op: 99}}}),
	} {
		if filter, err := compile(config, noStores); err == nil {
			t.Errorf("%s: got %+v", name, filter)
		}
	}
}
