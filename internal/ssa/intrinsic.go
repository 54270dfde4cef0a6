package ssa

import "strings"

// Intrinsic is the Aux of Machine, MachineLanes and MachineEffect: an
// llvm.amdgcn intrinsic that keeps LLVM's operands and result. The "ptr" forms
// of the buffer intrinsics are read as the forms that take a <4 x i32>.
type Intrinsic uint16

// IntrinsicNamed looks up a name with neither "llvm.amdgcn." nor type suffixes. It returns 0 if there is none.
func IntrinsicNamed(name string) Intrinsic {
	for i := Intrinsic(1); i < NumIntrinsics; i++ {
		if intrinsicTable[i].name == name && i.InLLVM() {
			return i
		}
	}
	return 0
}

// InLLVM reports whether IR can call i. Only the legaliser makes the others.
func (i Intrinsic) InLLVM() bool { return i != IntrCvtPkBf16F32 }

// Name returns what follows "llvm.amdgcn.", or for R600's what follows "llvm.".
func (i Intrinsic) Name() string { return intrinsicTable[i].name }

func (i Intrinsic) String() string {
	if i >= NumIntrinsics {
		return "unknown intrinsic"
	}
	if i >= IntrR600Cube {
		return "llvm." + i.Name()
	}
	return "llvm.amdgcn." + i.Name()
}

// Op returns Machine, MachineLanes or MachineEffect.
func (i Intrinsic) Op() Op { return intrinsicTable[i].op }

// OnlyReads reports whether a MachineEffect changes nothing, and so may go if its result is not used.
func (i Intrinsic) OnlyReads() bool {
	return i >= IntrImageSample && i <= IntrImageMSAALoadX || i == IntrImageBVHIntersectRay || i == IntrLiveMask || i == IntrLDSDirectLoad
}

// Signature returns the types that the intrinsic gives and takes.
func (i Intrinsic) Signature() Signature { return intrinsicTable[i].signature }

// Signature lists a result's type and then each operand's, with spaces between:
//
//	i32 f16 bf16 4xf32 p3 void   that type
//	int fp ptr                   a scalar or a vector of that kind
//	any                          any scalar or vector
//	pair                         a struct of two
//	=N                           the type at place N, the result's being 0
//	~T                           T for each lane of the result
//	#T                           T, and a constant
type Signature string

// Immediate reports whether an operand, counted from 0, must be a constant.
func (s Signature) Immediate(operand int) bool {
	place := -1
	for word := range strings.SplitSeq(string(s), " ") {
		if place == operand {
			return word[0] == '#'
		}
		place++
	}
	return false
}
