// Package finish turns scheduled and allocated R600 code into a program: it
// names the real registers, and makes the brackets into control flow instructions.
package finish

import (
	"slices"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
	"github.com/wavec/wavec/internal/ssa"
)

// Reloc says that a literal of a bundle is the address of a symbol.
type Reloc struct {
	Bundle, Literal int
	Symbol          ssa.Symbol
}

// Pass keeps its storage between runs. Its exported fields are the result of the last.
type Pass struct {
	Program   isa.Program
	Relocs    []Reloc
	StackSize int

	f   *vir.Func
	set isa.Set
	flow
	literals []vir.Operand // of the open bundle
	open     bool          // the last bundle has more instructions to come
	// waits says that the function reads global memory back, so that writes must be
	// acknowledged, and unacknowledged that one may be on its way.
	waits, unacknowledged bool
}

// Run finishes f. A vertex shader starts by calling the driver's fetch shader.
func (p *Pass) Run(f *vir.Func, set isa.Set, vertexShader bool) {
	out := &p.Program
	out.Flow, out.Bundles, out.Fetches, p.Relocs = out.Flow[:0], out.Bundles[:0], out.Fetches[:0], p.Relocs[:0]
	p.f, p.set, p.StackSize, p.open, p.unacknowledged = f, set, 0, false, false
	p.flow = flow{opened: p.opened[:0], breaks: p.breaks[:0]}
	p.waits = slices.ContainsFunc(f.Insts, func(in vir.Inst) bool { return in.Reads&vir.Global != 0 })
	if vertexShader {
		p.StackSize = 1
		p.add(isa.CF{Op: isa.CallFetchShader})
	}
	for i := 0; i < len(f.Insts); i++ {
		switch in := &f.Insts[i]; in.Kind {
		case vir.Clause:
			p.startClause(in, f.Insts[i+1:])
		case vir.ALU:
			p.alu(in, isa.Always)
		case vir.Fetch:
			p.fetch(in)
		case vir.Output:
			p.output(in)
		case vir.If:
			n := p.predicate(f.Insts[i+1:])
			if i += n; n == 0 {
				p.push()
			}
		default:
			p.control(in.Kind)
		}
	}
	p.end()
}

func (p *Pass) add(cf isa.CF) { p.Program.Flow = append(p.Program.Flow, cf) }

func (p *Pass) last() *isa.CF { return &p.Program.Flow[len(p.Program.Flow)-1] }

func (p *Pass) startClause(start *vir.Inst, rest []vir.Inst) {
	for i := 0; i < len(rest) && rest[i].Kind == rest[0].Kind; i++ {
		p.awaitWrites(&rest[i])
	}
	if rest[0].Kind == vir.ALU {
		p.add(isa.CF{Op: isa.RunALU, First: uint32(len(p.Program.Bundles)), Locks: p.f.Locks[start.Detail]})
	} else {
		p.add(isa.CF{Op: isa.RunTexture, First: uint32(len(p.Program.Fetches))})
	}
}

// awaitWrites makes earlier writes land before in reads global memory. In a loop, later ones are earlier too.
func (p *Pass) awaitWrites(in *vir.Inst) {
	if in.Reads&vir.Global != 0 && (p.unacknowledged || p.depth.Loops > 0) && p.set.Family() >= isa.Evergreen {
		if len(p.Program.Flow) == 0 || p.last().Op != isa.WaitAck || p.isTarget() {
			p.add(isa.CF{Op: isa.WaitAck})
		}
		// A wait that a jump may skip settles nothing.
		p.unacknowledged = p.unacknowledged && len(p.opened) > 0
	}
}

func (p *Pass) gpr(o vir.Operand) uint8 {
	if o.Where == vir.InReg {
		return uint8(p.f.Regs[o.N].GPR)
	}
	return uint8(p.f.FrameBase) + uint8(o.N/4)
}

func (p *Pass) alu(in *vir.Inst, pred isa.Pred) {
	out := &p.Program
	if !p.open {
		out.Bundles, p.literals = append(out.Bundles, isa.Bundle{}), p.literals[:0]
		p.last().Count++
	}
	bundle := &out.Bundles[len(out.Bundles)-1]
	alu, tests := &bundle.Slots[in.Slot], in.Flags&vir.Predicate != 0
	*alu = isa.ALU{Op: in.Op, Chan: isa.Chan(in.Chan), Pred: pred, UpdateExec: tests, UpdatePred: tests}
	if dst := p.f.Dsts(in)[0]; dst.InGPR() {
		alu.Dst, alu.Write, alu.Rel = p.gpr(dst), true, dst.Where == vir.Indexed
	}
	for i, o := range p.f.Srcs(in) {
		switch alu.Src[i] = p.f.Source(o, &p.last().Locks); {
		case o.InGPR():
			alu.Src[i].Sel = isa.Sel(p.gpr(o))
		case o.IsLiteral():
			alu.Src[i].Chan = isa.Chan(p.literal(bundle, vir.Operand{Where: o.Where, N: o.N}))
		}
	}
	if p.open = in.Flags&vir.EndsBundle == 0; !p.open && !p.set.ChooseSwizzles(bundle) {
		panic("finish: a bundle has lost its read ports")
	}
}

func (p *Pass) literal(bundle *isa.Bundle, o vir.Operand) int {
	i := slices.Index(p.literals, o)
	if i >= 0 {
		return i
	}
	i, p.literals = len(p.literals), append(p.literals, o)
	if o.Where == vir.Address {
		p.Relocs = append(p.Relocs, Reloc{len(p.Program.Bundles) - 1, i, ssa.Symbol(o.N)})
	} else {
		bundle.Literals[i] = o.N
	}
	return i
}

// vector returns the GPR that holds some operands, and what selects each of them.
func (p *Pass) vector(operands []vir.Operand) (gpr uint8, selects [4]isa.Chan) {
	for i, o := range operands {
		switch {
		case o.Where == vir.InReg:
			gpr, selects[i] = p.gpr(o), isa.Chan(p.f.ChanOf(o))
		case o.Where != vir.Literal:
			selects[i] = isa.Masked
		case o.N == 0:
			selects[i] = isa.SelectZero
		default:
			selects[i] = isa.SelectOne
		}
	}
	return gpr, selects
}

func (p *Pass) fetch(in *vir.Inst) {
	fetch := p.f.Fetches[in.Detail]
	fetch.Src, fetch.SrcSel = p.vector(p.f.Srcs(in))
	fetch.DstSel = [4]isa.Chan{isa.Masked, isa.Masked, isa.Masked, isa.Masked}
	for component, o := range p.f.Dsts(in) {
		if o.Where == vir.InReg {
			fetch.Dst, fetch.DstSel[p.f.ChanOf(o)] = p.gpr(o), isa.Chan(component)
		}
	}
	p.Program.Fetches = append(p.Program.Fetches, fetch)
	p.last().Count++
}

func (p *Pass) output(in *vir.Inst) {
	cf, srcs := p.f.Outputs[in.Detail], p.f.Srcs(in)
	switch cf.Op.Kind() {
	case isa.Plain: // a fence
		p.awaitWrites(in)
		return
	case isa.Exporting:
		cf.Mem.GPR, cf.Mem.Select = p.vector(srcs)
	case isa.Streaming:
		cf.Mem.GPR, _ = p.vector(srcs)
	default:
		cf.Mem.GPR, _ = p.vector(srcs[:4])
		cf.Mem.Index, _ = p.vector(srcs[4:])
		if p.waits {
			cf.Mem.Type, cf.Mem.Mark, p.unacknowledged = isa.IndexedAck, true, true
		}
	}
	p.add(cf)
}
