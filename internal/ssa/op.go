package ssa

// Op is an operation. Unless its comment says otherwise, it takes the operands
// of the LLVM instruction or intrinsic of that name, and applies to vectors
// lane by lane.
type Op uint8

// The operations.
const (
	Invalid Op = iota

	// Floating instructions.

	Const        // Aux: the bits of a scalar of at most 64 bits, zero-extended
	WideConst    // an integer of over 64 bits; operands: i64 constants, lowest first
	Zero         // all zero bits, of a vector or an aggregate
	String       // in Var.Init only: an array of i8; Aux indexes Module.Texts
	Null         // the null pointer constant
	Undef        // and poison
	Param        // Aux: its index; in legal form its Slot
	Addr         // Aux: a Symbol; in legal form an i64, with a signed byte offset in the upper half of Aux
	FrameAddr    // legal form only; Aux: a byte offset into the function's fixed allocas
	StackArgAddr // legal form only; Aux: a byte offset into the incoming stack arguments

	// Control flow.

	Phi // one operand for each predecessor, which EdgesOf names
	Jump
	Branch // condition; targets: taken, not taken
	Switch // value, then case constants; targets: default, then cases
	Return // the result, if any; in legal form its dwords, for v0 on
	Unreachable
	LeaveLoop // only while selecting: its operand, as seen from outside that one's loop
	Call      // callee, then arguments; Aux indexes Body.Calls
	InlineAsm // arguments; Aux indexes Body.Calls
	// Unsupported is an unknown intrinsic or the like, which is an error only if
	// it survives to selection. Aux indexes Module.Texts, which says why.
	Unsupported

	// Integer arithmetic.

	Add
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	Shl
	LShr
	AShr
	And
	Or
	Xor
	SMin
	SMax
	UMin
	UMax
	Abs // one operand; the least integer gives itself
	FShl
	FShr
	Ctpop
	Ctlz // Aux: 1 if the result for zero is poison
	Cttz // likewise
	BitReverse
	BSwap
	UAddSat
	SAddSat
	USubSat
	SSubSat
	UShlSat
	SShlSat
	UAddOverflow
	SAddOverflow
	USubOverflow
	SSubOverflow
	UMulOverflow
	SMulOverflow
	UCmp
	SCmp
	UMulHi // the upper half of the product
	SMulHi
	ICmp // Aux: a Pred
	Select
	Freeze

	// Float arithmetic.

	FAdd
	FSub
	FMul
	FDiv
	FRem
	FNeg
	FAbs
	CopySign
	FMA
	FMulAdd
	FMad // a product and a sum, each rounded, with denormals flushed
	MinNum
	MaxNum
	Minimum
	Maximum
	MinimumNum
	MaximumNum
	Floor
	Ceil
	FTrunc
	RoundEven // also rint and nearbyint
	Round
	Sqrt
	Exp
	Exp2
	Exp10
	Log
	Log2
	Log10
	Sin
	Cos
	Pow
	PowI
	Ldexp
	Frexp
	Canonicalize
	IsFPClass // value, i32 mask in LLVM's and the hardware's order
	FCmp      // Aux: a Pred

	// Conversions.

	Trunc
	ZExt
	SExt
	FPTrunc
	FPExt
	FPToUI
	FPToSI
	FPToUISat
	FPToSISat
	UIToFP
	SIToFP
	PtrToInt
	IntToPtr
	Bitcast
	AddrSpaceCast
	Widen // legal form only: an i32 with the bits of an f16 in its lower half, and anything above

	// Vectors and aggregates.

	Build          // a vector or an aggregate from its members; in legal form also an i64 from two i32
	Extract        // Aux: the index of a member; in legal form also of an i64's half
	Insert         // whole, member; Aux: its index
	ExtractElement // vector, index
	InsertElement  // vector, element, index
	Shuffle        // two vectors, then an i32 constant or Undef for each lane
	Reduce         // vector, or start and vector for FAdd and FMul; Aux: the Op that combines lanes

	// Memory.

	Alloca // element count; Aux: the element Type, and log2 of the alignment in the upper half
	GEP    // pointer, indices; Aux: the source element Type
	PtrAdd // pointer, byte offset
	PtrMask
	Load      // pointer; Aux: an Access
	Store     // pointer, value; Aux: an Access
	AtomicRMW // pointer, value; Aux: an Access
	CmpXchg   // pointer, expected, new; Aux: an Access; in legal form it gives only the old value
	Fence     // Aux: an Access
	MemCopy   // to, from, length; Aux: log2 of the two alignments, a byte each
	MemMove   // likewise
	MemSet    // to, byte, length; Aux: log2 of the alignment
	StackSave
	StackRestore
	Trap
	DebugTrap
	ReadCycleCounter

	// Inputs.

	WorkItemID  // Aux: the axis
	WorkGroupID // Aux: the axis
	// GridSize is llvm.r600.read.{ngroups,global.size,local.size}; Aux: 3 times
	// which of those, plus the axis. That is its dword in the 36-byte argument prefix.
	GridSize
	ImageQuery // of a kernel's image or sampler parameter, on R600; Aux: what it asks
	DispatchPtr
	QueuePtr
	KernargPtr
	ImplicitArgPtr
	DispatchID
	Aperture // Aux: Local or Private; the upper half of flat addresses in that space
	IsShared
	IsPrivate
	WavefrontSize
	GroupStaticSize

	// The hardware's arithmetic, with the operands of the llvm.amdgcn intrinsic of that name.

	Rcp
	RcpIFlag
	Rsq
	RsqClamp
	HWSqrt
	HWExp2
	HWLog2
	HWSin
	HWCos
	Fract
	FrexpMant
	FrexpExp
	DivScale     // in legal form the three sources of the instruction, giving the scaled value
	DivScaleFlag // legal form only: the i1 of the DivScale that is its operand
	DivFmas
	DivFixup
	TrigPreop
	FMed3
	FMulLegacy
	UBfe
	SBfe
	Ffbh // leading zeros, or -1 for zero
	Ffbl // trailing zeros, or -1 for zero
	SFfbh
	MulU24
	MulI24
	Perm
	Machine // any other pure intrinsic that is one instruction; Aux: an Intrinsic

	// Lanes and waves.

	ReadFirstLane
	ReadLane
	WriteLane
	Ballot
	InverseBallot
	MbcntLo
	MbcntHi
	UpdateDPP // also mov.dpp, with an undefined old value
	DSSwizzle
	DSPermute
	DSBpermute
	Barrier
	WaveBarrier
	MachineLanes  // like Machine, but it depends on which lanes are active
	MachineEffect // like Machine, but it touches memory or other state

	NumOps
)

// What an ImageQuery asks.
const (
	ImageResource = iota // its number among the kernel's read-only images, write-only images or samplers
	ImageSize            // width, height and depth
	ImageFormat          // channel type and channel order
)
