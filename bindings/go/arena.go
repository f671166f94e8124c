package scbpf

// #include <stdlib.h>
// #include <stdint.h>
import "C"

import (
	"fmt"
	"math"
	"strings"
	"unsafe"
)

const alignment = 8

// An arena is one block of C memory for the arguments of a call: cgo forbids handing C any Go
// memory that holds pointers. Objects fill it from the front and text from the back, so text
// needs no padding.
type arena struct {
	block unsafe.Pointer
	room  []byte
	// refusal describes a value that C cannot hold unchanged. Nothing may use the arena then.
	refusal string
}

func newArena(size int) *arena {
	block := C.malloc(C.size_t(size)) // Never nil: cgo ends the program instead.
	room := unsafe.Slice((*byte)(block), size)
	// The garbage collector looks at a pointer's old value when Go overwrites it.
	for i := range room {
		room[i] = 0
	}
	return &arena{block: block, room: room}
}

func (a *arena) free() {
	C.free(a.block)
}

// check reports a value that was refused so far, as an error at path.
func (a *arena) check(path string) error {
	if a.refusal == "" {
		return nil
	}
	return badArgument(path, a.refusal)
}

func address[T any](items []T) unsafe.Pointer {
	if len(items) == 0 {
		return nil
	}
	return unsafe.Pointer(&items[0])
}

func sizeOf[T any](count int) int {
	var item T
	return (count*int(unsafe.Sizeof(item)) + alignment - 1) &^ (alignment - 1)
}

func sizeOfText[S ~string](texts ...S) int {
	size := len(texts)
	for _, text := range texts {
		size += len(text)
	}
	return size
}

func sizeOfList[S ~string](texts []S) int {
	return sizeOf[*C.char](len(texts)+1) + sizeOfText(texts...)
}

func allocate[T any](a *arena, count int) []T {
	size := sizeOf[T](count)
	taken := a.room[:size]
	a.room = a.room[size:]
	return unsafe.Slice((*T)(address(taken)), count)
}

func place[T any](a *arena, value T) *T {
	item := &allocate[T](a, 1)[0]
	*item = value
	return item
}

func (a *arena) text(text string) *C.char {
	if strings.IndexByte(text, 0) >= 0 {
		a.refusal = fmt.Sprintf("%+q contains a NUL", text)
	}
	start := len(a.room) - len(text) - 1
	taken := a.room[start:]
	a.room = a.room[:start:start]
	copy(taken, text)
	return (*C.char)(address(taken))
}

func (a *arena) optionalText(text string) *C.char {
	if text == "" {
		return nil
	}
	return a.text(text)
}

// list gives an array that ends with NULL, or NULL for a nil slice.
func list[S ~string](a *arena, texts []S) **C.char {
	if texts == nil {
		return nil
	}
	pointers := allocate[*C.char](a, len(texts)+1)
	for i, text := range texts {
		pointers[i] = a.text(string(text))
	}
	return &pointers[0]
}

func (a *arena) number(number *uint) C.uint32_t {
	if number == nil {
		return 0
	}
	if uint64(*number) > math.MaxUint32 {
		a.refusal = fmt.Sprintf("%d does not fit in 32 bits", *number)
	}
	return C.uint32_t(*number)
}
