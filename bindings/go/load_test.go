//go:build cgo

package scbpf_test

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"scbpf"
)

var denyGetpgid = allowBut(`{"names": ["getpgid"], "action": "SCMP_ACT_ERRNO", "errnoRet": 77}`)

func getpgid() error {
	_, err := syscall.Getpgid(0)
	return err
}

// elsewhere runs work on a goroutine of its own. If it ends locked, its thread ends with it.
func elsewhere(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	<-done
}

func TestTheFilterStaysWithItsGoroutine(t *testing.T) {
	filter := compile(t, denyGetpgid, noStores)
	elsewhere(func() {
		listener, err := filter.Load(scbpf.FlagNoNewPrivs)
		expect(t, "error", err, nil)
		expect(t, "listener", listener, -1)
		for i := 0; i < 50; i++ {
			elsewhere(func() { expect(t, "on another goroutine", getpgid(), nil) })
			time.Sleep(time.Microsecond)
			expect[error](t, "on this goroutine", getpgid(), syscall.Errno(77))
		}
	})
	expect(t, "afterwards", getpgid(), nil)
}

func TestTSyncReachesEveryThread(t *testing.T) {
	const marker = "SCBPF_TEST_CHILD"
	if os.Getenv(marker) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), marker+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	filter := compile(t, denyGetpgid, noStores)
	runtime.LockOSThread()
	elsewhere(func() {
		_, err := scbpf.Load(filter.Program, scbpf.FlagTSync|scbpf.FlagNoNewPrivs)
		expect(t, "error", err, nil)
	})
	expect[error](t, "on another thread", getpgid(), syscall.Errno(77))
}

func TestAListener(t *testing.T) {
	filter := compile(t, allowBut(`{"names": ["getpgid"], "action": "SCMP_ACT_NOTIFY"}`), noStores)
	elsewhere(func() {
		listener, err := scbpf.Load(filter.Program, filter.Flags|scbpf.FlagNoNewPrivs)
		expect(t, "error", err, nil)
		kind, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(listener))
		expect(t, "descriptor", kind, "anon_inode:seccomp notify")

		_, err = filter.Load(0)
		expect(t, "a second listener is refused", errors.Is(err, syscall.EBUSY), true)
		expect(t, "closing", syscall.Close(listener), nil)
		expect[error](t, "with nobody listening", getpgid(), syscall.ENOSYS)
	})
}

func TestLoadFailures(t *testing.T) {
	foreign := compile(t, denyGetpgid, scbpf.Options{ABI: "parisc", NoCache: true, NoSystem: true})
	native := compile(t, denyGetpgid, noStores)
	for errno, load := range map[syscall.Errno]func() (int, error){
		syscall.ENOEXEC:    func() (int, error) { return foreign.Load(scbpf.FlagNoNewPrivs) },
		syscall.EINVAL:     func() (int, error) { return scbpf.Load(nil, 0) },
		syscall.EOPNOTSUPP: func() (int, error) { return native.Load(1 << 20) },
	} {
		if listener, err := load(); listener != -1 || !errors.Is(err, errno) {
			t.Errorf("got %d, %v; want %v", listener, err, errno)
		}
	}
}
