package legal

import "github.com/wavec/wavec/internal/ssa"

// lanewise computes an operation for each lane of its result. A scalar operand serves every lane.
func (p *Pass) lanewise(in *ssa.Inst, t ssa.Type, xs []val) val {
	shape := t
	if t.Kind() == ssa.KindAggregate && in.Op != ssa.Select {
		shape = xs[0].t
	}
	if !shape.IsVector() {
		return p.scalar(in, t, xs)
	}
	results, operands := p.temp(shape.Lanes()), p.temp(len(xs))
	for i := p.packedLanes(in, t, xs, results); i < len(results); i++ {
		for j, x := range xs {
			if operands[j] = x; x.t.IsVector() {
				operands[j] = p.member(x, i)
			}
		}
		results[i] = p.scalar(in, pick(t == shape, t.Elem(), t), operands)
	}
	if t == shape {
		return p.list(t, results...)
	}
	// Each lane gave a pair, and the result is a pair of vectors.
	return p.generate(t, func(half int) val {
		return p.generate(p.memberType(t, half), func(i int) val { return p.member(results[i], half) })
	})
}

// isPacked reports whether the lanes of a value of type t stay two to a dword.
func (p *Pass) isPacked(t ssa.Type) bool {
	return p.caps.Packed && t.IsVector() && t.Lanes() > 1 && (t.Elem() == ssa.F16 || t.Elem() == ssa.I16)
}

// packedLanes computes the lanes that it can two at a time, and returns how many.
// The lanes are still listed one by one: packing finds the dword that they came from.
func (p *Pass) packedLanes(in *ssa.Inst, t ssa.Type, xs, results []val) int {
	if in.Op == ssa.FPTrunc && p.caps.ToBFloat && t.Elem() == ssa.BF16 && xs[0].t.Elem() == ssa.F32 {
		for i := 0; i+1 < len(results); i += 2 {
			p.setPair(results[i:], ssa.BF16, p.roundToBFloats(p.member(xs[0], i), p.member(xs[0], i+1)))
		}
		return len(results) &^ 1
	}
	if !p.isPacked(t) {
		return 0
	}
	pair := ssa.Vector(t.Elem(), 2)
	switch in.Op {
	case ssa.Select:
		if xs[0].t.IsVector() {
			return 0
		}
		fallthrough
	case ssa.And, ssa.Or, ssa.Xor:
		pair = ssa.I32
	case ssa.Add, ssa.Sub, ssa.Mul, ssa.Shl, ssa.LShr, ssa.AShr, ssa.SMin, ssa.SMax, ssa.UMin, ssa.UMax,
		ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FMA, ssa.FMulAdd, ssa.FNeg, ssa.Canonicalize,
		ssa.MinNum, ssa.MaxNum, ssa.MinimumNum, ssa.MaximumNum:
	default:
		return 0
	}
	operands, done := p.temp(len(xs)), len(results)&^1
	for i := 0; i < done; i += 2 {
		for j, x := range xs {
			if operands[j] = x; x.t.IsVector() {
				word := p.pack(val{ssa.Vector(t.Elem(), 2), x.v + ssa.Value(i)})[0]
				operands[j] = p.reinterpret(word, pair)
			}
		}
		p.setPair(results[i:], t.Elem(), p.reinterpret(p.packedOp(in, pair, operands), ssa.I32))
	}
	return done
}

// setPair sets the first two lanes, of type t, to the halves of a dword.
func (p *Pass) setPair(lanes []val, t ssa.Type, word val) {
	words := []val{word}
	lanes[0], lanes[1] = p.unpack(t, words, 0), p.unpack(t, words, 16)
}

// reinterpret casts one register to another legal type.
func (p *Pass) reinterpret(x val, t ssa.Type) val {
	if x.t == t {
		return x
	}
	return p.op(ssa.Bitcast, t, x)
}

func (p *Pass) packedOp(in *ssa.Inst, t ssa.Type, xs []val) val {
	op := in.Op
	switch op {
	case ssa.MinNum, ssa.MaxNum, ssa.MinimumNum, ssa.MaximumNum:
		return p.floatExtreme(op, in.Flags, xs[0], xs[1])
	case ssa.FSub:
		op, xs[1] = ssa.FAdd, p.on(ssa.FNeg, xs[1])
	case ssa.FMulAdd:
		op = ssa.FMA
	}
	return p.emit(ssa.Inst{Op: op, Type: t, Flags: in.Flags & ssa.FastMath}, xs...)
}

// structural builds vectors and aggregates, or takes them apart.
func (p *Pass) structural(in *ssa.Inst, t ssa.Type) val {
	xs := p.args(in)
	switch in.Op {
	case ssa.Build:
		return p.list(t, xs...)
	case ssa.Extract:
		return p.member(xs[0], int(in.Aux))
	case ssa.Insert:
		return p.generate(t, func(i int) val { return pick(i == int(in.Aux), xs[1], p.member(xs[0], i)) })
	case ssa.ExtractElement:
		return p.extractElement(xs[0], p.resize(xs[1], ssa.I32, false))
	case ssa.InsertElement:
		index := p.resize(xs[2], ssa.I32, false)
		return p.generate(t, func(i int) val {
			return p.choose(p.icmp(ssa.EQ, index, p.word(i)), xs[1], p.member(xs[0], i))
		})
	case ssa.Shuffle:
		n := uint64(xs[0].t.Lanes())
		return p.generate(t, func(i int) val {
			if lane, ok := p.constantOf(xs[2+i]); ok && lane < 2*n {
				return p.member(xs[lane/n], int(lane%n))
			}
			return p.blank(t.Elem(), true)
		})
	}
	lanes, combine := p.members(xs[len(xs)-1]), ssa.Inst{Op: ssa.Op(in.Aux), Flags: in.Flags & ssa.FastMath}
	result := xs[0]
	if len(xs) == 1 {
		result, lanes = lanes[0], lanes[1:]
	}
	for _, lane := range lanes {
		result = p.scalar(&combine, t, []val{result, lane})
	}
	return result
}

// extractElement picks the dword or the lane by a tree of selects, and a narrow lane from its dword by a shift.
func (p *Pass) extractElement(x, index val) val {
	t, lanes := x.t.Elem(), p.members(x)
	if i, ok := p.constantOf(index); ok {
		return lanes[i%uint64(len(lanes))]
	}
	if size := t.Bits(); size == 8 || size == 16 {
		bit := p.mul(index, p.word(size))
		word := p.chooseByIndex(p.pack(x), p.shiftBy(ssa.LShr, bit, 5))
		return p.unpack(t, []val{p.on(ssa.LShr, word, bit)}, 0)
	}
	return p.chooseByIndex(lanes, index)
}

func (p *Pass) chooseByIndex(xs []val, index val) val {
	for bit := 1; len(xs) > 1; bit *= 2 {
		odd := p.icmp(ssa.NE, p.and(index, p.word(bit)), p.word(0))
		halved := p.temp((len(xs) + 1) / 2)
		for i := range halved {
			if halved[i] = xs[2*i]; 2*i+1 < len(xs) {
				halved[i] = p.choose(odd, xs[2*i+1], xs[2*i])
			}
		}
		xs = halved
	}
	return xs[0]
}
