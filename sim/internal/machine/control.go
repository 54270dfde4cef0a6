package machine

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/inflight"
)

// bindControl returns the scalar instructions that do more than compute a value.
func (k *Kernel) bindControl(s *step, in *isa.Inst) action {
	if waits, ok := inflight.Waits(in, k.chip.Gen()); ok {
		return func(w *wave) {
			for _, wait := range waits {
				w.board.Wait(wait)
			}
		}
	}
	switch in.Op {
	case isa.SNop, isa.SClause, isa.SDelayAlu, isa.SWaitcntDepctr, isa.SSetprio, isa.SInstPrefetch, isa.SIcacheInv,
		isa.SIncperflevel, isa.SDecperflevel, isa.STtracedata, isa.STtracedataImm, isa.SVersion, isa.SWakeup, isa.SWaitEvent:
		return nothing
	case isa.SSleep, isa.SSleepVar:
		return func(w *wave) { w.yields = true }
	case isa.SEndpgm:
		return (*wave).end
	case isa.STrap:
		const debugTrap = 3 // which a queue without a debugger ignores
		if in.Imm == debugTrap {
			return nothing
		}
		return func(w *wave) { w.fail(fault.Trap, "the kernel traps") }
	case isa.SSethalt, isa.SSendmsghalt:
		return func(w *wave) { w.fail(fault.Trap, "the wave halts") }
	}
	for _, bind := range []func(*step, *isa.Inst) action{k.bindBranch, k.bindBarrier, k.bindMessage, k.bindHardwareRegister} {
		if run := bind(s, in); run != nil {
			return run
		}
	}
	return nil
}

func (k *Kernel) bindBranch(s *step, in *isa.Inst) action {
	after := s.address + s.Size
	var target *step
	jump := func(w *wave) {
		if target == nil {
			target = w.fetch(after + uint64(int64(int16(in.Imm))*4))
		}
		w.next = target
	}
	jumpIf := func(condition isa.Reg, want uint64) action {
		return func(w *wave) {
			if w.defined(isa.R(condition, 1), "condition of the branch") == want {
				jump(w)
			}
		}
	}
	switch in.Op {
	case isa.SBranch:
		return jump
	case isa.SCbranchScc0, isa.SCbranchScc1:
		return jumpIf(isa.SCC, bit(in.Op == isa.SCbranchScc1))
	case isa.SCbranchVccz, isa.SCbranchVccnz:
		return jumpIf(isa.VCCZ, bit(in.Op == isa.SCbranchVccz))
	case isa.SCbranchExecz, isa.SCbranchExecnz:
		return jumpIf(isa.ExecZ, bit(in.Op == isa.SCbranchExecz))
	case isa.SCbranchCdbgsys, isa.SCbranchCdbguser, isa.SCbranchCdbgsysOrUser, isa.SCbranchCdbgsysAndUser:
		return nothing // no debugger is attached
	case isa.SGetpcB64:
		return func(w *wave) { w.setScalar(in.Dst[0], value{bits: after}) }
	case isa.SCallB64:
		return func(w *wave) {
			w.setScalar(in.Dst[0], value{bits: after})
			jump(w)
		}
	case isa.SSetpcB64, isa.SSwappcB64:
		return func(w *wave) {
			to := w.defined(in.Src[0], "target of the jump")
			w.setScalar(in.Dst[0], value{bits: after})
			if in.Op == isa.SSwappcB64 { // a function may start where the shader ends
				w.next = w.stepAt(to)
			} else {
				w.next = w.fetch(to)
			}
		}
	}
	return nil
}

func (k *Kernel) bindMessage(s *step, in *isa.Inst) action {
	const deallocateVGPRs, doorbell, realTime = 3, 0x80, 0x83
	switch id := in.Imm & 0xff; {
	case in.Op == isa.SSendmsg && id == deallocateVGPRs && k.chip.Gen() >= chip.GFX11:
		return (*wave).undefineVectors
	case in.Op == isa.SSendmsg:
		return func(w *wave) {
			if s := w.shader; s != nil {
				m0 := w.scalars[isa.M0]
				s.Messages = append(s.Messages, [2]uint32{uint32(uint16(in.Imm)), m0.Bits &^ m0.Poison})
			}
			w.board.Issue(inflight.Message)
		}
	case (in.Op == isa.SSendmsgRtnB32 || in.Op == isa.SSendmsgRtnB64) && (id == doorbell || id == realTime):
		return func(w *wave) {
			w.setScalar(in.Dst[0], value{bits: w.clock() * bit(id == realTime)})
			w.issue(inflight.Message, in.Dst[0])
		}
	}
	return nil
}

// clock is every timer's value: one tick for each instruction of the launch.
func (w *wave) clock() uint64 {
	w.needOrder()
	return w.counts.Steps
}

// issue counts an operation that will write dst.
func (w *wave) issue(s inflight.Stream, dst isa.Operand) inflight.Ticket {
	t := w.board.Issue(s)
	w.board.Claim(dst, w.current.PC, t, inflight.Ticket{})
	return t
}

// The hardware registers of s_getreg and s_setreg.
const (
	hwMode          = 1
	hwStatus        = 2
	hwTrapStatus    = 3
	hwID            = 4
	hwApertures     = 15
	hwFlatScratchLo = 20
	hwFlatScratchHi = 21
	hwID1           = 23
	hwID2           = 24
	hwCycles        = 29
	hwCyclesHi      = 30
)

// indexing is the bit of MODE that turns VGPR indexing on.
const indexing alu.Mode = 1 << 27

func (k *Kernel) bindHardwareRegister(_ *step, in *isa.Inst) action {
	id, shift, width := in.Imm&63, uint8(in.Imm>>6&31), uint8(in.Imm>>11&31+1)
	setMode := func(mask, bits alu.Mode) action { return func(w *wave) { w.mode = w.mode&^mask | bits&mask } }
	switch in.Op {
	case isa.SRoundMode:
		return setMode(0x0f, alu.Mode(in.Imm))
	case isa.SDenormMode:
		return setMode(0xf0, alu.Mode(in.Imm)<<4)
	case isa.SSetGprIdxOff:
		return setMode(indexing, 0)
	case isa.SSetGprIdxOn, isa.SSetGprIdxIdx, isa.SSetGprIdxMode:
		return func(w *wave) {
			if in.Op != isa.SSetGprIdxMode {
				w.scalars[isa.M0].Insert(0, 8, w.scalar(in.Src[0]).dword(0))
			}
			if in.Op != isa.SSetGprIdxIdx {
				w.scalars[isa.M0].Insert(12, 4, word{Bits: uint32(in.Imm)})
			}
			w.mode |= indexing * alu.Mode(bit(in.Op == isa.SSetGprIdxOn))
		}
	case isa.SGetregB32:
		return func(w *wave) {
			w.setScalar(in.Dst[0], join(w.hardwareRegister(id).Extract(shift, width, false), word{}))
		}
	case isa.SSetregB32, isa.SSetregImm32B32:
		return func(w *wave) {
			x := w.hardwareRegister(id)
			x.Insert(shift, width, w.scalar(in.Src[0]).dword(0))
			w.setHardwareRegister(id, x)
		}
	}
	return nil
}

func (w *wave) hardwareRegister(id int32) word {
	switch gen := w.chip.Gen(); {
	case id == hwMode:
		return word{Bits: uint32(w.mode)}
	case id == hwID && gen < chip.GFX10, id == hwID1 && gen >= chip.GFX10:
		return word{Bits: uint32(w.index) & 15}
	case id == hwStatus, id == hwTrapStatus, id == hwID2 && gen >= chip.GFX10:
		return word{}
	case id == hwApertures && gen >= chip.GFX9:
		return word{Bits: SharedAperture>>48<<16 | PrivateAperture>>48}
	case (id == hwFlatScratchLo || id == hwFlatScratchHi) && gen >= chip.GFX10:
		return w.scalars[isa.FlatScratch+isa.Reg(id-hwFlatScratchLo)]
	case id == hwCycles && w.chip.Has(chip.ShaderCycles):
		return word{Bits: uint32(w.clock()) & (1<<20 - 1)}
	case (id == hwCycles || id == hwCyclesHi) && w.chip.Has(chip.ShaderCyclesHiLo):
		return value{bits: w.clock()}.dword(int(id - hwCycles))
	}
	w.fail(fault.Instruction, "the emulator does not implement hardware register %d", id)
	return word{}
}

func (w *wave) setHardwareRegister(id int32, x word) {
	switch {
	case id == hwMode && x.Poison != 0:
		w.fail(fault.Poison, "the new MODE is undefined")
	case id == hwMode:
		w.mode = alu.Mode(x.Bits)
	case id == hwTrapStatus: // no exception is ever recorded
	case id == hwFlatScratchLo || id == hwFlatScratchHi:
		w.scalars[isa.FlatScratch+isa.Reg(id-hwFlatScratchLo)] = x
	default:
		w.fail(fault.Instruction, "the emulator cannot write hardware register %d", id)
	}
}
