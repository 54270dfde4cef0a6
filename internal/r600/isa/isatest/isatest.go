// Package isatest builds R600 programs for tests.
package isatest

import (
	"debug/elf"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/r600/config"
	"github.com/wavec/wavec/internal/r600/isa"
)

// A Builder writes a program for one chip.
type Builder struct {
	isa.Program
	Set   isa.Set
	Needs config.Program

	target *amdgpu.Target
}

// New returns a builder of a kernel with 8 GPRs. It panics on an unknown processor.
func New(processor string) *Builder {
	target, err := amdgpu.NewTarget("r600--", processor, "")
	if err != nil {
		panic(err)
	}
	b := &Builder{target: target, Needs: config.Program{GPRs: 8}}
	b.Set = isa.For(b.chip())
	return b
}

func (b *Builder) chip() *chip.R600 {
	return (*chip.R600)(b.target.Subtarget().(*amdgpu.R600Subtarget))
}

// T returns a channel of a GPR.
func T(n int, c isa.Chan) isa.Src { return isa.Src{Sel: isa.Sel(n), Chan: c} }

// Arg returns dword n of a kernel's explicit arguments.
func Arg(n int) isa.Src { return isa.Src{Sel: isa.KC0 + isa.Sel(9+n)/4, Chan: isa.Chan(9+n) % 4} }

// Op returns an instruction that writes dst, unless it is one for LDS.
func Op(op isa.Op, dst isa.Src, src ...isa.Src) isa.ALU {
	in := isa.ALU{Op: op, Dst: uint8(dst.Sel), Chan: dst.Chan, Rel: dst.Rel, Write: !op.Has(isa.LDS) && op != isa.GroupBarrier}
	copy(in.Src[:], src)
	return in
}

// If returns the instruction that keeps active the lanes for which a predicate holds.
func If(op isa.Op, a, b isa.Src) isa.ALU {
	return isa.ALU{Op: op, Src: [3]isa.Src{a, b}, UpdateExec: true}
}

// Bundle puts each instruction in the slot that the hardware gives it.
func (b *Builder) Bundle(list ...isa.ALU) (bundle isa.Bundle) {
	for _, in := range list {
		slot := int(in.Chan)
		if bundle.Slots[slot].Op != 0 || b.Set.Units(in.Op) == isa.TransUnit {
			slot = isa.Trans
		}
		bundle.Slots[slot] = in
	}
	return bundle
}

// Clause appends an ALU clause that has the start of constant buffer 0 locked.
func (b *Builder) Clause(op isa.CFOp, bundles ...isa.Bundle) {
	b.Add(isa.CF{Op: op, First: uint32(len(b.Bundles)), Count: uint32(len(bundles)), Locks: [2]isa.Lock{{Lines: 1}}})
	b.Bundles = append(b.Bundles, bundles...)
}

// Serial appends an ALU clause with a bundle for each instruction.
func (b *Builder) Serial(op isa.CFOp, list ...isa.ALU) {
	var bundles []isa.Bundle
	for _, in := range list {
		bundles = append(bundles, b.Bundle(in))
	}
	b.Clause(op, bundles...)
}

// Fetch appends a fetch clause.
func (b *Builder) Fetch(list ...isa.Fetch) {
	b.Add(isa.CF{Op: isa.RunTexture, First: uint32(len(b.Fetches)), Count: uint32(len(list))})
	b.Fetches = append(b.Fetches, list...)
}

// Add appends control flow instructions.
func (b *Builder) Add(list ...isa.CF) { b.Flow = append(b.Flow, list...) }

// End appends the chip's way to end.
func (b *Builder) End() {
	if b.Set.Family() == isa.Cayman {
		b.Add(isa.CF{Op: isa.End})
	} else {
		b.Add(isa.CF{EndOfProgram: true})
	}
}

// Object returns a code object whose one function is called main.
func (b *Builder) Object() ([]byte, error) {
	code, err := b.Set.Append(nil, &b.Program)
	if err != nil {
		return nil, err
	}
	object := codeobj.Builder{Target: b.target}
	object.DefineR600(object.Declare("main", elf.STB_GLOBAL, elf.STV_DEFAULT), code, nil, b.Needs.Encode(b.chip()))
	return object.Relocatable()
}
