// Command runc runs a program under a profile in the way of runc: the parent compiles, and a second
// copy of this binary reads the filter from a pipe, loads it and becomes the program.
//
//	runc OCI_PROFILE.json COMMAND...
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/opencontainers/runtime-spec/specs-go"

	"scbpf"
)

const prSetNoNewPrivs = 38

func parent(path string, command []string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var profile *specs.LinuxSeccomp
	if err := json.Unmarshal(text, &profile); err != nil {
		return err
	}
	filter, err := compileSeccomp(profile)
	if err != nil {
		return err
	}

	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	child := exec.Command("/proc/self/exe", append([]string{"--init"}, command...)...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	child.ExtraFiles = []*os.File{reader}
	if err := child.Start(); err != nil {
		return err
	}
	reader.Close()
	if err := json.NewEncoder(writer).Encode(filter); err != nil {
		return err
	}
	return child.Wait()
}

func containerInit(command []string) error {
	var filter *scbpf.Filter
	pipe := os.NewFile(3, "pipe")
	if err := json.NewDecoder(pipe).Decode(&filter); err != nil {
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
	listener, err := loadSeccomp(filter)
	if err != nil {
		return err
	}
	if listener >= 0 {
		return errors.New("this example has no agent to hand the listener to")
	}
	return syscall.Exec(path, command, os.Environ())
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Print("usage: runc OCI_PROFILE.json COMMAND...")
		os.Exit(2)
	}
	if os.Args[1] == "--init" {
		log.Fatal(containerInit(os.Args[2:]))
	}
	if err := parent(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}
