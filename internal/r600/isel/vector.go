package isel

import (
	"slices"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/internal/r600/vir"
)

// Fetches, stores and exports name one GPR for several dwords.

// vector is the operands in one GPR. Those that are Nowhere do not matter.
type vector [4]vir.Operand

func vectorOf(operands ...vir.Operand) (x vector) {
	copy(x[:], operands)
	return x
}

// newVector returns n registers that share a GPR.
func (s *Selector) newVector(n int) (x vector) {
	for i := range n {
		if x[i] = s.Out.NewReg().Operand(); n > 1 {
			s.Out.Join(x[0].Reg(), x[i].Reg())
		}
	}
	return x
}

// swizzled gathers x for an instruction that can select any channel, or 0 or 1.
func (s *Selector) swizzled(x vector) vector {
	var constants vector
	for i, o := range x {
		if o == word(0) || o == real(1) || o == undefined {
			constants[i], x[i] = o, vir.Operand{}
		}
	}
	if !s.shareGPR(x) {
		x = s.regroup(x)
	}
	for i, o := range constants {
		x[i] = pick(o.Where != vir.Nowhere, o, x[i])
	}
	return x
}

// inOrder gathers x for an instruction that takes operand i from channel i.
func (s *Selector) inOrder(x vector) vector {
	if !s.shareGPR(x) {
		return s.regroup(x)
	}
	for i, o := range x {
		if o.Where != vir.Nowhere && !s.pin(o.Reg(), vir.Chan(i)) {
			return s.regroup(x)
		}
	}
	return x
}

// shareGPR reports whether the operands are registers, and sure to lie in one GPR.
func (s *Selector) shareGPR(x vector) bool {
	var first vir.Reg
	return !slices.ContainsFunc(x[:], func(o vir.Operand) bool {
		if o.Reg() == 0 {
			return o.Where != vir.Nowhere
		}
		if first == 0 {
			first = o.Reg()
		}
		a, b := &s.Out.Regs[first], &s.Out.Regs[o.Reg()]
		return a != b && (a.Group == 0 || a.Group != b.Group) && (a.GPR < 0 || a.GPR != b.GPR)
	})
}

// pin gives r a channel, and reports whether it can have that one.
func (s *Selector) pin(r vir.Reg, c vir.Chan) bool {
	regs := s.Out.Regs
	if regs[r].Chan != vir.AnyChan {
		return regs[r].Chan == c
	}
	for member := regs[r].Group; member != 0; member = regs[member].Next {
		if regs[member].Chan == c {
			return false
		}
	}
	regs[r].Chan = c
	return true
}

// regroup puts x in a new GPR, in order. It copies what is tied elsewhere.
func (s *Selector) regroup(x vector) vector {
	var group vir.Reg
	for i, o := range x {
		if o.Where == vir.Nowhere {
			continue
		}
		if info := s.Out.Regs[o.Reg()]; o.Reg() == 0 || info.Group != 0 || info.GPR >= 0 || info.Mutable || !s.pin(o.Reg(), vir.Chan(i)) {
			x[i] = s.alu(isa.Mov, o)
			s.pin(x[i].Reg(), vir.Chan(i))
		}
		if group == 0 {
			group = x[i].Reg()
		}
		s.Out.Join(group, x[i].Reg())
	}
	return x
}

// fetch emits a fetch of n components, and returns them.
func (s *Selector) fetch(f isa.Fetch, reads vir.Memory, n int, srcs ...vir.Operand) vector {
	x := s.newVector(n)
	s.append(vir.Inst{Kind: vir.Fetch, Detail: int32(len(s.Out.Fetches)), Reads: reads}, x[:n], srcs...)
	s.Out.Fetches = append(s.Out.Fetches, f)
	return x
}

// output emits a control flow instruction that writes.
func (s *Selector) output(in vir.Inst, cf isa.CF, srcs ...vir.Operand) {
	in.Kind, in.Detail, in.Writes = vir.Output, int32(len(s.Out.Outputs)), in.Writes|vir.Global
	s.append(in, nil, srcs...)
	s.Out.Outputs = append(s.Out.Outputs, cf)
}

// toRAT emits an operation on a random access target.
func (s *Selector) toRAT(op isa.CFOp, mem isa.Mem, data, index vector) {
	if s.Set.Family() < isa.Evergreen {
		s.refuse("processors before Evergreen cannot write to global memory")
	}
	data, index, mem.Type = s.inOrder(data), s.inOrder(index), isa.Indexed
	s.output(vir.Inst{}, isa.CF{Op: op, Mem: mem}, data[0], data[1], data[2], data[3], index[0], index[1], index[2], index[3])
}
