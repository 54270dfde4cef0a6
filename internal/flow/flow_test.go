package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/internal/flow"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower"
)

// volatileLoadsDiverge stands for a machine.
type volatileLoadsDiverge struct{ *ssa.Body }

func (m volatileLoadsDiverge) Least(v ssa.Value) flow.Level {
	if m.Insts[v].Op == ssa.Load {
		return flow.Divergent
	}
	return flow.Scalar
}

// describe gives a line for each place: its block, its loop depth, how lanes wait at it, and its divergent phis.
func describe(t *testing.T, body string) []string {
	m, err := lower.Parse("test.ll", []byte("define amdgpu_kernel void @k(i1 %uniform, ptr %p) {\n%divergent = load volatile i1, ptr %p\n"+body+"\n}"))
	if err != nil {
		t.Fatal(err)
	}
	f := &(*ssa.Module)(m).Symbols[0].Func.Body
	var g flow.Graph
	g.Analyse(f, ssa.Kernel, volatileLoadsDiverge{f})
	var lines []string
	for _, n := range g.Nodes {
		line := fmt.Sprintf("%sb%d", strings.Repeat(">", int(g.Loops[n.Loop].Depth)), n.Block)
		switch {
		case n.Waits && n.Closes:
			line += " closes"
		case n.Waits:
			line += " gathers"
		}
		for v := f.Blocks[n.Block].First; v < f.Blocks[n.Block].End; v++ {
			if op := f.Insts[v].Op; (op == ssa.Phi || op == ssa.Mul) && g.Levels[v] == flow.Divergent {
				line += " divergent-" + op.String()
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestAnalyse(t *testing.T) {
	const diamond = `br i1 %%%s, label %%a, label %%b
a: br label %%join
b: br label %%join
join: %%x = phi i32 [1, %%a], [2, %%b]
  store i32 %%x, ptr %%p
  ret void`
	const loop = `br label %%loop
loop: %%i = phi i32 [0, %%0], [%%next, %%loop]
  %%next = add i32 %%i, 1
  %%again = %s
  br i1 %%again, label %%loop, label %%after
after: %%x = mul i32 %%next, 3
  store i32 %%x, ptr %%p
  ret void`
	for name, test := range map[string]struct {
		body string
		want []string
	}{
		"uniform diamond":   {fmt.Sprintf(diamond, "uniform"), []string{"b0", "b1", "b2", "b3"}},
		"divergent diamond": {fmt.Sprintf(diamond, "divergent"), []string{"b0", "b1", "b2 gathers", "b3 closes divergent-phi"}},
		"uniform loop":      {fmt.Sprintf(loop, "icmp ult i32 %next, 9"), []string{"b0", ">b1", "b2"}},
		"a uniform counter leaves a divergent loop": {
			fmt.Sprintf(loop, "load volatile i1, ptr %p"), []string{"b0", ">b1", "b2 closes divergent-mul"},
		},
		"a kernel's early return needs no block": {`br i1 %divergent, label %end, label %work
end: ret void
work: store i32 0, ptr %p
  br label %end`, []string{"b0", "b2"}},
	} {
		if diff := cmp.Diff(test.want, describe(t, test.body)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestACycleWithTwoEntriesBecomesOneLoop(t *testing.T) {
	lines := describe(t, `br i1 %divergent, label %a, label %b
a: br label %b
b: br i1 %uniform, label %a, label %end
end: store i32 0, ptr %p
  ret void`)
	var inLoop []string
	for _, line := range lines {
		if block, ok := strings.CutPrefix(line, ">"); ok {
			inLoop = append(inLoop, block)
		}
	}
	// The header is new, and its selector says which entry each lane wants.
	if len(inLoop) < 3 || !strings.HasSuffix(inLoop[0], "divergent-phi") || strings.Contains(strings.Join(lines, " "), ">>") {
		t.Errorf("got %q", lines)
	}
}

// Each cycle leads straight into both blocks of the next.
func TestManyCyclesWithTwoEntries(t *testing.T) {
	const cycles = 5000
	var body strings.Builder
	body.WriteString("br i1 %divergent, label %a0, label %b0\n")
	for i := range cycles {
		fmt.Fprintf(&body, "a%[1]d: br i1 %%uniform, label %%b%[1]d, label %%a%[2]d\nb%[1]d: br i1 %%uniform, label %%a%[1]d, label %%b%[2]d\n", i, i+1)
	}
	fmt.Fprintf(&body, "a%[1]d: br label %%b%[1]d\nb%[1]d: ret void", cycles)
	loops, inLoop := 0, false
	for _, line := range describe(t, body.String()) {
		if strings.HasPrefix(line, ">") && !inLoop {
			loops++
		}
		inLoop = strings.HasPrefix(line, ">")
	}
	if loops != cycles {
		t.Errorf("got %d loops, want %d", loops, cycles)
	}
}
