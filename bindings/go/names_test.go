//go:build cgo

package scbpf

import "testing"

func TestNumbersFromANewerLibrary(t *testing.T) {
	for got, want := range map[Source]Source{
		nameOf(sources, 2): SourceSystem, nameOf(sources, 3): "unknown(3)",
	} {
		if got != want {
			t.Errorf("got the source %q, want %q", got, want)
		}
	}
	if got := nameOf(severities, 1<<31); got != "unknown(2147483648)" {
		t.Errorf("got the severity %q", got)
	}
}
