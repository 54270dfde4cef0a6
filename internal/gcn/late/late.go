// Package late takes a function from register allocation to bytes.
package late

import (
	"fmt"
	"io"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/assemble"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/dual"
	"github.com/wavec/wavec/internal/gcn/hazards"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/layout"
	"github.com/wavec/wavec/internal/gcn/waits"
)

// Options change the passes. All but the first are for tests.
type Options struct {
	DualIssue   bool      // pair vector instructions where the chip can
	BranchRange int       // branches of over this many bytes count as out of reach
	Dump        io.Writer // receives the program after each pass
}

// Finisher keeps the passes' storage between programs. The zero value is ready.
type Finisher struct {
	layout    layout.Pass
	waits     waits.Pass
	dual      dual.Pass
	hazards   hazards.Pass
	assembler assemble.Assembler
}

var passes = [...]struct {
	name string
	run  func(*Finisher, *code.Program, *chip.GCN)
}{
	{"layout", func(f *Finisher, p *code.Program, c *chip.GCN) { f.layout.Run(p, c) }},
	{"errata", func(f *Finisher, p *code.Program, c *chip.GCN) { f.hazards.Prepare(p, c) }},
	{"waits", func(f *Finisher, p *code.Program, c *chip.GCN) { f.waits.Run(p, c) }},
	{"dual", func(f *Finisher, p *code.Program, c *chip.GCN) { f.dual.Run(p, c) }},
	{"hazards", func(f *Finisher, p *code.Program, c *chip.GCN) { f.hazards.Run(p, c) }},
}

// Run changes p, and returns its code, which lasts until the next run.
func (f *Finisher) Run(p *code.Program, c *chip.GCN, o Options) (*assemble.Output, error) {
	for _, pass := range passes {
		if pass.name == "dual" && !o.DualIssue {
			continue
		}
		if pass.run(f, p, c); o.Dump != nil {
			if _, err := fmt.Fprintf(o.Dump, "; after %s\n%s", pass.name, p.Print(isa.For(c))); err != nil {
				return nil, err
			}
		}
	}
	code.AimLocalBranches(p, isa.For(c))
	return f.assembler.Run(p, c, o.BranchRange)
}
