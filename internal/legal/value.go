package legal

import (
	"slices"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// val is a value of any type but a pointer, which becomes an integer.
//
// An integer of at most 64 bits lies in an i1, an i32 or an i64, and a float
// that the chip lacks in an i32. The bits above the type's own hold anything,
// so sums need no masks, and what reads those bits extends first. The rest are
// lists, for which v indexes Pass.pool: a vector or an aggregate lists its
// members, and a wider integer its i32 limbs, lowest first.
type val struct {
	t ssa.Type
	v ssa.Value
}

// A function may grow to baseSize instructions, and maxGrowth more for each that it had, up to maxSize.
// Members of lists cost later passes nothing, so there may be membersPerInst times as many.
const (
	baseSize       = 1 << 19
	maxGrowth      = 64
	maxSize        = 1 << 24
	membersPerInst = 4
)

func isWide(t ssa.Type) bool { return t.Kind() == ssa.KindInt && t > ssa.I64 && !t.IsVector() }

func isComposite(t ssa.Type) bool { return t.IsVector() || t.Kind() == ssa.KindAggregate }

func isList(t ssa.Type) bool { return isComposite(t) || isWide(t) }

// dwords returns how many dwords hold so many bits.
func dwords(bits int) int { return (bits + 31) / 32 }

// plain returns the type that a val of the source type t has.
func (p *Pass) plain(t ssa.Type) ssa.Type {
	switch t.Kind() {
	case ssa.KindPointer:
		return t&^t.Elem() | ssa.Int(p.layout.PointerBits(t.Space()))
	case ssa.KindFloat:
		if t.Bits() > 64 {
			p.refuse("floats of %d bits are not supported", t.Bits())
		}
	}
	return t
}

// isSoft reports whether t is a float type for which the chip has no arithmetic.
func (p *Pass) isSoft(t ssa.Type) bool { return t == ssa.BF16 || t == ssa.F16 && !p.caps.Half }

// register returns the legal type that holds a scalar of type t.
func (p *Pass) register(t ssa.Type) ssa.Type {
	switch {
	case t.Kind() != ssa.KindInt:
		if p.isSoft(t) {
			return ssa.I32
		}
	case t > ssa.I1 && t <= ssa.I32:
		return ssa.I32
	case t > ssa.I32 && t <= ssa.I64:
		return ssa.I64
	}
	return t
}

func (p *Pass) checkSize() {
	if len(p.out.Insts)+len(p.phiParts) > p.sizeLimit {
		p.refuse("the function grows beyond %d instructions; work on wide vectors and integers in a loop", p.sizeLimit)
	}
}

// emit emits one legal instruction on the registers of xs. Its result has the type in.Type.
func (p *Pass) emit(in ssa.Inst, xs ...val) val {
	p.checkSize()
	if p.caps.BasicFloats {
		if x, ok := p.emulate(in.Op, xs); ok {
			return x
		}
	}
	t, operands := in.Type, p.operands[:0]
	for _, x := range xs {
		operands = append(operands, x.v)
	}
	in.Type, p.operands = p.register(t), operands
	return val{t, p.b.Emit(in, operands...)}
}

// op emits a legal operation that has no flags and no Aux.
func (p *Pass) op(op ssa.Op, t ssa.Type, xs ...val) val {
	return p.emit(ssa.Inst{Op: op, Type: t}, xs...)
}

// on emits a legal operation whose type is that of its first operand.
func (p *Pass) on(op ssa.Op, xs ...val) val { return p.op(op, xs[0].t, xs...) }

// def returns the instruction that gives the register x.
func (p *Pass) def(x val) *ssa.Inst { return &p.out.Insts[x.v] }

// operand returns operand i of the instruction that gives the register x.
func (p *Pass) operand(x val, i int) val {
	v := p.out.Arg(x.v, i)
	return val{p.out.Type(v), v}
}

func (p *Pass) isUndef(x val) bool { return !isList(x.t) && p.def(x).Op == ssa.Undef }

// temp returns n zero vals, which last until the next source instruction.
func (p *Pass) temp(n int) []val {
	xs := p.unsetTemp(n)
	clear(xs)
	return xs
}

// unsetTemp is temp for a caller that sets every val.
func (p *Pass) unsetTemp(n int) []val {
	start := len(p.temps)
	if max(n+start, len(p.pool)) > min(membersPerInst*p.sizeLimit, maxSize) {
		p.refuse("a value is too large to keep in registers")
	}
	p.temps = slices.Grow(p.temps, n)[:start+n]
	return p.temps[start : start+n : start+n]
}

// list returns the val of a list type.
func (p *Pass) list(t ssa.Type, members ...val) val {
	x := val{t, ssa.Value(len(p.pool))}
	p.pool = append(p.pool, members...)
	return x
}

// length returns how many members a list of type t has.
func (p *Pass) length(t ssa.Type) int {
	if isWide(t) {
		return dwords(t.Bits())
	}
	return int(min(p.layout.Members(t), maxSize+1))
}

// members returns the members of a list, which the caller must not change.
func (p *Pass) members(x val) []val { return p.pool[x.v:][:p.length(x.t)] }

// member returns member i of a list.
func (p *Pass) member(x val, i int) val { return p.pool[int(x.v)+i] }

// memberType returns the type of member i of a list of type t.
func (p *Pass) memberType(t ssa.Type, i int) ssa.Type {
	if isWide(t) {
		return ssa.I32
	}
	member, _ := p.layout.Member(t, uint64(i))
	return p.plain(member)
}

// generate returns the list of type t whose members f makes.
func (p *Pass) generate(t ssa.Type, f func(i int) val) val {
	members := p.unsetTemp(p.length(t))
	for i := range members {
		members[i] = f(i)
	}
	return p.list(t, members...)
}

// word returns an i32 constant.
func (p *Pass) word(c int) val {
	if uint(c) >= uint(len(p.smallWords)) {
		return val{ssa.I32, p.b.Const(ssa.I32, uint64(c))}
	}
	if p.smallWords[c] == 0 {
		p.smallWords[c] = p.b.Const(ssa.I32, uint64(c))
	}
	return val{ssa.I32, p.smallWords[c]}
}

// number returns an integer constant.
func (p *Pass) number(t ssa.Type, c int64) val {
	if isWide(t) {
		return p.generate(t, func(i int) val { return p.word(int(c >> (32 * i))) })
	}
	return p.bitPattern(t, uint64(c))
}

// bitPattern returns the constant, of a scalar type of at most 64 bits, that has the low bits of c.
func (p *Pass) bitPattern(t ssa.Type, c uint64) val {
	return val{t, p.b.Const(p.register(t), c&build.Mask(t.Bits()))}
}

// constantOf returns the bits of a scalar constant, if they fit 64.
func (p *Pass) constantOf(x val) (uint64, bool) {
	if isWide(x.t) {
		if p.width(x) > 64 {
			return 0, false
		}
		x = p.resize(x, ssa.I64, false)
	}
	c, ok := p.out.Const(x.v)
	return c & build.Mask(x.t.Bits()), ok
}

func (p *Pass) isZero(x val) bool {
	c, ok := p.constantOf(x)
	return ok && c == 0
}

// blank returns the value of type t that is all zero or all undefined.
func (p *Pass) blank(t ssa.Type, undefined bool) val {
	switch {
	case isList(t):
		return p.generate(t, func(i int) val { return p.blank(p.memberType(t, i), undefined) })
	case undefined:
		return p.op(ssa.Undef, t)
	}
	return p.bitPattern(t, 0)
}

func (p *Pass) zero(t ssa.Type) val { return p.blank(t, false) }

func (p *Pass) constant(in *ssa.Inst, t ssa.Type) val {
	switch {
	case in.Op == ssa.WideConst:
		return p.generate(t, func(i int) val {
			return p.word(int(p.src.Insts[p.src.Operands[int(in.First)+i/2]].Aux >> (i % 2 * 32)))
		})
	case in.Op != ssa.Const:
		return p.blank(t, in.Op == ssa.Undef)
	case isWide(t):
		return p.resize(p.bitPattern(ssa.I64, in.Aux), t, false)
	}
	return p.bitPattern(t, in.Aux)
}

func (p *Pass) freeze(x val) val {
	if isList(x.t) {
		return p.generate(x.t, func(i int) val { return p.freeze(p.member(x, i)) })
	}
	return p.on(ssa.Freeze, x)
}

// choose returns x if cond holds, and else y.
func (p *Pass) choose(cond, x, y val) val {
	if c, ok := p.constantOf(cond); ok {
		return [2]val{y, x}[c]
	}
	if isList(x.t) {
		return p.generate(x.t, func(i int) val { return p.choose(cond, p.member(x, i), p.member(y, i)) })
	}
	return p.op(ssa.Select, x.t, cond, x, y)
}

// pick returns x if a condition known at compile time holds, and else y.
func pick[T any](cond bool, x, y T) T {
	if cond {
		return x
	}
	return y
}
