package bitcode

import "github.com/wavec/wavec/internal/ssa"

// The operations, as bitcode numbers them.
var (
	integerOps = [...]ssa.Op{
		ssa.Add, ssa.Sub, ssa.Mul, ssa.UDiv, ssa.SDiv, ssa.URem, ssa.SRem, ssa.Shl, ssa.LShr, ssa.AShr, ssa.And, ssa.Or, ssa.Xor,
	}
	floatOps = [...]ssa.Op{ssa.FAdd, ssa.FSub, ssa.FMul, ssa.UDiv, ssa.FDiv, ssa.URem, ssa.FRem}
	castOps  = [...]ssa.Op{
		ssa.Trunc, ssa.ZExt, ssa.SExt, ssa.FPToUI, ssa.FPToSI, ssa.UIToFP, ssa.SIToFP, ssa.FPTrunc, ssa.FPExt,
		ssa.PtrToInt, ssa.IntToPtr, ssa.Bitcast, ssa.AddrSpaceCast, ssa.PtrToInt,
	}
	rmwOps = [...]ssa.RMW{
		ssa.RMWXchg, ssa.RMWAdd, ssa.RMWSub, ssa.RMWAnd, ssa.RMWNand, ssa.RMWOr, ssa.RMWXor, ssa.RMWMax, ssa.RMWMin,
		ssa.RMWUMax, ssa.RMWUMin, ssa.RMWFAdd, ssa.RMWFSub, ssa.RMWFMax, ssa.RMWFMin, ssa.RMWUIncWrap, ssa.RMWUDecWrap,
		ssa.RMWUSubCond, ssa.RMWUSubSat, ssa.RMWFMaximum, ssa.RMWFMinimum,
	}
)

func flagIf(bits uint64, flags ssa.Flags) ssa.Flags {
	if bits != 0 {
		return flags
	}
	return 0
}

// fastMath decodes flags that have the IR's order from bit 1 on. Bit 0 once meant them all.
func fastMath(bits uint64) ssa.Flags {
	return ssa.Flags(bits>>1)*ssa.NoNaNs&ssa.FastMath | flagIf(bits&1, ssa.FastMath)
}

func wrapFlags(bits uint64) ssa.Flags { return flagIf(bits&1, ssa.NUW) | flagIf(bits&2, ssa.NSW) }

func gepFlags(bits uint64) ssa.Flags { return flagIf(bits&1, ssa.InBounds) | flagIf(bits&4, ssa.NUW) }

func (f *File) binary(code, bits uint64, x, y ssa.Value) ssa.Value {
	t := f.Type(x)
	if t.IsFloat() {
		return f.Emit(*item(&f.stream, floatOps[:], code), t, fastMath(bits), 0, x, y)
	}
	op, flags := *item(&f.stream, integerOps[:], code), ssa.Flags(0)
	switch op {
	case ssa.Add, ssa.Sub, ssa.Mul, ssa.Shl:
		flags = wrapFlags(bits)
	case ssa.UDiv, ssa.SDiv, ssa.LShr, ssa.AShr:
		flags = flagIf(bits&1, ssa.Exact)
	case ssa.Or:
		flags = flagIf(bits&1, ssa.Disjoint)
	}
	return f.Emit(op, t, flags, 0, x, y)
}

func (f *File) cast(code, bits uint64, x ssa.Value, to ssa.Type) ssa.Value {
	op, flags := *item(&f.stream, castOps[:], code), ssa.Flags(0)
	switch op {
	case ssa.Trunc:
		flags = wrapFlags(bits)
	case ssa.ZExt, ssa.UIToFP:
		flags = flagIf(bits&1, ssa.NonNeg)
	case ssa.FPTrunc, ssa.FPExt:
		flags = fastMath(bits)
	}
	f.Sized(to)
	return f.Cast(op, flags, x, to)
}

func (f *File) compare(pred, bits uint64, x, y ssa.Value) ssa.Value {
	if pred <= uint64(ssa.FTrue) {
		return f.Compare(ssa.FCmp, fastMath(bits), ssa.Pred(pred), x, y)
	}
	if pred < uint64(ssa.EQ) || pred > uint64(ssa.SLE) {
		f.malformed("an unknown predicate")
	}
	return f.Compare(ssa.ICmp, 0, ssa.Pred(pred), x, y)
}
