package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// shaderState is what selection keeps for graphics stages.
type shaderState struct {
	resultSlots []ssa.Slot
	// A shader that runs on into an epilog returns from a last block of its own.
	results         []mir.Operand
	returnWave      arrival
	returnsFrom     mir.BlockID
	returnsAtTheEnd bool
	bufferPointer   mir.Operand
}

// isIntrinsic reports whether v calls one of the intrinsics that have no Op of their own.
func (s *Selector) isIntrinsic(v ssa.Value) (ssa.Intrinsic, bool) {
	in := &s.f.Insts[v]
	return ssa.Intrinsic(in.Aux), in.Op == ssa.Machine || in.Op == ssa.MachineLanes || in.Op == ssa.MachineEffect
}

// shaderIntrinsic selects the intrinsics that concern which lanes run, and reports whether in is one.
func (s *Selector) shaderIntrinsic(in *ssa.Inst) bool {
	switch kind := ssa.Intrinsic(in.Aux); kind {
	case ssa.IntrWQM, ssa.IntrSoftwqm, ssa.IntrSetInactive:
		s.define(s.parts(s.arg(0))...)
	case ssa.IntrStrictWWM, ssa.IntrStrictWQM:
		s.strictMode(kind)
	case ssa.IntrWQMVote:
		s.define(s.salu(s.mask.wholeQuads, s.salu(s.mask.and, s.whole(s.arg(0)), s.exec())))
	case ssa.IntrPSLive, ssa.IntrLiveMask:
		s.define(s.liveLanes())
	case ssa.IntrInitExec, ssa.IntrInitExecFromInput:
		if !s.Conv.IsShader() {
			s.fail("%s is for shaders", s.describe(s.v))
		}
	case ssa.IntrImplicitBufferPtr:
		if s.bufferPointer.Kind == mir.None {
			s.fail("%s is for shaders under mesa3d", s.describe(s.v))
			break
		}
		s.define(s.bufferPointer)
	case ssa.IntrKill, ssa.IntrWQMDemote:
		s.fail("%s is for shaders, and cannot stand in a function that is not inlined", s.describe(s.v))
	default:
		return false
	}
	return true
}

// initExec sets the lanes with which a shader starts, if it says which.
func (s *Selector) initExec() {
	const countBits = 7 << 16 // the width of a thread count, as s_bfe_u32 takes it
	for v := range ssa.Value(len(s.f.Insts)) {
		switch kind, ok := s.isIntrinsic(v); {
		case !ok:
		case kind == ssa.IntrInitExec:
			s.v = v
			mask := s.whole(s.arg(0))
			if s.mask.size == 1 {
				mask = s.word(s.arg(0))
			}
			s.setExec(s.mask.mov, s.inSGPRs(mask))
		case kind == ssa.IntrInitExecFromInput:
			if s.v = v; !s.is(s.arg(0), ssa.Param) || !s.onScalarSide(s.arg(0)) {
				s.fail("the first operand of %s must be an inreg parameter", s.describe(v))
				return
			}
			count := s.salu(isa.SBfeU32, s.word(s.arg(0)), mir.Imm(s.immediate(1)&31|countBits))
			lanes := s.salu([...]isa.Op{isa.SBfmB32, isa.SBfmB64}[s.mask.size-1], count, zero)
			s.salu(isa.SCmpEqU32, count, mir.Imm(uint32(s.Chip.WaveSize())))
			s.setExec(s.mask.choose, s.maskOf(true), lanes)
		}
	}
}

// leaveShader selects a shader's return.
func (s *Selector) leaveShader() {
	s.results = s.results[:0]
	for i, v := range s.f.Args(s.v) {
		reg, class := slotRegister(s.resultSlots[i])
		if o := s.parts(v)[0]; o != undefined {
			s.results = append(s.results, s.inClass(o, class).In(reg))
		}
	}
	s.endLanes()
	if !s.HasEpilog {
		s.terminate(isa.SEndpgm)
		return
	}
	s.returnWave, s.returnsFrom, s.returnsAtTheEnd = s.jump(), s.current, true
}

// endShader adds the last blocks of a shader: the one for a wave that has no
// pixel left, and then the one from which it goes on into its epilog.
func (s *Selector) endShader() {
	const nullTarget, colourTarget = 9, 0
	if end := s.target(flow.End); end.wave != 0 {
		s.open(0)
		s.block().WavePreds = s.join(s.arrived(end.wave), false)
		// The hardware waits for a pixel shader's last export even so.
		if s.Conv == ssa.PixelShader && s.hasKills {
			s.setExec(s.mask.mov, s.maskOf(false))
			if s.has(chip.GFX11Insts) {
				s.pinned(isa.Exp, colourTarget).Flags = isa.Done
			} else {
				s.pinned(isa.Exp, nullTarget).Flags = isa.Done | isa.ValidMask
			}
		}
		s.terminate(isa.SEndpgm)
	}
	if s.returnsAtTheEnd {
		s.follow(s.returnWave, 0)
		s.takeLanes(s.returnsFrom)
		s.beginLanes()
		s.endLanes()
		s.terminate(mir.Return, s.results...)
	}
}
