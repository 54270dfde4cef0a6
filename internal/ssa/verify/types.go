package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

func (c *Verifier) typeError(v ssa.Value) error {
	in := &c.f.Insts[v]
	var name fmt.Stringer = in.Op
	if in.Op == ssa.Machine || in.Op == ssa.MachineLanes || in.Op == ssa.MachineEffect {
		name = ssa.Intrinsic(in.Aux)
	}
	const mostShown = 8
	var types []string
	for _, arg := range c.f.Args(v)[:min(in.Count, mostShown)] {
		types = append(types, c.m.TypeName(c.f.Type(arg)))
	}
	if in.Count > mostShown {
		types = append(types, "...")
	}
	return c.errorf(v, "%v cannot take (%s) and give %s%s", name, strings.Join(types, ", "), c.m.TypeName(in.Type), c.hint(in))
}

func (c *Verifier) hint(in *ssa.Inst) string {
	switch in.Op {
	case ssa.Return:
		if c.decl != nil {
			return ": the function returns " + c.m.TypeName(c.decl.Result.Type)
		}
	case ssa.Switch:
		return ": its cases must be distinct constants of the value's type"
	case ssa.GEP:
		return ": its indices must be integers that lead into " + c.m.TypeName(ssa.Type(in.Aux))
	case ssa.Shuffle:
		return ": its mask must name lanes of two vectors of one type"
	}
	if strings.Contains(string(signatureOf(in)), "#") {
		return fmt.Sprintf(": its result and operands are %q, where # marks a constant", signatureOf(in))
	}
	return ""
}

// allAre reports whether args are n values of type t.
func (c *Verifier) allAre(args []ssa.Value, n int, t ssa.Type) bool {
	for _, arg := range args {
		if c.f.Insts[arg].Type != t {
			return false
		}
	}
	return len(args) == n
}

func (c *Verifier) wellTyped(v ssa.Value) bool {
	in, args := &c.f.Insts[v], c.f.Args(v)
	t := in.Type
	var x, y ssa.Type // of the first operands
	if len(args) > 0 {
		if x = c.f.Type(args[0]); len(args) > 1 {
			y = c.f.Type(args[1])
		}
	}
	if c.legal && !keepsRuleInLegalForm(in.Op) {
		return c.legalTypes(in, args)
	}
	switch in.Op {
	case ssa.Const:
		return isPlain(t) && !t.IsVector() && (t.Kind() != ssa.KindInt || t.Bits() <= 64 && in.Aux>>t.Bits() == 0)
	case ssa.WideConst:
		return isScalar(t, ssa.KindInt) && c.allAre(args, (t.Bits()+63)/64, ssa.I64)
	case ssa.Zero, ssa.Undef, ssa.String:
		return t != ssa.Void
	case ssa.Null, ssa.Addr:
		return isScalar(t, ssa.KindPointer)
	case ssa.Param:
		return c.decl == nil || in.Aux < uint64(len(c.decl.Params)) && c.decl.Params[in.Aux].Type == t
	case ssa.Phi:
		return t != ssa.Void && c.allAre(args, len(args), t)
	case ssa.Return:
		return len(args) <= 1 && (c.decl == nil || x == c.decl.Result.Type)
	case ssa.Switch:
		return isScalar(x, ssa.KindInt) && c.allAre(args, len(args), x) && c.distinctConstants(args[1:])
	case ssa.Call:
		return isScalar(x, ssa.KindPointer) && c.fitsSite(in, args[1:])
	case ssa.InlineAsm:
		return c.fitsSite(in, args)
	case ssa.Unsupported:
		return true
	case ssa.ImageQuery:
		return len(args) == 1
	case ssa.Add, ssa.Sub, ssa.Mul, ssa.UDiv, ssa.SDiv, ssa.URem, ssa.SRem, ssa.Shl, ssa.LShr, ssa.AShr, ssa.And, ssa.Or,
		ssa.Xor, ssa.SMin, ssa.SMax, ssa.UMin, ssa.UMax, ssa.UAddSat, ssa.SAddSat, ssa.USubSat, ssa.SSubSat, ssa.UShlSat,
		ssa.SShlSat, ssa.UMulHi, ssa.SMulHi:
		return t.Kind() == ssa.KindInt && x == t && y == t && len(args) == 2
	case ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FDiv, ssa.FRem:
		return t.IsFloat() && x == t && y == t && len(args) == 2
	case ssa.ICmp, ssa.FCmp:
		float := in.Op == ssa.FCmp
		return isPlain(x) && x.IsFloat() == float && x == y && len(args) == 2 && t == x.WithElem(ssa.I1) && float == (in.Pred() < ssa.EQ)
	case ssa.Select:
		return (x == ssa.I1 || t.IsVector() && x == t.WithElem(ssa.I1)) && c.allAre(args[1:], 2, t)
	case ssa.Freeze, ssa.LeaveLoop:
		return c.allAre(args, 1, t)
	case ssa.Trunc, ssa.FPTrunc:
		return len(args) == 1 && widens(t, x, in.Op == ssa.FPTrunc)
	case ssa.ZExt, ssa.SExt, ssa.FPExt:
		return len(args) == 1 && widens(x, t, in.Op == ssa.FPExt)
	case ssa.Bitcast:
		return len(args) == 1 && sameSize(x, t)
	case ssa.Build, ssa.Extract, ssa.Insert:
		return c.members(in, args, x, y)
	case ssa.ExtractElement:
		return len(args) == 2 && x.IsVector() && x.Elem() == t && isScalar(y, ssa.KindInt)
	case ssa.InsertElement:
		return len(args) == 3 && t.IsVector() && x == t && y == t.Elem() && isScalar(c.f.Type(args[2]), ssa.KindInt)
	case ssa.Shuffle:
		return x.IsVector() && x == y && t.IsVector() && t.Elem() == x.Elem() && c.isMask(args[2:], t.Lanes(), 2*x.Lanes())
	case ssa.Reduce:
		if op := ssa.Op(in.Aux); op == ssa.FAdd || op == ssa.FMul {
			return len(args) == 2 && t.IsFloat() && x == t && y.IsVector() && y.Elem() == t
		}
		return len(args) == 1 && x.IsVector() && x.Elem() == t && t.Kind() != ssa.KindPointer && t.IsFloat() == (ssa.Op(in.Aux) >= ssa.FAdd)
	case ssa.GEP:
		return t.Kind() == ssa.KindPointer && (x == t || x == t.Elem()) && c.leadsInto(ssa.Type(in.Aux), args[1:], t)
	case ssa.Load:
		return len(args) == 1 && isScalar(x, ssa.KindPointer) && t != ssa.Void
	case ssa.Store:
		return len(args) == 2 && isScalar(x, ssa.KindPointer)
	case ssa.AtomicRMW:
		rmw := in.Access().RMW
		float := rmw >= ssa.RMWFAdd && rmw <= ssa.RMWFMinimum
		return len(args) == 2 && isScalar(x, ssa.KindPointer) && y == t &&
			(rmw == ssa.RMWXchg && isPlain(t) || float && t.IsFloat() || !float && isScalar(t, ssa.KindInt))
	case ssa.CmpXchg:
		return isScalar(x, ssa.KindPointer) && (isScalar(y, ssa.KindInt) || isScalar(y, ssa.KindPointer)) &&
			c.allAre(args[1:], 2, y) && c.isPair(t, y, ssa.I1)
	}
	if image, ok := in.Image(); ok {
		return c.fitsImage(image, t, args)
	}
	return c.matches(v, signatureOf(in)) && c.beyondSignature(in, x)
}

// beyondSignature checks what a Signature cannot say. x is the first operand's type.
func (c *Verifier) beyondSignature(in *ssa.Inst, x ssa.Type) bool {
	t := in.Type
	switch {
	case in.Op == ssa.BSwap:
		return t.Bits()%16 == 0
	case in.Op == ssa.UCmp, in.Op == ssa.SCmp:
		return t.Bits() >= 2
	case in.Op == ssa.Alloca:
		return !x.IsVector()
	case in.Op == ssa.Ballot:
		return t == ssa.I32 || t == ssa.I64
	case t.Kind() != ssa.KindAggregate:
		return true
	case in.Op == ssa.Frexp:
		fields := c.m.Aggregates[t.Index()].Fields
		return len(fields) == 2 && fields[1].Kind() == ssa.KindInt && c.isPair(t, x, x.WithElem(fields[1].Elem()))
	case in.Op == ssa.MachineLanes:
		return c.isPair(t, x, x)
	}
	return c.isPair(t, x, x.WithElem(ssa.I1))
}

func (c *Verifier) isPair(t, first, second ssa.Type) bool {
	return t.Kind() == ssa.KindAggregate && slices.Equal(c.m.Aggregates[t.Index()].Fields, []ssa.Type{first, second})
}

func widens(from, to ssa.Type, float bool) bool {
	kinds := from.Kind() == ssa.KindInt && to.Kind() == ssa.KindInt
	if float {
		kinds = from.IsFloat() && to.IsFloat()
	}
	return kinds && sameLanes(from, to) && from.Bits() < to.Bits()
}

func sameSize(x, y ssa.Type) bool {
	if x.Kind() == ssa.KindPointer || y.Kind() == ssa.KindPointer {
		return x.Elem() == y.Elem() && x.Lanes() == y.Lanes()
	}
	return isPlain(x) && isPlain(y) && x.Bits()*x.Lanes() == y.Bits()*y.Lanes()
}

// member returns the type of a vector's or an aggregate's member, or Void if there is none.
func (c *Verifier) member(t ssa.Type, i uint64) ssa.Type {
	switch {
	case t.IsVector() && i < uint64(t.Lanes()):
		return t.Elem()
	case t.Kind() == ssa.KindAggregate && i < c.m.Aggregates[t.Index()].Members():
		return c.m.Aggregates[t.Index()].Member(i)
	}
	return ssa.Void
}

func (c *Verifier) members(in *ssa.Inst, args []ssa.Value, x, y ssa.Type) bool {
	t := in.Type
	switch in.Op {
	case ssa.Extract:
		return len(args) == 1 && t != ssa.Void && c.member(x, in.Aux) == t
	case ssa.Insert:
		return len(args) == 2 && x == t && c.member(t, in.Aux) == y
	}
	for i, arg := range args {
		if c.member(t, uint64(i)) != c.f.Type(arg) {
			return false
		}
	}
	return (t.IsVector() || t.Kind() == ssa.KindAggregate) && c.member(t, uint64(len(args))) == ssa.Void
}

func (c *Verifier) isMask(mask []ssa.Value, lanes, limit int) bool {
	for _, lane := range mask {
		if in := &c.f.Insts[lane]; in.Op != ssa.Undef && (in.Op != ssa.Const || in.Aux >= uint64(limit)) {
			return false
		}
	}
	return c.allAre(mask, lanes, ssa.I32)
}

// leadsInto checks the indices of a GEP over elem that gives a result.
func (c *Verifier) leadsInto(elem ssa.Type, indices []ssa.Value, result ssa.Type) bool {
	for i, index := range indices {
		t := c.f.Type(index)
		switch {
		case t.Kind() != ssa.KindInt || t.IsVector() && !sameLanes(t, result):
			return false
		case i == 0:
		case elem.IsVector():
			elem = elem.Elem()
		case elem.Kind() != ssa.KindAggregate:
			return false
		case c.m.Aggregates[elem.Index()].Array:
			elem = c.m.Aggregates[elem.Index()].Fields[0]
		default:
			field, ok := c.f.Const(index)
			if elem = c.member(elem, field); !ok || elem == ssa.Void {
				return false
			}
		}
	}
	return true
}

func (c *Verifier) distinctConstants(values []ssa.Value) bool {
	c.cases = c.cases[:0]
	for _, v := range values {
		if x, ok := c.f.Const(v); ok {
			c.cases = append(c.cases, x)
		} else if c.f.Insts[v].Op != ssa.WideConst {
			return false
		}
	}
	slices.Sort(c.cases)
	return len(slices.Compact(c.cases)) == len(c.cases)
}

func (c *Verifier) fitsSite(in *ssa.Inst, args []ssa.Value) bool {
	if in.Aux >= uint64(len(c.f.Calls)) {
		return false
	}
	return slices.EqualFunc(args, c.f.Calls[in.Aux].Args, func(arg ssa.Value, p ssa.Parameter) bool { return c.f.Type(arg) == p.Type })
}

// keepsRuleInLegalForm reports whether op has the same operands before and after legalisation.
func keepsRuleInLegalForm(op ssa.Op) bool {
	switch op {
	case ssa.Const, ssa.Phi, ssa.Jump, ssa.Branch, ssa.Add, ssa.Sub, ssa.Mul, ssa.And, ssa.Or, ssa.Xor, ssa.SMin, ssa.SMax,
		ssa.UMin, ssa.UMax, ssa.UMulHi, ssa.SMulHi, ssa.ICmp, ssa.FCmp, ssa.Select, ssa.Trunc, ssa.ZExt, ssa.SExt,
		ssa.Bitcast, ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FMA, ssa.FMad, ssa.FNeg, ssa.FAbs, ssa.MinNum, ssa.MaxNum, ssa.LeaveLoop:
		return true
	}
	return false
}

// legalTypes checks that nothing is left which legalisation must remove.
func (c *Verifier) legalTypes(in *ssa.Inst, args []ssa.Value) bool {
	switch in.Op {
	case ssa.Switch, ssa.GEP, ssa.PtrAdd, ssa.AddrSpaceCast, ssa.Shuffle, ssa.Reduce, ssa.MemCopy, ssa.MemMove, ssa.MemSet,
		ssa.UDiv, ssa.SDiv, ssa.URem, ssa.SRem, ssa.FDiv, ssa.FRem:
		return false
	case ssa.Shl, ssa.LShr, ssa.AShr:
		return len(args) == 2 && c.f.Type(args[0]) == in.Type && c.f.Type(args[1]).Kind() == ssa.KindInt
	}
	return in.Op.Is(ssa.Floating) || in.Type.Kind() != ssa.KindPointer && in.Type.Kind() != ssa.KindAggregate
}
