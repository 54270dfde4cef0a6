package legal

import "github.com/wavec/wavec/internal/ssa"

const (
	longestInline = 256 // bytes that are moved without a loop
	inlineChunk   = 64  // bytes that straight code loads before it stores them
	loopChunk     = 16  // bytes that one turn of a loop moves
)

// transfer is a MemCopy, a MemMove or a MemSet.
type transfer struct {
	to, from place
	pattern  val // for a MemSet, the byte four times over
	length   val
}

func (p *Pass) memoryFunction(in *ssa.Inst) {
	side := func(i int) place {
		return p.placeAt(p.arg(in, i), p.spaceOf(in, i), ssa.Access{AlignLog2: uint8(in.Aux >> (8 * i))}, in.Flags)
	}
	tr := transfer{to: side(0), length: p.arg(in, 2)}
	if in.Op == ssa.MemSet {
		tr.pattern = p.mul(p.full(p.arg(in, 1), false), p.word(0x01010101))
	} else {
		tr.from = side(1)
	}
	if n, ok := p.constantOf(tr.length); ok && n <= longestInline {
		chunk := pick(in.Op == ssa.MemMove, longestInline, inlineChunk)
		for done := 0; done < int(n); done += chunk {
			p.transferBytes(&tr, tr.to.plus(done), tr.from.plus(done), min(chunk, int(n)-done))
		}
		return
	}
	short := p.width(tr.length) <= 32 || tr.to.base.t == ssa.I32 || tr.from.base.t == ssa.I32
	tr.length = p.resize(tr.length, pick(short, ssa.I32, ssa.I64), false)
	backwards := p.zero(ssa.I1)
	if in.Op == ssa.MemMove {
		backwards = p.overlapsAhead(tr.to, tr.from)
	}
	p.either(backwards, func() val { return p.transferLoops(&tr, true) }, func() val { return p.transferLoops(&tr, false) })
}

// overlapsAhead reports whether copying upwards might overwrite what is still to be read.
func (p *Pass) overlapsAhead(to, from place) val {
	x, y := p.pointerTo(to.address), p.pointerTo(from.address)
	switch {
	case to.inBuffer() || from.inBuffer():
		p.refuse("a long memmove through a buffer pointer is not supported")
	case to.space() == from.space(), x.t == ssa.I64 && y.t == ssa.I64:
	case to.space() == ssa.Flat || from.space() == ssa.Flat:
		x, y = p.castSpace(x, to.space(), ssa.Flat), p.castSpace(y, from.space(), ssa.Flat)
	default:
		return p.zero(ssa.I1)
	}
	return p.icmp(ssa.UGT, x, y)
}

func (p *Pass) transferBytes(tr *transfer, to, from place, bytes int) {
	if tr.pattern.t == ssa.Void {
		p.storeWords(to, bytes, p.loadWords(from, bytes))
		return
	}
	words := p.temp(dwords(8 * bytes))
	for i := range words {
		words[i] = tr.pattern
	}
	p.storeWords(to, bytes, words)
}

// transferLoops moves whole chunks in one loop, and the bytes after them in another.
func (p *Pass) transferLoops(tr *transfer, backwards bool) val {
	t := tr.length.t
	split := p.and(tr.length, p.number(t, -loopChunk))
	chunks := func() { p.transferLoop(tr, p.zero(t), split, loopChunk, backwards) }
	if !backwards {
		chunks()
	}
	if n, ok := p.constantOf(tr.length); ok {
		done := int(n &^ (loopChunk - 1))
		p.transferBytes(tr, tr.to.plus(done), tr.from.plus(done), int(n%loopChunk))
	} else {
		p.transferLoop(tr, split, tr.length, 1, backwards)
	}
	if backwards {
		chunks()
	}
	return val{}
}

// transferLoop moves the bytes from start up to end, step at a time.
func (p *Pass) transferLoop(tr *transfer, start, end val, step int, backwards bool) {
	at := func(side place, i val) place {
		if side.base.t != ssa.Void {
			side.base = p.add(side.base, p.resize(i, side.base.t, false))
			side.access = side.plus(step).access
		}
		return side
	}
	p.when(p.icmp(ssa.NE, start, end), func() {
		i := pick(backwards, end, start)
		p.loop(func() val {
			next := p.add(i, p.number(i.t, int64(pick(backwards, -step, step))))
			here := pick(backwards, next, i)
			p.transferBytes(tr, at(tr.to, here), at(tr.from, here), step)
			i = next
			return p.icmp(ssa.NE, i, pick(backwards, start, end))
		}, &i)
	})
}
