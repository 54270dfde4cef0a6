package legal

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/ssa"
)

// R600 and its successors up to Cayman have only basic floats: f32, with
// denormals flushed, and nothing that takes a float apart. This file has their
// capabilities, and does on the bits what GCN has instructions for.

// The address spaces of the R600 family.
const (
	// ParamSpace holds a kernel's arguments. KernargPtr points into it.
	ParamSpace ssa.AddrSpace = 7
	// DirectParamSpace is another name for it.
	DirectParamSpace ssa.AddrSpace = 6
	// FirstConstantBuffer starts the 16 spaces of the constant buffers.
	FirstConstantBuffer ssa.AddrSpace = 8
)

// CapsOfR600 returns the capabilities of a chip of the R600 family.
func CapsOfR600(c *chip.R600) Caps {
	return Caps{
		WaveSize: c.WaveSize(), Mad: true, RoundF64: true, RsqClamp: true, MinMaxQuiets: true,
		BasicFloats: true, NoFMA: !c.Has(chip.FMA), NoCalls: true, ConstantBuffers: true, BasicAtomics: true,
		GridPrefix: true,
		Global:     Memory{MaxBytes: 16, Offsets: true},
		Local:      Memory{MaxBytes: 4},
		Private:    Memory{MaxBytes: 16, Natural: true, Offsets: true},
	}
}

// emulate stands in for the instructions that a chip with BasicFloats lacks.
func (p *Pass) emulate(op ssa.Op, xs []val) (val, bool) {
	if len(xs) == 0 || xs[0].t != ssa.F32 {
		return val{}, false
	}
	switch x := xs[0]; op {
	case ssa.Ldexp:
		return p.scale(x, xs[1]), true
	case ssa.FrexpMant, ssa.FrexpExp:
		bits := p.toBits(x)
		biased := p.on(ssa.UBfe, bits, p.word(23), p.word(8))
		normal := p.icmp(ssa.ULT, p.sub(biased, p.word(1)), p.word(254))
		if op == ssa.FrexpExp {
			return p.choose(normal, p.sub(biased, p.word(126)), p.word(0)), true
		}
		return p.choose(normal, p.fromBits(p.or(p.and(bits, p.word(^0x7f800000)), p.word(126<<23)), x.t), x), true
	case ssa.IsFPClass:
		return p.resize(p.on(ssa.LShr, xs[1], p.classIndex(x)), ssa.I1, false), true
	}
	return val{}, false
}

// scale is Ldexp by up to three factors, each a normal float.
func (p *Pass) scale(x, n val) val {
	factors := pick(p.signedWidth(n) <= 7 || p.width(n) <= 7, 1, 3)
	for range factors {
		part := n
		if factors > 1 || p.width(n) > 7 {
			part = p.on(ssa.SMin, p.on(ssa.SMax, n, p.word(-126)), p.word(127))
		}
		x, n = p.fmul(x, p.fromBits(p.shiftBy(ssa.Shl, p.add(part, p.word(127)), 23), x.t)), p.sub(n, part)
	}
	return x
}

// classIndex returns which bit of IsFPClass's mask stands for x.
func (p *Pass) classIndex(x val) val {
	const infinity = 0x7f800000
	bits := p.toBits(x)
	magnitude, index := p.and(bits, p.word(1<<31-1)), p.word(6)
	for _, least := range [...]int{1, 1 << 23, infinity} {
		index = p.add(index, p.limb(p.icmp(ssa.UGE, magnitude, p.word(least)), 0))
	}
	index = p.choose(p.isNegative(bits), p.sub(p.word(11), index), index)
	return p.choose(p.icmp(ssa.UGT, magnitude, p.word(infinity)), p.on(ssa.UBfe, bits, p.word(22), p.word(1)), index)
}

// receiveVectors returns the parameters of a shader, of which each has a register of four channels.
func (p *Pass) receiveVectors() []val {
	params := p.temp(len(p.cfg.Func.Params))
	for i := range params {
		t := p.plain(p.cfg.Func.Params[i].Type)
		if p.bitSize(t) > 128 {
			p.refuse("a shader's parameter has at most four dwords, and parameter %d has more", i)
		}
		words := p.temp(4)
		for j := range words {
			words[j] = p.emit(ssa.Inst{Op: ssa.Param, Type: ssa.I32, Aux: uint64(ssa.NewSlot(ssa.InVGPR, 4*i+j))})
		}
		params[i] = p.unpack(t, words, 0)
	}
	return params
}
