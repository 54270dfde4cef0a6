package emit

import (
	"fmt"
	"strings"
	"time"

	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// A Step is one pass over one function, for people who debug. Its methods work
// only during the call to Options.Observe. The names of passes and the form of
// the text may change in any release.
type Step struct {
	Function, Pass string
	Time           time.Duration

	w    *workspace
	form codeForm
	body *ssa.Body
}

// codeForm says which of the workspace's representations a pass leaves the function in.
type codeForm uint8

const (
	noForm codeForm = iota
	ssaForm
	mirForm
	allocatedForm
)

// Text returns the function as the pass has left it, or "" if that has no text.
func (s Step) Text() string {
	switch s.form {
	case ssaForm:
		return s.w.unit.module.Print(s.body)
	case mirForm:
		return s.w.selector.Out.String()
	case allocatedForm:
		return s.w.program.Print(isa.For(s.w.selection.Chip))
	}
	return ""
}

// Graph returns the function's control flow graph for Graphviz. Where lanes
// have edges of their own, those are dashed.
func (s Step) Graph() string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\l`, "\t", "  ")
	graph := fmt.Appendf(nil, "digraph \"%s after %s\" {\n\tnode [shape=box fontname=monospace]", quote.Replace(s.Function), s.Pass)
	closing := ""
	for line := range strings.Lines(s.Text()) {
		var block int
		if _, err := fmt.Sscanf(line, "b%d:", &block); err == nil {
			graph, closing = fmt.Appendf(graph, "%s\n\tb%d [label=\"", closing, block), `"]`
		}
		if closing != "" {
			graph = append(graph, quote.Replace(line)...)
		}
	}
	graph = append(graph, closing+"\n"...)
	s.edges(func(from, to int, style string) {
		graph = fmt.Appendf(graph, "\tb%d -> b%d [style=%s]\n", from, to, style)
	})
	return string(append(graph, "}\n"...))
}

func (s Step) edges(edge func(from, to int, style string)) {
	switch s.form {
	case ssaForm:
		for b, span := range s.body.Blocks {
			if span.End == 0 {
				continue
			}
			for _, to := range s.body.Succs(ssa.Block(b)) {
				edge(b, int(to), "solid")
			}
		}
	case mirForm:
		f := &s.w.selector.Out
		for b := range f.Blocks {
			for graph, style := range [...]string{mir.WaveGraph: "solid", mir.LaneGraph: "dashed"} {
				for _, to := range f.Succs(mir.Graph(graph), mir.BlockID(b)) {
					edge(b, int(to), style)
				}
			}
		}
	case allocatedForm:
		programEdges(&s.w.program, edge)
	}
}

func programEdges(p *code.Program, edge func(from, to int, style string)) {
	for b, block := range p.Blocks {
		if block.Branch != 0 {
			edge(b, int(block.Taken), "solid")
		}
		if block.Branch != 0 && block.Branch != isa.SBranch {
			edge(b, int(block.Next), "solid")
		}
	}
}

// observe reports a pass that has just ended. The clock stops meanwhile.
func (w *workspace) observe(pass string, form codeForm, body *ssa.Body) error {
	u := w.unit
	if !u.observed() {
		return nil
	}
	step := Step{Function: w.global.Name, Pass: pass, Time: time.Since(w.passStart), w: w, form: form, body: body}
	if u.Observe != nil {
		u.Observe(step)
	}
	var err error
	// The later passes dump their own steps.
	if out := u.switches.Dump; out != nil && (form == ssaForm || form == mirForm) {
		_, err = fmt.Fprintf(out, "; %s after %s\n%s\n", step.Function, pass, step.Text())
	}
	w.passStart = time.Now()
	return err
}

func (u *unit) observed() bool { return u.Observe != nil || u.switches.Dump != nil }
