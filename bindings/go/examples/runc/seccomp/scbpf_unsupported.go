//go:build !linux || !cgo || !seccomp

package seccomp

import "scbpf/examples/runc/configs"

// Filter is empty here, so that this build does not link the C library.
type Filter struct{}

// Compile refuses every profile.
func Compile(config *configs.Seccomp) (*Filter, error) {
	if config != nil {
		return nil, ErrSeccompNotEnabled
	}
	return nil, nil
}

// Load always fails.
func Load(*configs.Seccomp, *Filter) (int, error) {
	return -1, ErrSeccompNotEnabled
}
