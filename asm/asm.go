// Package asm assembles and disassembles code for the GCN family, gfx6 to gfx12, in LLVM's syntax.
package asm

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/scan"
	"github.com/wavec/wavec/internal/gcn/syntax"
)

// An Error is a fault in assembly text.
type Error struct {
	File         string
	Line, Column int // from 1, the column in characters; 0 if the fault has no one place
	Reason       string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Reason)
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Reason)
}

// Assemble turns assembly text into the contents of a code object, whose Loadable and Relocatable methods
// give the bytes. name stands for the text in errors, each of which is an *Error.
//
// If target is nil, the text must name one with .amdgcn_target before its first instruction. The wave size
// is then that of its first .amdhsa_wavefront_size32 line, or the processor's default.
func Assemble(target *amdgpu.Target, name string, text []byte) (*codeobj.Builder, error) {
	a := &assembler{out: &codeobj.Builder{Verbatim: true}, text: string(text), attributes: map[*syntax.Symbol]*attributes{}}
	a.Reader = syntax.NewReader(a.text, a.here)
	a.Functions = a.function
	a.enter(".text", codeobj.Text)
	if codeobj.IsObject(text) {
		return nil, &Error{File: name, Reason: "this is an ELF file, not assembly text"}
	} else if target != nil {
		a.setTarget(target, scan.Place{})
	}
	for c := a.Next(); c != nil; c = a.Next() {
		a.place = c.Place(c.Pos())
		if c.Sees(".") {
			a.directive(c)
		} else {
			a.instruction(c)
		}
	}
	if a.place = (scan.Place{}); a.hasTarget() && a.Err() == nil {
		a.finish()
	}
	if err := a.Err(); err != nil {
		return nil, &Error{File: name, Line: err.Line, Column: err.Column, Reason: err.Reason}
	}
	return a.out, nil
}

// An assembler makes one pass over the text. No size depends on a later line, so all that is left for the
// end is to fill in the fields that do.
type assembler struct {
	*syntax.Reader
	text  string
	place scan.Place // of the statement
	out   *codeobj.Builder
	chip  *chip.GCN
	set   isa.Set

	sections   []*section
	section    *section
	stack      []*section
	size       int64 // of all sections but BSS
	fixups     []fixup
	kernels    []kernel
	headers    []kernel
	attributes map[*syntax.Symbol]*attributes
	ids        map[*syntax.Symbol]codeobj.SymbolID
	nextFree   [2]*syntax.Symbol // of SGPRs and VGPRs
}

func (a *assembler) failf(format string, args ...any) { a.Fail(a.place.Errorf(format, args...)) }

func (a *assembler) hasTarget() bool {
	if a.chip == nil && a.Err() == nil {
		a.failf("no processor is named: give a target, or begin the text with .amdgcn_target")
	}
	return a.chip != nil
}

func gcnOf(target *amdgpu.Target) (*chip.GCN, error) {
	st, ok := target.Subtarget().(*amdgpu.GCNSubtarget)
	if !ok {
		return nil, fmt.Errorf("%s has no assembly syntax: only amdgcn processors do", target.Processor())
	}
	return (*chip.GCN)(st), nil
}

func (a *assembler) setTarget(target *amdgpu.Target, place scan.Place) {
	c, err := gcnOf(target)
	if err != nil {
		a.Fail(place.Errorf("%v", err))
		return
	}
	a.out.Target, a.chip, a.set = target, c, isa.For(c)
	define := func(name string, n int) *syntax.Symbol {
		a.Fail(a.Assign(predefined+name, &scan.Expr{Number: int64(n)}, place))
		return a.Lookup(predefined + name)
	}
	define("gfx_generation_number", int(c.Gen()))
	define("gfx_generation_minor", int(c.Processor().Minor))
	define("gfx_generation_stepping", int(c.Processor().Stepping))
	a.nextFree = [2]*syntax.Symbol{define("next_free_sgpr", 0), define("next_free_vgpr", 0)}
}

// predefined starts the names of the symbols that the assembler defines.
const predefined = ".amdgcn."

var waveSizeLine = regexp.MustCompile(`(?m)^\s*\.amdhsa_wavefront_size32\s+([01])\b`)

// target reads .amdgcn_target, whose string is a triple of four parts and a target ID.
func (a *assembler) target(c *scan.Cursor) {
	start := c.Pos()
	parts := strings.SplitN(c.Quoted(), "-", 5)
	if len(parts) < 5 {
		c.Fail(start, `the target must be like "amdgcn-amd-amdhsa--gfx900"`)
		return
	}
	named, err := amdgpu.NewTarget(strings.Join(parts[:3], "-"), parts[4], "")
	switch {
	case err != nil:
		c.Fail(start, "%v", err)
	case a.chip == nil:
		if m := waveSizeLine.FindStringSubmatch(a.text); m != nil && m[1] == "0" {
			named = named.WithDefaults("+wavefrontsize64")
		}
		a.setTarget(named, a.place)
	case named.String() != a.out.Target.String():
		c.Fail(start, "the text is for %s, but is being assembled for %s", named, a.out.Target)
	}
}

func (a *assembler) instruction(c *scan.Cursor) {
	if !a.hasTarget() {
		return
	}
	in, expr := a.set.Parse(c)
	if c.Failed() {
		return
	}
	var buf [isa.MaxSize]byte
	code, err := a.set.Append(buf[:0], &in)
	if err != nil {
		a.failf("%v", err)
	} else if a.section.size%4 != 0 {
		a.failf("the instruction is not at a multiple of 4 bytes: put .p2align 2 before it")
	}
	if a.emit(code, 1); expr != nil {
		kind := literal
		if in.Op.Info().Has(isa.Branch) {
			kind = branch
		}
		a.fixups = append(a.fixups, fixup{a.section, a.section.size - 4, 4, kind, expr})
	}
	a.section.align = max(a.section.align, 4)
	a.countRegisters(&in)
}

// countRegisters keeps .amdgcn.next_free_sgpr and .amdgcn.next_free_vgpr above the registers in use.
func (a *assembler) countRegisters(in *isa.Inst) {
	var buf [20]isa.Operand
	operands := append(append(buf[:0], in.Dst[:]...), in.Src[:]...)
	if in.Src[0].Kind == isa.List {
		operands = a.set.AppendAddresses(operands, in)
	}
	for _, o := range operands {
		s := a.nextFree[0]
		if o.IsVGPR() {
			s = a.nextFree[1]
		} else if !o.IsReg() || !o.Reg.IsSGPR() {
			continue
		}
		if next := int64(o.Reg.Index()) + int64(o.Size); s.Expr.Kind == scan.Number && next > s.Expr.Number {
			a.Fail(a.Assign(s.Name, &scan.Expr{Number: next}, a.place))
		}
	}
}

// function evaluates the functions in which llc writes a kernel's register counts.
func (a *assembler) function(name string, args []int64) (int64, bool) {
	switch {
	case a.chip == nil:
	case name == "alignto" && len(args) == 2 && args[1] > 0:
		return (args[0] + args[1] - 1) / args[1] * args[1], true
	case name == "totalnumvgprs" && len(args) == 2:
		return int64(a.chip.TotalVGPRs(int(args[1]), int(args[0]))), true
	case name == "extrasgprs" && len(args) == 3:
		return int64(a.chip.ExtraSGPRs(args[0] != 0, args[1] != 0)), true
	}
	return 0, false
}
