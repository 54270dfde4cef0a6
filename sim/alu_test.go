package sim_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim"
	"github.com/wavec/wavec/sim/internal/fp"
)

// An aluCase is a line of testdata/alu.txt, which explains the format.
type aluCase struct {
	line           string
	op             isa.Op
	sources        []string
	result         string
	options, after map[string]string
}

func splitOptions(text string) (values []string, options map[string]string) {
	options = map[string]string{}
	for _, field := range strings.Fields(text) {
		if key, value, ok := strings.Cut(field, "="); ok || field == "clamp" {
			options[key] = value
		} else {
			values = append(values, field)
		}
	}
	return values, options
}

func parseALUCases(t *testing.T, text string) (cases []aluCase) {
	ops := opsByName()
	for line := range strings.Lines(text) {
		left, right, ok := strings.Cut(line, "=>")
		if !ok || line[0] == '#' {
			continue
		}
		values, options := splitOptions(left)
		results, after := splitOptions(right)
		for _, name := range expand(values[0]) {
			if ops[name] == 0 {
				t.Fatalf("no operation is called %s", name)
			}
			cases = append(cases, aluCase{strings.TrimSpace(line), ops[name], values[1:], strings.Join(results, ""), options, after})
		}
	}
	return cases
}

// comparisons returns cases for every comparison, from what its condition says of "less", "equal", "greater" and "unordered".
func comparisons() string {
	truth := map[string]string{
		"f": "0000", "lt": "1000", "eq": "0100", "le": "1100", "gt": "0010", "lg": "1010", "ne": "1010", "ge": "0110", "o": "1110", "t": "1111",
		"u": "0001", "nge": "1001", "nlg": "0101", "ngt": "1101", "nle": "0011", "neq": "1011", "nlt": "0111", "tru": "1111",
	}
	pairs := map[string][]string{"f": {"-1.0 0.5", "0.0 -0.0", "inf 2.0", "1.0 nan"}, "i": {"-2 1", "-3 -3", "1 -2"}, "u": {"1 -2", "3 3", "-2 1"}}
	var text strings.Builder
	for name := range opsByName() {
		words := strings.Split(name, "_")
		if len(words) != 4 || words[0] == "ds" || !strings.HasPrefix(words[1], "cmp") || words[2] == "class" {
			continue
		}
		for i, pair := range pairs[words[3][:1]] {
			if words[1] == "cmpk" {
				pair = strings.Replace(pair, " ", " imm=", 1)
			}
			fmt.Fprintf(&text, "%s %s => flag=%c\n", name, pair, truth[words[2]][i])
		}
	}
	return text.String()
}

var floatFormats = map[isa.Type]fp.Format{
	isa.F16: fp.Half, isa.PkF16: fp.Half, isa.BF16: fp.BFloat, isa.PkBF16: fp.BFloat, isa.F32: fp.Single, isa.PkF32: fp.Single, isa.F64: fp.Double,
}

func slotBits(slot isa.Slot) int {
	if slot.Type.Is16() {
		return 16
	}
	return 32 * int(slot.Size)
}

// encode returns the bits of a value of so many bits.
func encode(text string, t isa.Type, bits int) uint64 {
	if lo, hi, ok := strings.Cut(text, ":"); ok {
		return encode(lo, t, bits/2) | encode(hi, t, bits/2)<<(bits/2)
	}
	mask := uint64(1)<<bits - 1
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return uint64(n) & mask
	}
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		return n & mask
	}
	if text == "nan" {
		return floatFormats[t].Inf() | floatFormats[t].Quiet()
	}
	return floatFormats[t].Encode(must(strconv.ParseFloat(text, 64)), fp.Nearest)
}

func (c *aluCase) option(name string) uint64 {
	return encode(cmp.Or(c.options[name], "0"), isa.I64, 64)
}

// register chooses the registers for a slot.
func register(slot isa.Slot, n int) isa.Operand {
	switch {
	case slot.Type == isa.Mask:
		return isa.R(isa.VCC, int(slot.Size))
	case slot.Files&isa.InVGPR != 0:
		return vgpr(n, int(slot.Size))
	case slot.Files&isa.InAGPR != 0:
		return isa.R(isa.AGPR(n), int(slot.Size))
	case slot.Files&isa.InSGPR != 0:
		return sgpr(n, int(slot.Size))
	}
	return isa.Operand{}
}

// setUp emits the moves that the instruction's operands need, and returns it.
func (c *aluCase) setUp(p *program) isa.Inst {
	info, slots := c.op.Info(), p.set.Slots(c.op)
	in := isa.Inst{Op: c.op, Dst: dsts{register(slots[isa.Dst0], 8), register(slots[isa.Dst1], 0)}}
	if info.Format.IsVALU() {
		in.Form = isa.Long
	}
	if info.Has(isa.PartialWrite) {
		p.move(in.Dst[0], 0)
	}
	for i, slot := range slots[isa.Src0:] {
		in.Src[i] = register(slot, 12+4*i)
		if info.Has(isa.Tied) && i == int(info.TiedSrc) {
			in.Src[i] = in.Dst[0]
		}
		if i >= len(c.sources) {
			continue
		}
		if bits := encode(c.sources[i], slot.Type, slotBits(slot)); in.Src[i].IsReg() {
			p.move(in.Src[i], bits)
		} else {
			in.Src[i] = isa.C(bits)
		}
		if info.Format == isa.VOP3P && !strings.Contains(info.Name, "accvgpr") {
			in.OpSelHi |= 1 << i
		}
	}
	if _, ok := c.options["clamp"]; ok {
		in.Flags = isa.Clamp
	}
	if imm, ok := c.options["imm"]; ok && info.Format.IsVALU() {
		in.Control = in.Control.With(isa.BitOp3, uint32(encode(imm, isa.I32, 8)))
	} else if ok && strings.HasSuffix(info.Name, "u32") {
		in.Imm = int32(encode(imm, isa.I16, 16))
	} else if ok {
		in.Imm = int32(int16(encode(imm, isa.I16, 16)))
	}
	return in
}

// check runs the case in one lane.
func (c *aluCase) check(t *testing.T, p *program) error {
	const wholeMode = 1 | 31<<11
	info, exec := c.op.Info(), isa.R(isa.Exec, 2)
	in := c.setUp(p)
	p.move(isa.R(isa.VCC, 2), c.option("in"))
	p.emit(isa.Inst{Op: isa.SCmpEqU32, Src: srcs{isa.C(c.option("in")), isa.C(1)}})
	if mode, ok := c.options["mode"]; ok {
		p.emit(isa.Inst{Op: isa.SSetregImm32B32, Imm: wholeMode, Src: srcs{isa.C(encode(mode, isa.I32, 32))}})
	}
	if _, ok := c.options["exec"]; ok {
		p.move(exec, c.option("exec"))
	}
	p.settle()
	p.emit(in)
	p.settle()

	flag := sgpr(26, 1)
	p.emit(isa.Inst{Op: isa.SCselectB32, Dst: dsts{flag}, Src: srcs{isa.C(1), isa.C(0)}}, isa.Inst{Op: isa.SMovB64, Dst: dsts{sgpr(28, 2)}, Src: srcs{exec}})
	p.move(exec, 1)
	if info.Format.IsVALU() {
		flag = isa.R(isa.VCC, 1)
		if info.Has(isa.WritesExec) {
			flag = sgpr(28, 1)
		}
	}
	p.output(flag, 0, 1)
	p.output(sgpr(28, 2), 2, 1)
	slot := p.set.Slots(c.op)[isa.Dst0]
	if c.result != "" {
		if slot.Type.Is16() && in.Dst[0].IsVGPR() { // the upper half may be undefined
			p.emit(isa.Inst{Op: isa.VAndB32, Dst: dsts{in.Dst[0]}, Src: srcs{isa.C(0xffff), in.Dst[0]}})
		}
		p.output(in.Dst[0], 4, 1)
	}
	out := make([]uint32, 6)
	if _, err := p.run(t, 1, out); err != nil {
		return err
	}
	for _, want := range []struct {
		what, text string
		got        uint64
	}{
		{"flag", c.after["flag"], uint64(out[0])},
		{"EXEC", c.after["exec"], (uint64(out[2]) | uint64(out[3])<<32) & (math.MaxUint64 >> (64 - max(slotBits(slot), 1)))},
		{"result", c.result, uint64(out[4]) | uint64(out[5])<<32},
	} {
		if want.text != "" && want.got != encode(want.text, slot.Type, max(slotBits(slot), 16)) {
			return fmt.Errorf("%s is %#x", want.what, want.got)
		}
	}
	return nil
}

func TestManualALU(t *testing.T) {
	cases := parseALUCases(t, string(must(os.ReadFile("testdata/alu.txt")))+comparisons())
	seen := witness{}
	defer seen.log(t)
	for _, name := range testChips {
		blank := newProgram(name)
		for _, c := range cases {
			if !blank.set.Has(c.op) || c.options["on"] != "" && !regexp.MustCompile("^("+c.options["on"]+")").MatchString(name) {
				continue
			}
			if err := c.check(t, newProgram(name)); err != nil {
				t.Errorf("%s, %v in `%s`: %v", name, c.op, c.line, err)
			}
			seen.add(blank, c.op)
		}
		checkAllHaveCases(t, name, seen)
	}
}

// checkAllHaveCases fails if the emulator runs an arithmetic instruction that has no case.
func checkAllHaveCases(t *testing.T, name string, seen witness) {
	elsewhere := regexp.MustCompile(`lane|swap|movrel|mixhi|v_nop|pipeflush|clrexcp|pc_b64|mqsad_u32|div_scale_f64`)
	set := newProgram(name).set
	for op := range isa.NumOps {
		info := op.Info()
		computes := info.Format == isa.VALU || info.Format == isa.VOP3P || info.Format.IsSALU() && info.Dst[0].Size > 0
		if !set.Has(op) || !computes || info.Has(isa.Matrix|isa.SideEffects|isa.Branch) || seen[[2]string{name, info.Name}] || elsewhere.MatchString(info.Name) {
			continue
		}
		p := newProgram(name)
		in := (&aluCase{op: op}).setUp(p)
		if !set.Encodable(&in) {
			continue
		}
		p.emit(in)
		if _, err := p.run(t, 1, []uint32{0}); faultOf(err) != sim.FaultInstruction {
			t.Errorf("%s: %v runs, and has no case", name, op)
		}
	}
}
