package scbpf_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"scbpf"
)

// This test also runs without cgo.
func TestAFilterIsPlainData(t *testing.T) {
	const text = `{"program":"BgAAAAAA/38=","flags":12,"abi":"x86_64","key":"00","source":"cache",` +
		`"diagnostics":[{"severity":"note","code":"c","path":"$","message":"m"}]}`
	want := scbpf.Filter{
		Program:     []byte{6, 0, 0, 0, 0, 0, 0xff, 0x7f},
		Flags:       scbpf.FlagSpecAllow | scbpf.FlagNewListener,
		ABI:         "x86_64",
		Key:         "00",
		Source:      scbpf.SourceCache,
		Diagnostics: []scbpf.Diagnostic{{Severity: scbpf.SeverityNote, Code: "c", Path: "$", Message: "m"}},
	}
	var got scbpf.Filter
	if err := json.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if again, err := json.Marshal(want); err != nil || string(again) != text {
		t.Errorf("got %s, %v; want %s", again, err, text)
	}
}
