package isel

import (
	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// The trap numbers of the HSA trap handler.
const (
	abortTrap = 2
	debugTrap = 3
)

// waveControl selects barriers, traps and timers.
func (s *Selector) waveControl(in *ssa.Inst) {
	switch in.Op {
	case ssa.Barrier:
		s.barrier()
	case ssa.WaveBarrier:
		s.pinned(code.Wait, 0)
	case ssa.Trap:
		s.trap()
	case ssa.DebugTrap:
		if s.has(chip.TrapHandler) {
			s.pinned(isa.STrap, debugTrap)
		}
	case ssa.ReadCycleCounter:
		s.cycleCounter()
	}
}

func (s *Selector) barrier() {
	const workgroupBarrier = -1
	switch {
	case s.OneWave:
		s.pinned(code.Wait, 0)
	case s.set.Has(isa.SBarrierSignal):
		s.pinned(isa.SBarrierSignal, 0, allOnes)
		s.pinned(isa.SBarrierWait, workgroupBarrier)
	default:
		s.pinned(isa.SBarrier, 0)
	}
}

// trapNeedsQueue reports whether the trap handler cannot find the queue by itself.
func (s *Selector) trapNeedsQueue() bool { return s.has(chip.TrapHandler) && !s.has(chip.GFX9Insts) }

// simulatedTrap does the handler's work where s_trap does nothing in a
// privileged wave: it interrupts the host with the queue's doorbell and the
// abort bit, and halts for good.
const simulatedTrap = `s_trap 2
s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL)
s_waitcnt lgkmcnt(0)
s_and_b32 s0, s0, 0x3ff
s_or_b32 m0, s0, 0x400
s_sendmsg sendmsg(MSG_INTERRUPT)
s_sethalt 5
s_branch -2`

// trap never comes back, so its code need not spare any register.
func (s *Selector) trap() {
	switch {
	case !s.has(chip.TrapHandler):
		s.fixedCode("s_endpgm")
	case s.has(chip.PrivTrap2NopBug):
		s.fixedCode(simulatedTrap)
	case !s.trapNeedsQueue():
		s.pinned(isa.STrap, abortTrap)
	case s.Version < abi.V5:
		s.fixedCode("s_mov_b64 s[0:1], $0\ns_trap 2", s.inSGPRs(s.input(abi.QueuePtr)))
	default:
		s.fixedCode("s_mov_b64 s[0:1], $0\ns_trap 2", s.loadHidden(abi.HiddenQueuePtr))
	}
}

// fixedCode adds assembly text that the allocator does not look into.
func (s *Selector) fixedCode(text string, sources ...mir.Operand) {
	s.pinned(mir.Asm, int32(len(s.Out.Asms)), sources...)
	s.Out.Asms = append(s.Out.Asms, mir.InlineAsm{Text: text})
}

func (s *Selector) cycleCounter() {
	const cyclesLow, cyclesHigh, shortCounterBits = 29, 30, 20 // hardware registers
	read := func(id, size int) mir.Operand {
		value := s.salu(isa.SGetregB32)
		s.last().Imm, s.last().Traits = isa.Hwreg(id, 0, size), mir.Pinned
		return value
	}
	switch {
	case s.has(chip.ShaderCyclesHiLo):
		// If the upper half changed meanwhile, the lower has just wrapped.
		before, low, after := read(cyclesHigh, 32), read(cyclesLow, 32), read(cyclesHigh, 32)
		s.salu(isa.SCmpEqU32, before, after)
		s.define(s.salu(isa.SCselectB32, low, zero), after)
	case s.has(chip.ShaderCycles):
		s.define(read(cyclesLow, shortCounterBits), zero)
	default:
		s.define(s.salu(isa.SMemtime))
		s.last().Traits = mir.Pinned
	}
}
