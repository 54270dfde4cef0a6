// Package gaps checks the compiler's waits and hazard gaps against llc's. It
// takes each that llc emits out of llc's own code, one at a time, and requires
// that the compiler's passes put as much back.
package gaps

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/kernels"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/hazards"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/scan"
	"github.com/wavec/wavec/internal/gcn/waits"
)

var (
	rows  = flag.String("rows", "", "a glob of .tsv files that list further inputs")
	match = flag.String("match", "", "the rows to take")
)

// functions reads llc's text, and leaves out the functions that have lines which it cannot.
func functions(set isa.Set, text string) (all []*code.Program) {
	var p *code.Program
	labels, targets := map[string]code.BlockID{}, map[code.BlockID]string{}
	newBlock := func() {
		n, end := code.BlockID(len(p.Blocks)), uint32(len(p.Insts))
		p.Blocks = append(p.Blocks, code.Block{First: end, End: end, Branch: isa.SBranch, Taken: n + 1, Next: n + 1})
	}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, ";")
		switch line = strings.TrimSpace(line); {
		case strings.HasSuffix(line, ",@function"):
			p = &code.Program{Kernel: true}
			clear(targets)
			newBlock()
		case p == nil:
		case strings.HasPrefix(line, ".Lfunc_end"):
			for b, label := range targets {
				p.Blocks[b].Taken = labels[label]
			}
			p.Blocks[len(p.Blocks)-1].Branch = 0
			all, p = append(all, p), nil
		case strings.HasPrefix(line, ".LBB"):
			labels[strings.TrimSuffix(line, ":")] = code.BlockID(len(p.Blocks))
			newBlock()
		case !strings.Contains(line, "_") && !strings.HasPrefix(line, "exp ") || line[0] == '.' || strings.ContainsAny(line[len(line)-1:], ":") || strings.Contains(line, " = "):
		default:
			cursor, last := scan.Cursor{Text: line}, code.BlockID(len(p.Blocks)-1)
			in, _ := set.Parse(&cursor)
			switch info := in.Op.Info(); {
			case cursor.Failed():
				p = nil
			case info.Has(isa.Branch):
				p.Blocks[last].Branch, targets[last] = in.Op, line[strings.LastIndexByte(line, ' ')+1:]
				newBlock()
			default:
				p.Insts, p.Kernel = append(p.Insts, in), p.Kernel && in.Op != isa.SSetpcB64
				if p.Blocks[last].End++; info.Has(isa.Terminator) {
					p.Blocks[last].Branch = 0
					newBlock()
				}
			}
		}
	}
	return all
}

// weight measures a remedy: the wait states of an s_nop, and 1 for any other.
func weight(in *isa.Inst) int {
	switch {
	case in.Op == isa.SNop:
		return int(in.Imm) + 1
	case in.Op == isa.VNop && in.Form == isa.Short, strings.HasPrefix(in.Op.String(), "s_wait"):
		return 1
	}
	return 0
}

// mark is the Control of the remedy that is being tried.
const mark = 1 << 30

// rerun runs the passes without the instruction at skip. It returns the program,
// the weight of its remedies, and the other instructions as text.
func rerun(p *code.Program, c *chip.GCN, skip int, withWaits, keep bool) (q *code.Program, total int, text string) {
	q = &code.Program{Kernel: p.Kernel, Insts: slices.Clone(p.Insts), Blocks: slices.Clone(p.Blocks)}
	if q.Insts[skip].Control = mark; !keep {
		q.Insts[skip].Op, q.Insts[skip].Imm = code.Wait, 0
	}
	if withWaits {
		new(waits.Pass).Run(q, c)
	}
	new(hazards.Pass).Run(q, c)
	var others []byte
	for i := range q.Insts {
		if in := &q.Insts[i]; in.Control != mark {
			others = fmt.Append(others, in.Op, in.Imm)
		}
		total += weight(&q.Insts[i])
	}
	return q, total, string(others)
}

// restores reports whether the passes make up for the loss of a remedy. A wait
// may come back elsewhere or as part of another, so for it any change will do.
func restores(p *code.Program, c *chip.GCN, i int, withWaits bool) bool {
	_, with, before := rerun(p, c, i, withWaits, true)
	q, without, after := rerun(p, c, i, withWaits, false)
	at := slices.IndexFunc(q.Insts, func(in isa.Inst) bool { return in.Control == mark })
	if p.Insts[i].Op == isa.SNop {
		return without >= with || gapsSooner(q, at, &p.Insts[i])
	}
	return before != after || at >= 0 && waitsSooner(q, isa.For(c), at, &p.Insts[i])
}

// ordersMemory finds the IR whose waits come from the memory model or from itself, not from registers.
var ordersMemory = regexp.MustCompile(`atomic|fence|volatile|cmpxchg|barrier|waitcnt|s\.wait|asm|gws|call [^@]*@[^l]|define (amdgpu_[gpvchel]s )?[^a]`)

// needless reports whether a remedy between two runs of instructions is one that the compiler is known to do without.
func needless(c *chip.GCN, before []isa.Inst, in *isa.Inst, after []isa.Inst) bool {
	if in.Op == isa.VNop && c.Gen() < chip.GFX10 {
		return true // only inline assembly has it
	}
	if len(before) == 0 || len(after) == 0 {
		return false
	}
	last, next := &before[len(before)-1], &after[0]
	switch {
	case last.Op == isa.SWaitcnt && next.Form == isa.DPP:
		return true // LLVM keeps DPP away from any write, the manuals from one by the vector ALU
	case c.Gen() == chip.GFX10 && in.Op == isa.SWaitcntDepctr && next.Dst[0].Overlaps(isa.R(isa.Exec, 2)):
		return true // LLVM judges the head of a loop before the waits in its body are there
	case c.Gen() == chip.GFX12 && code.Drains(in, code.SALUWrites) && slices.ContainsFunc(before, readsTTMP):
		return true // LLVM then guards s0 and s1 too, which the vector ALU has not read
	case in.Op == isa.SNop && in.Imm == 0 && last.Op == isa.BufferStoreDword && next.Op == isa.BufferStoreDword && next.Src[1].Reg == last.Src[1].Reg+1:
		return true // LLVM marks the first store of a spilled tuple as writing all of it
	case in.Op == isa.SNop && next.Op.Info().Format.IsVMEM() && onlySpillsSGPRs(before[max(0, len(before)-5):]):
		return true // and likewise the first v_writelane
	case next.Op == isa.SSendmsg && c.Gen() >= chip.GFX11:
		return true // for the message that frees VGPRs, which the compiler does not send
	}
	// LLVM waits right after a lane mask is overwritten, whether or not a read follows that could go wrong.
	// For partial forwarding the compiler may have waited a little sooner, as it pairs results more loosely.
	return c.Gen() == chip.GFX11 && c.WaveSize() == 64 && in.Op == isa.SWaitcntDepctr
}

// onlySpillsSGPRs reports whether a run has vector ALU instructions, all of them v_writelane.
func onlySpillsSGPRs(run []isa.Inst) (found bool) {
	for _, in := range run {
		if in.Op == isa.VWritelaneB32 {
			found = true
		} else if in.Op.Info().Format.IsVALU() {
			return false
		}
	}
	return found
}

func readsTTMP(in isa.Inst) bool {
	return in.Op.Info().Format.IsVALU() && slices.ContainsFunc(in.Src[:], func(o isa.Operand) bool { return o.IsReg() && o.Reg.IsTTMP() })
}

func check(t *testing.T, target llvm.Chip, ir []byte) {
	text, err := llvm.Assembly(target, ir)
	if err != nil {
		t.Fatal(err)
	}
	const mostInFunction = 30
	c, withWaits := compiler.Describe(target), !ordersMemory.Match(ir)
	set := isa.For(c)
	for _, p := range functions(set, string(text)) {
		tried := 0
		for i := range p.Insts {
			in := &p.Insts[i]
			isWait := in.Op != isa.SNop && in.Op != isa.VNop && in.Op != isa.SWaitcntDepctr
			if weight(in) == 0 || isWait && !withWaits || tried == mostInFunction || needless(c, p.Insts[:i], in, p.Insts[i+1:]) {
				continue
			}
			beforeEnd := i+1 < len(p.Insts) && p.Insts[i+1].Op == isa.SEndpgm // a gap there comes with a wait
			if tried++; !restores(p, c, i, isWait || beforeEnd) {
				var around []string
				for j := max(0, i-6); j < min(len(p.Insts), i+3); j++ {
					around = append(around, string(set.AppendText(nil, &p.Insts[j])))
				}
				t.Errorf("%v lacks %v before %v: %s", target, in.Op, p.Insts[min(i+1, len(p.Insts)-1)].Op, strings.Join(around, " / "))
			}
		}
	}
}

func TestPassesRestoreWhatLLVMEmits(t *testing.T) {
	ordinary, err := kernels.Programs()
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range ordinary {
		for _, target := range llvm.AllChips() {
			ir, err := p.IR(target)
			if err != nil {
				t.Fatal(err)
			}
			t.Run(p.Name+"/"+target.String(), func(t *testing.T) { check(t, target, ir) })
		}
	}
}

func TestRows(t *testing.T) {
	further, err := suite.Glob(*rows)
	if err != nil && *rows != "" {
		t.Fatal(err)
	}
	for _, p := range further {
		if ok, _ := regexp.MatchString(*match, p.Name); ok && !p.Target.IsR600() {
			ir, _ := p.IR(*p.Target)
			t.Run(p.Name, func(t *testing.T) { check(t, *p.Target, ir) })
		}
	}
}
