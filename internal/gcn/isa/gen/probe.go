package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// A prober gathers lines for the assembler, each with what to conclude if it is accepted.
type prober struct {
	variant
	lines    []string
	accepted []func(reply)
}

func (p *prober) try(line string, accepted func(reply)) {
	p.lines, p.accepted = append(p.lines, line), append(p.accepted, accepted)
}

// probe completes the instructions with the operands, modifiers and forms that the assembler takes.
func probe(v variant, insts []*instruction) {
	p := prober{variant: v}
	for _, in := range insts {
		if in.format.IsSALU() || in.format.IsVALU() {
			p.operands(in)
		}
		if in.format.IsVALU() {
			p.modifiers(in)
			p.forms(in)
		} else {
			p.flags(in)
		}
	}
	p.run()
}

func (p *prober) run() {
	for i, r := range p.assemble(p.lines) {
		if r.ok() && !strings.Contains(r.text, "/*") {
			p.accepted[i](r)
		}
	}
}

func (s *sample) with(slot int, text string) string {
	o := s.operands[slot]
	return s.text[:o.start] + text + s.text[o.end:]
}

func tuple(file byte, slot, size int) string {
	n := int(slotRegs[slot])
	return fmt.Sprintf("%c[%d:%d]", file, n, n+size-1)
}

func (p *prober) operands(in *instruction) {
	s := in.sample()
	for slot := isa.Src0; slot < isa.NumSlots; slot++ {
		o, r := s.operands[slot], &in.slots[slot]
		if o.file == 0 || r.Type == isa.Mask {
			continue
		}
		// A changed operand may make the assembler choose another form.
		try := func(text string, files isa.Files, extra string) {
			p.try(s.with(slot, text), func(got reply) {
				if w := got.word(); isa.EncodingOf(p.family, uint32(w[0])) != s.enc {
					return
				}
				if r.Files |= files; extra != "" {
					r.extras = append(r.extras, extra)
				}
			})
		}
		try("1", isa.InConst, "")
		try("0x1234", 0, "literal")
		if in.format.IsSALU() {
			continue
		}
		for _, file := range []byte("sva") {
			if file != o.file {
				try(tuple(file, slot, o.size), files[file], "")
			}
		}
		if slot == isa.Src0 {
			try("src_lds_direct", 0, "takesLDSDirect")
		}
		if in.long != nil {
			text := s.text[o.start:o.end]
			try("-"+text, 0, "takesNeg")
			if in.slots[isa.Dst1].Type == isa.NoType { // which has the same field
				try("|"+text+"|", 0, "takesAbs")
			}
			// The assembler drops some of these, and takes others for integers only by mistake.
			p.try(s.with(slot, "sext("+text+")"), func(got reply) {
				if w := got.word(); w.Get(isa.Bits{Pos: 61, Width: 3}) != 0 && !r.Type.IsFloat() {
					r.extras = append(r.extras, "takesSext")
				}
			})
		}
	}
	// Accumulators change their file together with the result, which one change at a time cannot show.
	if matches(in.op, `v_s?mfmac?_[fi].*`) && p.family >= isa.GFX90A {
		in.slots[isa.Dst0].Files |= isa.InVGPR | isa.InAGPR
		if slot := tiedSource(in.op); slot != 0 {
			in.slots[slot].Files |= isa.InVGPR | isa.InAGPR
		} else {
			in.slots[isa.Src2].Files |= isa.InVGPR | isa.InAGPR
		}
	}
}

var (
	opSelText    = regexp.MustCompile(`op_sel:\[([01,]+)\]`)
	defaultWaits = regexp.MustCompile(` wait_exp:0`)
)

func (p *prober) modifiers(in *instruction) {
	s := in.long
	if s == nil {
		return
	}
	text := defaultWaits.ReplaceAllString(s.text, "")
	// The assembler lets some modifiers pass where they mean nothing, but does not print them.
	shown := func(modifier string, accepted func()) {
		name, _, _ := strings.Cut(modifier, ":")
		p.try(text+" "+modifier, func(r reply) {
			if strings.Contains(r.text, " "+name) {
				accepted()
			}
		})
	}
	trait := func(modifier, trait string) { shown(modifier, func() { in.traits = append(in.traits, trait) }) }
	if p.family > isa.GFX7 || in.slots[isa.Dst1].Type == isa.NoType { // the second result has that bit
		shown("clamp", func() { in.flags |= isa.Clamp })
	}
	if in.format == isa.VINTRP {
		shown("high", func() { in.flags |= isa.High })
	}
	trait("mul:2", "takesOmod")
	if p.family < isa.GFX9 || in.format == isa.VINTRP && s.enc == isa.EncVOP3 {
		return
	}
	trait("bitop3:1", "takesBitOp3")
	if p.family < isa.GFX11 { // later, it makes the assembler choose DPP
		shown("fi:1", func() { in.traits, in.opSel = append(in.traits, "takesLaneOptions"), 3 })
	}
	trait("byte_sel:1", "takesByteSel")
	p.try(text+" byte_sel:3", func(r reply) {
		w := r.word()
		in.opSel |= uint8(w.Get(isa.Bits{Pos: 11, Width: 4}))
	})
	for _, list := range []string{"[1]", "[0,1]", "[0,0,1]", "[0,0,0,1]"} {
		p.try(strings.ReplaceAll(text, ".l", "")+" op_sel:"+list, func(r reply) {
			w := r.word()
			in.opSel |= uint8(w.Get(isa.Bits{Pos: 11, Width: 4}))
			if m := opSelText.FindStringSubmatch(r.text); m != nil {
				in.opSelListed = 1<<((len(m[1])+1)/2) - 1
			}
		})
	}
	if s.enc != isa.EncVOP3P {
		return
	}
	p.try(text, func(r reply) {
		w := r.word()
		in.opSelHi = uint8(w.Get(isa.Bits{Pos: 59, Width: 2}) | w.Get(isa.Bits{Pos: 14, Width: 1})<<2)
	})
	if slices.Contains(in.traits, "mixed") {
		trait("op_sel_hi:[1]", "takesOpSelHi")
	} else {
		trait("op_sel_hi:[0]", "takesOpSelHi")
	}
	trait("index_key:1", "takesIndexKey")
	trait("index_key:3", "wideIndexKey")
	trait("cbsz:1", "takesCBSZ")
	trait("abid:1", "takesABID")
	trait("blgp:1", "takesBLGP")
	trait("neg:[1,0,0]", "takesNegList")
	for i, list := range []string{"[1,0,0]", "[0,1,0]", "[0,0,1]"} {
		if r := &in.slots[isa.Src0+i]; r.Type != isa.NoType {
			shown("neg_lo:"+list, func() { r.extras = append(r.extras, "takesNegLo") })
			shown("neg_hi:"+list, func() { r.extras = append(r.extras, "takesNegHi") })
		}
	}
}

func (p *prober) forms(in *instruction) {
	try := func(s *sample, form isa.Form, suffix, modifier string) {
		_, operands, _ := strings.Cut(s.text, " ")
		p.try(s.name+suffix+" "+operands+" "+modifier, func(r reply) {
			if w := r.word(); isa.EncodingOf(p.family, uint32(w[0])) == s.enc && len(r.code) > 4 {
				in.forms |= 1 << form
				if form == isa.SDWA && strings.Contains(r.text, "dst_sel") {
					in.traits = append(in.traits, "takesDstSel")
				}
			}
		})
	}
	const lanes = "dpp8:[0,1,2,3,4,5,6,7]"
	if s := in.short; s != nil && p.family >= isa.GFX8 {
		try(s, isa.SDWA, "_sdwa", "")
		if in.slots[isa.Dst0].Size < 2 { // the assembler lets conversions to 64 bits pass
			try(s, isa.DPP, "_dpp", "row_shl:1")
		}
		try(s, isa.DPP, "_dpp", "row_newbcast:1")
		try(s, isa.DPP8, "_dpp", lanes)
	}
	if s := in.long; s != nil && p.family >= isa.GFX11 {
		try(s, isa.LongDPP, "_e64_dpp", "row_shl:1")
		try(s, isa.LongDPP8, "_e64_dpp", lanes)
	}
}

// flags finds the one-bit modifiers of a memory operation. Most follow from the encoding.
func (p *prober) flags(in *instruction) {
	s := in.short
	var all isa.Flags
	for _, b := range isa.LayoutOf(p.family, s.enc).Flags {
		all |= b.Flag
	}
	const policy = isa.GLC | isa.SLC | isa.DLC | isa.SC1
	try := func(text string, flag isa.Flags) {
		p.try(text, func(reply) { in.flags |= flag & all })
	}
	dst := s.operands[isa.Dst0]
	switch {
	case slices.Contains(in.traits, "imageRay"):
		in.must = all & (isa.Unorm | isa.R128)
		in.flags = in.must
		if matches(in.op, `image_bvh(64)?_intersect_ray`) {
			in.flags |= isa.A16
		}
	case in.format == isa.MIMG && matches(in.op, `image_(atomic|get)_.*|.*_pck.*`):
		in.flags = all &^ isa.D16
	case in.format == isa.MIMG || in.format == isa.EXP:
		in.flags = all
	case strings.HasSuffix(s.text, " gds"):
		in.flags, in.must = isa.GDS, isa.GDS
	case strings.HasSuffix(s.text, " lds"):
		in.flags, in.must = isa.LDS|all&policy, isa.LDS
	case in.format == isa.DS:
		try(s.text+" gds", isa.GDS)
	case in.imm == "NoImm" || in.format == isa.SMEM:
		try(s.text+" glc", policy)
		try(s.text+" sc1", isa.SC0|isa.SC1)
	default:
		in.flags = all & (policy | isa.Offen | isa.Idxen | isa.Addr64)
		if in.format == isa.MUBUF && strings.Contains(in.op, "_atomic_") && p.family == isa.GFX10 {
			in.flags &^= isa.DLC // the assembler drops it
		}
		if matches(in.op, `.*_atomic_.*_f\d\d`) && p.family == isa.GFX90A {
			in.flags &^= isa.SC1 // likewise
		}
		if dst.file != 0 && strings.Contains(in.op, "_load_") {
			try(s.text[:dst.start]+s.text[dst.end+len(", "):]+" lds", isa.LDS)
		}
		if r := &in.slots[isa.Dst0]; in.format == isa.MUBUF && strings.Contains(in.op, "_atomic_") && p.family == isa.GFX9 {
			returning := *r
			*r = rule{}
			p.try(s.text+" glc", func(reply) { *r = returning })
		}
		if dst.file != 0 {
			try(s.with(isa.Dst0, tuple('v', isa.Dst0, dst.size+1))+" tfe", isa.TFE)
		}
	}
}
