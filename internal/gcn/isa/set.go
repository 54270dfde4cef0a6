package isa

import (
	"cmp"
	"fmt"

	"github.com/wavec/wavec/internal/chip"
)

// Set is the instruction set of one chip and wave size.
type Set struct {
	variant  variants
	family   Family
	maskSize uint8 // in dwords
	xnack    bool  // has the xnack_mask register
}

// For returns the instruction set of c.
func For(c *chip.GCN) Set {
	s := Set{maskSize: uint8(c.WaveSize() / 32), xnack: c.Has(chip.XNACKSupport)}
	s.family, s.variant = classify(c)
	if s.family >= GFX11 && c.WaveSize() == 64 {
		s.variant <<= 1
	}
	return s
}

// classify tells the variants apart by one feature each.
func classify(c *chip.GCN) (Family, variants) {
	switch gen := c.Gen(); {
	case gen == chip.GFX6:
		return GFX6, g600
	case gen == chip.GFX7:
		return GFX7, g700
	case gen == chip.GFX8 && c.Has(chip.UnpackedD16VMEM):
		return GFX8, g803
	case gen == chip.GFX8:
		return GFX8, g810
	case gen >= chip.GFX12:
		return GFX12, g1200
	case gen == chip.GFX11 && c.Has(chip.SALUFloat):
		return GFX11, g1150
	case gen == chip.GFX11:
		return GFX11, g1100
	case c.Has(chip.GFX103Insts):
		return GFX10, g1030
	case c.Has(chip.GFX10AEncoding):
		return GFX10, g1013
	case gen == chip.GFX10 && c.Has(chip.Dot1):
		return GFX10, g1011
	case gen == chip.GFX10:
		return GFX10, g1010
	case c.Has(chip.GFX950Insts):
		return GFX942, g950
	case c.Has(chip.XF32Insts):
		return GFX942, g942
	case c.Has(chip.GFX940Insts):
		return GFX942, g94gen
	case c.Has(chip.GFX90AInsts):
		return GFX90A, g90a
	case c.Has(chip.MAI):
		return GFX9, g908
	case c.Has(chip.DLInsts):
		return GFX9, g906
	case c.Has(chip.FMAMix):
		return GFX9, g904
	case c.Has(chip.MadMix):
		return GFX9, g900
	}
	return GFX9, g9gen
}

// Family returns the family of encodings that s uses.
func (s Set) Family() Family { return s.family }

// MaskSize returns the size of a lane mask in dwords.
func (s Set) MaskSize() int { return int(s.maskSize) }

func (s Set) is(v variants) bool { return s.variant&v != 0 }

// alignsVectors reports whether tuples of VGPRs and AGPRs start at even registers.
func (s Set) alignsVectors() bool { return s.family == GFX90A || s.family == GFX942 }

func (s Set) row(op Op) *row {
	if op < NumOps {
		list := rows[op]
		for i := range list {
			if s.is(list[i].variants) {
				return &list[i]
			}
		}
	}
	return nil
}

// Has reports whether the chip has op.
func (s Set) Has(op Op) bool { return s.row(op) != nil }

// HasForm reports whether the chip has op in the given form.
func (s Set) HasForm(op Op, form Form) bool {
	if form == VOPD {
		return s.dualOpcode(op) >= 0
	}
	r := s.row(op)
	return r != nil && shapes[r.shape].forms>>form&1 != 0
}

// Name returns the chip's mnemonic for op, or "" if it lacks op.
func (s Set) Name(op Op) string {
	if r := s.row(op); r != nil {
		return r.mnemonic(op)
	}
	return ""
}

func (r *row) mnemonic(op Op) string { return cmp.Or(r.name, infos[op].Name) }

// Slots returns the operands of op on this chip, in its most general form, indexed by Dst0 to Src3.
// They can be narrower than those of Info, and a Mask has its size.
func (s Set) Slots(op Op) (slots [NumSlots]Slot) {
	if r := s.row(op); r != nil {
		for i := range slots {
			if slots[i] = shapes[r.shape].rule(i).Slot; slots[i].Type == Mask {
				slots[i].Size = s.maskSize
			}
		}
	}
	return slots
}

// Modifiers lists the modifiers that an operation takes: for a VALU operation, in Long form.
type Modifiers struct {
	Src   [4]Mods
	Flags Flags
	OpSel uint8
	Omod  bool
}

// Modifiers returns the modifiers that op takes on this chip.
func (s Set) Modifiers(op Op) (m Modifiers) {
	if r := s.row(op); r != nil {
		sh := &shapes[r.shape]
		m = Modifiers{Flags: sh.flags, OpSel: sh.opSel | sh.halves(), Omod: sh.has(takesOmod)}
		for i := range m.Src {
			m.Src[i] = sh.longMods(Src0+i, r.long.encoding())
		}
	}
	return m
}

// Error says why an instruction cannot be encoded.
type Error struct {
	Op     Op
	Slot   int // Dst0 to Src3, ImmSlot, or NoSlot if the fault lies elsewhere
	Reason string
}

// What Error.Slot holds if no operand is at fault.
const (
	NoSlot  = -1
	ImmSlot = NumSlots
)

func (e *Error) Error() string {
	if e.Slot < Dst0 || e.Slot > Src3 {
		return fmt.Sprintf("%v: %s", e.Op, e.Reason)
	}
	names := [NumSlots]string{"result", "second result", "source 0", "source 1", "source 2", "source 3"}
	return fmt.Sprintf("%v: %s: %s", e.Op, names[e.Slot], e.Reason)
}

// Operand returns the operand in a slot, Dst0 to Src3.
func (in *Inst) Operand(slot int) *Operand {
	if slot < Src0 {
		return &in.Dst[slot]
	}
	return &in.Src[slot-Src0]
}

// OperandSize returns how many registers in must have in a slot, given its flags, controls and saddr.
func (s Set) OperandSize(in *Inst, slot int) int {
	v := view{in: in}
	if !v.look(s, in.Op, in.Form) {
		return 0
	}
	return v.sizeOf(slot)
}
