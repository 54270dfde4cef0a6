// Package code decodes instructions into the form that the emulator's checks share.
package code

import (
	"fmt"
	"slices"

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
	Shape         *alu.Shape // of a matrix operation

	set   isa.Set
	bytes []byte
}

// Decode reads the instruction at the start of bytes into in. After an error, which says
// that the chip has no such instruction, in still has its place and its text.
func (in *Inst) Decode(set isa.Set, bytes []byte, pc uint64) error {
	*in = Inst{PC: pc, set: set, bytes: bytes, Info: isa.Op(0).Info()}
	size, err := set.Decode(bytes, &in.Inst)
	if err != nil {
		in.Inst = isa.Inst{}
		return err
	}
	// What decodes may still be illegal: too much for the constant bus, or a misaligned tuple.
	if !set.Encodable(&in.Inst) {
		_, err = set.Append(nil, &in.Inst)
	}
	var reads, writes [8]isa.Operand
	operands := operandLists{reads[:0], writes[:0]}
	if in.Form == isa.VOPD {
		in.Second = new(isa.Inst)
		in.Inst, *in.Second = in.Halves()
		operands = operands.with(set, in.Second)
	}
	operands = operands.with(set, &in.Inst)
	all := slices.Concat(operands.reads, operands.writes)
	in.Reads, in.Writes = all[:len(operands.reads)], all[len(operands.reads):]
	if in.Info, in.Size = in.Op.Info(), uint64(size); in.Info.Has(isa.Matrix) {
		in.Shape = new(alu.ShapeOf(in.Info.Name, int(in.Dst[0].Size)))
	}
	return err
}

type operandLists struct{ reads, writes []isa.Operand }

func add(list []isa.Operand, wanted bool, operands ...isa.Operand) []isa.Operand {
	for _, o := range operands {
		if wanted && o.IsReg() && o.Reg != isa.Null {
			list = append(list, o)
		}
	}
	return list
}

func (l operandLists) with(set isa.Set, in *isa.Inst) operandLists {
	info, sources := in.Op.Info(), in.Src[:]
	if info.Format == isa.MIMG {
		sources = append(set.AppendAddresses(nil, in), sources[1:]...)
	}
	l.reads = add(l.reads, true, sources...)
	l.reads = add(l.reads, info.Has(isa.WritesSrc), in.Dst[0])
	l.reads = add(l.reads, info.Has(isa.ReadsVCC), isa.R(isa.VCC, set.MaskSize()))
	l.reads = add(l.reads, info.Has(isa.ReadsM0), isa.R(isa.M0, 1))
	l.writes = add(l.writes, true, in.Dst[:]...)
	l.writes = add(l.writes, info.Has(isa.WritesSrc), in.Src[0])
	l.writes = add(l.writes, info.Has(isa.WritesExec), isa.R(isa.Exec, set.MaskSize()))
	l.writes = add(l.writes, info.Has(isa.WritesM0), isa.R(isa.M0, 1))
	return l
}

// LoadsToLDS reports whether the instruction copies from memory to LDS.
func (in *Inst) LoadsToLDS() bool {
	return in.Flags&isa.LDS != 0 || in.Info.Format.IsFlat() && in.Info.Has(isa.ReadsM0)
}

// Text returns the instruction in assembly syntax.
func (in *Inst) Text() string {
	var whole isa.Inst
	if _, err := in.set.Decode(in.bytes, &whole); err != nil {
		return fmt.Sprintf("bytes % x", in.bytes[:min(len(in.bytes), 8)])
	}
	return string(in.set.AppendText(nil, &whole))
}
