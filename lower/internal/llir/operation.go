package llir

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"

	"github.com/wavec/wavec/internal/ssa"
)

// operation reads what may be an instruction or a constant expression, and gives 0 for anything else.
func (r *importer) operation(source any) ssa.Value {
	switch x := source.(type) {
	case *ir.InstAdd:
		return r.like(ssa.Add, flagsOf(x.OverflowFlags), x.X, x.Y)
	case *ir.InstSub:
		return r.like(ssa.Sub, flagsOf(x.OverflowFlags), x.X, x.Y)
	case *ir.InstMul:
		return r.like(ssa.Mul, flagsOf(x.OverflowFlags), x.X, x.Y)
	case *ir.InstShl:
		return r.like(ssa.Shl, flagsOf(x.OverflowFlags), x.X, x.Y)
	case *ir.InstUDiv:
		return r.like(ssa.UDiv, flagIf(x.Exact, ssa.Exact), x.X, x.Y)
	case *ir.InstSDiv:
		return r.like(ssa.SDiv, flagIf(x.Exact, ssa.Exact), x.X, x.Y)
	case *ir.InstLShr:
		return r.like(ssa.LShr, flagIf(x.Exact, ssa.Exact), x.X, x.Y)
	case *ir.InstAShr:
		return r.like(ssa.AShr, flagIf(x.Exact, ssa.Exact), x.X, x.Y)
	case *ir.InstURem:
		return r.like(ssa.URem, 0, x.X, x.Y)
	case *ir.InstSRem:
		return r.like(ssa.SRem, 0, x.X, x.Y)
	case *ir.InstAnd:
		return r.like(ssa.And, 0, x.X, x.Y)
	case *ir.InstOr:
		return r.like(ssa.Or, 0, x.X, x.Y)
	case *ir.InstXor:
		return r.like(ssa.Xor, 0, x.X, x.Y)
	case *ir.InstFAdd:
		return r.like(ssa.FAdd, flagsOf(x.FastMathFlags), x.X, x.Y)
	case *ir.InstFSub:
		return r.like(ssa.FSub, flagsOf(x.FastMathFlags), x.X, x.Y)
	case *ir.InstFMul:
		return r.like(ssa.FMul, flagsOf(x.FastMathFlags), x.X, x.Y)
	case *ir.InstFDiv:
		return r.like(ssa.FDiv, flagsOf(x.FastMathFlags), x.X, x.Y)
	case *ir.InstFRem:
		return r.like(ssa.FRem, flagsOf(x.FastMathFlags), x.X, x.Y)
	case *ir.InstFNeg:
		return r.like(ssa.FNeg, flagsOf(x.FastMathFlags), x.X)
	case *ir.InstTrunc:
		return r.cast(ssa.Trunc, x.From, x.To)
	case *ir.InstZExt:
		return r.cast(ssa.ZExt, x.From, x.To)
	case *ir.InstSExt:
		return r.cast(ssa.SExt, x.From, x.To)
	case *ir.InstFPTrunc:
		return r.cast(ssa.FPTrunc, x.From, x.To)
	case *ir.InstFPExt:
		return r.cast(ssa.FPExt, x.From, x.To)
	case *ir.InstFPToUI:
		return r.cast(ssa.FPToUI, x.From, x.To)
	case *ir.InstFPToSI:
		return r.cast(ssa.FPToSI, x.From, x.To)
	case *ir.InstUIToFP:
		return r.cast(ssa.UIToFP, x.From, x.To)
	case *ir.InstSIToFP:
		return r.cast(ssa.SIToFP, x.From, x.To)
	case *ir.InstPtrToInt:
		return r.cast(ssa.PtrToInt, x.From, x.To)
	case *ir.InstIntToPtr:
		return r.cast(ssa.IntToPtr, x.From, x.To)
	case *ir.InstBitCast:
		return r.cast(ssa.Bitcast, x.From, x.To)
	case *ir.InstAddrSpaceCast:
		return r.cast(ssa.AddrSpaceCast, x.From, x.To)
	case *ir.InstICmp:
		return r.compare(ssa.ICmp, 0, x.Pred.String(), x.X, x.Y)
	case *ir.InstFCmp:
		return r.compare(ssa.FCmp, flagsOf(x.FastMathFlags), x.Pred.String(), x.X, x.Y)
	case *ir.InstSelect:
		return r.like(ssa.Select, flagsOf(x.FastMathFlags), x.Cond, x.ValueTrue, x.ValueFalse)
	case *ir.InstGetElementPtr:
		return gep(r, x.InBounds, x.ElemType, x.Src, x.Indices)
	case *ir.InstExtractValue:
		return r.ExtractValue(r.value(x.X), r.path(x.Indices))
	case *ir.InstInsertValue:
		return r.InsertValue(r.value(x.X), r.value(x.Elem), r.path(x.Indices))
	case *ir.InstExtractElement:
		return r.ExtractElement(r.value(x.X), r.value(x.Index))
	case *ir.InstInsertElement:
		return r.like(ssa.InsertElement, 0, x.X, x.Elem, x.Index)
	case *ir.InstShuffleVector:
		return r.Shuffle(r.value(x.X), r.value(x.Y), r.value(x.Mask))
	case *constant.ExprAdd:
		return r.like(ssa.Add, flagsOf(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprSub:
		return r.like(ssa.Sub, flagsOf(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprMul:
		return r.like(ssa.Mul, flagsOf(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprShl:
		return r.like(ssa.Shl, flagsOf(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprUDiv:
		return r.like(ssa.UDiv, flagIf(x.Exact, ssa.Exact), x.X, x.Y)
	case *constant.ExprSDiv:
		return r.like(ssa.SDiv, flagIf(x.Exact, ssa.Exact), x.X, x.Y)
	case *constant.ExprLShr:
		return r.like(ssa.LShr, flagIf(x.Exact, ssa.Exact), x.X, x.Y)
	case *constant.ExprAShr:
		return r.like(ssa.AShr, flagIf(x.Exact, ssa.Exact), x.X, x.Y)
	case *constant.ExprURem:
		return r.like(ssa.URem, 0, x.X, x.Y)
	case *constant.ExprSRem:
		return r.like(ssa.SRem, 0, x.X, x.Y)
	case *constant.ExprAnd:
		return r.like(ssa.And, 0, x.X, x.Y)
	case *constant.ExprOr:
		return r.like(ssa.Or, 0, x.X, x.Y)
	case *constant.ExprXor:
		return r.like(ssa.Xor, 0, x.X, x.Y)
	case *constant.ExprFAdd:
		return r.like(ssa.FAdd, 0, x.X, x.Y)
	case *constant.ExprFSub:
		return r.like(ssa.FSub, 0, x.X, x.Y)
	case *constant.ExprFMul:
		return r.like(ssa.FMul, 0, x.X, x.Y)
	case *constant.ExprFDiv:
		return r.like(ssa.FDiv, 0, x.X, x.Y)
	case *constant.ExprFRem:
		return r.like(ssa.FRem, 0, x.X, x.Y)
	case *constant.ExprFNeg:
		return r.like(ssa.FNeg, 0, x.X)
	case *constant.ExprTrunc:
		return r.cast(ssa.Trunc, x.From, x.To)
	case *constant.ExprZExt:
		return r.cast(ssa.ZExt, x.From, x.To)
	case *constant.ExprSExt:
		return r.cast(ssa.SExt, x.From, x.To)
	case *constant.ExprFPTrunc:
		return r.cast(ssa.FPTrunc, x.From, x.To)
	case *constant.ExprFPExt:
		return r.cast(ssa.FPExt, x.From, x.To)
	case *constant.ExprFPToUI:
		return r.cast(ssa.FPToUI, x.From, x.To)
	case *constant.ExprFPToSI:
		return r.cast(ssa.FPToSI, x.From, x.To)
	case *constant.ExprUIToFP:
		return r.cast(ssa.UIToFP, x.From, x.To)
	case *constant.ExprSIToFP:
		return r.cast(ssa.SIToFP, x.From, x.To)
	case *constant.ExprPtrToInt:
		return r.cast(ssa.PtrToInt, x.From, x.To)
	case *constant.ExprIntToPtr:
		return r.cast(ssa.IntToPtr, x.From, x.To)
	case *constant.ExprBitCast:
		return r.cast(ssa.Bitcast, x.From, x.To)
	case *constant.ExprAddrSpaceCast:
		return r.cast(ssa.AddrSpaceCast, x.From, x.To)
	case *constant.ExprICmp:
		return r.compare(ssa.ICmp, 0, x.Pred.String(), x.X, x.Y)
	case *constant.ExprFCmp:
		return r.compare(ssa.FCmp, 0, x.Pred.String(), x.X, x.Y)
	case *constant.ExprSelect:
		return r.like(ssa.Select, 0, x.Cond, x.X, x.Y)
	case *constant.ExprGetElementPtr:
		return gep(r, x.InBounds, x.ElemType, x.Src, x.Indices)
	case *constant.ExprExtractValue:
		return r.ExtractValue(r.value(x.X), r.path(x.Indices))
	case *constant.ExprInsertValue:
		return r.InsertValue(r.value(x.X), r.value(x.Elem), r.path(x.Indices))
	case *constant.ExprExtractElement:
		return r.ExtractElement(r.value(x.X), r.value(x.Index))
	case *constant.ExprInsertElement:
		return r.like(ssa.InsertElement, 0, x.X, x.Elem, x.Index)
	case *constant.ExprShuffleVector:
		return r.Shuffle(r.value(x.X), r.value(x.Y), r.value(x.Mask))
	}
	return 0
}
