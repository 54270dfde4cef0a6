package legal_test

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// This file runs legal code for one work-item. It is as unkind as the hardware
// may be: undefined bits are noise, and approximations err by up to 1 ulp.

const (
	kernargBase     = 1 << 40
	localAperture   = 0x10000
	privateAperture = 0x20000
)

type frame struct {
	*program
	ssa.Legal
	attrs      *ssa.Attrs
	values     []uint64
	tuples     map[ssa.Value][]uint32
	args, base uint64
}

// run calls a function with the given registers, and returns the dwords of its result.
func (p *program) run(s ssa.Symbol, slots map[ssa.Slot]uint32) []uint32 {
	code := p.funcs[s]
	f := frame{p, code, p.module.Symbols[s].Func.Attrs, make([]uint64, len(code.Insts)), map[ssa.Value][]uint32{}, p.stack, p.stack + 1<<12}
	p.stack += 1 << 14
	defer func() { p.stack = f.args }()
	for v, in := range code.Insts {
		if in.Op.Is(ssa.Floating) {
			f.values[v] = map[ssa.Op]uint64{
				ssa.Const: in.Aux, ssa.Addr: in.Aux, ssa.Undef: p.random.Uint64(), ssa.Param: uint64(slots[ssa.Slot(in.Aux)]),
				ssa.FrameAddr: f.base + in.Aux, ssa.StackArgAddr: f.args + in.Aux,
			}[in.Op] & build.Mask(size(in.Type))
		}
	}
	for from, block := ssa.Entry, ssa.Entry; ; {
		span, before := code.Blocks[block], slices.Clone(f.values)
		for v := span.First; v < span.End; v++ {
			switch in := &code.Insts[v]; {
			case in.Op.Is(ssa.Floating):
			case in.Op == ssa.Phi:
				f.values[v] = before[code.Arg(v, slices.Index(code.EdgesOf(v), from))]
			case in.Op == ssa.Return:
				return f.words(code.Args(v)...)
			case in.Op == ssa.Jump:
				from, block = block, code.EdgesOf(v)[0]
			case in.Op == ssa.Branch:
				from, block = block, code.EdgesOf(v)[1-f.values[code.Arg(v, 0)]]
			default:
				f.values[v] = f.execute(v, in) & build.Mask(size(in.Type))
			}
		}
	}
}

func size(t ssa.Type) int { return t.Bits() * t.Lanes() }

func (f *frame) words(values ...ssa.Value) (words []uint32) {
	for _, v := range values {
		switch n := size(f.Type(v)); {
		case n > 64:
			words = append(words, f.tuples[v]...)
		case n == 64:
			words = append(words, uint32(f.values[v]), uint32(f.values[v]>>32))
		default:
			words = append(words, uint32(f.values[v]))
		}
	}
	return words
}

func (f *frame) setWords(v ssa.Value, words []uint32) uint64 {
	f.tuples[v], words = words, append(slices.Clone(words), 0, 0)
	return uint64(words[0]) | uint64(words[1])<<32
}

func (f *frame) execute(v ssa.Value, in *ssa.Inst) uint64 {
	args := f.Args(v)
	var x [4]uint64
	for i, a := range args[:min(4, len(args))] {
		x[i] = f.values[a]
	}
	switch in.Op {
	case ssa.KernargPtr:
		return kernargBase
	case ssa.Aperture:
		return choose[uint64](ssa.AddrSpace(in.Aux) == ssa.Local, localAperture, privateAperture)
	case ssa.Bitcast, ssa.Trunc, ssa.ZExt, ssa.ReadFirstLane:
		return x[0]
	case ssa.Widen:
		return x[0] | f.random.Uint64()<<16
	case ssa.Select:
		return x[2-x[0]]
	case ssa.Extract:
		return uint64(f.words(args[0])[in.Aux])
	case ssa.Build:
		if in.Type.Bits() == 16 {
			return x[0] | x[1]<<16
		}
		return f.setWords(v, f.words(args...))
	case ssa.Load, ssa.Store, ssa.CmpXchg, ssa.AtomicRMW:
		return f.access(v, in, x)
	case ssa.MachineEffect: // a raw buffer load or store, whose resource starts with its address
		bytes, last := size(ssa.Type(in.Aux>>32))/8, args[len(args)-4:]
		addr := uint64(f.words(last[0])[0]) + f.values[last[1]]
		if ssa.Intrinsic(in.Aux) == ssa.IntrRawBufferStore {
			f.write(addr, bytes, f.words(args[0])...)
		}
		return f.setWords(v, f.read(addr, bytes))
	case ssa.Call:
		slots := map[ssa.Slot]uint32{}
		for i, slot := range f.Calls[in.Aux].ArgSlots {
			if slots[slot] = uint32(f.values[args[1+i]]); slot.Kind() == ssa.OnStack {
				f.write(privateAperture<<32+f.stack+uint64(slot.N()), 4, slots[slot])
			}
		}
		return f.setWords(v, f.run(ssa.Symbol(x[0]), slots))
	}
	t := f.Type(args[0])
	if !t.IsVector() {
		return f.compute(in, t, x)
	}
	lane := func(shift int) uint64 {
		const half = 0xffff
		return f.compute(in, t.Elem(), [4]uint64{x[0] >> shift & half, x[1] >> shift & half, x[2] >> shift & half}) & half
	}
	return lane(0) | lane(16)<<16
}

func choose[T any](cond bool, x, y T) T {
	if cond {
		return x
	}
	return y
}

func truth(cond bool) uint64 { return choose[uint64](cond, 1, 0) }

func (p *program) write(addr uint64, bytes int, words ...uint32) {
	for i := range bytes {
		p.memory[addr+uint64(i)] = byte(words[i/4] >> (i % 4 * 8))
	}
}

func (p *program) read(addr uint64, bytes int) []uint32 {
	words := make([]uint32, (bytes+3)/4)
	for i := range bytes {
		words[i/4] |= uint32(p.memory[addr+uint64(i)]) << (i % 4 * 8)
	}
	return words
}

func (f *frame) access(v ssa.Value, in *ssa.Inst, x [4]uint64) uint64 {
	a, addr := in.Access(), x[0]
	bytes, align, rules := int(a.Bytes), 1<<a.AlignLog2, f.caps.Global
	switch ssa.AddrSpace(a.Space) {
	case ssa.Local:
		addr, rules = addr+localAperture<<32, f.caps.Local
	case ssa.Private:
		addr, rules = addr+privateAperture<<32, f.caps.Private
	}
	if addr%uint64(align) != 0 || align < min(4, bytes) && !rules.Unaligned || bytes == 12 && !rules.Triples ||
		bytes > rules.MaxBytes && in.Flags&ssa.Invariant == 0 || rules.Natural && bytes > max(4, 2*align) {
		f.t.Fatalf("an access of %d bytes at %#x, aligned to %d\n%s", bytes, addr, align, f.text)
	}
	if in.Op == ssa.CmpXchg && f.meddler != nil {
		f.meddler()
	}
	old := f.setWords(v, f.read(addr, bytes))
	switch {
	case in.Op == ssa.Store:
		f.write(addr, bytes, f.words(f.Arg(v, 1))...)
	case in.Op == ssa.CmpXchg && old == x[1]:
		f.write(addr, bytes, f.words(f.Arg(v, 2))...)
	case in.Op == ssa.AtomicRMW && a.RMW == ssa.RMWAdd:
		f.write(addr, bytes, uint32(old+x[1]), uint32((old+x[1])>>32))
	case in.Op == ssa.AtomicRMW && a.RMW == ssa.RMWXchg:
		f.write(addr, bytes, f.words(f.Arg(v, 1))...)
	case in.Op == ssa.AtomicRMW:
		f.t.Fatalf("cannot run atomic %d\n%s", a.RMW, f.text)
	case a.Signed:
		return uint64(build.Signed(old, 8*bytes))
	}
	return old
}

func (f *frame) compute(in *ssa.Inst, t ssa.Type, args [4]uint64) uint64 {
	if t.IsFloat() || in.Op == ssa.FPExt {
		return f.computeFloat(in, choose(t == ssa.I32, ssa.F16, t), args)
	}
	n, x, y, z := t.Bits(), args[0], args[1], args[2]
	sx, sy, shift := build.Signed(x, n), build.Signed(y, n), y%uint64(n)
	switch in.Op {
	case ssa.Add:
		return x + y
	case ssa.Sub:
		return x - y
	case ssa.Mul:
		return x * y
	case ssa.And:
		return x & y
	case ssa.Or:
		return x | y
	case ssa.Xor:
		return x ^ y
	case ssa.Shl:
		return x << shift
	case ssa.LShr:
		return x >> shift
	case ssa.AShr:
		return uint64(sx >> shift)
	case ssa.SExt:
		return uint64(sx)
	case ssa.UMin, ssa.UMax:
		return choose((x < y) == (in.Op == ssa.UMin), x, y)
	case ssa.SMin, ssa.SMax:
		return choose((sx < sy) == (in.Op == ssa.SMin), x, y)
	case ssa.Abs:
		return uint64(max(sx, -sx))
	case ssa.FShr:
		return (x<<32 | y) >> (z % 32)
	case ssa.Ctpop:
		return uint64(bits.OnesCount64(x))
	case ssa.Ffbh:
		return uint64(choose(x == 0, -1, bits.LeadingZeros32(uint32(x))))
	case ssa.Ffbl:
		return uint64(choose(x == 0, -1, bits.TrailingZeros64(x)))
	case ssa.BitReverse:
		return uint64(bits.Reverse32(uint32(x)))
	case ssa.UMulHi:
		return x * y >> 32
	case ssa.SMulHi:
		return uint64(sx * sy >> 32)
	case ssa.UBfe:
		return x >> shift & build.Mask(int(z%32))
	case ssa.SBfe:
		return uint64(build.Signed(uint64(sx>>shift), int(z%32)))
	case ssa.Perm:
		from := func(i int) uint64 { return (x<<32 | y) >> (z >> (8 * i) & 0xff * 8) & 0xff << (8 * i) }
		return from(0) | from(1) | from(2) | from(3)
	case ssa.UAddSat:
		return min(x+y, math.MaxUint32)
	case ssa.USubSat:
		return x - min(x, y)
	case ssa.SAddSat, ssa.SSubSat:
		return uint64(max(math.MinInt32, min(math.MaxInt32, choose(in.Op == ssa.SAddSat, sx+sy, sx-sy))))
	case ssa.ICmp:
		return truth([]bool{x == y, x != y, x > y, x >= y, x < y, x <= y, sx > sy, sx >= sy, sx < sy, sx <= sy}[in.Pred()-ssa.EQ])
	case ssa.UIToFP:
		return encode(in.Type, float64(x))
	case ssa.SIToFP:
		return encode(in.Type, float64(sx))
	}
	f.t.Fatalf("cannot run %v\n%s", in.Op, f.text)
	return 0
}

// format returns the bits of a float type's fraction, and the bias of its exponent.
func format(t ssa.Type) (fraction, bias int) {
	fraction = map[ssa.Type]int{ssa.BF16: 7, ssa.F16: 10, ssa.F32: 23, ssa.F64: 52}[t]
	return fraction, 1<<(t.Bits()-fraction-2) - 1
}

func decode(t ssa.Type, x uint64) float64 {
	fraction, bias := format(t)
	m, e := x&build.Mask(fraction), int(x>>fraction)&(2*bias+1)
	value := math.Ldexp(float64(m|truth(e != 0)<<fraction), max(e, 1)-bias-fraction)
	if e == 2*bias+1 {
		value = choose(m == 0, math.Inf(1), math.NaN())
	}
	return choose(x>>(t.Bits()-1)&1 != 0, -value, value)
}

// encode rounds to the nearest float of type t.
func encode(t ssa.Type, x float64) uint64 {
	fraction, bias := format(t)
	sign, infinity := truth(math.Signbit(x))<<(t.Bits()-1), uint64(2*bias+1)<<fraction
	_, e := math.Frexp(x)
	switch e = max(e-1, 1-bias); {
	case math.IsNaN(x):
		return infinity | 1<<(fraction-1)
	case x == 0:
		return sign
	case math.IsInf(x, 0) || e > bias:
		return sign | infinity
	}
	return sign | (uint64(e+bias-1)<<fraction + uint64(math.RoundToEven(math.Ldexp(math.Abs(x), fraction-e))))
}

// encodeExact rounds x once.
func encodeExact(t ssa.Type, x *big.Float) uint64 {
	near, accuracy := x.Float64()
	if t != ssa.F64 && accuracy != big.Exact && math.Float64bits(near)&1 == 0 && !math.IsInf(near, 0) {
		near = math.Nextafter(near, math.Inf(-int(accuracy)))
	}
	return encode(t, near)
}

func fused(t ssa.Type, x, y, z float64) uint64 {
	near := math.FMA(x, y, z)
	if t == ssa.F64 || near == 0 || near-near != 0 {
		return encode(t, near)
	}
	exact := new(big.Float).SetPrec(1000).SetFloat64(x * y)
	return encodeExact(t, exact.Add(exact, big.NewFloat(z)))
}

func flushed(t ssa.Type, x uint64) uint64 {
	if t == ssa.F32 && x&0x7f800000 == 0 {
		return x & (1 << 31)
	}
	return x
}

func class(t ssa.Type, x uint64) uint64 {
	fraction, bias := format(t)
	value := math.Abs(decode(t, x))
	if math.IsNaN(value) {
		return 1 << (x >> (fraction - 1) & 1)
	}
	rank := truth(value > 0) + truth(value >= math.Ldexp(1, 1-bias)) + truth(math.IsInf(value, 0))
	return 1 << choose(x>>(t.Bits()-1) != 0, 5-rank, 6+rank)
}

var approximations = map[ssa.Op]func(float64) float64{
	ssa.Rcp: func(x float64) float64 { return 1 / x }, ssa.RcpIFlag: func(x float64) float64 { return 1 / x },
	ssa.Rsq: func(x float64) float64 { return 1 / math.Sqrt(x) }, ssa.HWSqrt: math.Sqrt, ssa.HWExp2: math.Exp2,
	ssa.HWLog2: func(x float64) float64 { return math.Log(x) / math.Ln2 },
	ssa.HWSin:  func(x float64) float64 { return math.Sin(2 * math.Pi * x) },
	ssa.HWCos:  func(x float64) float64 { return math.Cos(2 * math.Pi * x) },
}

var roundings = map[ssa.Op]func(float64) float64{
	ssa.Floor: math.Floor, ssa.Ceil: math.Ceil, ssa.FTrunc: math.Trunc, ssa.RoundEven: math.RoundToEven,
	ssa.Canonicalize: func(x float64) float64 { return x }, ssa.Fract: func(x float64) float64 { return x - math.Floor(x) },
}

func (f *frame) computeFloat(in *ssa.Inst, t ssa.Type, args [4]uint64) uint64 {
	sign := uint64(1) << (t.Bits() - 1)
	switch in.Op {
	case ssa.FNeg:
		return args[0] ^ sign
	case ssa.FAbs:
		return args[0] &^ sign
	case ssa.CopySign:
		return args[0]&^sign | args[1]&sign
	case ssa.IsFPClass:
		return truth(class(t, args[0])&args[1] != 0)
	case ssa.MinNum, ssa.MaxNum:
		if (class(t, args[0])|class(t, args[1]))&1 != 0 {
			return encode(t, math.NaN())
		}
	}
	approximate := approximations[in.Op]
	flush := func(t ssa.Type, x uint64) uint64 {
		return choose(f.attrs.FlushF32 || approximate != nil, flushed(t, x), x)
	}
	x, y, z := decode(t, flush(t, args[0])), decode(t, flush(t, args[1])), decode(t, flush(t, args[2]))
	mantissa, exponent := math.Frexp(x)
	result := x
	switch in.Op {
	case ssa.FAdd:
		result = x + y
	case ssa.FSub:
		result = x - y
	case ssa.FMul:
		result = x * y
	case ssa.FMulLegacy:
		result = choose(x == 0 || y == 0, 0, x*y)
	case ssa.FMA, ssa.DivFmas:
		return flush(t, fused(t, x, y, z))
	case ssa.FMad:
		result = decode(t, flushed(t, encode(t, x*y))) + z
	case ssa.MinNum, ssa.MaxNum:
		result = choose(math.IsNaN(x), y, choose(math.IsNaN(y), x, choose(in.Op == ssa.MinNum, min(x, y), max(x, y))))
	case ssa.FCmp:
		return truth(in.Pred()&choose(x == y, ssa.OEQ, choose(x > y, ssa.OGT, choose(x < y, ssa.OLT, ssa.UNO))) != 0)
	case ssa.Ldexp:
		result = math.Ldexp(x, int(int32(args[1])))
	case ssa.FrexpMant:
		result = mantissa
	case ssa.FrexpExp:
		return uint64(exponent)
	case ssa.FPExt, ssa.FPTrunc:
		t = choose(in.Type == ssa.I32, ssa.F16, in.Type)
	case ssa.FPToUI, ssa.FPToUISat:
		return uint64(choose(x > 0, min(x, math.MaxUint32), 0))
	case ssa.FPToSI, ssa.FPToSISat:
		return uint64(int64(choose(math.IsNaN(x), 0, max(math.MinInt32, min(x, math.MaxInt32)))))
	case ssa.DivScale: // scales nothing, which is right for operands of middling size
	case ssa.DivScaleFlag:
		return 0
	case ssa.DivFixup:
		special := y == 0 || z == 0 || y-y != 0 || z-z != 0
		result = choose(special, z/y, math.Copysign(x, z/y))
	default:
		if approximate == nil {
			result = roundings[in.Op](x)
			break
		}
		// Rounding adds up to half an ulp to this. An f64 estimate is no better than an f32.
		// Division needs the reciprocal of a mantissa of all ones to be spared.
		result = approximate(x)
		if m, e := math.Frexp(result); t != ssa.F16 && result != 0 && math.Abs(m) > 0.5+0x1p-24 {
			result = math.Ldexp(m+(f.random.Float64()-0.5)*0x1p-24, e)
		}
	}
	return flush(t, encode(t, result))
}
