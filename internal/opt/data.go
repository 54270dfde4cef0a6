package opt

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// These keep a short input from asking for all memory.
const (
	maxVarSize  = 1 << 30
	maxDataSize = 1 << 28 // of all variables whose bytes are spelled out
)

// Var is a variable to be emitted.
type Var struct {
	Symbol      ssa.Symbol
	Size, Align uint64
	Data        []byte  // Size bytes, or nil if all are zero
	Relocs      []Reloc // by offset
}

// Reloc says that the address of Symbol plus Addend goes into Size bytes, 4 or 8, at Offset.
type Reloc struct {
	Offset uint64
	Size   int
	Symbol ssa.Symbol
	Addend int64
}

// scalar is the value of a constant expression: bits, plus a symbol's address if it is relative.
type scalar struct {
	bits     uint64
	symbol   ssa.Symbol
	relative bool
	valid    bool
}

type flattener struct {
	*Plan
	init    *ssa.Body
	scalars []scalar
	out     Var
}

func (p *planner) flattenVars() error {
	fl, dataSize := flattener{Plan: p.Plan}, uint64(0)
	for i := range p.symbols {
		s, g := ssa.Symbol(i), &p.Module.Symbols[i]
		if g.Var == nil || !p.symbols[s].emitted || inLDS(g) {
			continue
		}
		fl.init, fl.out = &g.Var.Init, Var{Symbol: s, Size: p.varSize(s), Align: p.varAlign(s)}
		if !isBlank(fl.init.Insts[g.Var.Value].Op) {
			dataSize += fl.out.Size
		}
		switch {
		case g.Space == ssa.Private:
			return p.Module.Errorf(g.Pos, "variable %q is in the private address space", g.Name).WithRemedy("use an alloca")
		case fl.out.Size > maxVarSize:
			return p.Module.Errorf(g.Pos, "variable %q is larger than the limit of %d bytes", g.Name, maxVarSize).
				WithRemedy("pass a buffer of that size to the kernel")
		case dataSize > maxDataSize:
			return p.Module.Errorf(g.Pos, "variable %q takes the initialised data past the limit of %d bytes", g.Name, maxDataSize).
				WithRemedy("pass a buffer of that size to the kernel")
		case !fl.flatten(g.Var.Value):
			return p.Module.Errorf(g.Pos, "the initialiser of %q has an expression that no relocation can give", g.Name).
				WithRemedy("use numbers, and addresses in global memory plus offsets")
		}
		p.Vars = append(p.Vars, fl.out)
		p.symbols[s].index = int32(len(p.Vars))
	}
	return nil
}

func isBlank(op ssa.Op) bool { return op == ssa.Zero || op == ssa.Undef || op == ssa.Null }

func (fl *flattener) flatten(root ssa.Value) bool {
	type item struct {
		v      ssa.Value
		offset uint64
	}
	f := fl.init
	fl.scalars = scratch.Zeroed(fl.scalars, len(f.Insts))
	for v := 1; v < len(f.Insts); v++ {
		fl.scalars[v] = fl.evaluate(ssa.Value(v))
	}
	for work := []item{{root, 0}}; len(work) > 0; {
		at := work[len(work)-1]
		work = work[:len(work)-1]
		switch in := &f.Insts[at.v]; {
		case isBlank(in.Op):
		case in.Op == ssa.String:
			copy(fl.data()[at.offset:], fl.Module.Texts[in.Aux])
		case in.Op == ssa.Build && in.Type.Kind() == ssa.KindAggregate:
			for i, member := range f.Args(at.v) {
				_, offset := fl.Layout.Member(in.Type, uint64(i))
				work = append(work, item{member, at.offset + offset})
			}
		case in.Op == ssa.Build:
			for i, lane := range f.Args(at.v) {
				if !fl.put(lane, 8*at.offset+uint64(i*fl.Layout.Bits(in.Type.Elem()))) {
					return false
				}
			}
		case in.Op == ssa.Bitcast:
			work = append(work, item{f.Arg(at.v, 0), at.offset})
		case !fl.put(at.v, 8*at.offset):
			return false
		}
	}
	slices.SortFunc(fl.out.Relocs, func(a, b Reloc) int { return cmp.Compare(a.Offset, b.Offset) })
	return true
}

func (fl *flattener) data() []byte {
	if fl.out.Data == nil {
		fl.out.Data = make([]byte, fl.out.Size)
	}
	return fl.out.Data
}

// put writes a scalar at an offset in bits.
func (fl *flattener) put(v ssa.Value, at uint64) bool {
	in, x := &fl.init.Insts[v], fl.scalars[v]
	switch bits := fl.Layout.Bits(in.Type); {
	case in.Op == ssa.WideConst:
		for i, word := range fl.init.Args(v) {
			fl.putBits(fl.init.Insts[word].Aux&build.Mask(bits-64*i), at+64*uint64(i))
		}
	case !x.valid || x.relative && bits != 32 && bits != 64:
		return false
	case x.relative:
		fl.data()
		fl.out.Relocs = append(fl.out.Relocs, Reloc{at / 8, bits / 8, x.symbol, build.Signed(x.bits, bits)})
	default:
		fl.putBits(x.bits, at)
	}
	return true
}

func (fl *flattener) putBits(bits, at uint64) {
	for bits != 0 {
		fl.data()[at/8] |= byte(bits << (at % 8))
		step := 8 - at%8
		bits, at = bits>>step, at+step
	}
}

func (fl *flattener) evaluate(v ssa.Value) scalar {
	f := fl.init
	in := &f.Insts[v]
	if in.Type.Kind() == ssa.KindAggregate || in.Type.IsVector() {
		return scalar{}
	}
	var x, y scalar
	if in.Count > 0 {
		x = fl.scalars[f.Arg(v, 0)]
	}
	if in.Count > 1 {
		y = fl.scalars[f.Arg(v, 1)]
	}
	switch in.Op {
	case ssa.Const, ssa.Null, ssa.Undef, ssa.Zero:
		return scalar{bits: in.Aux, valid: true}
	case ssa.Addr:
		return scalar{symbol: ssa.Symbol(in.Aux), relative: true, valid: !inLDS(&fl.Module.Symbols[in.Aux])}
	case ssa.GEP:
		offset, constant := gepOffset(fl.Layout, f, v, func(ssa.Value, uint64) {})
		x.bits, x.valid = x.bits+offset, x.valid && constant
	case ssa.Add, ssa.PtrAdd:
		if y.relative {
			x, y = y, x
		}
		x.bits, x.valid = x.bits+y.bits, x.valid && y.valid && !y.relative
	case ssa.Sub:
		x.valid = x.valid && y.valid && (!y.relative || x.relative && x.symbol == y.symbol)
		x.bits, x.relative = x.bits-y.bits, x.relative && !y.relative
	case ssa.AddrSpaceCast:
		x = castConstant(x, f.Type(f.Arg(v, 0)).Space(), in.Type.Space())
	case ssa.PtrToInt, ssa.IntToPtr, ssa.Bitcast, ssa.Trunc, ssa.ZExt:
		x.valid = x.valid && (!x.relative || fl.Layout.Bits(in.Type) <= fl.Layout.Bits(f.Type(f.Arg(v, 0))))
	default:
		return scalar{}
	}
	x.bits &= build.Mask(fl.Layout.Bits(in.Type))
	return x
}

// castConstant converts an address. The null of a segment is all ones.
func castConstant(x scalar, from, to ssa.AddrSpace) scalar {
	switch {
	case build.IsSegment(from):
		return scalar{valid: x.valid && !x.relative && !build.IsSegment(to) && x.bits == build.Mask(32)}
	case build.IsSegment(to) && x.bits == 0:
		return scalar{bits: build.Mask(32), valid: x.valid && !x.relative}
	case build.IsSegment(to):
		x.valid = x.valid && !x.relative
	}
	return x
}
