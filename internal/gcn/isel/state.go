package isel

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// controlIntrinsic selects the intrinsics that read or change the state of the wave: timers, hardware
// registers, messages, waits, barriers and caches.
func (s *Selector) controlIntrinsic(id ssa.Intrinsic, op isa.Op) {
	var imm int32
	if id.Signature().Immediate(0) {
		imm = int32(uint16(s.immediate(0)))
	}
	switch id {
	case ssa.IntrSchedBarrier, ssa.IntrSchedGroupBarrier:
		s.pinned(code.Wait, 0)
	case ssa.IntrIglpOpt: // advice for LLVM's scheduler
	case ssa.IntrLDSKernelID:
		s.fail("%s belongs to LLVM's own layout of LDS: give wavec the IR from before that", s.describe(s.v))
	case ssa.IntrEndpgm:
		s.fixedCode("s_endpgm")
	case ssa.IntrSGetpc:
		s.programCounter()
	case ssa.IntrWaveID:
		s.waveID()
	case ssa.IntrSSetreg:
		if value := s.word(s.arg(1)); value.IsConst() {
			s.pinned(isa.SSetregImm32B32, imm, value)
		} else {
			s.pinned(op, imm, s.inSGPRs(value))
		}
	case ssa.IntrSSendmsg, ssa.IntrSSendmsghalt:
		s.setM0(s.word(s.arg(1)))
		s.pinned(op, imm)
	case ssa.IntrSTtracedata:
		s.setM0(s.word(s.arg(0)))
		s.pinned(op, 0)
	case ssa.IntrSWaitEventExportReady:
		const exportReady = 2 // which gfx11 waits for unless told otherwise
		s.pinned(op, exportReady*int32(b2i(s.has(chip.GFX12Insts))))
	case ssa.IntrSSleepVar:
		s.pinned(op, 0, s.inSGPRs(s.word(s.arg(0))))
	case ssa.IntrSBarrierSignal, ssa.IntrSBarrierSignalIsfirst:
		s.signalBarrier(op)
	default:
		if op.Info().Dst[0].Type == isa.NoType {
			s.pinned(op, imm)
			return
		}
		result := s.salu(op)
		s.last().Imm, s.last().Traits = imm, mir.Pinned
		s.define(result)
	}
}

// programCounter extends the sign of the 48 bits, where the hardware does not.
func (s *Selector) programCounter() {
	pc := s.split(s.salu(isa.SGetpcB64))
	if s.has(chip.GFX12Insts) {
		pc.hi = s.salu(isa.SSextI32I16, pc.hi)
	}
	s.define(pc.lo, pc.hi)
}

func (s *Selector) waveID() {
	const register, offset, width = 8, 25, 5
	if !s.has(chip.ArchitectedSGPRs) {
		s.lacks()
		return
	}
	s.define(s.field(ssa.UBfe, s.copyTo(mir.Phys(isa.TTMP(register), 1), mir.SGPR), offset, width))
}

func (s *Selector) signalBarrier(op isa.Op) {
	barrier := mir.Imm(s.immediate(0))
	if !s.set.IsInline(isa.I32, barrier.Bits()) {
		s.setM0(barrier)
		barrier = mir.Phys(isa.M0, 1)
	}
	if op == isa.SBarrierSignal {
		s.pinned(op, 0, barrier)
		return
	}
	// A workgroup of one wave has no barrier, and then SCC stays as it was.
	s.salu(isa.SCmpEqU32, zero, zero)
	s.pinned(op, 0, barrier)
	s.define(s.salu(s.mask.choose, s.maskOf(true), s.maskOf(false)))
}
