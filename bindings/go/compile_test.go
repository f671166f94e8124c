//go:build cgo

package scbpf_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"github.com/opencontainers/runtime-spec/specs-go"

	"scbpf"
)

var noStores = scbpf.Options{NoCache: true, NoSystem: true}

func parse(t *testing.T, text string) (profile *specs.LinuxSeccomp) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &profile); err != nil {
		t.Fatal(err)
	}
	return profile
}

func compile(t *testing.T, text string, options scbpf.Options) *scbpf.Filter {
	t.Helper()
	filter, err := scbpf.Compile(parse(t, text), options)
	if err != nil {
		t.Fatal(err)
	}
	return filter
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// refusal checks the errno of err and gives its first diagnostic.
func refusal(t *testing.T, err error, errno syscall.Errno) scbpf.Diagnostic {
	t.Helper()
	var failure *scbpf.Error
	if !errors.Is(err, errno) || !errors.As(err, &failure) || len(failure.Diagnostics) == 0 {
		t.Fatalf("got %#v, want %v with diagnostics", err, errno)
	}
	return failure.Diagnostics[0]
}

func allowBut(rule string) string {
	return `{"defaultAction": "SCMP_ACT_ALLOW", "syscalls": [` + rule + `]}`
}

var misspelt = allowBut(`{"names": ["getppid", "opne"], "action": "SCMP_ACT_ERRNO"}`)

func TestStructsMeanWhatTheirJSONMeans(t *testing.T) {
	text, err := os.ReadFile("../../tests/bindings/profiles.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Flags   scbpf.Flags
		Profile json.RawMessage
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	options := noStores
	options.Diagnostics = true
	for _, each := range cases {
		want, err := scbpf.CompileJSON(each.Profile, options)
		if err != nil {
			t.Fatal(err)
		}
		for i := range want.Diagnostics { // only text has lines
			found := &want.Diagnostics[i]
			expect(t, "has a place", found.Line > 0 && found.Column > 0, true)
			found.Line, found.Column = 0, 0
		}
		profile := parse(t, string(each.Profile))
		got := compile(t, string(each.Profile), options)
		expect(t, string(each.Profile), got, want)
		expect(t, "flags", got.Flags, each.Flags)
		expect(t, "listener path", got.ListenerPath, profile.ListenerPath)
		expect(t, "listener metadata", got.ListenerMetadata, profile.ListenerMetadata)
	}
}

func TestStores(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	miss := compile(t, misspelt, scbpf.Options{CacheDir: cache, NoSystem: true})
	expect(t, "source", miss.Source, scbpf.SourceCompiled)
	expect(t, "length of the key", len(miss.Key), 32)

	t.Setenv("SCBPF_CACHE_DIR", cache)
	t.Setenv("SCBPF_SYSTEM_DIR", cache)
	for source, options := range map[scbpf.Source]scbpf.Options{
		scbpf.SourceCompiled: noStores,
		scbpf.SourceCache:    {NoSystem: true},
		scbpf.SourceSystem:   {SystemDir: cache, NoCache: true},
	} {
		want := *miss
		want.Source = source
		expect(t, "filter", *compile(t, misspelt, options), want)
	}
}

func TestStoreTroubleIsOnlyLogged(t *testing.T) {
	heard := map[scbpf.LogLevel]string{}
	log := func(level scbpf.LogLevel, message string) { heard[level] = message }
	compile(t, misspelt, scbpf.Options{CacheDir: os.DevNull, NoSystem: true, Log: log})
	if heard[scbpf.LogTrouble] == "" {
		t.Errorf("no trouble in %v", heard)
	}
}

func TestDiagnosticsComeWhenAskedFor(t *testing.T) {
	options := scbpf.Options{CacheDir: filepath.Join(t.TempDir(), "cache"), NoSystem: true}
	expect(t, "unasked", compile(t, misspelt, options).Diagnostics, nil)
	options.Diagnostics = true
	found := compile(t, misspelt, options).Diagnostics[0]
	expect(t, "warning", found.String(), "warning: $.syscalls[0].names[1]: "+found.Message+" [unknown-syscall]")
	expect(t, "has a message and a remedy", found.Message != "" && found.Remedy != "", true)

	options.Strict = true
	_, err := scbpf.Compile(parse(t, misspelt), options)
	expect(t, "code", refusal(t, err, syscall.EINVAL).Code, "unknown-syscall")
}

func TestTargets(t *testing.T) {
	const text = `{"defaultAction": "SCMP_ACT_ERRNO", "syscalls": [{"names": ["read"], "action": "SCMP_ACT_ALLOW"}]}`
	keys := map[string]bool{}
	for _, options := range []scbpf.Options{
		{}, {ABI: "riscv64"}, {ENOSYS: true}, {Narrow: true}, {Engine: scbpf.EngineDirect}, {Engine: scbpf.EngineLibseccomp},
	} {
		options.NoCache, options.NoSystem = true, true
		keys[compile(t, text, options).Key] = true
	}
	expect(t, "different keys", len(keys), 6)

	_, err := scbpf.Compile(parse(t, text), scbpf.Options{Engine: scbpf.EngineLibseccomp, ENOSYS: true, NoCache: true})
	expect(t, "code", refusal(t, err, syscall.EOPNOTSUPP).Code, "engine-refused")
}

func TestTemplates(t *testing.T) {
	template := allowBut(`{"names": ["chown"], "action": "SCMP_ACT_NOTIFY",
		"includes": {"caps": ["CAP_CHOWN"], "minKernel": "3.0"}}`)
	for _, each := range []struct {
		options  scbpf.Options
		included bool
	}{
		{scbpf.Options{}, true},
		{scbpf.Options{Capabilities: []string{}}, false},
		{scbpf.Options{Capabilities: []string{"CAP_KILL", "CAP_CHOWN"}}, true},
		{scbpf.Options{Kernel: "2.6"}, false},
	} {
		each.options.ABI, each.options.NoCache = "x86_64", true
		filter, err := scbpf.CompileJSON([]byte(template), each.options)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, "the rule is included", filter.Flags&scbpf.FlagNewListener != 0, each.included)
	}
}

func TestBadProfiles(t *testing.T) {
	type refused struct{ code, path string }
	cases := map[string]refused{
		`null`: {"bad-argument", "$"},
		`{}`:   {"missing-key", "$.defaultAction"},
		`{"defaultAction": "SCMP_ACT_ALLOW\u0000"}`:                          {"bad-argument", "$"},
		`{"defaultAction": "SCMP_ACT_ALLOW", "listenerPath": "/a\u0000b"}`:   {"bad-argument", "$"},
		allowBut(`{"names": ["read"], "action": "SCMP_ACT_DENY"}`):           {"unknown-action", "$.syscalls[0].action"},
		allowBut(`{}, {"names": ["read\u0000v"], "action": "SCMP_ACT_LOG"}`): {"bad-argument", "$.syscalls[1]"},
	}
	if math.MaxUint > math.MaxUint32 {
		wraps := strconv.FormatUint(1<<32, 10)
		for _, member := range []string{`"errnoRet": ` + wraps, `"args": [{"op": "SCMP_CMP_EQ", "index": ` + wraps + `}]`} {
			cases[allowBut(`{"names": ["read"], "action": "SCMP_ACT_ERRNO", `+member+`}`)] = refused{"bad-argument", "$.syscalls[0]"}
		}
	}
	for text, want := range cases {
		_, err := scbpf.Compile(parse(t, text), noStores)
		found := refusal(t, err, syscall.EINVAL)
		expect(t, text, refused{found.Code, found.Path}, want)
	}
}

func TestBadTextAndOptions(t *testing.T) {
	_, err := scbpf.CompileJSON([]byte("{\n  ]"), noStores)
	found := refusal(t, err, syscall.EINVAL)
	expect(t, "place", [2]int{found.Line, found.Column}, [2]int{2, 3})

	_, err = scbpf.CompileJSON(nil, noStores)
	refusal(t, err, syscall.EINVAL)
	_, err = scbpf.CompileJSON([]byte(misspelt), scbpf.Options{ABI: "x86\x00_64", NoCache: true})
	expect(t, "error", err.Error(), `scbpf: "x86\x00_64" contains a NUL`)
}

func TestGoroutinesShareAProfileAndACache(t *testing.T) {
	profile, want := parse(t, misspelt), compile(t, misspelt, noStores)
	options := scbpf.Options{CacheDir: filepath.Join(t.TempDir(), "cache"), NoSystem: true}
	var group sync.WaitGroup
	for i := 0; i < 16; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			if got, err := scbpf.Compile(profile, options); err != nil || !bytes.Equal(got.Program, want.Program) {
				t.Errorf("got %v, %v", got, err)
			}
		}()
	}
	group.Wait()
}

func TestSoftwareSelectsCapabilities(t *testing.T) {
	text := `{"defaultAction": "SCMP_ACT_ERRNO", "syscalls": [
		{"names": ["chdir"], "action": "SCMP_ACT_ALLOW", "includes": {"caps": ["CAP_NET_RAW"]}}]}`
	key := func(software string) string {
		options := scbpf.Options{NoCache: true, NoSystem: true, Software: software}
		filter, err := scbpf.CompileJSON([]byte(text), options)
		if err != nil {
			t.Fatal(err)
		}
		return filter.Key
	}
	if key("docker") != key("") || key("podman,crun") == key("") {
		t.Error("only Podman lacks CAP_NET_RAW")
	}
}
