// Package r600_test compares the R600 instruction tables with what llc writes, since LLVM has no assembler or disassembler
// for these chips.
package r600_test

import (
	"bytes"
	"flag"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/piglit"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/r600/isa"
)

var rows = flag.String("rows", "", "a `pattern` of tables of IR files, triples and processors, to read in place of piglit's programs")

// Every function of llc's decodes, keeps the rules, encodes to the same bytes, and has the ALU operations of llc's text.
func TestObjectsOfLLVM(t *testing.T) {
	programs, err := piglit.Execute()
	if *rows != "" {
		programs, err = suite.Glob(*rows)
	}
	if err != nil {
		t.Fatal(err)
	}
	read := 0
	for i := range programs {
		p := &programs[i]
		c := p.On(llvm.ParseChip([]string{"cypress", "cayman"}[i%2]))
		if !c.IsR600() || *rows == "" && i%3 != 0 {
			continue
		}
		ir, err := p.IR(c)
		if err != nil {
			continue
		}
		if object, err := llvm.Compile(c, ir); err == nil { // LLVM refuses much that R600 could do
			text, err := llvm.Assembly(c, ir)
			if err != nil {
				t.Fatal(err)
			}
			t.Run(p.Name, func(t *testing.T) { compare(t, object, string(text)) })
			read++
		}
	}
	if t.Log(read, "objects"); read < 30 {
		t.Error("too few programs compiled")
	}
}

func compare(t *testing.T, object []byte, text string) {
	file, err := codeobj.Read(object)
	if err != nil {
		t.Fatal(err)
	}
	set := isa.For((*chip.R600)(file.Target.Subtarget().(*amdgpu.R600Subtarget)))
	texts := strings.SplitAfter(text, "; -- End function")
	for i, function := range file.Programs {
		code := file.Regions[0].Bytes[function.Offset:][:function.Size]
		p, err := set.Decode(code)
		if strings.Contains(texts[i], "\tRETURN\n") {
			// LLVM never lays out the clauses of a kernel that ends in an LDS write, and leaves its own RETURN there.
			if t.Log("unfinished:", function.Name); err == nil && set.Check(p) == nil {
				t.Errorf("%s is unfinished, yet passes", function.Name)
			}
			continue
		}
		if err != nil {
			t.Fatalf("%s: %v", function.Name, err)
		}
		if err := set.Check(p); err != nil {
			t.Errorf("%s: %v", function.Name, err)
		}
		if again, err := set.Append(nil, p); err != nil || !bytes.Equal(again, code) {
			t.Errorf("%s encodes to other bytes: %v", function.Name, err)
		}
		if diff := cmp.Diff(listedOps(texts[i]), decodedOps(p)); diff != "" {
			t.Errorf("%s (-llc +ours):\n%s", function.Name, diff)
		}
	}
}

func decodedOps(p *isa.Program) (ops []string) {
	for _, b := range p.Bundles {
		for _, in := range b.Slots {
			switch in.Op {
			case 0:
			case isa.LDSCmpXchgRet: // llc gives it the name of the one that returns nothing
				ops = append(ops, isa.LDSCmpStore.String())
			default:
				ops = append(ops, in.Op.String())
			}
		}
	}
	return ops
}

var mnemonic = regexp.MustCompile(`(?m)^\s+([A-Z][A-Z0-9_]*)`)

func listedOps(text string) (ops []string) {
	_, clauses, _ := strings.Cut(text, "ALU clause starting")
	for _, m := range mnemonic.FindAllStringSubmatch(clauses, -1) {
		switch name := strings.TrimSuffix(m[1], "_SAT"); name {
		case "ALU": // the heading of the next clause
		case "MULHI":
			ops = append(ops, "MULHI_UINT")
		case "LDS_WRXCHG": // an exchange that returns nothing
			ops = append(ops, "LDS_WRITE")
		default:
			ops = append(ops, name)
		}
	}
	return ops
}
