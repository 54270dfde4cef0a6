package legal

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/ssa"
)

// Config is what the pass needs to know beyond a function's code.
type Config struct {
	Caps   Caps
	Module *ssa.Module
	Func   *ssa.Func // for its signature and attributes; its Body is not read

	// ArgOffsets holds, for a kernel, the place of each parameter in the kernarg segment.
	ArgOffsets []uint32
	// LDSAddress places a variable of the local or region space. It reports false if it cannot.
	LDSAddress func(ssa.Symbol) (addr uint32, ok bool)
	LDSSize    uint32
	// MaxID bounds the work-item IDs.
	MaxID [3]uint32
}

// Error is an instruction that cannot be made legal.
type Error struct {
	Pos ssa.Pos
	Msg string
}

func (e *Error) Error() string { return e.Msg }

// Caps is what a chip has, as far as it steers an expansion.
type Caps struct {
	WaveSize int
}

// CapsOf returns the capabilities of a GCN chip.
func CapsOf(c *chip.GCN) Caps { return Caps{WaveSize: c.WaveSize()} }
