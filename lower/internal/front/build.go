// Package front makes an ssa.Module for the readers. A reader knows one syntax;
// what the IR means, which of it is valid and how old spellings are brought up
// to date stand here, once.
//
// A reader first declares every type and symbol, and then gives the bodies.
// Bad input ends the reader's run by a panic, which Run turns into an error.
package front

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/verify"
)

// The limits on the input.
const (
	MaxDepth = 256 // of the nesting of types and constants

	// A little input can stand for much: a splat, or a constant, a node or a group of
	// attributes that is used again and again. So all that reading makes or goes over
	// counts against a budget, in bytes, which grows with the size of the input.
	baseBudget    = 64 << 20
	budgetPerByte = 256
	mostBudget    = 1 << 31
	EntryBytes    = 32 // for an instruction, an attribute, a parameter or the like
	operandBytes  = 4
)

// Builder builds one module at a time, and keeps its storage for the next.
type Builder struct {
	Module *ssa.Module
	Pos    ssa.Pos // of what is being built
	Era    Era

	budget     int64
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
func (b *Builder) Run(m *ssa.Module, era Era, size int, read func()) error {
	b.Begin(m, era, size)
	err := b.Try(func() {
		read()
		b.Finish()
	})
	clear(b.names)
	clear(b.literals)
	clear(b.intrinsics)
	b.Module = nil
	return err
}

// Begin starts a module, for a reader that fills it in several steps. size is that of the input, in bytes.
func (b *Builder) Begin(m *ssa.Module, era Era, size int) {
	b.budget = min(baseBudget+budgetPerByte*int64(size), mostBudget)
	if b.names == nil {
		b.names, b.literals = map[string]Name{}, map[string]ssa.Type{}
	}
	b.Module, b.Pos, b.shapes, b.intrinsics = m, 0, b.shapes[:0], b.intrinsics[:0]
	b.Era, b.namesKernels, b.constructors, b.destructors = era, false, nil, nil
}

// Try runs one such step, and returns the first fault in the input.
func (b *Builder) Try(step func()) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *ssa.Error:
			err = fault
		default:
			err = b.Module.Errorf(b.Pos, "cannot read this: %v", fault)
		}
	}()
	step()
	return nil
}

// Finish adds what a whole module implies.
func (b *Builder) Finish() {
	slices.SortFunc(b.Module.Lines, func(x, y ssa.LineEntry) int { return cmp.Compare(x.Pos, y.Pos) })
	b.addStructorKernel("init", b.constructors)
	b.addStructorKernel("fini", b.destructors)
}

// Positions gives out n positions where there is no text, and moves to the first.
func (b *Builder) Positions(mark ssa.Mark, n int) ssa.Pos {
	m := b.Module
	mark.First = m.LastPos + 1
	m.Marks, b.Pos, m.LastPos = append(m.Marks, mark), mark.First, m.LastPos+ssa.Pos(n)
	return mark.First
}

// NextPosition adds a position to the latest mark, and moves to it.
func (b *Builder) NextPosition() {
	b.Module.LastPos++
	b.Pos = b.Module.LastPos
}

// Spend counts bytes that are made or read again.
func (b *Builder) Spend(bytes int) {
	if b.budget -= int64(bytes); b.budget < 0 {
		b.overBudget()
	}
}

func (b *Builder) overBudget() {
	b.Fail("the module expands beyond the limit of %d MiB and %d times its own size, or of %d MiB in all", baseBudget>>20, budgetPerByte, mostBudget>>20)
}

// Reusable reports whether the builder is small enough to keep for another module.
func (b *Builder) Reusable() bool { return cap(b.function.Insts)+cap(b.function.Operands) < 1<<20 }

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
	b.Spend(len(b.Module.Texts[len(b.Module.Texts)-1]))
	return uint64(len(b.Module.Texts) - 1)
}
