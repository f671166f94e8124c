// Command runc runs a program under a profile in the way of runc: the parent compiles, and a second
// copy of this binary reads the profile and the filter from a pipe, loads the filter and becomes
// the program. Like runc, it needs the build tag seccomp.
//
//	runc [--no-filter] OCI_PROFILE.json COMMAND...
//
// With --no-filter the parent sends the profile alone.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/opencontainers/runtime-spec/specs-go"

	"scbpf/examples/runc/configs"
	"scbpf/examples/runc/seccomp"
)

const prSetNoNewPrivs = 38

type initConfig struct {
	Seccomp       *configs.Seccomp
	SeccompFilter *seccomp.Filter
}

func parent(path string, command []string, noFilter bool) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var profile *specs.LinuxSeccomp
	if err := json.Unmarshal(text, &profile); err != nil {
		return err
	}
	config := initConfig{Seccomp: seccomp.Setup(profile)}
	if !noFilter {
		if config.SeccompFilter, err = seccomp.Compile(config.Seccomp); err != nil {
			return err
		}
	}

	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	child := exec.Command("/proc/self/exe", append([]string{"--init", "--"}, command...)...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	child.ExtraFiles = []*os.File{reader}
	if err := child.Start(); err != nil {
		return err
	}
	reader.Close()
	if err := json.NewEncoder(writer).Encode(config); err != nil {
		return err
	}
	return child.Wait()
}

func containerInit(command []string) error {
	var config initConfig
	pipe := os.NewFile(3, "pipe")
	if err := json.NewDecoder(pipe).Decode(&config); err != nil {
		return err
	}
	pipe.Close()
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}

	// runc sets no_new_privs by itself, on the thread that will load the filter.
	runtime.LockOSThread()
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, prSetNoNewPrivs, 1, 0, 0, 0, 0); errno != 0 {
		return errno
	}
	if config.Seccomp != nil {
		listener, err := seccomp.Load(config.Seccomp, config.SeccompFilter)
		if err != nil {
			return err
		}
		if listener >= 0 {
			return errors.New("this example has no agent to hand the listener to")
		}
	}
	return syscall.Exec(path, command, os.Environ())
}

func main() {
	log.SetFlags(0)
	isInit := flag.Bool("init", false, "be the container's init")
	noFilter := flag.Bool("no-filter", false, "send init the profile alone")
	flag.Parse()
	if *isInit && flag.NArg() > 0 {
		log.Fatal(containerInit(flag.Args()))
	}
	if flag.NArg() < 2 {
		log.Print("usage: runc [--no-filter] OCI_PROFILE.json COMMAND...")
		os.Exit(2)
	}
	if err := parent(flag.Arg(0), flag.Args()[1:], *noFilter); err != nil {
		log.Fatal(err)
	}
}
