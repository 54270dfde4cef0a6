// Package regalloc gives machine code its registers, spill slots and stack frame. It is a stage of package emit, which
// is what programs call.
package regalloc

import (
	"errors"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/testhook"
)

// Options bound and steer the allocation of one function.
type Options struct {
	SGPRs    int          // the most numbered SGPRs, VCC and its like apart; 0 for all that the chip has
	VGPRs    int          // the most VGPRs and AGPRs, as chip.GCN.TotalVGPRs counts them; 0 for all
	Waves    int          // the occupancy beyond which saving registers gains nothing; 0 for the chip's highest
	Preloads abi.Preloads // a kernel's preloads that are on even if no value comes from them
	Switches testhook.Switches

	// ExpandAsm appends to out the instructions of inline assembly, given its results and then its sources.
	ExpandAsm func(out []isa.Inst, asm *mir.InlineAsm, operands []isa.Operand) ([]isa.Inst, error)
}

// A Report says what one function takes, without its callees.
type Report struct {
	SGPRs, VGPRs, AGPRs    int // one more than the highest register of each file
	VCC, FlatScratch       bool
	SGPRSpills, VGPRSpills int          // dwords
	FrameBytes             int          // of scratch for each lane, with incoming stack arguments and padding
	Preloads               abi.Preloads // of a kernel
}

// An Allocator keeps its storage from one function to the next. The zero value is ready for use.
type Allocator struct{}

// Allocate translates f, which it leaves unchanged, into p, whose storage it reuses.
func (a *Allocator) Allocate(p *code.Program, f *mir.Func, c *chip.GCN, opts *Options) (Report, error) {
	return Report{}, errors.New("regalloc: assignment is not built")
}
