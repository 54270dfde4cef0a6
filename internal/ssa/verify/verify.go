// Package verify checks the invariants of the IR: the shape of blocks, the
// operands of phis, that definitions dominate their uses, and the type of every
// operand. The readers run it on all input, and tests run it between passes.
package verify

import (
	"fmt"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/cfg"
)

// Verifier checks one body at a time. The zero value is ready, and keeps its storage.
type Verifier struct {
	m     *ssa.Module
	f     *ssa.Body
	decl  *ssa.Func // nil if the signature is not known
	legal bool

	graph cfg.Graph
	home  []ssa.Block // of each instruction
	named []ssa.Value // for each block, the latest phi that named it
	cases []uint64
}

const nowhere = ^ssa.Block(0)

// Func checks a function as it stands in its module. Errors are of type *ssa.Error.
func (c *Verifier) Func(m *ssa.Module, f *ssa.Func) error { return c.run(m, &f.Body, f, false) }

// Body checks a body, but for the types of its parameters and its result.
func (c *Verifier) Body(m *ssa.Module, f *ssa.Body) error { return c.run(m, f, nil, false) }

// Legal checks a body in legal form, but not that the chip has each operation.
func (c *Verifier) Legal(m *ssa.Module, f *ssa.Body) error { return c.run(m, f, nil, true) }

// Constants checks the initialiser of a variable.
func (c *Verifier) Constants(m *ssa.Module, f *ssa.Body) error {
	c.m, c.f, c.decl, c.legal = m, f, nil, false
	defer c.release()
	for v := ssa.Value(1); int(v) < len(f.Insts); v++ {
		if !c.wellTyped(v) {
			return c.typeError(v)
		}
	}
	return nil
}

func (c *Verifier) release() { c.m, c.f, c.decl = nil, nil, nil }

func (c *Verifier) run(m *ssa.Module, f *ssa.Body, decl *ssa.Func, legal bool) error {
	c.m, c.f, c.decl, c.legal = m, f, decl, legal
	defer c.release()
	if len(f.Blocks) == 0 {
		return m.Errorf(0, "a body has no blocks")
	}
	c.home = scratch.Filled(c.home, len(f.Insts), nowhere)
	for b := range ssa.Block(len(f.Blocks)) {
		if err := c.shape(b); err != nil {
			return err
		}
	}
	c.graph.Compute(f)
	c.named = scratch.Zeroed(c.named, len(f.Blocks))
	for v := ssa.Value(1); int(v) < len(f.Insts); v++ {
		if c.home[v] == nowhere && !f.Insts[v].Op.Is(ssa.Floating) {
			continue
		}
		if err := c.operands(v); err != nil {
			return err
		}
		if !c.wellTyped(v) {
			return c.typeError(v)
		}
	}
	return nil
}

func (c *Verifier) errorf(v ssa.Value, format string, args ...any) error {
	in := &c.f.Insts[v]
	cause := fmt.Sprintf(format, args...)
	if c.decl == nil && len(c.f.Blocks) > 0 { // a pass made the code, so the source does not show it
		cause += fmt.Sprintf(" (%v, instruction %d)", in.Op, v)
	}
	return c.m.Errorf(in.Pos, "%s", cause)
}

// shape checks that b is phis, then other instructions, then a terminator.
func (c *Verifier) shape(b ssa.Block) error {
	f, span := c.f, c.f.Blocks[b]
	if span.First == 0 || span.First >= span.End || int(span.End) > len(f.Insts) {
		return c.m.Errorf(0, "block %d was never filled", b)
	}
	pastPhis := false
	for v := span.First; v < span.End; v++ {
		op := f.Insts[v].Op
		switch {
		case op.Is(ssa.Terminates) != (v == span.End-1):
			return c.errorf(v, "a block must end with its only terminator")
		case op.Is(ssa.Floating):
			continue
		case c.home[v] != nowhere:
			return c.errorf(v, "an instruction is in two blocks")
		case op == ssa.Phi && pastPhis:
			return c.errorf(v, "a phi must come before the other instructions of its block")
		case op == ssa.Phi, op.Is(ssa.Terminates):
			if err := c.edges(v); err != nil {
				return err
			}
		}
		c.home[v], pastPhis = b, op != ssa.Phi
	}
	return nil
}

func (c *Verifier) edges(v ssa.Value) error {
	in := &c.f.Insts[v]
	want := uint64(0)
	switch in.Op {
	case ssa.Phi, ssa.Switch:
		want = uint64(in.Count)
	case ssa.Jump:
		want = 1
	case ssa.Branch:
		want = 2
	}
	if in.Aux>>32 != want || uint64(uint32(in.Aux))+want > uint64(len(c.f.Edges)) {
		return c.errorf(v, "%v names the wrong number of blocks", in.Op)
	}
	for _, b := range c.f.EdgesOf(v) {
		if int(b) >= len(c.f.Blocks) {
			return c.errorf(v, "there is no block %d", b)
		}
		if b == ssa.Entry && in.Op != ssa.Phi {
			return c.errorf(v, "a branch cannot lead to the entry block")
		}
	}
	return nil
}

// operands checks that v's operands exist wherever it runs.
func (c *Verifier) operands(v ssa.Value) error {
	f, b := c.f, c.home[v]
	runs := b != nowhere && c.graph.Reachable(b)
	var from []ssa.Block
	if runs && f.Insts[v].Op == ssa.Phi {
		if from = f.EdgesOf(v); !c.namesPreds(v, b) {
			return c.errorf(v, "a phi needs one value for each block that branches to its own")
		}
	}
	for i, arg := range f.Args(v) {
		if arg == 0 || int(arg) >= len(f.Insts) || f.Insts[arg].Type == ssa.Void {
			return c.errorf(v, "operand %d is not a value", i+1)
		}
		def, ok := c.home[arg], true
		switch {
		case def == nowhere:
			ok = f.Insts[arg].Op.Is(ssa.Floating)
		case !runs:
		case from != nil:
			ok = !c.graph.Reachable(from[i]) || c.graph.Dominates(def, from[i])
		case def == b:
			ok = arg < v
		default:
			ok = c.graph.Dominates(def, b)
		}
		if !ok {
			return c.errorf(v, "the definition of operand %d does not dominate this use", i+1)
		}
	}
	return nil
}

// namesPreds reports whether the reachable blocks that a phi names are the predecessors of b.
func (c *Verifier) namesPreds(phi ssa.Value, b ssa.Block) bool {
	reachable := 0
	for _, from := range c.f.EdgesOf(phi) {
		if c.graph.Reachable(from) {
			c.named[from] = phi
			reachable++
		}
	}
	for _, pred := range c.graph.Preds(b) {
		if c.named[pred] != phi {
			return false
		}
	}
	return reachable == len(c.graph.Preds(b)) && b != ssa.Entry
}
