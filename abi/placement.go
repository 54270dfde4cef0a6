package abi

// A PlacementKind says how an input reaches a kernel.
type PlacementKind uint8

// The kinds of placement.
const (
	Preloaded PlacementKind = iota // the hardware puts it in a register
	InKernarg                      // it lies in the kernarg segment
	Known                          // it is a constant
)

// A Placement says where a kernel finds an input or an argument.
type Placement struct {
	Kind    PlacementKind
	Preload Preload // if Preloaded
	Offset  int     // if InKernarg: bytes from the start of the segment
	Value   uint64  // if Known: its bits
}

// FromPreload places an input in the register that receives p.
func FromPreload(p Preload) Placement { return Placement{Kind: Preloaded, Preload: p} }

// FromKernarg places an input or an argument at a byte offset in the kernarg segment.
func FromKernarg(offset int) Placement { return Placement{Kind: InKernarg, Offset: offset} }

// FromConstant makes an input or an argument the constant with these bits.
func FromConstant(bits uint64) Placement { return Placement{Kind: Known, Value: bits} }

// Size returns the size in bytes of the value that p delivers.
func (p Preload) Size() int { return 4 * int(preloads[p].dwords) }
