package verify

import (
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// signatureOf gives the types of the operations that need no rule of their own.
func signatureOf(in *ssa.Inst) ssa.Signature {
	switch in.Op {
	case ssa.Machine, ssa.MachineLanes, ssa.MachineEffect:
		if i := ssa.Intrinsic(in.Aux); i < ssa.NumIntrinsics && i.Op() == in.Op {
			return i.Signature()
		}
	case ssa.Jump, ssa.Unreachable, ssa.Fence, ssa.Trap, ssa.DebugTrap, ssa.Barrier, ssa.WaveBarrier:
		return "void"
	case ssa.Branch:
		return "void i1"
	case ssa.Abs, ssa.Ctpop, ssa.Ctlz, ssa.Cttz, ssa.BitReverse, ssa.BSwap:
		return "int =0"
	case ssa.FShl, ssa.FShr:
		return "int =0 =0 =0"
	case ssa.UCmp, ssa.SCmp:
		return "int ~int =1"
	case ssa.UAddOverflow, ssa.SAddOverflow, ssa.USubOverflow, ssa.SSubOverflow, ssa.UMulOverflow, ssa.SMulOverflow:
		return "pair int =1"
	case ssa.FNeg, ssa.FAbs, ssa.Floor, ssa.Ceil, ssa.FTrunc, ssa.RoundEven, ssa.Round, ssa.Sqrt, ssa.Exp, ssa.Exp2,
		ssa.Exp10, ssa.Log, ssa.Log2, ssa.Log10, ssa.Sin, ssa.Cos, ssa.Canonicalize, ssa.Rcp, ssa.RcpIFlag, ssa.Rsq,
		ssa.RsqClamp, ssa.HWSqrt, ssa.HWExp2, ssa.HWLog2, ssa.HWSin, ssa.HWCos, ssa.Fract, ssa.FrexpMant:
		return "fp =0"
	case ssa.CopySign, ssa.MinNum, ssa.MaxNum, ssa.Minimum, ssa.Maximum, ssa.MinimumNum, ssa.MaximumNum, ssa.Pow, ssa.FMulLegacy:
		return "fp =0 =0"
	case ssa.FMA, ssa.FMulAdd, ssa.FMad, ssa.DivFixup, ssa.FMed3:
		return "fp =0 =0 =0"
	case ssa.PowI:
		return "fp =0 int"
	case ssa.Ldexp:
		return "fp =0 ~int"
	case ssa.Frexp:
		return "pair fp"
	case ssa.IsFPClass:
		return "~i1 ~fp i32"
	case ssa.FPToUI, ssa.FPToSI, ssa.FPToUISat, ssa.FPToSISat, ssa.FrexpExp:
		return "int ~fp"
	case ssa.UIToFP, ssa.SIToFP:
		return "fp ~int"
	case ssa.PtrToInt:
		return "int ~ptr"
	case ssa.IntToPtr:
		return "ptr ~int"
	case ssa.AddrSpaceCast:
		return "ptr ~ptr"
	case ssa.PtrAdd, ssa.PtrMask:
		return "ptr =0 ~int"
	case ssa.Alloca:
		return "p5 int"
	case ssa.MemCopy, ssa.MemMove:
		return "void ~ptr ~ptr ~int"
	case ssa.MemSet:
		return "void ~ptr i8 ~int"
	case ssa.StackSave:
		return "p5"
	case ssa.StackRestore:
		return "void p5"
	case ssa.ReadCycleCounter, ssa.DispatchID:
		return "i64"
	case ssa.WorkItemID, ssa.WorkGroupID, ssa.GridSize, ssa.Aperture, ssa.WavefrontSize, ssa.GroupStaticSize:
		return "i32"
	case ssa.DispatchPtr, ssa.QueuePtr, ssa.KernargPtr:
		return "p4"
	case ssa.ImplicitArgPtr: // R600 has an address space for it
		return "ptr"
	case ssa.IsShared, ssa.IsPrivate:
		return "i1 p0"
	case ssa.DivScale:
		return "pair fp =1 #i1"
	case ssa.DivFmas:
		return "fp =0 =0 =0 i1"
	case ssa.TrigPreop:
		return "f64 f64 i32"
	case ssa.UBfe, ssa.SBfe:
		return "int =0 i32 i32"
	case ssa.Ffbh, ssa.Ffbl, ssa.SFfbh:
		return "i32 i32"
	case ssa.MulU24, ssa.MulI24, ssa.MbcntLo, ssa.MbcntHi, ssa.DSPermute, ssa.DSBpermute:
		return "i32 i32 i32"
	case ssa.Perm:
		return "i32 i32 i32 i32"
	case ssa.ReadFirstLane:
		return "any =0"
	case ssa.ReadLane:
		return "any =0 i32"
	case ssa.WriteLane:
		return "any =0 i32 =0"
	case ssa.Ballot:
		return "int ~i1"
	case ssa.InverseBallot:
		return "i1 ~int"
	case ssa.UpdateDPP:
		return "any =0 =0 #i32 #i32 #i32 #i1"
	case ssa.DSSwizzle:
		return "i32 i32 #i32"
	}
	return ""
}

// matches reports whether v has the signature.
func (c *Verifier) matches(v ssa.Value, signature ssa.Signature) bool {
	result, args := c.f.Type(v), c.f.Args(v)
	typeAt := func(place int) ssa.Type {
		switch {
		case place == 0:
			return result
		case place > len(args):
			return ssa.Void
		}
		return c.f.Type(args[place-1])
	}
	place := 0
	for rest := string(signature); rest != ""; place++ {
		var word string
		if word, rest, _ = strings.Cut(rest, " "); place > len(args) {
			return false
		}
		t := typeAt(place)
		var ok bool
		switch word[0] {
		case '=':
			ok = t == typeAt(int(word[1]-'0'))
		case '#':
			ok = c.f.Insts[args[place-1]].Op == ssa.Const && isA(t, word[1:])
		case '~':
			ok = isPlain(t) && sameLanes(t, result) && isA(t.Elem(), word[1:])
		default:
			ok = isA(t, word)
		}
		if !ok {
			return false
		}
	}
	return place == len(args)+1
}

func isA(t ssa.Type, word string) bool {
	switch word {
	case "int":
		return t.Kind() == ssa.KindInt
	case "fp":
		return t.IsFloat()
	case "ptr":
		return t.Kind() == ssa.KindPointer
	case "any":
		return isPlain(t)
	case "pair":
		return t.Kind() == ssa.KindAggregate
	case "void":
		return t == ssa.Void
	}
	lanes, word := leadingNumber(word)
	word = strings.TrimPrefix(word, "x")
	kind, word := ssa.KindBFloat, strings.TrimPrefix(word, "bf")
	if i := strings.IndexByte("if p", word[0]); i >= 0 {
		kind, word = ssa.KindInt+ssa.Kind(i), word[1:]
	}
	n, _ := leadingNumber(word)
	return t.Kind() == kind && t.Bits() == n && t == ssa.Vector(t.Elem(), lanes)
}

func leadingNumber(s string) (n int, rest string) {
	for ; s != "" && s[0] >= '0' && s[0] <= '9'; s = s[1:] {
		n = n*10 + int(s[0]-'0')
	}
	return n, s
}

// isPlain reports whether t is a scalar or a vector.
func isPlain(t ssa.Type) bool { return t.Kind() >= ssa.KindInt && t.Kind() <= ssa.KindPointer }

func sameLanes(x, y ssa.Type) bool { return x.WithElem(0) == y.WithElem(0) }

func isScalar(t ssa.Type, kind ssa.Kind) bool { return t.Kind() == kind && !t.IsVector() }
