package legal

import "github.com/wavec/wavec/internal/ssa"

// This file lays values out in dwords as memory holds them, for loads, stores and bit casts.

// toBits returns the integer that has the bits of a scalar.
func (p *Pass) toBits(x val) val {
	t := ssa.Int(x.t.Bits())
	switch {
	case !x.t.IsFloat() || p.isSoft(x.t):
		return val{t, x.v}
	case p.isUndef(x):
		return p.blank(t, true)
	case x.t != ssa.F16:
		return p.op(ssa.Bitcast, t, x)
	}
	if c, ok := p.constantOf(x); ok {
		return p.bitPattern(t, c)
	}
	if p.def(x).Op == ssa.Bitcast {
		if short := p.operand(x, 0); p.def(short).Op == ssa.Trunc && p.operand(short, 0).t == ssa.I32 {
			return val{t, p.operand(short, 0).v}
		}
	}
	return p.op(ssa.Widen, t, x)
}

// fromBits returns the scalar of type t that has the bits of the integer x.
func (p *Pass) fromBits(x val, t ssa.Type) val {
	switch {
	case !t.IsFloat() || p.isSoft(t):
		return val{t, x.v}
	case t != ssa.F16:
		return p.op(ssa.Bitcast, t, x)
	case p.def(x).Op == ssa.Widen:
		return p.operand(x, 0)
	}
	return p.op(ssa.Bitcast, t, p.lowHalf(x))
}

// lowHalf returns a true i16, which only a Bitcast or a Build may take.
func (p *Pass) lowHalf(x val) val { return val{ssa.I16, p.b.Op(ssa.Trunc, ssa.I16, x.v)} }

func (p *Pass) bitcast(x val, t ssa.Type) val {
	switch {
	case x.t == t:
		return x
	case !x.t.IsVector() && !t.IsVector():
		return p.fromBits(p.toBits(x), t)
	}
	return p.unpack(t, p.pack(x), 0)
}

// bitSize returns how many bits a value of type t takes.
func (p *Pass) bitSize(t ssa.Type) int {
	if t.Kind() == ssa.KindAggregate {
		return 8 * int(min(p.layout.StoreSize(t), 8*maxSize))
	}
	return p.layout.Bits(t)
}

// memberOffset returns the bit at which member i of a vector or an aggregate starts.
func (p *Pass) memberOffset(t ssa.Type, i int) int {
	if t.IsVector() {
		return i * t.Bits()
	}
	_, offset := p.layout.Member(t, uint64(i))
	return 8 * int(offset)
}

// unpack returns the value of type t that starts at a bit of words.
func (p *Pass) unpack(t ssa.Type, words []val, at int) val {
	if isComposite(t) {
		return p.generate(t, func(i int) val { return p.unpack(p.memberType(t, i), words, at+p.memberOffset(t, i)) })
	}
	if t.Bits() == 32 && at%32 == 0 {
		return p.fromBits(words[at/32], t)
	}
	return p.fromBits(p.fromLimbs(ssa.Int(t.Bits()), func(i int) val {
		first, skip := at/32+i, at%32
		if skip+min(32, t.Bits()-32*i) > 32 {
			return p.funnelWord(false, words[first+1], words[first], p.word(skip))
		}
		return p.shiftBy(ssa.LShr, words[first], skip)
	}), t)
}

// image is the dwords of a value in the making. A zero val is one that nothing has filled.
type image struct {
	words []val
	end   int // the bit from which on nothing matters
}

// pack returns the dwords of x, in temporary storage. Its last byte is padded
// with zeros; the bytes after that hold anything.
func (p *Pass) pack(x val) []val {
	size := p.bitSize(x.t)
	im := image{p.temp(dwords(size)), (size + 7) &^ 7}
	p.deposit(im, x, 0)
	for i, w := range im.words {
		if w.t == ssa.Void {
			im.words[i] = p.blank(ssa.I32, true)
		}
	}
	return im.words
}

func (p *Pass) deposit(im image, x val, at int) {
	if !isComposite(x.t) {
		if p.isUndef(x) {
			return
		}
		bits := p.toBits(x)
		for i := range dwords(x.t.Bits()) {
			p.depositField(im, p.limb(bits, i), at+32*i, min(32, x.t.Bits()-32*i))
		}
		return
	}
	members := p.members(x)
	for i := 0; i < len(members); {
		start := at + p.memberOffset(x.t, i)
		if size := x.t.Bits(); x.t.IsVector() && (size == 8 || size == 16) && start%32 == 0 {
			lanes := members[i:min(i+32/size, len(members))]
			if w, ok := p.wholeWord(lanes); ok {
				p.depositField(im, w, start, size*len(lanes))
				i += len(lanes)
				continue
			}
		}
		p.deposit(im, members[i], start)
		i++
	}
}

// wholeWord returns the dword of several lanes, if they came from one or if one instruction makes it.
func (p *Pass) wholeWord(lanes []val) (val, bool) {
	w := p.limb(p.toBits(lanes[0]), 0)
	size, same := lanes[0].t.Bits(), !p.isUndef(w)
	_, constant := p.constantOf(w)
	for i, lane := range lanes[1:] {
		bits := p.toBits(lane)
		same = same && (p.isUndef(bits) || bits.v == p.shiftBy(ssa.LShr, w, size*(i+1)).v)
		constant = constant && p.def(bits).Op == ssa.Const
	}
	switch {
	case same:
		return w, true
	case size != 16 || len(lanes) != 2 || !p.caps.Packed || constant || p.isUndef(w):
		return val{}, false
	}
	low, high := lanes[0], lanes[1]
	if low.t != ssa.F16 {
		low, high = p.lowHalf(low), p.lowHalf(high)
	}
	return p.op(ssa.Bitcast, ssa.I32, p.op(ssa.Build, ssa.Vector(low.t, 2), low, high)), true
}

// depositField puts the low bits of the i32 x at a bit of an image.
func (p *Pass) depositField(im image, x val, at, size int) {
	if p.isUndef(x) {
		return
	}
	if end := at + size; end != im.end && end%32 != 0 {
		x = p.extendWord(x, size, false)
	}
	merge := func(i int, part val) {
		if im.words[i].t != ssa.Void {
			part = p.or(im.words[i], part)
		}
		im.words[i] = part
	}
	merge(at/32, p.shiftBy(ssa.Shl, x, at%32))
	if at%32+size > 32 {
		merge(at/32+1, p.shiftBy(ssa.LShr, x, 32-at%32))
	}
}

// tupleType returns the legal type of so many dwords.
func (p *Pass) tupleType(n int) ssa.Type {
	switch {
	case n == 0:
		return ssa.Void
	case n == 1:
		return ssa.I32
	case n > ssa.MaxLanes:
		p.refuse("a value is too large to keep in registers")
	}
	return ssa.Vector(ssa.I32, n)
}

// tuple joins dwords into one register, which is no list although its type is a vector's.
func (p *Pass) tuple(words []val) val {
	if len(words) == 1 {
		return words[0]
	}
	return p.op(ssa.Build, p.tupleType(len(words)), words...)
}

// untuple fills words with the dwords of a tuple, an i64 or an i32.
func (p *Pass) untuple(words []val, tuple val) []val {
	for i := range words {
		if words[i] = tuple; len(words) > 1 {
			words[i] = val{ssa.I32, p.b.Extract(ssa.I32, tuple.v, i)}
		}
	}
	return words
}
