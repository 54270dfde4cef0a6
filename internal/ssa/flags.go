package ssa

// Flags are the promises and demands that an instruction carries.
type Flags uint32

// The flags.
const (
	NUW Flags = 1 << iota
	NSW
	Exact
	Disjoint
	NonNeg
	InBounds

	NoNaNs
	NoInfs
	NoSignedZeros
	AllowReciprocal
	AllowContract
	ApproxFunc
	AllowReassoc
	Within1ULP // !fpmath allows an error of 1 ulp
	Within2ULP // of 2 ulp
	Within3ULP // of 2.5 ulp or more; each of the three implies those before it

	Volatile
	NonTemporal
	Invariant // no store can change the memory before this load
	WeakCmpXchg
	Tail
	NoFineGrained  // !amdgpu.no.fine.grained.memory, or the old unsafe-fp-atomics attribute
	NoRemoteMemory // !amdgpu.no.remote.memory
	IgnoreDenormal // !amdgpu.ignore.denormal.mode
	Unroll         // on a branch back to a loop's header: !llvm.loop asks to unroll it
	NoUnroll       // or not to
	UnrollBy2      // if it cannot be unrolled fully, it asks for twice as many copies of the body
	UnrollBy4      // or four times, or with both eight
	Kills          // only while selecting: a Branch that stands for a kill, or where that sends lanes
	Demotes        // such a Branch keeps its lanes as helpers

	FastMath  = NoNaNs | NoInfs | NoSignedZeros | AllowReciprocal | AllowContract | ApproxFunc | AllowReassoc
	LoopHints = Unroll | NoUnroll | UnrollBy2 | UnrollBy4
)

// UnrollCount returns how many copies of a loop's body the flags of its branch ask for.
func (f Flags) UnrollCount() int {
	if f&NoUnroll != 0 {
		return 1
	}
	return 1 << (f & (UnrollBy2 | UnrollBy4) / UnrollBy2)
}

// Pred is the Aux of a comparison. For floats its four low bits accept, in
// turn, equal, greater, less and unordered operands.
type Pred uint8

// The predicates, numbered as LLVM numbers them.
const (
	FFalse Pred = iota
	OEQ
	OGT
	OGE
	OLT
	OLE
	ONE
	ORD
	UNO
	FUEQ
	FUGT
	FUGE
	FULT
	FULE
	FUNE
	FTrue
)

// The integer predicates.
const (
	EQ Pred = iota + 32
	NE
	UGT
	UGE
	ULT
	ULE
	SGT
	SGE
	SLT
	SLE
)

// Inverse returns the predicate that holds exactly when p does not.
func (p Pred) Inverse() Pred {
	if p < EQ {
		return p ^ FTrue
	}
	return [...]Pred{NE, EQ, ULE, ULT, UGE, UGT, SLE, SLT, SGE, SGT}[p-EQ]
}

// Swapped returns the predicate for the operands in the other order.
func (p Pred) Swapped() Pred {
	if p < EQ {
		return p&^(OGT|OLT) | p&OGT<<1 | p&OLT>>1
	}
	return [...]Pred{EQ, NE, ULT, ULE, UGT, UGE, SLT, SLE, SGT, SGE}[p-EQ]
}

// Signed reports whether p orders integers as signed.
func (p Pred) Signed() bool { return p >= SGT }

// Ordering is an atomic ordering.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

// Scope is the set of threads with which an atomic operation synchronises.
type Scope uint8

// The scopes, narrowest first.
const (
	SingleThread Scope = iota
	Wavefront
	Workgroup
	Agent
	System
)

// RMW is the operation of an AtomicRMW.
type RMW uint8

// The read-modify-write operations.
const (
	RMWXchg RMW = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWFMaximum
	RMWFMinimum
	RMWUIncWrap
	RMWUDecWrap
	RMWUSubCond
	RMWUSubSat
)

// Access is the Aux of a memory operation or a fence.
type Access struct {
	AlignLog2 uint8
	Ordering  Ordering
	Failure   Ordering // of a CmpXchg that does not store
	Scope     Scope
	RMW       RMW
	OneSpace  bool // a "one-as" scope: orders its own address space only
	// Space and Bytes are set in legal form, where pointers are integers and a
	// load or store may move fewer bytes than its value has.
	Space  uint8
	Bytes  uint8
	Signed bool // a narrow load sign-extends
}

// Aux packs the access.
func (a Access) Aux() uint64 {
	aux := uint64(a.AlignLog2) | uint64(a.Ordering)<<8 | uint64(a.Failure)<<16 | uint64(a.Scope)<<24 |
		uint64(a.RMW)<<32 | uint64(a.Space)<<40 | uint64(a.Bytes)<<48
	if a.OneSpace {
		aux |= 1 << 56
	}
	if a.Signed {
		aux |= 1 << 57
	}
	return aux
}

// Access unpacks the Aux of a memory operation or a fence.
func (in *Inst) Access() Access {
	x := in.Aux
	return Access{
		AlignLog2: uint8(x), Ordering: Ordering(x >> 8), Failure: Ordering(x >> 16), Scope: Scope(x >> 24),
		RMW: RMW(x >> 32), Space: uint8(x >> 40), Bytes: uint8(x >> 48), OneSpace: x>>56&1 != 0, Signed: x>>57&1 != 0,
	}
}

// Pred returns a comparison's predicate.
func (in *Inst) Pred() Pred { return Pred(in.Aux) }
