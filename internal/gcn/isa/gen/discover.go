package main

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// A sample is one valid instruction for an opcode, in which every register's number tells its slot.
type sample struct {
	enc      isa.Encoding
	opcode   uint32
	text     string
	name     string // the mnemonic without its suffix
	suffix   string // _e32, _e64 or nothing
	operands [isa.NumSlots]operand
	score    int // higher for more operands, then for more vector registers
}

// An operand is a register in the text of a sample.
type operand struct {
	file       byte // 's', 'v' or 'a'; 0 if the slot is unused
	size       int
	half       bool // written with .l
	start, end int
}

// slotRegs is the register that the probes put in each slot.
var slotRegs = [isa.NumSlots]uint32{8, 12, 40, 56, 72, 88}

var registerText = regexp.MustCompile(`\b([sva])(?:(\d+)\b|\[(\d+):(\d+)\])(\.[lh])?`)

// parseSample fails if the text has a register that no probe put there, or a remark by the disassembler.
func parseSample(text string) (sample, bool) {
	s := sample{text: text}
	s.name, _, _ = strings.Cut(text, " ")
	for _, suffix := range []string{"_e32", "_e64"} {
		if name, found := strings.CutSuffix(s.name, suffix); found {
			s.name, s.suffix = name, suffix
		}
	}
	for _, m := range registerText.FindAllStringSubmatchIndex(text, -1) {
		number := func(group int) int {
			n, _ := strconv.Atoi(text[m[2*group]:m[2*group+1]])
			return n
		}
		o := operand{file: text[m[2]], size: 1, half: m[10] >= 0, start: m[0], end: m[1]}
		var first int
		if m[4] >= 0 {
			first = number(2)
		} else {
			first, o.size = number(3), number(4)-number(3)+1
		}
		slot := slices.Index(slotRegs[:], uint32(first))
		if slot < 0 {
			return s, false
		}
		s.operands[slot] = o
		if s.score += 8; o.file != 's' {
			s.score++
		}
	}
	// M0 stands in where an SGPR would exceed the constant bus, or is not allowed.
	if at := strings.Index(text, " m0"); at >= 0 {
		slot := isa.Src0
		if s.operands[slot].file != 0 {
			slot++
		}
		s.operands[slot] = operand{file: 's', size: 1, start: at + 1, end: at + 3}
		s.score += 7
	}
	return s, text != "" && !strings.Contains(text, "/*")
}

// discover finds a sample for every opcode of v by disassembling it with many patterns of operands.
// LLVM refuses an instruction with an unused field set, so the richest pattern it takes shows the operands.
func discover(v variant) []sample {
	var codes [][]byte
	var asked []sample
	for enc := isa.EncSOP1; enc < isa.EncEXP; enc++ {
		l := isa.LayoutOf(v.family, enc)
		if l == nil {
			continue
		}
		words := patterns(v.family, enc, l)
		for opcode := range uint32(1) << (l.Op.Width + l.OpHi.Width) {
			for _, w := range words {
				l.PutOpcode(&w, opcode)
				if isa.EncodingOf(v.family, uint32(w[0])) == enc {
					codes = append(codes, probeBytes(w, l.Size))
					asked = append(asked, sample{enc: enc, opcode: opcode})
				}
			}
		}
	}
	var samples []sample
	for i, r := range v.disassemble(codes) {
		s, ok := parseSample(r.text)
		if !ok {
			continue
		}
		s.enc, s.opcode = asked[i].enc, asked[i].opcode
		samples = append(samples, s)
	}
	return richest(confirm(v, samples))
}

// confirm keeps the samples that assemble to their own opcode: the disassembler also takes those of
// related chips.
func confirm(v variant, samples []sample) []sample {
	samples = slices.CompactFunc(samples, func(a, b sample) bool { return a == b })
	var kept []sample
	for i, r := range v.assemble(texts(samples)) {
		if s, ok := sampleOf(v, r); ok && s.enc == samples[i].enc && s.opcode == samples[i].opcode {
			kept = append(kept, s)
		}
	}
	return kept
}

func texts(samples []sample) []string {
	lines := make([]string, len(samples))
	for i, s := range samples {
		lines[i] = s.text
	}
	return lines
}

// sampleOf reads a sample from the assembler's reply.
func sampleOf(v variant, r reply) (sample, bool) {
	s, ok := parseSample(r.text)
	if ok {
		w := r.word()
		s.enc = isa.EncodingOf(v.family, uint32(w[0]))
		if ok = s.enc != isa.NoEncoding; ok {
			s.opcode = isa.LayoutOf(v.family, s.enc).Opcode(&w)
		}
	}
	return s, ok
}

// richest keeps for each opcode the sample with the most operands, and of those the plainest.
func richest(samples []sample) []sample {
	slices.SortStableFunc(samples, func(a, b sample) int {
		return slices.Compare(
			[]int{int(a.enc), int(a.opcode), -a.score, len(a.text)},
			[]int{int(b.enc), int(b.opcode), -b.score, len(b.text)})
	})
	return slices.CompactFunc(samples, func(a, b sample) bool { return a.enc == b.enc && a.opcode == b.opcode })
}

// probeBytes returns the instruction followed by a dword that may serve as its literal.
func probeBytes(w isa.Word, size int) []byte {
	code := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, w[0]), w[1])
	return binary.LittleEndian.AppendUint32(code[:size], 0x1111)
}

// A choice is the alternatives for some of an instruction's bits.
type choice []isa.Word

func field(b isa.Bits, values ...uint32) choice {
	c := make(choice, len(values))
	for i, v := range values {
		c[i].Put(b, v)
	}
	return c
}

// product returns every way to take one alternative from each choice.
func product(choices ...choice) choice {
	all := choice{{}}
	for _, c := range choices {
		var next choice
		for _, a := range all {
			for _, b := range c {
				if w := (isa.Word{a[0] | b[0], a[1] | b[1]}); !slices.Contains(next, w) {
					next = append(next, w)
				}
			}
		}
		all = next
	}
	return all
}

// patterns returns the operand fields with which to try each opcode of an encoding.
func patterns(f isa.Family, enc isa.Encoding, l *isa.Layout) choice {
	reg := func(slot int) choice {
		n := slotRegs[slot]
		if width := l.Slots[slot].Width; width < 7 {
			n >>= 7 - width
		}
		return field(l.Slots[slot], n)
	}
	vgpr := func(slot int) choice { return field(l.Slots[slot], 256+slotRegs[slot]) }
	maybe := func(c ...choice) choice { return append(choice{{}}, product(c...)...) }
	flag := func(flag isa.Flags) choice {
		for _, b := range l.Flags {
			if b.Flag == flag {
				return field(isa.Bits{Pos: b.Pos, Width: 1}, 1)
			}
		}
		return choice{{}}
	}
	control := func(want isa.Field, values ...uint32) choice {
		for _, b := range l.Fields {
			if b.Field == want {
				return field(b.Bits, values...)
			}
		}
		return choice{{}}
	}
	m0, null, off := uint32(124), uint32(125), uint32(0x7f)
	if f >= isa.GFX11 {
		m0, null = null, m0
	}
	if f >= isa.GFX10 {
		off = null
	}
	returns := maybe(flag(isa.GLC), control(isa.TH, isa.THAtomicReturn))
	const d0, d1, s0, s1, s2, s3 = isa.Dst0, isa.Dst1, isa.Src0, isa.Src1, isa.Src2, isa.Src3

	switch enc {
	case isa.EncSOP1, isa.EncSOP2, isa.EncSOPC:
		return product(maybe(reg(d0)), append(maybe(reg(s0), maybe(reg(s1))), field(l.Slots[s0], m0)...))
	case isa.EncSOPK:
		return maybe(reg(d0))
	case isa.EncSMEM:
		offset := field(isa.Bits{Pos: 17, Width: 1}, 1)
		if f >= isa.GFX10 {
			offset = field(l.Slots[s1], null)
		}
		return product(maybe(reg(d0)), maybe(reg(s0)), maybe(offset))
	case isa.EncVOP1, isa.EncVOP2, isa.EncVOPC, isa.EncVINTRP, isa.EncLDSDIR:
		return product(maybe(reg(d0)), slices.Concat(maybe(vgpr(s0)), reg(s0)), reg(s1))
	case isa.EncVOP3, isa.EncVOP3P, isa.EncVINTERP:
		three := slices.Concat(product(vgpr(s0), vgpr(s1), append(vgpr(s2), reg(s2)...)), product(vgpr(s0), reg(s1), reg(s2)))
		sources := slices.Concat(three, vgpr(s0), reg(s0), vgpr(s1), maybe(vgpr(s1), vgpr(s2)),
			product(vgpr(s0), append(vgpr(s1), reg(s1)...)), product(reg(s0), append(reg(s1), field(l.Slots[s1], m0)...)))
		all := slices.Concat(maybe(reg(d0), sources), product(reg(d0), reg(d1), append(three, product(vgpr(s0), vgpr(s1))...)),
			product(field(l.Slots[d0], uint32(isa.Exec)), vgpr(s0), vgpr(s1)))
		if enc == isa.EncVOP3P {
			return product(all, maybe(field(isa.Bits{Pos: 14, Width: 1}, 1), field(isa.Bits{Pos: 59, Width: 2}, 3)))
		}
		return all
	case isa.EncDS:
		return product(maybe(reg(d0)), maybe(reg(s0)), maybe(reg(s1), maybe(reg(s2))), maybe(flag(isa.GDS)))
	case isa.EncFLAT, isa.EncGLOBAL, isa.EncSCRATCH:
		return product(maybe(reg(d0)), maybe(reg(s0), field(l.SVE, 1)), maybe(reg(s1)), field(l.Slots[s2], off), returns)
	case isa.EncMUBUF, isa.EncMTBUF:
		return maybe(maybe(reg(d0)), reg(s2), reg(s3), append(returns, flag(isa.LDS)...))
	case isa.EncMIMG, isa.EncVSAMPLE:
		// Only the mnemonic matters, but the further addresses of gfx12 must have known numbers.
		more := choice{{}}
		if f == isa.GFX12 {
			n := slotRegs[s0]
			more = product(field(isa.Bits{Pos: 72, Width: 24}, 0, n, n*0x101, n*0x10101), maybe(field(isa.Bits{Pos: 56, Width: 8}, n)))
		}
		bvh := product(control(isa.DMask, 15), flag(isa.Unorm), flag(isa.R128))
		return product(reg(d0), reg(s0), reg(s2), maybe(reg(s3)), more,
			append(product(control(isa.DMask, 1, 3), control(isa.Dim, 0, 6), maybe(flag(isa.Unorm))), bvh...))
	}
	return choice{{}}
}
