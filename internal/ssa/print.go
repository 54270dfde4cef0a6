package ssa

import (
	"fmt"
	"math"
	"strings"
)

// String prints every variable and function.
func (m *Module) String() string {
	var b strings.Builder
	for i := range m.Symbols {
		g := &m.Symbols[i]
		switch {
		case g.Var != nil:
			p := newPrinter(m, &g.Var.Init, false)
			fmt.Fprintf(&b, "var @%s %s in space %d", g.Name, m.TypeName(g.Var.Type), g.Space)
			if g.Var.Value != 0 {
				b.WriteString(" = " + p.tree(g.Var.Value))
			}
			b.WriteByte('\n')
		case g.Func != nil:
			b.WriteString(m.signature(g) + "\n" + m.Print(&g.Func.Body))
		}
	}
	return b.String()
}

func (m *Module) signature(g *Global) string {
	params := make([]string, len(g.Func.Params))
	for i, p := range g.Func.Params {
		params[i] = m.TypeName(p.Type)
	}
	word := "func"
	if g.Func.Conv == Kernel {
		word = "kernel"
	}
	return fmt.Sprintf("%s @%s(%s) %s", word, g.Name, strings.Join(params, ", "), m.TypeName(g.Func.Result.Type))
}

// Print returns the blocks of f as text. Floating instructions appear where
// they are used, and the others are numbered in the order printed, so that the
// text does not depend on the body's storage. m may be nil.
func (m *Module) Print(f *Body) string { return newPrinter(m, f, false).blocks() }

// PrintLegal is Print for a function in legal form.
func (m *Module) PrintLegal(f *Legal) string {
	text := newPrinter(m, f.Body, true).blocks()
	if f.FrameSize != 0 || f.StackArgBytes != 0 {
		return fmt.Sprintf("frame %d, align %d, stack arguments %d\n%s", f.FrameSize, f.FrameAlign, f.StackArgBytes, text)
	}
	return text
}

// PrintInst returns one instruction of f as Print shows it.
func (m *Module) PrintInst(f *Body, v Value) string { return newPrinter(m, f, false).inst(v) }

type printer struct {
	m      *Module
	f      *Body
	legal  bool
	number []int // of each value that has a line, from 1
}

func newPrinter(m *Module, f *Body, legal bool) *printer {
	p := &printer{m: m, f: f, legal: legal, number: make([]int, len(f.Insts))}
	n := 0
	for _, span := range f.Blocks {
		for v := span.First; v < span.End; v++ {
			if in := &f.Insts[v]; !in.Op.Is(Floating) && in.Type != Void {
				n++
				p.number[v] = n
			}
		}
	}
	return p
}

func (p *printer) blocks() string {
	var b strings.Builder
	for i, span := range p.f.Blocks {
		fmt.Fprintf(&b, "b%d:\n", i)
		for v := span.First; v < span.End; v++ {
			if !p.f.Insts[v].Op.Is(Floating) {
				b.WriteString("  " + p.inst(v) + "\n")
			}
		}
	}
	return b.String()
}

// tree prints a constant expression.
func (p *printer) tree(v Value) string {
	in := &p.f.Insts[v]
	if in.Op.Is(Floating) {
		return p.value(v)
	}
	var args []string
	for _, a := range p.f.Args(v) {
		args = append(args, p.tree(a))
	}
	return fmt.Sprintf("%v(%s)", in.Op, strings.Join(append(args, p.details(in)...), ", "))
}

func (p *printer) inst(v Value) string {
	in := &p.f.Insts[v]
	text := in.Op.String()
	if in.Flags != 0 {
		text += " " + in.Flags.String()
	}
	if in.Type != Void {
		text = fmt.Sprintf("%s = %s %s", p.value(v), text, p.m.TypeName(in.Type))
	}
	var parts []string
	for _, a := range p.f.Args(v) {
		parts = append(parts, p.value(a))
	}
	switch in.Op {
	case Phi:
		for i, from := range p.f.EdgesOf(v) {
			if i < len(parts) {
				parts[i] = fmt.Sprintf("[%s, b%d]", parts[i], from)
			}
		}
	case Jump, Branch, Switch:
		for _, to := range p.f.EdgesOf(v) {
			parts = append(parts, fmt.Sprintf("b%d", to))
		}
	}
	return strings.TrimSpace(text + " " + strings.Join(append(parts, p.details(in)...), ", "))
}

// details prints what Aux holds, other than edges.
func (p *printer) details(in *Inst) []string {
	one := func(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }
	switch in.Op {
	case Phi, Jump, Branch, Switch, Return, Unreachable:
		return nil
	case ICmp, FCmp:
		return one("%v", in.Pred())
	case Load, Store, AtomicRMW, CmpXchg, Fence:
		return p.access(in)
	case Alloca:
		return one("of %s, align %d", p.m.TypeName(Type(in.Aux)), uint64(1)<<(in.Aux>>32))
	case GEP:
		return one("of %s", p.m.TypeName(Type(in.Aux)))
	case MemCopy, MemMove:
		return one("align %d, align %d", uint64(1)<<uint8(in.Aux), uint64(1)<<uint8(in.Aux>>8))
	case MemSet:
		return one("align %d", uint64(1)<<uint8(in.Aux))
	case Reduce:
		return one("by %v", Op(in.Aux))
	case Machine, MachineLanes, MachineEffect:
		if image, ok := in.Image(); ok {
			return one("%v", image)
		}
		return one("%v", Intrinsic(in.Aux))
	case Unsupported:
		return one("%s", p.text(in.Aux))
	case InlineAsm:
		return one("%q, %q", p.f.Calls[in.Aux].Text, p.f.Calls[in.Aux].Constraints)
	case Call:
		if site := &p.f.Calls[in.Aux]; p.legal {
			return one("in %v, out %v", site.ArgSlots, site.ResultSlots)
		}
		return nil
	case Extract, Insert, WorkItemID, WorkGroupID:
		return one("#%d", in.Aux)
	}
	if in.Aux != 0 {
		return one("#%d", in.Aux)
	}
	return nil
}

func (p *printer) access(in *Inst) (parts []string) {
	a := in.Access()
	add := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(in.Op == AtomicRMW, "%v", a.RMW)
	add(p.legal && in.Op != Fence, "space %d, bytes %d", a.Space, a.Bytes)
	add(a.Signed, "signed")
	add(in.Op != Fence, "align %d", uint64(1)<<a.AlignLog2)
	add(a.Ordering != NotAtomic, "%v %v", a.Scope, a.Ordering)
	add(a.Failure != NotAtomic, "else %v", a.Failure)
	add(a.OneSpace, "one-as")
	return parts
}

func (p *printer) text(i uint64) string {
	if p.m == nil || i >= uint64(len(p.m.Texts)) {
		return fmt.Sprintf("text%d", i)
	}
	return fmt.Sprintf("%q", p.m.Texts[i])
}

func (p *printer) value(v Value) string {
	if v == 0 || int(v) >= len(p.f.Insts) {
		return fmt.Sprintf("bad(%d)", v)
	}
	switch in := &p.f.Insts[v]; {
	case p.number[v] != 0:
		return fmt.Sprintf("v%d", p.number[v])
	case in.Op == Const:
		return constant(in.Type, in.Aux)
	case in.Op == WideConst:
		text := "0x"
		for i := int(in.Count) - 1; i >= 0; i-- {
			text += fmt.Sprintf("%016x", p.f.Insts[p.f.Arg(v, i)].Aux)
		}
		return text
	case in.Op == String:
		return p.text(in.Aux)
	case in.Op == Param && p.legal:
		return Slot(in.Aux).String()
	case in.Op == Param:
		return fmt.Sprintf("p%d", in.Aux)
	case in.Op == Addr:
		return p.address(Symbol(in.Aux), int32(in.Aux>>32))
	case in.Op == FrameAddr, in.Op == StackArgAddr:
		return fmt.Sprintf("%v+%d", in.Op, in.Aux)
	case in.Op.Is(Floating):
		return in.Op.String()
	default:
		return fmt.Sprintf("stray(%v %d)", in.Op, v)
	}
}

func (p *printer) address(s Symbol, offset int32) string {
	text := fmt.Sprintf("@%d", s)
	if p.m != nil && int(s) < len(p.m.Symbols) {
		text = "@" + p.m.Symbols[s].Name
	}
	if offset != 0 {
		text += fmt.Sprintf("%+d", offset)
	}
	return text
}

func constant(t Type, bits uint64) string {
	switch f32, f64 := math.Float32frombits(uint32(bits)), math.Float64frombits(bits); {
	case t == I1:
		return fmt.Sprint(bits != 0)
	case t.Kind() == KindInt && !t.IsVector() && t.Bits() <= 64:
		return fmt.Sprint(int64(bits) << (64 - t.Bits()) >> (64 - t.Bits()))
	case t == F32 && !math.IsNaN(float64(f32)):
		return fmt.Sprintf("%gf", f32)
	case t == F64 && !math.IsNaN(f64):
		return fmt.Sprintf("%gd", f64)
	}
	return fmt.Sprintf("%#x", bits)
}
