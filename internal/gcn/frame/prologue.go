package frame

import (
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
)

// Prologue emits the code that comes before a function's body.
func (e *Emitter) Prologue() {
	if e.f.Kernel {
		e.kernelPrologue()
		return
	}
	sp, fp := one(mir.StackPointer), one(mir.FramePointer)
	oldFrame := mir.FramePointer
	if e.ownFrame {
		oldFrame = e.spareSGPR(&e.f.Insts[0])
		e.Move(oldFrame, fp)
		if align := int(e.f.Frame.Align); e.realigns() {
			e.add(isa.SAddI32, fp, sp, e.argBytes()+align-1)
			e.op(isa.SAndB32, fp, fp, e.scaled(-align))
		} else {
			e.add(isa.SAddI32, fp, sp, e.argBytes())
		}
	}
	e.wholeWave(e.save)
	e.eachSavedSGPR(oldFrame, func(r isa.Reg, slot int) { e.spillScalar(slot, one(r)) })
	e.eachSavedVector(e.save)
	if e.basePointer {
		e.Move(mir.ArgPointer, sp)
	}
	if e.f.Frame.Calls || e.f.Frame.Dynamic {
		e.add(isa.SAddI32, sp, fp, e.size)
	}
}

// Return emits the epilogue of a callable function and the jump back, for its instruction ret.
func (e *Emitter) Return(ret *mir.Inst) {
	if e.f.Kernel {
		return // a shader runs on into its epilog
	}
	sp, fp := one(mir.StackPointer), one(mir.FramePointer)
	if e.basePointer {
		e.Move(mir.StackPointer, one(mir.ArgPointer))
	} else if e.f.Frame.Calls || e.f.Frame.Dynamic {
		e.add(isa.SSubI32, sp, fp, e.argBytes())
	}
	oldFrame := mir.FramePointer
	if e.ownFrame {
		oldFrame = e.spareSGPR(ret)
	}
	e.eachSavedVector(e.load)
	e.eachSavedSGPR(oldFrame, e.reloadScalar)
	e.wholeWave(e.load)
	e.Move(mir.FramePointer, one(oldFrame))
	target := ReturnAddress
	if ret.Imm == mir.ToCallee {
		target = e.f.Uses(ret)[0].Reg
	}
	e.op(isa.SSetpcB64, isa.Operand{}, isa.R(target, 2))
}

// Call emits a call of the address in target.
func (e *Emitter) Call(target isa.Operand) {
	e.op(isa.SSwappcB64, isa.R(ReturnAddress, 2), target)
	e.Forget()
}

// add moves a stack pointer by so many bytes for each lane.
func (e *Emitter) add(op isa.Op, dst, src isa.Operand, bytes int) {
	if bytes == 0 {
		e.Move(dst.Reg, src)
	} else {
		e.op(op, dst, src, e.scaled(bytes))
	}
}

// spareSGPR returns an SGPR that means nothing to the caller at in, which is Entry or Return.
func (e *Emitter) spareSGPR(in *mir.Inst) isa.Reg {
	busy, reserved := CalleeSaved(e.chip, e.f.Gfx), Reserved(e.f, e.chip, true)
	busy.Union(&reserved)
	busy.Union(&e.Taken)
	for _, o := range e.f.Operands[in.First:][:uint32(in.NumDefs)+in.NumUses] {
		if o.Constraint&mir.Fixed != 0 {
			busy.AddRun(o.Reg, int(o.Size))
		}
	}
	r := regset.Below(isa.NumSGPRs).Without(busy.File(isa.SGPR0)).Lowest()
	e.Used.Add(r)
	return r
}

func (e *Emitter) save(r isa.Reg, offset int) { e.store(offset, one(r)) }

// wholeWave saves or restores all lanes of the VGPRs that the function writes regardless of exec.
func (e *Emitter) wholeWave(transfer func(r isa.Reg, offset int)) {
	regs := e.Taken.File(isa.VGPR0)
	if regs.Empty() {
		return
	}
	e.Used.AddRun(isa.VCC, e.set.MaskSize())
	e.maskOp(isa.SOrSaveexecB32, isa.SOrSaveexecB64, isa.VCC, isa.C(^uint64(0)>>(64-e.chip.WaveSize())))
	for offset := e.savesAt; !regs.Empty(); regs, offset = regs.Rest(), offset+dword {
		transfer(isa.VGPR0+regs.Lowest(), offset)
	}
	e.maskOp(isa.SMovB32, isa.SMovB64, isa.Exec, e.mask(isa.VCC))
}

func (e *Emitter) eachSavedVector(transfer func(r isa.Reg, offset int)) {
	offset := e.savesAt + dword*e.Taken.File(isa.VGPR0).Count()
	for _, first := range [...]isa.Reg{isa.VGPR0, isa.AGPR0} {
		for regs := e.savedVectors.File(first); !regs.Empty(); regs, offset = regs.Rest(), offset+dword {
			transfer(first+regs.Lowest(), offset)
		}
	}
}

// eachSavedSGPR visits the saved SGPRs and their slots. The caller's frame pointer waits in oldFrame while ours is in use.
func (e *Emitter) eachSavedSGPR(oldFrame isa.Reg, transfer func(r isa.Reg, slot int)) {
	for regs, slot := e.savedSGPRs, e.valueSlots; !regs.Empty(); regs, slot = regs.Rest(), slot+1 {
		r := regs.Lowest()
		if r == mir.FramePointer {
			r = oldFrame
		}
		transfer(r, slot)
	}
}
