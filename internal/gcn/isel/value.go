package isel

import (
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// values says where each selected value is.
type values struct {
	locs   []location    // by Value
	dwords []mir.Operand // each one register, a constant, or undefined
	copies [64]cachedCopy
	tuples [8]cachedCopy // from a Value

	evenRegs   regBits      // those that start an aligned pair
	pairedWith [4]ssa.Value // the instructions just ahead that have been selected with an earlier one
}

// location is a range of dwords.
type location struct {
	first uint32
	size  uint8
	// block is, for a value that each block makes anew, 1 + the block that made it.
	block mir.BlockID
}

// cachedCopy remembers that a constant or a register was copied by instruction at.
type cachedCopy struct {
	from, to mir.Operand
	at       uint32
}

// copyReach is for how many instructions a copy is reused; keeping it longer costs a register.
const copyReach = 96

var (
	undefined = mir.Virtual(mir.Undefined, 1)
	zero      = mir.Imm(0)
	allOnes   = mir.Imm(^uint32(0))
)

func (s *Selector) resetValues() {
	s.locs, s.dwords = scratch.Zeroed(s.locs, len(s.f.Insts)), s.dwords[:0]
	clear(s.copies[:])
	clear(s.tuples[:])
	s.hoisted = s.hoisted[:0]
	clear(s.pairedWith[:])
	s.evenRegs = s.evenRegs[:0]
}

// size returns how many dwords a value of type t takes.
func (s *Selector) size(t ssa.Type) int {
	if t == ssa.I1 {
		return s.mask.size
	}
	return (t.Bits()*t.Lanes() + 31) / 32
}

// parts returns the dwords of v. It may emit code that destroys SCC.
func (s *Selector) parts(v ssa.Value) []mir.Operand {
	loc := &s.locs[v]
	if loc.size == 0 || loc.block != 0 && loc.block != s.current+1 {
		s.materialise(v)
	}
	return s.dwords[loc.first:][:loc.size]
}

// word returns the low dword of v.
func (s *Selector) word(v ssa.Value) mir.Operand { return defined(s.parts(v)[0]) }

// halves returns the two dwords of v.
func (s *Selector) halves(v ssa.Value) (lo, hi mir.Operand) {
	p := s.parts(v)
	return defined(p[0]), defined(p[1])
}

// defined gives an undefined dword a value, for an instruction that computes with it.
func defined(o mir.Operand) mir.Operand {
	if o == undefined {
		return zero
	}
	return o
}

// whole returns v as one operand.
func (s *Selector) whole(v ssa.Value) mir.Operand {
	p := s.parts(v)
	switch len(p) {
	case 1:
		return defined(p[0])
	case 2:
		return s.pair(defined(p[0]), defined(p[1]))
	}
	// A descriptor that is put together from constants serves many instructions.
	slot := &s.tuples[v%ssa.Value(len(s.tuples))]
	if key := mir.Imm(uint32(v)); slot.from != key || !s.reusable(slot) {
		*slot = cachedCopy{from: key, to: s.tuple(p, s.classOf(p))}
	}
	slot.at = uint32(len(s.Out.Insts))
	return slot.to
}

// materialise makes a value that has no place of its own in the code.
func (s *Selector) materialise(v ssa.Value) {
	in := &s.f.Insts[v]
	switch in.Op {
	case ssa.Const:
		lo, hi := mir.Imm(uint32(in.Aux)), mir.Imm(uint32(in.Aux>>32))
		if in.Type == ssa.I1 {
			lo = mir.Imm(-uint32(in.Aux))
			hi = lo
		}
		s.bind(v, []mir.Operand{lo, hi}[:s.size(in.Type)]...)
		return
	case ssa.Addr:
		s.bind(v, s.symbolAddress(in))
	case ssa.FrameAddr, ssa.StackArgAddr:
		s.bind(v, s.stackAddress(in))
	case ssa.LeaveLoop:
		s.bind(v, s.valu(isa.VCmpNeU32, zero, s.leftBools[s.f.Arg(v, 0)]))
	default: // Undef and Zero, or the result of an instruction that failed
		part := undefined
		if in.Op != ssa.Undef || in.Type == ssa.I1 {
			part = zero
		}
		s.locs[v] = location{first: uint32(len(s.dwords)), size: uint8(max(1, s.size(in.Type)))}
		for range s.locs[v].size {
			s.dwords = append(s.dwords, part)
		}
		return
	}
	s.locs[v].block = s.current + 1
}

// bind makes v the dwords of the operands, in order.
func (s *Selector) bind(v ssa.Value, operands ...mir.Operand) {
	first := len(s.dwords)
	for _, o := range operands {
		for i := range int(o.Size) {
			s.dwords = append(s.dwords, s.part(o, i))
		}
	}
	s.locs[v] = location{first: uint32(first), size: uint8(len(s.dwords) - first)}
}

// define binds the value being selected, and moves it to the scalar side if it belongs there.
func (s *Selector) define(operands ...mir.Operand) {
	s.bind(s.v, operands...)
	if s.graph.Levels[s.v] == flow.Scalar {
		for i := int(s.locs[s.v].first); i < len(s.dwords); i++ {
			if s.inVector(s.dwords[i]) {
				s.dwords[i] = s.inSGPRs(s.dwords[i])
			}
		}
	}
}

// part returns dword i of an operand.
func (s *Selector) part(o mir.Operand, i int) mir.Operand {
	switch {
	case o.IsVirtual():
		return mir.Virtual(s.Out.Member(o, i), 1)
	case o.IsConst():
		return mir.Imm(uint32(o.Bits() >> (32 * i)))
	}
	return mir.Phys(o.Reg+isa.Reg(i), 1)
}

// inVector reports whether o is made of vector registers.
func (s *Selector) inVector(o mir.Operand) bool {
	return o.IsVirtual() && o != undefined && s.class(o) != mir.SGPR
}

// class returns the register file of a virtual operand.
func (s *Selector) class(o mir.Operand) mir.Class { return s.Out.Classes[s.Out.Member(o, 0)] }

// classOf returns the file in which dwords can be put together.
func (s *Selector) classOf(dwords []mir.Operand) mir.Class {
	for _, o := range dwords {
		if s.inVector(o) {
			return mir.VGPR
		}
	}
	return mir.SGPR
}

// scalarArgs reports whether the scalar unit can read all operands of the instruction being selected.
func (s *Selector) scalarArgs() bool {
	for _, v := range s.f.Args(s.v) {
		if !s.onScalarSide(v) {
			return false
		}
	}
	return true
}

// onScalarSide reports whether v has no dword in a vector register.
func (s *Selector) onScalarSide(v ssa.Value) bool { return s.classOf(s.parts(v)) == mir.SGPR }

// pair joins two dwords. Constants that an instruction might hold stay constant.
func (s *Selector) pair(lo, hi mir.Operand) mir.Operand {
	if lo.IsConst() && hi.IsConst() {
		switch {
		case hi.N == uint32(int32(lo.N)>>31):
			return mir.Operand{Kind: mir.Const, N: lo.N, Size: 2}
		case lo.N == 0:
			return mir.Operand{Kind: mir.HighConst, N: hi.N, Size: 2}
		}
		if regs, ok := s.hoistedRegs(uint64(hi.N)<<32|uint64(lo.N), 2); ok {
			return regs
		}
	}
	dwords := [...]mir.Operand{lo, hi}
	return s.tuple(dwords[:], s.classOf(dwords[:]))
}

// tuple joins dwords in one register file, copying those that are elsewhere.
func (s *Selector) tuple(dwords []mir.Operand, class mir.Class) mir.Operand {
	if len(dwords) == 1 {
		return s.inClass(defined(dwords[0]), class)
	}
	out := &s.Out
	first, run := len(out.Lists), true
	for i, o := range dwords {
		if i == 0 {
			o = defined(o) // the first member tells the tuple's class
		}
		// A fresh copy can be born in place, which a shared one cannot.
		if o != undefined && (!o.IsVirtual() || s.class(o) != class) {
			o = s.copyTo(o, class)
		}
		out.Lists = append(out.Lists, mir.VReg(o.N))
		run = run && out.Lists[first]+mir.VReg(i) == mir.VReg(o.N)
	}
	if run {
		head := out.Lists[first]
		out.Lists = out.Lists[:first]
		return mir.Virtual(head, len(dwords))
	}
	return mir.Operand{Kind: mir.List, N: uint32(first), Size: uint8(len(dwords))}
}

// inVGPRs returns o, with its modifiers, in vector registers.
func (s *Selector) inVGPRs(o mir.Operand) mir.Operand { return s.inClass(o, mir.VGPR) }

// inSGPRs returns o, which must be the same in all lanes, in scalar registers.
func (s *Selector) inSGPRs(o mir.Operand) mir.Operand { return s.inClass(o, mir.SGPR) }

func (s *Selector) inClass(o mir.Operand, class mir.Class) mir.Operand {
	if o.IsVirtual() && s.class(o) == class || o.Kind == mir.Physical && class == mir.SGPR {
		return o
	}
	mods := o.Mods
	o.Mods = 0
	if class == mir.SGPR && o.IsConst() {
		if regs, ok := s.hoistedRegs(o.Bits(), int(o.Size)); ok {
			regs.Mods = mods
			return regs
		}
	}
	slot := &s.copies[(o.N*2+uint32(class))*0x9e3779b1>>26]
	if slot.from != o || !s.reusable(slot) || s.class(slot.to) != class {
		*slot = cachedCopy{from: o, to: s.copyTo(o, class)}
	}
	if o.Kind != mir.Physical {
		slot.at = uint32(len(s.Out.Insts))
	}
	to := slot.to
	to.Mods = mods
	return to
}

func (s *Selector) reusable(c *cachedCopy) bool {
	return c.at > s.lanesBegin && uint32(len(s.Out.Insts))-c.at <= copyReach
}

// copyTo copies o into fresh registers.
func (s *Selector) copyTo(o mir.Operand, class mir.Class) mir.Operand {
	to := s.Out.NewRegs(class, int(o.Size))
	for i := range int(o.Size) {
		from, op := defined(s.part(o, i)), mir.Copy
		switch {
		case class == mir.SGPR && s.inVector(from):
			from, op = s.inVGPRs(from), isa.VReadfirstlaneB32
		case class == mir.AGPR && !s.inVector(from):
			from = s.inVGPRs(from)
		case from.Kind == mir.Physical && class == mir.SGPR:
			op = isa.SMovB32
		case from.Kind == mir.Physical:
			op = isa.VMovB32
		}
		s.add(op, 1, s.part(to, i), from)
	}
	return to
}

// regroup selects the operations that only rename dwords.
func (s *Selector) regroup(in *ssa.Inst) {
	from := s.f.Type(s.arg(0))
	switch {
	case in.Op == ssa.Build && from.Bits() == 16:
		s.packHalves()
	case in.Op == ssa.Build:
		for _, v := range s.f.Args(s.v) {
			s.parts(v)
		}
		first := len(s.dwords)
		for _, v := range s.f.Args(s.v) {
			s.dwords = append(s.dwords, s.parts(v)...)
		}
		s.locs[s.v] = location{first: uint32(first), size: uint8(len(s.dwords) - first)}
	case in.Type == ssa.I1 && from != ssa.I1:
		s.lacks()
	default:
		s.parts(s.arg(0))
		size, first := s.size(in.Type), s.locs[s.arg(0)].first
		if in.Op == ssa.Extract {
			first += uint32(in.Aux) * uint32(size)
		}
		s.locs[s.v] = location{first: first, size: uint8(size)}
	}
}

// leaveLoop keeps v for its uses outside its loop. In a VGPR, each lane keeps
// the value of its own last iteration.
func (s *Selector) leaveLoop(v, leave ssa.Value) {
	parts := s.parts(v)
	switch {
	case s.graph.Levels[leave] == flow.Scalar:
		s.bind(leave, parts...)
	case s.f.Type(v) == ssa.I1:
		if s.leftBools == nil {
			s.leftBools = map[ssa.Value]mir.Operand{}
		}
		s.leftBools[v] = s.valu(isa.VCndmaskB32, zero, mir.Imm(1), s.whole(v))
	default:
		s.bind(leave, parts...)
		for i, o := range parts {
			if o.IsVirtual() && s.class(o) == mir.SGPR {
				s.dwords[int(s.locs[leave].first)+i] = s.copyTo(o, mir.VGPR)
			}
		}
	}
}
