//go:build scbpf_static

// This is a file of its own because Go's build cache tells builds apart by their files, and not by
// their pkg-config lines.

package scbpf

// #cgo pkg-config: --static scbpf
import "C"
