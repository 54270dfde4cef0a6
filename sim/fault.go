package sim

import (
	"fmt"

	"github.com/wavec/wavec/sim/internal/fault"
)

// FaultKind is the rule that a kernel broke.
type FaultKind string

// The kinds of Fault.
const (
	// FaultInstruction is an instruction that cannot be decoded, is illegal, or is not emulated.
	FaultInstruction = FaultKind(fault.Instruction)
	// FaultWait is a register that is used or overwritten before the wait for its load.
	FaultWait = FaultKind(fault.Wait)
	// FaultHazard is a pair of instructions without the gap that the hardware needs between them.
	FaultHazard = FaultKind(fault.Hazard)
	// FaultReplay is a memory clause that overwrites its own inputs although XNACK may replay it.
	FaultReplay = FaultKind(fault.Replay)
	// FaultLimit is a register, LDS or scratch access beyond what the descriptor declares.
	FaultLimit = FaultKind(fault.Limit)
	// FaultAddress is an access to unmapped memory, or a store to read-only memory.
	FaultAddress = FaultKind(fault.Address)
	// FaultPoison is an undefined value in an address or a branch.
	FaultPoison = FaultKind(fault.Poison)
	// FaultBarrier is a barrier that cannot complete.
	FaultBarrier = FaultKind(fault.Barrier)
	// FaultRace is two waves at the same LDS with no barrier between them. See Dispatch.DetectRaces.
	FaultRace = FaultKind(fault.Race)
	// FaultSteps is a run past Dispatch.StepLimit.
	FaultSteps = FaultKind(fault.Steps)
	// FaultTrap is an s_trap or a halt.
	FaultTrap = FaultKind(fault.Trap)
)

// Fault is the error of a kernel that broke a rule of the hardware.
type Fault struct {
	Kind   FaultKind
	Kernel string
	// Group is the workgroup's ID, and Item the ID in it of the work-item at
	// fault. Where a whole wave is at fault, Item is its first.
	Group, Item Dim
	// PC is the instruction's address in the code object, as a disassembler shows it.
	PC uint64
	// Instruction is its text.
	Instruction string
	// Address is the memory address at fault, where there is one.
	Address uint64
	// Detail says what went wrong.
	Detail string
}

func (f *Fault) Error() string {
	return fmt.Sprintf("kernel %s, workgroup %v, work-item %v, at %#x `%s`: %s: %s",
		f.Kernel, f.Group, f.Item, f.PC, f.Instruction, f.Kind, f.Detail)
}

// UndefinedError reports that a buffer holds a value which the kernel never defined,
// such as the contents of a register that it did not write.
type UndefinedError struct {
	// Buffer names the buffer, and Offset is its first undefined byte.
	Buffer string
	Offset int
}

func (e *UndefinedError) Error() string {
	return fmt.Sprintf("the kernel stored an undefined value at byte %d of %s", e.Offset, e.Buffer)
}
