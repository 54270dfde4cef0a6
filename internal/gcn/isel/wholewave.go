package isel

import (
	"slices"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// The operand of llvm.amdgcn.strict.wwm is computed in every lane, active or
// not. An inactive lane keeps values of its own in the registers that the
// allocator hands out, so that computation gets reserved ones: it is selected
// a second time, and its VGPRs are then numbered here.

// longestStrict bounds the instructions of one whole-wave expression.
const longestStrict = 1024

// strictRegion is one whole-wave expression.
type strictRegion struct {
	nodes  []ssa.Value            // operands first
	before map[ssa.Value]location // of each node and input, outside the region
	regs   map[mir.VReg]isa.Reg
	free   []isa.Reg
	taken  int
}

// wholeWaveReg returns reserved VGPR i. Its value lasts only while one instruction is being selected.
func (s *Selector) wholeWaveReg(i int) mir.Operand {
	const afterInputs, afterArguments = 4, 32
	reserved := &s.Out.WholeWave
	i += s.reservedForTickets
	if reserved.Kind == mir.None {
		first := max(afterInputs, s.Out.Shader.InputVGPRs, len(s.resultSlots))
		if s.hasCalls() {
			first = max(first, afterArguments)
		}
		*reserved = mir.Phys(isa.VGPR((first+1)&^1), 0)
	}
	switch {
	case !s.Out.Kernel:
		s.fail("%s cannot stand in a function that is not inlined", s.describe(s.v))
	case reserved.Reg.Index()+i >= chip.MaxArchVGPRs-1:
		s.fail("%s needs too many registers", s.describe(s.v))
		i = 0
	}
	reserved.Size = max(reserved.Size, uint8(i+1))
	return mir.Phys(reserved.Reg+isa.Reg(i), 1)
}

func (s *Selector) hasCalls() bool {
	return slices.ContainsFunc(s.f.Insts, func(in ssa.Inst) bool { return in.Op == ssa.Call })
}

func (s *Selector) strictMode(kind ssa.Intrinsic) {
	root, value := s.v, s.arg(0)
	r := strictRegion{before: map[ssa.Value]location{}, regs: map[mir.VReg]isa.Reg{}}
	first := len(s.Out.Insts)
	s.gatherStrict(&r, value)

	depth, from := s.block().LoopDepth, s.current
	s.endLanes()
	inputs := len(s.Out.Insts)
	saved := s.salu(s.mask.mov, s.exec())
	if kind == ssa.IntrStrictWWM {
		s.setExec(s.mask.mov, s.maskOf(true))
	} else {
		s.setExec(s.mask.wholeQuads, s.exec())
	}
	s.lanesBegin = uint32(len(s.Out.Insts))
	s.inStrict = true
	for _, s.v = range r.nodes {
		s.selectStrict(saved)
	}
	s.v, s.inStrict = root, false
	result := slices.Clone(s.parts(value))
	s.setExec(s.mask.mov, saved)
	if s.current != from {
		s.fail("the operand of %s needs a loop, which is not supported there", s.describe(root))
	}
	if s.err != nil {
		return
	}
	s.numberStrict(&r, first, inputs, result)

	s.follow(s.jump(), depth)
	s.takeLanes(from)
	s.beginLanes()
	for v, loc := range r.before {
		s.locs[v] = loc
	}
	for i, o := range result {
		if s.inVector(o) {
			result[i] = s.copyTo(mir.Phys(r.regs[mir.VReg(o.N)], 1), mir.VGPR)
		}
	}
	s.define(result...)
}

// gatherStrict lists the instructions that compute v, and copies the active lanes of their inputs.
func (s *Selector) gatherStrict(r *strictRegion, v ssa.Value) {
	op, kind := s.f.Insts[v].Op, ssa.Intrinsic(s.f.Insts[v].Aux)
	parts := s.parts(v)
	if _, seen := r.before[v]; seen || s.classOf(parts) == mir.SGPR && !s.divergent(v) && !s.setsInactive(v) && !op.Is(ssa.Convergent) {
		return
	}
	r.before[v] = s.locs[v]
	switch {
	case len(r.before) > longestStrict:
		s.fail("the operand of %s takes over %d instructions", s.describe(s.v), longestStrict)
	case s.setsInactive(v):
		if !s.inBlock(v) {
			s.fail("llvm.amdgcn.set.inactive must be in the block of the %s that uses it", s.describe(s.v))
		}
		s.gatherStrict(r, s.f.Arg(v, 1))
		s.copyStrictInput(v, parts)
		r.nodes = append(r.nodes, v)
	case op == ssa.MachineLanes && kind >= ssa.IntrInterpInregP10 && kind < ssa.IntrLDSParamLoad:
		s.fail("%s cannot stand in the operand of %s", s.describe(v), s.describe(s.v))
	case op == ssa.MachineLanes && kind == ssa.IntrLDSParamLoad, op.Is(ssa.Floating|ssa.Reads|ssa.Writes) || op == ssa.Phi || op == ssa.LeaveLoop || op == ssa.WorkItemID:
		if s.f.Type(v) != ssa.I1 {
			s.copyStrictInput(v, parts)
		}
	default:
		for _, arg := range s.f.Args(v) {
			s.gatherStrict(r, arg)
		}
		r.nodes = append(r.nodes, v)
	}
}

func (s *Selector) setsInactive(v ssa.Value) bool {
	kind, ok := s.isIntrinsic(v)
	return ok && kind == ssa.IntrSetInactive
}

func (s *Selector) copyStrictInput(v ssa.Value, parts []mir.Operand) {
	copies := s.newVGPRs(len(parts))
	for i, o := range parts {
		s.add(isa.VMovB32, 1, s.part(copies, i), defined(o)).Traits = mir.Pinned
	}
	s.bind(v, copies)
}

func (s *Selector) selectStrict(active mir.Operand) {
	if kind, ok := s.isIntrinsic(s.v); ok && (kind == ssa.IntrStrictWWM || kind == ssa.IntrStrictWQM) {
		s.define(s.parts(s.arg(0))...)
		return
	}
	if !s.setsInactive(s.v) {
		s.selectInst(&s.f.Insts[s.v])
		return
	}
	parts := slices.Clone(s.parts(s.v))
	for i, other := range s.parts(s.arg(1)) {
		parts[i] = s.valu(isa.VCndmaskB32, defined(other), parts[i], active)
	}
	s.bind(s.v, parts...)
}

// numberStrict gives reserved registers to the VGPRs that the pinned copies from
// first on define, and to all that the code from inputs on defines.
func (s *Selector) numberStrict(r *strictRegion, first, inputs int, result []mir.Operand) {
	out := &s.Out
	code := slices.Clone(out.Insts[first:])
	out.Insts = out.Insts[:first]
	lastUse := map[mir.VReg]int{}
	for i := range code {
		for _, o := range out.Uses(&code[i]) {
			for m := 0; o.IsVirtual() && m < int(o.Size); m++ {
				lastUse[out.Member(o, m)] = i
			}
		}
	}
	for _, o := range result {
		lastUse[mir.VReg(o.N)] = len(code)
	}
	for i, in := range code {
		if first+i >= inputs || in.Traits&mir.Pinned != 0 {
			s.numberOperands(r, &in, func(v mir.VReg) bool { return lastUse[v] == i })
		}
		out.Insts = append(out.Insts, in)
	}
}

func (s *Selector) numberOperands(r *strictRegion, in *mir.Inst, dies func(mir.VReg) bool) {
	var tied mir.Operand
	var freed []isa.Reg
	for k, o := range s.Out.Uses(in) {
		if !s.inVector(o) || r.regs[s.Out.Member(o, 0)] == 0 {
			continue
		}
		use := mir.Phys(r.regs[s.Out.Member(o, 0)], 1)
		if o.Size > 1 || o.Constraint&mir.Tied != 0 {
			use = s.takeStrict(r, int(o.Size))
			for m := range int(o.Size) {
				if from := r.regs[s.Out.Member(o, m)]; from != 0 {
					s.add(isa.VMovB32, 1, s.part(use, m), mir.Phys(from, 1))
				}
			}
			if o.Constraint&mir.Tied != 0 {
				tied = use
			}
		}
		if v := mir.VReg(o.N); o.Size == 1 && dies(v) && !slices.Contains(freed, r.regs[v]) {
			freed = append(freed, r.regs[v])
		}
		use.Mods = o.Mods
		s.Out.Uses(in)[k] = use
	}
	for d, o := range s.Out.Defs(in) {
		if !s.inVector(o) {
			continue
		}
		def := tied
		if tied.Kind == mir.None {
			def = s.takeStrict(r, int(o.Size))
		}
		for m := range int(o.Size) {
			r.regs[s.Out.Member(o, m)] = def.Reg + isa.Reg(m)
		}
		if s.Out.Defs(in)[d] = def; in.Op == mir.Copy {
			in.Op = isa.VMovB32
		}
	}
	r.free = append(r.free, freed...)
}

func (s *Selector) takeStrict(r *strictRegion, size int) mir.Operand {
	if n := len(r.free); size == 1 && n > 0 {
		reg := r.free[n-1]
		r.free = r.free[:n-1]
		return mir.Phys(reg, 1)
	}
	if size > 1 {
		r.taken += r.taken & 1
	}
	r.taken += size
	last := s.wholeWaveReg(r.taken - 1)
	return mir.Phys(last.Reg-isa.Reg(size-1), size)
}
