package ssa

// Legal is a function in the form that instruction selection takes.
//
// Types. Values are i1, i32, i64, f32 and f64; f16 on chips with 16-bit
// instructions; V2I16 and V2F16 on chips with packed ones; and <N x i32> as a
// mere tuple of dwords, made by Build, loads, calls and machine intrinsics and
// taken apart by Extract. Pointers are i32 or i64, and narrow integers lie in
// an i32. No phi or select is of a vector. Bitcast joins types of equal size,
// and nothing else touches a tuple. An atomic sum may be of <2 x bfloat>.
//
// Operations. Each is one that the chip has for its type, or nearly:
//
//	i1     And Or Xor Select Phi; ZExt and SExt to i32
//	i16    Trunc from i32, for a Bitcast to f16 or a Build of V2I16 alone
//	i32    Add Sub Mul Shl LShr AShr And Or Xor, the minima and maxima, ICmp Select
//	       Abs FShr Ctpop Ffbh Ffbl SFfbh BitReverse UMulHi SMulHi UBfe SBfe
//	       MulU24 MulI24, and Perm and the saturating sums where the chip has them
//	i64    Add Sub Mul, shifts by an i32, ICmp Select, ZExt and SExt from i32,
//	       Build and Extract of halves
//	floats FAdd FSub FMul FMA FNeg FAbs CopySign MinNum MaxNum Floor Ceil FTrunc
//	       RoundEven Canonicalize IsFPClass FCmp Select, the hardware's arithmetic,
//	       FPExt and FPTrunc by one step; FMad of f32; Widen of f16; and of f32 and
//	       f64 Ldexp and the conversions to and from i32, saturating or not
//	packed Build, Bitcast to and from i32, and of the arithmetic that VOP3P has:
//	       Add Sub Mul, shifts, minima and maxima, FAdd FMul FMA FNeg Canonicalize
//
// Shifts take their amount modulo the width. MinNum and MaxNum are the
// instructions, so a signalling NaN has been quieted where that matters.
// Without 16-bit instructions, FPExt takes a half in the low bits of an i32,
// and FPTrunc gives one there, zero-extended. Lane operations move 32 bits, and
// Ballot gives the wave's size.
//
// Machine intrinsics and InlineAsm take and give vectors and wide integers as
// an i32 or a tuple, laid out as in memory; each member of a struct result
// starts a dword. The upper half of an intrinsic's Aux is the source Type of
// its result, or else of its first operand. If that is a pointer, bits 16 to 23
// hold its address space. A buffer intrinsic that stands for an atomic access
// through a pointer has its scope there too: see AtomicAt.
//
// Memory. A Load gives, and a Store takes, 1, 2, 4, 8, 12 or 16 bytes that one
// vector instruction can move at that alignment, in an i32 if fewer than 4.
// Only an Invariant load may be wider, 32 or 64 bytes, and in LDS 8 bytes at an
// alignment of 4, or 16 at 8, are left for the paired instructions. An address
// ends in the Add of its constant part, with NUW if that sum cannot wrap and
// NonNeg if the rest cannot be negative. Atomics are those that the chip has.
// A kernel's arguments are Invariant loads from KernargPtr. A variable in LDS
// is its address, a constant. What remains of Alloca is dynamic, and takes bytes.
//
// Control flow. There is no Switch, no unreachable block, no dead instruction,
// and no Branch whose targets are equal. Every block ends with a terminator.
type Legal struct {
	*Body
	FrameSize, FrameAlign uint32 // of the fixed allocas
	StackArgBytes         uint32 // that a callable function receives

	// A shader's inputs take so many registers, and ResultSlots places each operand of its Return.
	InputSGPRs, InputVGPRs int
	ResultSlots            []Slot
}

const atomicScopeShift = 28

// AtomicAt returns the bits of Aux that make a buffer intrinsic a monotonic access with a scope.
func AtomicAt(scope Scope) uint64 { return uint64(scope+1) << atomicScopeShift }

// AtomicScope returns the scope that AtomicAt gave a buffer intrinsic, if any.
func (in *Inst) AtomicScope() (Scope, bool) {
	n := Scope(in.Aux >> atomicScopeShift & 7)
	return n - 1, n != 0
}
