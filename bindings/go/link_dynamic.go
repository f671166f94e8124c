//go:build !scbpf_static

package scbpf

// #cgo pkg-config: scbpf
import "C"
