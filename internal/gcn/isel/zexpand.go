package isel

import (
	"errors"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
)

// ExpandAsm appends the instructions of inline assembly.
func ExpandAsm(isa.Set, []isa.Inst, *mir.InlineAsm, []isa.Operand) ([]isa.Inst, error) {
	return nil, errors.New("not supported yet")
}
