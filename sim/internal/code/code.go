// Package code decodes instructions into the form that the emulator's checks share.
package code

import (
	"fmt"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
)

// Inst is an instruction at its place in a code object.
type Inst struct {
	isa.Inst
	Info *isa.Info
	// Second is the other operation of a dual instruction, whose first is Inst.
	Second   *isa.Inst
	PC, Size uint64
	// Reads and Writes are the registers that it names, and VCC, EXEC and M0 where it implies
	// them. EXEC is not among the Reads for being the mask of a vector instruction.
	Reads, Writes []isa.Operand
	Shape         alu.Shape // of a matrix operation

	set     isa.Set
	whole   isa.Inst
	unknown []byte
}

// Decode reads the instruction at the start of bytes. It returns one even with an error,
// which says that the chip has no such instruction.
func Decode(set isa.Set, bytes []byte, pc uint64) (*Inst, error) {
	in := &Inst{PC: pc, set: set, Info: isa.Op(0).Info()}
	size, err := set.Decode(bytes, &in.whole)
	if err != nil {
		in.unknown = bytes[:min(len(bytes), 8)]
		return in, err
	}
	in.Inst, in.Info, in.Size = in.whole, in.whole.Op.Info(), uint64(size)
	if in.Form == isa.VOPD {
		var second isa.Inst
		in.Inst, second = in.whole.Halves()
		in.Second = &second
		in.addOperands(in.Second)
	}
	in.addOperands(&in.Inst)
	if in.Info.Has(isa.Matrix) {
		in.Shape = alu.ShapeOf(in.Info.Name, int(in.Dst[0].Size))
	}
	// What decodes may still be illegal: too much for the constant bus, or a misaligned tuple.
	var buffer [32]byte
	_, err = set.Append(buffer[:0], &in.whole)
	return in, err
}

func (in *Inst) addOperands(part *isa.Inst) {
	add := func(list *[]isa.Operand, implied bool, operands ...isa.Operand) {
		for _, o := range operands {
			if implied && o.IsReg() && o.Reg != isa.Null {
				*list = append(*list, o)
			}
		}
	}
	info := part.Op.Info()
	sources := part.Src[:]
	if info.Format == isa.MIMG {
		sources = append(in.set.AppendAddresses(nil, part), sources[1:]...)
	}
	add(&in.Reads, true, sources...)
	add(&in.Reads, info.Has(isa.WritesSrc), part.Dst[0])
	add(&in.Reads, info.Has(isa.ReadsVCC), isa.R(isa.VCC, in.set.MaskSize()))
	add(&in.Reads, info.Has(isa.ReadsM0), isa.R(isa.M0, 1))
	add(&in.Writes, true, part.Dst[:]...)
	add(&in.Writes, info.Has(isa.WritesSrc), part.Src[0])
	add(&in.Writes, info.Has(isa.WritesExec), isa.R(isa.Exec, in.set.MaskSize()))
	add(&in.Writes, info.Has(isa.WritesM0), isa.R(isa.M0, 1))
}

// LoadsToLDS reports whether the instruction copies from memory to LDS.
func (in *Inst) LoadsToLDS() bool {
	return in.Flags&isa.LDS != 0 || in.Info.Format.IsFlat() && in.Info.Has(isa.ReadsM0)
}

// Text returns the instruction in assembly syntax.
func (in *Inst) Text() string {
	if in.unknown != nil {
		return fmt.Sprintf("bytes % x", in.unknown)
	}
	return string(in.set.AppendText(nil, &in.whole))
}
