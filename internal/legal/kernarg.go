package legal

import "github.com/wavec/wavec/internal/ssa"

// widestArgumentLoad bounds, in dwords, how many arguments share a load and so a tuple of registers.
const widestArgumentLoad = 8

// loadKernelArguments returns the parameters that a kernel uses. It marks the
// dwords that they lie in, and covers those with a few wide loads.
func (p *Pass) loadKernelArguments() []val {
	f, offsets := p.cfg.Func, p.cfg.ArgOffsets
	params, end := p.temp(len(f.Params)), 0
	space := pick(p.caps.ConstantBuffers, ParamSpace, ssa.Constant)
	segment := func() address { return address{p.op(ssa.KernargPtr, p.plain(ssa.Pointer(space))), 0, exactly} }
	span := func(i int) (first, end int) {
		return int(offsets[i] / 4), dwords(8*int(offsets[i]) + p.bitSize(params[i].t))
	}
	// Until it is loaded, a parameter or a dword that is wanted has a type but no value.
	for _, v := range p.r.Floating() {
		switch in := &p.src.Insts[v]; {
		case in.Op != ssa.Param:
		case f.Params[in.Aux].Flags&ssa.ByRef != 0:
			a := segment()
			a.offset = int64(offsets[in.Aux])
			params[in.Aux] = p.castSpace(p.pointerTo(a), ssa.Constant, in.Type.Space())
		default:
			params[in.Aux].t = p.plain(in.Type)
			_, last := span(int(in.Aux))
			end = max(end, last)
		}
	}
	// The segment is padded to a multiple of 16 bytes.
	words := p.temp((end + 3) &^ 3)
	wanted := func(x val) bool { return x.t != ssa.Void && x.v == 0 }
	for i, x := range params {
		if wanted(x) {
			for j, last := span(i); j < last; j++ {
				words[j].t = ssa.I32
			}
		}
	}
	for i := range words {
		if wanted(words[i]) {
			first, n := coveringLoad(words, i)
			at := p.placeAt(segment().base, space, alignedTo(16), 0)
			copy(words[first:], p.loadWords(at.plus(4*first), 4*n))
		}
	}
	for i, x := range params {
		if wanted(x) {
			params[i] = p.unpack(x.t, words, 8*int(offsets[i]))
		}
	}
	return params
}

// coveringLoad returns the widest load around dword i of which over half is
// wanted. It starts at an even dword, so that pointers land in aligned pairs.
func coveringLoad(words []val, i int) (first, n int) {
	first = i &^ 1
	for n = widestArgumentLoad; n > 1; n /= 2 {
		if first+n > len(words) {
			continue
		}
		wanted := 0
		for _, w := range words[first : first+n] {
			wanted += pick(w.t != ssa.Void, 1, 0)
		}
		if 2*wanted > n {
			return first, n
		}
	}
	return i, 1
}
