package mir

import (
	"fmt"
	"strings"

	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

var pseudoNames = [NumOps - code.Wait]string{
	0: "wait", code.Address - code.Wait: "address",
	Phi - code.Wait: "phi", Copy - code.Wait: "copy", Entry - code.Wait: "entry",
	LanesBegin - code.Wait: "lanes_begin", LanesEnd - code.Wait: "lanes_end", Flip - code.Wait: "flip",
	Call - code.Wait: "call", Asm - code.Wait: "asm", Jump - code.Wait: "jump", Return - code.Wait: "return",
}

// OpName returns the name of a machine operation, or of one that stands for others.
func OpName(op isa.Op) string {
	if op >= code.Wait && op < NumOps {
		return pseudoNames[op-code.Wait]
	}
	return op.String()
}

// String returns the function as text for people to read.
func (f *Func) String() string {
	var w strings.Builder
	for _, p := range f.Preloads {
		fmt.Fprintf(&w, "preload %v: %s\n", p.Preload, f.OperandString(p.Value))
	}
	if f.Frame != (Frame{}) {
		fmt.Fprintf(&w, "frame %+v\n", f.Frame)
	}
	for id := range f.Blocks {
		b := &f.Blocks[id]
		fmt.Fprintf(&w, "b%d: wave %v -> %v", id, f.Targets(b.WavePreds), f.Targets(b.WaveSuccs))
		if b.LanePreds.Count+b.LaneSuccs.Count > 0 {
			fmt.Fprintf(&w, ", lane %v -> %v", f.Targets(b.LanePreds), f.Targets(b.LaneSuccs))
		}
		if b.LoopEnd != 0 {
			fmt.Fprintf(&w, ", loop to b%d", b.LoopEnd)
		}
		w.WriteByte('\n')
		for i := b.First; i < b.End; i++ {
			fmt.Fprintf(&w, "\t%s\n", f.InstString(&f.Insts[i]))
		}
	}
	return w.String()
}

// InstString returns one instruction as text.
func (f *Func) InstString(in *Inst) string {
	text := strings.TrimSpace(OpName(in.Op) + " " + f.operandList(f.Uses(in)))
	if in.NumDefs > 0 {
		text = f.operandList(f.Defs(in)) + " = " + text
	}
	if in.Imm != 0 {
		text += fmt.Sprintf(" imm:%d", in.Imm)
	}
	if in.Form > isa.Long {
		text += fmt.Sprintf(" form:%d", in.Form)
	}
	for _, field := range []struct {
		name  string
		value uint32
	}{
		{"flags", uint32(in.Flags)}, {"control", uint32(in.Control)}, {"omod", uint32(in.Omod)},
		{"op_sel", uint32(in.OpSel)}, {"op_sel_hi", uint32(in.OpSelHi)},
	} {
		if field.value != 0 {
			text += fmt.Sprintf(" %s:%#x", field.name, field.value)
		}
	}
	return text
}

func (f *Func) operandList(list []Operand) string {
	texts := make([]string, len(list))
	for i, o := range list {
		texts[i] = f.OperandString(o)
	}
	return strings.Join(texts, ", ")
}

// OperandString returns an operand as text: %v7 is a VGPR, {%s2 %s3} a tuple, and @ names a fixed register.
func (f *Func) OperandString(o Operand) string {
	text := f.bareOperand(o)
	if o.Mods&isa.Abs != 0 {
		text = "|" + text + "|"
	}
	if o.Mods&isa.Neg != 0 {
		text = "-" + text
	}
	if o.Constraint&Fixed != 0 {
		text += "@" + string(o.Reg.AppendText(nil, int(o.Size)))
	}
	if o.Constraint&EarlyClobber != 0 {
		text += "(early)"
	}
	if o.Constraint&Tied != 0 {
		text += "(tied)"
	}
	return text
}

func (f *Func) bareOperand(o Operand) string {
	switch {
	case o.Kind == None:
		return "off"
	case o.Kind == Physical:
		return string(o.Reg.AppendText(nil, int(o.Size)))
	case o.IsConst():
		return fmt.Sprintf("%#x", o.Bits())
	case o.Size == 1:
		return f.RegName(f.Member(o, 0))
	}
	names := make([]string, o.Size)
	for i := range names {
		names[i] = f.RegName(f.Member(o, i))
	}
	return "{" + strings.Join(names, " ") + "}"
}

// RegName returns a name such as %v7.
func (f *Func) RegName(v VReg) string {
	switch {
	case v == Undefined:
		return "undef"
	case int(v) >= len(f.Classes):
		return fmt.Sprintf("%%?%d", v)
	}
	return fmt.Sprintf("%%%c%d", "sva"[f.Classes[v]], v)
}
