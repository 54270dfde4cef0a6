// Package rewrite turns machine IR and its allocation into real instructions.
package rewrite

import (
	"errors"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/frame"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/regalloc/internal/place"
)

// AsmExpander appends to out the instructions of inline assembly, given its results and then its sources.
type AsmExpander = func(out []isa.Inst, asm *mir.InlineAsm, operands []isa.Operand) ([]isa.Inst, error)

// A Rewriter writes programs.
type Rewriter struct {
	// Frame must have its layout arranged before Run.
	Frame frame.Emitter

	f        *mir.Func
	set      isa.Set
	result   *place.Result
	moves    []place.Move // those still to come
	expand   AsmExpander
	operands []isa.Operand
	flip     int // the index of the open Flip, or -1
}

// Run writes f to p.
func (w *Rewriter) Run(p *code.Program, f *mir.Func, c *chip.GCN, r *place.Result, expand AsmExpander) error {
	w.f, w.set, w.result, w.moves, w.expand = f, isa.For(c), r, r.Moves, expand
	e := &w.Frame
	e.Begin(scratch.Sized(p.Insts, expectedSize(f)+len(r.Moves))[:0])
	*p = code.Program{Blocks: scratch.Room(p.Blocks[:0], len(f.Blocks)), Relocs: append(p.Relocs[:0], f.Relocs...), Kernel: f.Kernel, Shader: f.Shader.Conv.IsShader()}
	var err error
	for b := 0; b < len(f.Blocks) && err == nil; b++ {
		block := code.Block{First: uint32(len(e.Insts)), LoopDepth: f.Blocks[b].LoopDepth}
		e.Forget()
		if b == 0 {
			e.Prologue()
		}
		err = w.block(mir.BlockID(b), &block)
		block.End = uint32(len(e.Insts))
		p.Blocks = append(p.Blocks, block)
	}
	p.Insts, e.Insts, w.expand = e.Insts, nil, nil
	return err
}

// expectedSize returns about how many machine instructions those of f become.
func expectedSize(f *mir.Func) (n int) {
	for i := range f.Insts {
		switch f.Insts[i].Op {
		case mir.Phi, mir.Entry, mir.LanesBegin, mir.LanesEnd, mir.Jump:
		default:
			n++
		}
	}
	return n
}

func (w *Rewriter) block(b mir.BlockID, out *code.Block) error {
	f, e := w.f, &w.Frame
	w.flip = -1
	for pos := f.Blocks[b].First; pos < f.Blocks[b].End; pos++ {
		for ; len(w.moves) > 0 && w.moves[0].Before == pos; w.moves = w.moves[1:] {
			w.move(&w.moves[0])
		}
		in := &f.Insts[pos]
		switch in.Op {
		case mir.Phi, mir.Entry, mir.LanesBegin, mir.LanesEnd:
		case mir.Copy:
			w.copy(in)
		case mir.Flip:
			w.flipExec(w.operand(in.First))
		case mir.Call:
			e.Call(w.operand(in.First + uint32(in.NumDefs)))
		case mir.Return:
			e.Return(in)
		case mir.Asm:
			if err := w.asm(in); err != nil {
				return err
			}
		case mir.Jump:
			out.Branch, out.Taken = isa.SBranch, code.BlockID(f.Succs(mir.WaveGraph, b)[0])
		default:
			if succs := f.Succs(mir.WaveGraph, b); pos == f.Blocks[b].End-1 && len(succs) > 0 {
				out.Branch, out.Taken, out.Next = in.Op, code.BlockID(succs[0]), code.BlockID(succs[len(succs)-1])
			} else {
				w.machine(in)
			}
		}
	}
	return nil
}

// operand returns Func.Operands[i] in its registers.
func (w *Rewriter) operand(i uint32) isa.Operand {
	o := &w.f.Operands[i]
	switch o.Kind {
	case mir.None:
		return isa.Operand{}
	case mir.Run, mir.List:
		return isa.Operand{Kind: isa.Register, Reg: w.result.Regs[i], Size: o.Size, Mods: o.Mods}
	case mir.Physical:
		return isa.Operand{Kind: isa.Register, Reg: w.Frame.Pointer(o.Reg), Size: o.Size, Mods: o.Mods}
	}
	return isa.Operand{Kind: isa.Constant, Bits: o.Bits(), Mods: o.Mods}
}

func (w *Rewriter) machine(in *mir.Inst) {
	e, info := &w.Frame, in.Op.Info()
	e.Insts = append(e.Insts, isa.Inst{})
	out := &e.Insts[len(e.Insts)-1]
	out.Op, out.Imm, out.Flags, out.Control = in.Op, in.Imm, in.Flags, in.Control
	out.Form, out.Omod, out.OpSel, out.OpSelHi = in.Form, in.Omod, in.OpSel, in.OpSelHi
	for d := range min(uint32(in.NumDefs), uint32(len(out.Dst))) {
		if info.Dst[d].Type != isa.NoType || in.Op == code.Address {
			out.Dst[d] = w.operand(in.First + d)
		}
	}
	// A source in a slot that the operation lacks is one that it reads without naming it.
	for k := range min(in.NumUses, uint32(len(out.Src))) {
		if info.Src[k].Type != isa.NoType {
			out.Src[k] = w.operand(in.First + uint32(in.NumDefs) + k)
		}
	}
	if info.Format.IsVALU() {
		w.set.Shrink(out)
	}
}

func (w *Rewriter) copy(in *mir.Inst) {
	if src := w.f.Uses(in)[0]; !src.IsVirtual() || w.f.Member(src, 0) != mir.Undefined {
		w.Frame.Move(w.operand(in.First).Reg, w.operand(in.First+1))
	}
}

// flipExec emits a Flip, or takes back the one before it if no code stands between them.
func (w *Rewriter) flipExec(mask isa.Operand) {
	e := &w.Frame
	if w.flip >= 0 && w.flip == len(e.Insts)-1 {
		e.Insts, w.flip = e.Insts[:w.flip], -1
		return
	}
	if w.flip < 0 {
		w.flip = len(e.Insts)
	} else {
		w.flip = -1
	}
	e.Flip(mask)
}

func (w *Rewriter) move(m *place.Move) {
	e := &w.Frame
	if m.Swap {
		e.Swap(m.Dst.Reg(), m.Src.Reg())
		return
	}
	src := isa.R(m.Src.Reg(), 1)
	switch {
	case m.Src.Kind == place.Constant:
		src = isa.C(uint64(m.Src.N))
	case m.Src.IsSlot() && !m.Dst.IsSlot():
		e.Reload(m.Dst.Reg(), m.Src.Graph(), int(m.Src.N))
		return
	case m.Src.IsSlot():
		src.Reg = e.Helper([...]frame.Helper{mir.WaveGraph: frame.Transit, mir.LaneGraph: frame.Carrier}[m.Src.Graph()])
		e.Reload(src.Reg, m.Src.Graph(), int(m.Src.N))
	}
	if m.Dst.IsSlot() {
		e.Spill(m.Dst.Graph(), int(m.Dst.N), src)
	} else {
		e.Move(m.Dst.Reg(), src)
	}
}

func (w *Rewriter) asm(in *mir.Inst) (err error) {
	if w.expand == nil {
		return errors.New("inline assembly needs Options.ExpandAsm")
	}
	w.operands = w.operands[:0]
	for i := range uint32(in.NumDefs) + in.NumUses {
		w.operands = append(w.operands, w.operand(in.First+i))
	}
	e := &w.Frame
	e.Insts, err = w.expand(e.Insts, &w.f.Asms[in.Imm], w.operands)
	e.Forget()
	return err
}
