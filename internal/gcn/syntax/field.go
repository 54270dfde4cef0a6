package syntax

import (
	"encoding/binary"

	"github.com/wavec/wavec/internal/gcn/scan"
)

// Field returns the bits that e gives an instruction which ends at end: the distance of a branch to a
// label in the same section, or a number for a literal.
func (t *Symbols) Field(e *scan.Expr, branch bool, end Address) (uint32, *scan.Error) {
	if !branch {
		n, err := t.Int(e)
		if err == nil && (n < -1<<31 || n >= 1<<32) {
			err = e.Place.Errorf("%d does not fit in a 32-bit literal", n)
		}
		return uint32(n), err
	}
	v, err := t.Eval(e)
	dwords := v.Number
	switch {
	case err != nil:
		return 0, err
	case v.Symbol == nil:
	case !v.Symbol.Defined():
		return 0, e.Place.Errorf("the label %.60q is not defined", v.Symbol.Written())
	case v.Symbol.Address.Section != end.Section || v.Spec != "" || v.From != nil:
		return 0, e.Place.Errorf("a branch must go to a label in its own section")
	case (v.Symbol.Address.Offset+v.Number-end.Offset)%4 != 0:
		return 0, e.Place.Errorf("the branch's target is not at a multiple of 4 bytes")
	default:
		dwords = (v.Symbol.Address.Offset + v.Number - end.Offset) / 4
	}
	if int64(int16(dwords)) != dwords {
		return 0, e.Place.Errorf("a branch cannot reach %d bytes: use s_getpc_b64 and s_setpc_b64", 4*dwords)
	}
	return uint32(dwords), nil
}

// Patch puts the result of Field into the instruction at the end of code.
func Patch(code []byte, branch bool, field uint32) {
	if last := code[len(code)-4:]; branch {
		binary.LittleEndian.PutUint16(last, uint16(field))
	} else {
		binary.LittleEndian.PutUint32(last, field)
	}
}
