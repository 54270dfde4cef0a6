// Package front makes an ssa.Module for the readers. A reader knows one syntax;
// what the IR means, which of it is valid and how old spellings are brought up
// to date stand here, once.
//
// A reader first declares every type and symbol, and then gives the bodies.
// Bad input ends the reader's run by a panic, which Run turns into an error.
package front

import (
	"fmt"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/verify"
)

// MaxDepth bounds the nesting of types and constants.
const MaxDepth = 256

// Builder builds one module at a time, and keeps its storage for the next.
type Builder struct {
	Module *ssa.Module
	Pos    ssa.Pos // of what is being built
	Era    Era

	names      map[string]Name
	literals   map[string]ssa.Type // structs and arrays, by their members
	key        []byte
	shapes     []shape // of each aggregate
	intrinsics []intrinsic
	function   function
	verifier   verify.Verifier

	namesKernels              bool // some function has the convention of a kernel
	constructors, destructors []structor
}

// Name is what a global name stands for.
type Name struct {
	kind  nameKind
	index uint32
}

type nameKind uint8

const (
	symbolName nameKind = iota + 1
	aliasName
	intrinsicName
	specialName // llvm.used and the like
)

// Run calls read to fill m, and returns the first fault in the input.
func (b *Builder) Run(m *ssa.Module, era Era, read func()) (err error) {
	if b.names == nil {
		b.names, b.literals = map[string]Name{}, map[string]ssa.Type{}
	}
	b.Module, b.Pos, b.shapes, b.intrinsics = m, 0, b.shapes[:0], b.intrinsics[:0]
	b.Era, b.namesKernels, b.constructors, b.destructors = era, false, nil, nil
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *ssa.Error:
			err = fault
		default:
			err = m.Errorf(b.Pos, "cannot read this: %v", fault)
		}
		clear(b.names)
		clear(b.literals)
		b.Module = nil
	}()
	read()
	b.addStructorKernel("init", b.constructors)
	b.addStructorKernel("fini", b.destructors)
	return nil
}

// Fail ends the run with an error at Pos.
func (b *Builder) Fail(format string, args ...any) { panic(b.Module.Errorf(b.Pos, format, args...)) }

// Refuse ends the run with an error that has a remedy.
func (b *Builder) Refuse(cause, remedy string) {
	panic(b.Module.Errorf(b.Pos, "%s", cause).WithRemedy(remedy))
}

// TypeName spells t for an error.
func (b *Builder) TypeName(t ssa.Type) string { return b.Module.TypeName(t) }

func (b *Builder) text(format string, args ...any) uint64 {
	b.Module.Texts = append(b.Module.Texts, fmt.Sprintf(format, args...))
	return uint64(len(b.Module.Texts) - 1)
}
