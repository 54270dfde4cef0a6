package isa

// Op is an ALU operation.
type Op uint8

// Units says which slots of a bundle an operation takes.
type Units uint8

// The ways to take slots.
const (
	NoUnit     Units = iota // the chip lacks the operation
	VectorUnit              // the slot of its destination's channel
	TransUnit               // the fifth slot
	AnyUnit                 // either, but the fifth only if the other is taken
	ThreeUnits              // X, Y and Z, and W if that is the destination, all with the same sources
	FourUnits               // X to W, all with the same sources
	Reduction               // X to W, each with sources of its own
)

// Traits are the properties of an operation.
type Traits uint8

// The traits.
const (
	FloatIn   Traits = 1 << iota // its sources take Neg, and Abs unless there are three
	FloatOut                     // its result takes Clamp and Omod
	Predicate                    // it can update the predicate or the active mask
	Kill
	LDS     // its sources are a byte address and data, and it has no destination but a channel
	Returns // it appends a value to the LDS output queue

	Float = FloatIn | FloatOut
)

type placement uint8

// Info describes an operation.
type Info struct {
	Name    string
	Sources uint8
	Traits  Traits

	placement        placement
	oldCode, newCode uint8 // before Evergreen, and from it on
}

// Info returns the description of op, which is empty for an invalid one. It must not be changed.
func (op Op) Info() *Info {
	if op >= NumOps {
		op = 0
	}
	return &infos[op]
}

// Has reports whether op has any of the traits in t.
func (op Op) Has(t Traits) bool { return op.Info().Traits&t != 0 }

func (op Op) String() string { return op.Info().Name }

// Chan is a channel of a register, and the slot of the unit that writes it.
type Chan uint8

// The channels, the slot of the transcendental unit, and what else a fetch or an export may select.
const (
	X Chan = iota
	Y
	Z
	W

	Trans    = 4
	NumSlots = 5

	SelectZero Chan = 4
	SelectOne  Chan = 5
	Masked     Chan = 7
)

// Sel says where a source comes from.
type Sel uint16

// The sources. GPR n is Sel(n).
const (
	KC0       Sel = 128 // plus 0 to 31: the constants of the clause's first lock
	KC1       Sel = 160
	Queue     Sel = 219 // the head of the LDS output queue
	QueuePop  Sel = 221 // the same, which is removed after the bundle
	WaveID    Sel = 231 // the wave's number within its shader engine
	EngineID  Sel = 233
	Zero      Sel = 248
	One       Sel = 249 // 1.0
	OneInt    Sel = 250
	MinusOne  Sel = 251 // the integer
	Half      Sel = 252
	Literal   Sel = 253 // Bundle.Literals[Chan]
	PV        Sel = 254 // the previous bundle's result in slot Chan
	PS        Sel = 255 // its result in the fifth slot
	Parameter Sel = 448 // plus 0 to 31: a pixel shader's attribute
)

// IsGPR reports whether s is a register.
func (s Sel) IsGPR() bool { return s < KC0 }

// IsCached reports whether s comes through the constant cache.
func (s Sel) IsCached() bool { return s >= KC0 && s < KC1+2*ConstantLine }

// IsConstant reports whether s is cached, inline or a literal.
func (s Sel) IsConstant() bool { return s.IsCached() || s >= Zero && s <= Literal }

// inlineBits has the values of the sources from Zero to Half.
var inlineBits = [...]uint32{0, 0x3f800000, 1, 0xffffffff, 0x3f000000}

// Inline returns the source that stands for bits without a literal.
func Inline(bits uint32) (Sel, bool) {
	for i, b := range inlineBits {
		if b == bits {
			return Zero + Sel(i), true
		}
	}
	return Literal, false
}

// Bits returns the value of an inline constant.
func (s Sel) Bits() (uint32, bool) {
	if s < Zero || s >= Literal {
		return 0, false
	}
	return inlineBits[s-Zero], true
}

// Src is a source of an ALU instruction.
type Src struct {
	Sel      Sel
	Chan     Chan
	Neg, Abs bool
	Rel      bool // AR.x is added to the register's number
}

// Pred chooses the lanes in which an instruction runs.
type Pred uint8

// The choices.
const (
	Always  Pred = 0
	IfClear Pred = 2
	IfSet   Pred = 3
)

// Swizzle is a bank swizzle: it says in which of three cycles each source is read.
type Swizzle uint8

// The swizzles of the vector slots, and of the fifth. The digits are the cycles of sources 0, 1 and 2.
const (
	Vec012 Swizzle = iota
	Vec021
	Vec120
	Vec102
	Vec201
	Vec210

	Scl210 Swizzle = 0
	Scl122 Swizzle = 1
	Scl212 Swizzle = 2
	Scl221 Swizzle = 3
)

// ALU is one ALU instruction. One with three sources always writes, and has no Abs, Omod or updates.
type ALU struct {
	Src     [3]Src
	Op      Op
	Dst     uint8
	Chan    Chan
	Write   bool // otherwise the result only reaches PV or PS
	Rel     bool // AR.x is added to Dst
	Clamp   bool
	Omod    uint8 // 1, 2 and 3 multiply by 2, 4 and 0.5
	Pred    Pred
	Swizzle Swizzle

	UpdateExec bool // lanes in which the predicate fails turn inactive after the clause
	UpdatePred bool
}

// Sources returns the sources that the operation reads.
func (in *ALU) Sources() []Src { return in.Src[:in.Op.Info().Sources] }

// Bundle is the ALU instructions that issue together. All read before any writes.
type Bundle struct {
	Slots    [NumSlots]ALU
	Literals [MaxLiterals]uint32
	// LiteralsAt is the offset of Literals[0] in the program's bytes. Append and Decode set it.
	LiteralsAt uint32
}

// NumLiterals returns one more than the highest index of a literal that is read.
func (b *Bundle) NumLiterals() (n int) {
	for i := range b.Slots {
		for _, src := range b.Slots[i].Sources() {
			if src.Sel == Literal {
				n = max(n, int(src.Chan)+1)
			}
		}
	}
	return n
}

// Words returns how many of a clause's MaxALUSlots the bundle takes.
func (b *Bundle) Words() int {
	n := (b.NumLiterals() + 1) / 2
	for i := range b.Slots {
		if b.Slots[i].Op != 0 {
			n++
		}
	}
	return n
}
