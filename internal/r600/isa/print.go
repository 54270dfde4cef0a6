package isa

import (
	"fmt"
	"math"
	"strings"
)

var fetchNames = [32]string{
	FetchVertex: "VTX_READ", LoadTexel: "TEX_LD", ResourceInfo: "TEX_GET_TEXTURE_RESINFO",
	GetGradientsH: "TEX_GET_GRADIENTS_H", GetGradientsV: "TEX_GET_GRADIENTS_V",
	SetGradientsH: "TEX_SET_GRADIENTS_H", SetGradientsV: "TEX_SET_GRADIENTS_V",
	Sample: "TEX_SAMPLE", SampleL: "TEX_SAMPLE_L", SampleLB: "TEX_SAMPLE_LB", SampleLZ: "TEX_SAMPLE_LZ", SampleG: "TEX_SAMPLE_G",
	SampleC: "TEX_SAMPLE_C", SampleCL: "TEX_SAMPLE_C_L", SampleCLB: "TEX_SAMPLE_C_LB", SampleCLZ: "TEX_SAMPLE_C_LZ",
	SampleCG: "TEX_SAMPLE_C_G",
}

var ratNames = [RATReturn]string{
	RATStoreTyped: "STORE_TYPED", RATStoreRaw: "STORE_RAW", RATStoreDword: "STORE_DWORD", RATCmpXchg: "ATOMIC_CMPXCHG_INT",
	RATAdd: "ATOMIC_ADD", RATSub: "ATOMIC_SUB", RATRSub: "ATOMIC_RSUB", RATMinInt: "ATOMIC_MIN_INT", RATMinUint: "ATOMIC_MIN_UINT",
	RATMaxInt: "ATOMIC_MAX_INT", RATMaxUint: "ATOMIC_MAX_UINT", RATAnd: "ATOMIC_AND", RATOr: "ATOMIC_OR", RATXor: "ATOMIC_XOR",
	RATMaskOr: "MSKOR", RATInc: "ATOMIC_INC_UINT", RATDec: "ATOMIC_DEC_UINT",
}

func (op FetchOp) String() string { return fetchNames[op%32] }

func (op RATOp) String() string {
	name := ratNames[op%RATReturn]
	switch {
	case name == "":
		return fmt.Sprint("RAT_", uint8(op))
	case op == RATXchg:
		return "ATOMIC_XCHG_INT_RTN"
	case op >= RATReturn:
		return name + "_RTN"
	}
	return name
}

func (c Chan) String() string { return "XYZW01?_"[c&7:][:1] }

// when returns text if cond holds.
func when(cond bool, text string) string {
	if cond {
		return text
	}
	return ""
}

func selection(list []Chan) (text string) {
	for _, c := range list {
		text += c.String()
	}
	return text
}

// AppendText appends a listing of p, in a syntax close to LLVM's but with every field shown, and with each clause under the
// instruction that runs it. literal, which may be nil, names a literal that a relocation at that offset changes.
func (s Set) AppendText(buf []byte, p *Program, literal func(offset uint32) string) []byte {
	for i := range p.Flow {
		cf := &p.Flow[i]
		buf = fmt.Appendf(buf, "%4d\t%v\n", i, cf)
		switch cf.Op.Kind() {
		case FetchClause:
			for _, f := range p.FetchesOf(cf) {
				buf = fmt.Appendf(buf, "\t\t%v\n", &f)
			}
		case ALUClause:
			for _, b := range p.BundlesOf(cf) {
				buf = b.appendText(buf, literal)
			}
		}
	}
	return buf
}

func (cf *CF) String() string {
	text, m := cf.Op.String(), &cf.Mem
	var channels []Chan
	for c := X; c <= W; c++ {
		if m.Mask>>c&1 != 0 {
			channels = append(channels, c)
		}
	}
	switch cf.Op.Kind() {
	case Plain:
		text += when(cf.Target != 0, fmt.Sprint(" ", cf.Target))
	case Branch:
		text += fmt.Sprint(" @", cf.Target) + when(cf.PopCount != 0, fmt.Sprint(" POP:", cf.PopCount))
	case ALUClause:
		for i, l := range cf.Locks {
			first := int(l.Line) * ConstantLine
			text += when(l.Lines != 0, fmt.Sprintf(" KC%d[CB%d:%d-%d]", i, l.Buffer, first, first+int(l.Lines)*ConstantLine))
		}
	case Exporting:
		text += fmt.Sprintf(" %s %d, T%d.%s", [...]string{"PIXEL", "POS", "PARAM", "?"}[m.Type&3], m.Base, m.GPR, selection(m.Select[:]))
	case Streaming:
		text += fmt.Sprintf(" %d, T%d.%s", m.Base, m.GPR, selection(channels)) + when(m.Type&Indexed != 0, fmt.Sprintf(", T%d.X", m.Index))
	case Storing:
		text += fmt.Sprintf(" %v RAT(%d) T%d.%s, T%d.X", m.Op, m.RAT, m.GPR, selection(channels), m.Index) + when(m.Type == IndexedAck, " ACK")
	}
	return text + when(m.Burst != 0, fmt.Sprint(" BURST:", m.Burst+1)) + when(m.Mark, " MARK") + when(cf.ValidPixelMode, " VPM") +
		when(cf.WholeQuadMode, " WQM") + when(cf.NoBarrier && cf.Op != CFNop, " NO_BARRIER") + when(cf.EndOfProgram, " END")
}

func (f *Fetch) String() string {
	operands := fmt.Sprintf(" T%d.%s, T%d.%s", f.Dst, selection(f.DstSel[:]), f.Src, selection(f.Channels()))
	if f.Op == FetchVertex {
		bytes, count := f.Format.Shape()
		name := fmt.Sprintf("VTX_READ_%dx%d", 8*bytes, count)
		if f.FormatInBuffer || bytes == 0 {
			name = "VTX_READ" + when(!f.FormatInBuffer, fmt.Sprint("_FORMAT", uint8(f.Format)))
		}
		return fmt.Sprintf("%s%s, %d, #%d%s", name, operands, f.Offset, f.Resource, when(f.Signed, " SIGNED"))
	}
	text := fmt.Sprintf("%v%s RID:%d SID:%d CT:", f.Op, operands, f.Resource, f.Sampler)
	for _, normalized := range f.Normalized {
		text += when(normalized, "N") + when(!normalized, "U")
	}
	signed := func(i int) int8 { return int8(f.Offsets[i]<<3) >> 3 }
	return text + when(f.Offsets != [3]uint8{}, fmt.Sprintf(" OFFSET:%d,%d,%d", signed(0), signed(1), signed(2))) +
		when(f.LODBias != 0, fmt.Sprint(" BIAS:", f.LODBias)) + when(f.Modifier != 0, fmt.Sprint(" MOD:", f.Modifier))
}

// appendText marks the last instruction of a bundle with a star, as LLVM does.
func (b *Bundle) appendText(buf []byte, literal func(offset uint32) string) []byte {
	final := NumSlots - 1
	for final > 0 && b.Slots[final].Op == 0 {
		final--
	}
	for slot := range final + 1 {
		if in := &b.Slots[slot]; in.Op != 0 {
			buf = fmt.Appendf(buf, "\t\t%c: %s\n", "xyzwt"[slot], in.text(slot, slot == final))
		}
	}
	var values []string
	for i, bits := range b.Literals[:b.NumLiterals()] {
		text := fmt.Sprintf("%d(%e)", int32(bits), math.Float32frombits(bits))
		if literal != nil {
			if name := literal(b.LiteralsAt + 4*uint32(i)); name != "" {
				text = name + when(bits != 0, fmt.Sprintf("%+d", int32(bits)))
			}
		}
		values = append(values, text)
	}
	return append(buf, when(values != nil, "\t\t   "+strings.Join(values, ", ")+"\n")...)
}

// Text spells the instruction in a slot.
func (b *Bundle) Text(slot int) string { return b.Slots[slot].text(slot, false) }

func (in *ALU) text(slot int, last bool) string {
	var operands []string
	switch {
	case in.UpdateExec || in.UpdatePred:
		operands = append(operands, strings.Trim(when(in.UpdateExec, "ExecMask")+"+"+when(in.UpdatePred, "Pred"), "+"))
	case in.Op == MovAInt:
		operands = append(operands, "AR.x")
	case in.Op.Has(Returns):
		operands = append(operands, "OQA")
	}
	if in.Write || operands == nil && !in.Op.Has(LDS) && len(in.Sources()) > 0 {
		operands = append(operands, Src{Sel: Sel(in.Dst), Chan: in.Chan, Rel: in.Rel}.String()+when(!in.Write, " (MASKED)"))
	}
	for _, src := range in.Sources() {
		operands = append(operands, src.String())
	}
	text := strings.TrimSpace(in.Op.String() + when(in.Clamp, "_SAT") + when(last, " *") + " " + strings.Join(operands, ", "))
	text += [...]string{"", " * 2.0", " * 4.0", " / 2.0"}[in.Omod&3] + [...]string{"", " Pred_sel_?", " Pred_sel_zero", " Pred_sel_one"}[in.Pred&3]
	if all := cyclesOf(slot); in.Swizzle != 0 && int(in.Swizzle) < len(all) {
		c := all[in.Swizzle]
		text += fmt.Sprintf(" BS:%s%s_%d%d%d", when(slot != Trans, "VEC"), when(slot == Trans, "SCL"), c[0], c[1], c[2])
	}
	return text
}

var selNames = [PS + 1]string{
	Queue: "OQA", QueuePop: "OQAP", WaveID: "HW_WAVE_ID", EngineID: "SE_ID",
	Zero: "0.0", One: "1.0", OneInt: "1", MinusOne: "-1", Half: "0.5", PS: "PS",
}

func (src Src) String() string {
	var text string
	switch sel := src.Sel; {
	case sel.IsGPR() && src.Rel:
		text = fmt.Sprintf("T(%d + AR.x).%v", sel, src.Chan)
	case sel.IsGPR():
		text = fmt.Sprintf("T%d.%v", sel, src.Chan)
	case sel.IsCached():
		text = fmt.Sprintf("KC%d[%d%s].%v", (sel-KC0)/(2*ConstantLine), (sel-KC0)%(2*ConstantLine), when(src.Rel, " + AR.x"), src.Chan)
	case sel == Literal:
		text = "literal." + strings.ToLower(src.Chan.String())
	case sel == PV:
		text = "PV." + src.Chan.String()
	case sel >= Parameter:
		text = fmt.Sprintf("Param%d.%v", sel-Parameter, src.Chan)
	case sel <= PS && selNames[sel] != "":
		text = selNames[sel]
	default:
		text = fmt.Sprintf("SEL%d.%v", sel, src.Chan)
	}
	return when(src.Neg, "-") + when(src.Abs, "|") + text + when(src.Abs, "|")
}
