package build

import (
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// Rewriter walks one body and writes another. A pass is:
//
//	r.Start(&builder, src, dst)
//	for v := r.Next(); v != 0; v = r.Next() {
//		r.Copy(v) // or emit something else through r, and r.Set(v, it)
//	}
//	r.Finish()
//
// Next gives the live instructions: the floating ones, then each block's in a
// preorder of the dominator tree, so an operand comes before its users but for
// phis. It opens blocks, skips those that folded branches no longer reach, and
// joins a block to a sole predecessor that jumps to it. A source value may map
// to several parts, and a source block may grow into several blocks.
type Rewriter struct {
	*Builder
	Source

	mapped []mapping
	parts  []ssa.Value
	blocks []rewritten
	phis   []pendingPhi

	floated   int // how many floating instructions Next has given
	visited   int // how many blocks it has reached
	block     ssa.Block
	next, end ssa.Value
	sealed    bool // the block has all its edges

	args    []ssa.Value
	targets []ssa.Block
	origins []ssa.Block
}

// mapping is a value's only part, or else a range of Rewriter.parts.
type mapping struct {
	only  [1]ssa.Value
	first uint32
	count uint32
}

type rewritten struct {
	start, exit ssa.Block // in the new body: where it starts, and where its terminator does
	incoming    ssa.Value // the operand that the phi at hand has for this block
}

type pendingPhi struct {
	source, phi ssa.Value
	block       ssa.Block
	part        int
}

// Start begins to rewrite src into dst, which it empties.
func (r *Rewriter) Start(b *Builder, src, dst *ssa.Body) {
	r.Analyse(src)
	b.Start(dst, len(src.Insts))
	r.Begin(b)
}

// Begin begins to rewrite the body last analysed into b's current block.
func (r *Rewriter) Begin(b *Builder) {
	r.Builder = b
	b.blocks, b.edges = scratch.Room(b.blocks, len(r.Src.Blocks)), scratch.Room(b.edges, len(r.Src.Edges))
	b.F.Blocks, b.F.Edges = scratch.Room(b.F.Blocks, len(r.Src.Blocks)), scratch.Room(b.F.Edges, len(r.Src.Edges))
	r.mapped = scratch.Zeroed(r.mapped, len(r.Src.Insts))
	r.blocks = scratch.Zeroed(r.blocks, len(r.Src.Blocks))
	r.parts, r.phis = r.parts[:0], r.phis[:0]
	r.floated, r.visited, r.block, r.next, r.end = 0, 0, ssa.Entry, 0, 0
}

// Finish completes the new body.
func (r *Rewriter) Finish() {
	r.End()
	r.Builder.Finish()
}

// End completes what Begin began, by giving loop phis their operands.
func (r *Rewriter) End() {
	for _, p := range r.phis {
		r.gather(p.source, p.block, p.part)
		r.SetPhi(p.phi, r.targets, r.args)
	}
}

// Next returns the next source instruction, or 0 after the last. It sets Pos and Hints.
func (r *Rewriter) Next() ssa.Value {
	if r.floated < len(r.floating) {
		v := r.floating[r.floated]
		r.floated++
		r.Pos = r.Src.Insts[v].Pos
		return v
	}
	for {
		for r.next < r.end {
			v := r.next
			r.next++
			if in := &r.Src.Insts[v]; r.Live(v) && !in.Op.Is(ssa.Floating) {
				r.Pos, r.Hints, r.origin, r.blocks[r.block].exit = in.Pos, in.Flags, r.block, r.current
				return v
			}
		}
		if !r.nextBlock() {
			return 0
		}
	}
}

// Block returns the source block of the instruction that Next gave.
func (r *Rewriter) Block() ssa.Block { return r.block }

func (r *Rewriter) nextBlock() bool {
	for r.visited < len(r.Graph.TreeOrder) {
		block := r.Graph.TreeOrder[r.visited]
		if block != ssa.Entry && !r.enter(block) {
			r.visited += len(r.Graph.Subtree(block))
			continue
		}
		r.visited++
		r.block, r.next, r.end = block, r.Src.Blocks[block].First, r.Src.Blocks[block].End
		return true
	}
	return false
}

// enter opens the counterpart of a source block, if anything may reach it.
func (r *Rewriter) enter(block ssa.Block) bool {
	r.sealed = true
	sideEntry := false // an edge is still to come from a block that this one does not dominate
	for _, p := range r.Graph.Preds(block) {
		if r.Graph.TreeIndex(p) >= r.visited {
			r.sealed = false
			sideEntry = sideEntry || !r.Graph.Dominates(block, p)
		}
	}
	start := r.Target(block)
	switch {
	case sideEntry:
		r.Builder.blocks[start].idom = r.blocks[r.Graph.IDom(block)].exit
		r.Open(start)
	case !r.Reached(start):
		return false
	case r.sealed:
		r.Join(start)
	default:
		r.Open(start)
	}
	return true
}

// Target returns the new block to branch to in place of a source block.
func (r *Rewriter) Target(block ssa.Block) ssa.Block {
	if r.blocks[block].start == 0 {
		r.blocks[block].start = r.NewBlock()
	}
	return r.blocks[block].start
}

// Set maps the source value v to one new value.
func (r *Rewriter) Set(v, to ssa.Value) { r.mapped[v] = mapping{only: [1]ssa.Value{to}, count: 1} }

// Get returns the new value that v maps to, or the first of several.
func (r *Rewriter) Get(v ssa.Value) ssa.Value { return r.mapped[v].only[0] }

// SetParts maps the source value v to any number of new values.
func (r *Rewriter) SetParts(v ssa.Value, parts ...ssa.Value) {
	if len(parts) == 1 {
		r.Set(v, parts[0])
		return
	}
	r.mapped[v] = mapping{first: uint32(len(r.parts)), count: uint32(len(parts))}
	copy(r.mapped[v].only[:], parts)
	r.parts = append(r.parts, parts...)
}

// Parts returns the new values that v maps to. The caller must not change them.
func (r *Rewriter) Parts(v ssa.Value) []ssa.Value {
	m := &r.mapped[v]
	if m.count == 1 {
		return m.only[:]
	}
	return r.parts[m.first : m.first+m.count : m.first+m.count]
}

// Arg returns the new value of operand i of v.
func (r *Rewriter) Arg(v ssa.Value, i int) ssa.Value { return r.Get(r.Src.Arg(v, i)) }

// Args returns the new values of the operands of v, in storage that Args, Copy and PhiPart reuse.
func (r *Rewriter) Args(v ssa.Value) []ssa.Value {
	r.args = r.args[:0]
	for _, a := range r.Src.Args(v) {
		r.args = append(r.args, r.Get(a))
	}
	return r.args
}

// PhiPart returns the phi of type t that joins the given part of each operand of the source phi v.
func (r *Rewriter) PhiPart(v ssa.Value, part int, t ssa.Type) ssa.Value {
	if r.sealed {
		r.gather(v, r.block, part)
		return r.Phi(t, r.targets, r.args)
	}
	if only := r.soleOperand(v); only != 0 {
		return r.Parts(only)[part]
	}
	phi := r.OpenPhi(t)
	r.values[phi].varies = !r.countsUniformly(v, part)
	r.phis = append(r.phis, pendingPhi{v, phi, r.block, part})
	return phi
}

// countsUniformly reports whether a loop's phi starts uniform and then has uniform amounts added to it.
func (r *Rewriter) countsUniformly(phi ssa.Value, part int) bool {
	for _, a := range r.Src.Args(phi) {
		if r.Src.Insts[a].Op == ssa.Add && r.Src.Arg(a, 0) == phi {
			a = r.Src.Arg(a, 1)
		} else if r.Src.Insts[a].Op == ssa.Add && r.Src.Arg(a, 1) == phi {
			a = r.Src.Arg(a, 0)
		}
		if parts := r.Parts(a); part >= len(parts) || !r.SeemsUniform(parts[part]) {
			return false
		}
	}
	return true
}

// soleOperand returns the only value besides itself that a phi takes, if there is one.
func (r *Rewriter) soleOperand(phi ssa.Value) (only ssa.Value) {
	for i, a := range r.Src.Args(phi) {
		if a == phi || a == only || !r.Graph.Reachable(r.Src.EdgesOf(phi)[i]) {
			continue
		}
		if only != 0 {
			return 0
		}
		only = a
	}
	return only
}

// gather fills targets and args with what a part of the source phi v takes on each new edge.
func (r *Rewriter) gather(v ssa.Value, block ssa.Block, part int) {
	for i, from := range r.Src.EdgesOf(v) {
		r.blocks[from].incoming = r.Src.Arg(v, i)
	}
	r.args = r.args[:0]
	_, origins := r.Incoming(block)
	for _, origin := range origins {
		r.args = append(r.args, r.Parts(r.blocks[origin].incoming)[part])
	}
}

// Incoming returns the new blocks that so far branch to the counterpart of a source
// block, and the source block that each stands for. The next call reuses the storage.
func (r *Rewriter) Incoming(block ssa.Block) (from, origins []ssa.Block) {
	r.targets, r.origins = r.targets[:0], r.origins[:0]
	for e := r.Builder.blocks[r.blocks[block].start].firstEdge; e != 0; e = r.edges[e].next {
		r.targets, r.origins = append(r.targets, r.edges[e].from), append(r.origins, r.edges[e].origin)
	}
	return r.targets, r.origins
}

// Sealed reports whether all edges into the current source block have been made.
func (r *Rewriter) Sealed() bool { return r.sealed }

// Copy rewrites any instruction as itself, and maps v to the result.
func (r *Rewriter) Copy(v ssa.Value) ssa.Value {
	in := &r.Src.Insts[v]
	var out ssa.Value
	switch {
	case in.Op == ssa.Phi:
		out = r.PhiPart(v, 0, in.Type)
	case in.Op.Is(ssa.Terminates):
		r.Terminate(v, r.Args(v)...)
	default:
		out = r.Like(v, r.Args(v)...)
	}
	r.Set(v, out)
	return out
}

// Like emits the source instruction v, which is no phi or terminator, with other operands.
func (r *Rewriter) Like(v ssa.Value, args ...ssa.Value) ssa.Value {
	return r.EmitFrom(r.Src, v, args...)
}

// Terminate emits the source terminator v with other operands. A constant decides a branch.
func (r *Rewriter) Terminate(v ssa.Value, args ...ssa.Value) {
	op, succs := r.Src.Insts[v].Op, r.Src.EdgesOf(v)
	if taken := r.decide(op, args); taken >= 0 {
		r.Jump(r.Target(succs[taken]))
		return
	}
	r.targets = r.targets[:0]
	for _, s := range succs {
		r.targets = append(r.targets, r.Target(s))
	}
	if op == ssa.Branch {
		r.Branch(args[0], r.targets[0], r.targets[1])
		return
	}
	r.terminate(op, args, r.targets...)
}

// decide returns the index of the target that a terminator is sure to take, or -1.
func (r *Rewriter) decide(op ssa.Op, args []ssa.Value) int {
	if op != ssa.Branch && op != ssa.Switch {
		return -1
	}
	c, ok := r.F.Const(args[0])
	switch {
	case !ok:
		return -1
	case op == ssa.Branch:
		return int(1 - c)
	}
	for i, k := range args[1:] {
		if k == args[0] {
			return i + 1
		}
	}
	return 0
}
