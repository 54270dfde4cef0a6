package assign

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/regalloc/internal/live"
	"github.com/wavec/wavec/regalloc/internal/place"
)

// hints are what a value's uses say about where it should be born.
type hints struct {
	tuple    uint32 // the index+1 in Func.Operands of its first use in a tuple, in the deepest loop that has one
	tupleAt  uint32 // the position of that use
	index    uint8  // its place in the tuple
	depth    uint8  // the loop depth of that use
	likesVCC bool   // an instruction is shorter, or needs no copy, if it is in VCC
}

// traffic counts, up to and including a position, the instructions that contend for registers.
type traffic struct {
	calls uint32
	vcc   uint32 // 1 for each that would like VCC, and needsVCC for each that must have it
}

const needsVCC = 64

// survey collects the hints, the constants and the registers that the code names.
func (a *Assigner) survey() {
	f := a.f
	a.traffic = scratch.Sized(a.traffic, len(f.Insts))
	var sum traffic
	for b := range f.Blocks {
		a.block = mir.BlockID(b)
		for a.pos = f.Blocks[b].First; a.pos < f.Blocks[b].End; a.pos++ {
			in := &f.Insts[a.pos]
			switch in.Op {
			case mir.Phi:
			case mir.Call:
				sum.calls++
				sum.vcc += needsVCC + a.surveyOperands(in)
			case mir.Asm:
				for _, o := range f.Asms[in.Imm].Clobbers {
					a.Fixed.AddRun(o.Reg, int(o.Size))
					a.Used.AddRun(o.Reg, int(o.Size))
				}
				fallthrough
			default:
				sum.vcc += a.surveyOperands(in)
			}
			a.traffic[a.pos] = sum
		}
	}
}

// surveyOperands returns how much in contends for VCC.
func (a *Assigner) surveyOperands(in *mir.Inst) (vcc uint32) {
	f, info := a.f, in.Op.Info()
	defs, uses := f.Defs(in), f.Uses(in)
	for d := range defs {
		o := &defs[d]
		if o.Kind == mir.Physical || o.Constraint&mir.Fixed != 0 {
			vcc += a.surveyNamed(o)
		}
		if o.Kind != mir.Run {
			continue
		}
		if d < len(info.Dst) && info.Dst[d].Type == isa.Mask && a.set.HasForm(in.Op, isa.Short) {
			a.values[o.N].likesVCC = true
			vcc++
		}
		for i := range int(o.Size) {
			if bits, ok := f.ConstantOf(in, i); ok {
				a.Backing[int(o.N)+i] = place.Bits(bits)
			}
		}
	}
	for k := range uses {
		o := &uses[k]
		if o.Kind == mir.Physical || o.Constraint&mir.Fixed != 0 {
			vcc += a.surveyNamed(o)
		}
		if !o.IsVirtual() {
			continue
		}
		if k < len(info.Src) && info.Src[k].Type == isa.Mask || o.Constraint&mir.Fixed != 0 && o.Reg == isa.VCC {
			a.values[f.Member(*o, 0)].likesVCC = true
		}
		if o.Size > 1 || o.Constraint&mir.Fixed != 0 {
			a.surveySource(in, k)
		}
	}
	return vcc
}

// surveyNamed notes the registers of an operand that names them, and returns how much it contends for VCC.
func (a *Assigner) surveyNamed(o *mir.Operand) uint32 {
	if o.Reg > isa.VCCHi && o.Reg.IsScalar() {
		return 0
	}
	a.Fixed.AddRun(o.Reg, int(o.Size))
	if o.Kind == mir.Physical {
		a.budget.Hard.RemoveRun(o.Reg, int(o.Size))
		if o.Reg != mir.FramePointer && o.Reg != mir.ArgPointer || a.f.Kernel {
			a.Used.AddRun(o.Reg, int(o.Size))
		}
	}
	if o.Reg == isa.VCC {
		return needsVCC
	}
	return 0
}

func (a *Assigner) surveySource(in *mir.Inst, k int) {
	f := a.f
	o := f.Uses(in)[k]
	depth := uint8(min(f.Blocks[a.block].LoopDepth, 255))
	for i := range int(o.Size) {
		v := f.Member(o, i)
		state := &a.values[v]
		switch {
		case v == mir.Undefined:
		case o.Constraint&mir.Fixed != 0:
			if state.plan == none {
				state.plan = o.Reg + isa.Reg(i)
			}
			if w := a.webOf(v); w != nil && w.reg == none && o.Reg != isa.VCC {
				w.reg = state.plan
			}
		case o.Size > 1 && (state.tuple == 0 || depth > state.depth):
			state.tuple, state.tupleAt = in.First+uint32(in.NumDefs)+uint32(k)+1, a.pos
			state.index, state.depth = uint8(i), depth
			if w := a.webOf(v); w != nil && (w.inTuple == mir.Undefined || depth > a.values[w.inTuple].depth) {
				w.inTuple = v
			}
		}
	}
}

// crossesCallFrom reports whether a call may come between pos and the end of v or its web, unless v is a constant.
func (a *Assigner) crossesCallFrom(v mir.VReg, pos uint32) bool {
	if !a.f.Frame.Calls || a.Backing[v].Kind == place.Constant {
		return false
	}
	end := a.end(v)
	return end > pos && a.traffic[end-1].calls > a.traffic[pos].calls
}

// deservesVCC reports whether v, born here, gains more from VCC than others lose while it is there.
func (a *Assigner) deservesVCC(v mir.VReg) bool {
	until := a.live.Values[v].Until
	if !a.values[v].likesVCC || until == live.Forever {
		return false
	}
	rivals := a.traffic[max(until, a.pos+1)-1].vcc - a.traffic[a.pos].vcc
	return rivals <= 1 || rivals < needsVCC && a.values[v].plan == isa.VCC
}
