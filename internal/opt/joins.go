package opt

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
	"github.com/wavec/wavec/internal/ssa/cfg"
)

// variables puts mutable variables into SSA form while a Rewriter walks a body.
// A variable gets a phi at the iterated dominance frontier of the blocks that
// write it, unless every read follows a write in the same block.
type variables struct {
	vars   []variable
	writes []site
	blocks []joinBlock
	links  []frontierLink
	work   []ssa.Block

	phis     []site // sorted by block
	made     []ssa.Value
	incoming []ssa.Value // for each block, a row of its phis' operands for each predecessor
	undo     []change
	scopes   []scope
	args     []ssa.Value
}

type variable struct {
	t         ssa.Type
	value     ssa.Value // at the point that the walk has reached; 0 if undefined
	lastWrite ssa.Block // plus one
	crosses   bool      // it may be live from one block into another
}

// site is a variable in a block.
type site struct {
	variable int32
	block    ssa.Block
}

type joinBlock struct {
	frontier       int32 // a list in links
	queued, hasPhi int32 // for which variable, plus one
	firstPhi, phis int32
	firstOperand   int
	open           bool // its phis still need their operands
}

type frontierLink struct {
	block ssa.Block
	next  int32
}

type change struct {
	variable int32
	old      ssa.Value
}

type scope struct {
	block ssa.Block
	undo  int
}

func (vs *variables) reset(count int) {
	vs.vars, vs.writes = scratch.Zeroed(vs.vars, count), vs.writes[:0]
	vs.undo, vs.scopes, vs.phis = vs.undo[:0], vs.scopes[:0], vs.phis[:0]
}

// noteRead and noteWrite must see each block's accesses together and in order.
func (vs *variables) noteRead(i int, block ssa.Block) {
	vs.vars[i].crosses = vs.vars[i].crosses || vs.vars[i].lastWrite != block+1
}

func (vs *variables) noteWrite(i int, block ssa.Block) {
	if vs.vars[i].lastWrite != block+1 {
		vs.vars[i].lastWrite = block + 1
		vs.writes = append(vs.writes, site{int32(i), block})
	}
}

// maxJoinWork bounds the frontiers and the phi operands, which can grow as the square of the code.
const maxJoinWork = 1 << 23

func (vs *variables) findFrontiers(g *cfg.Graph, blocks int) {
	vs.blocks, vs.links = scratch.Zeroed(vs.blocks, blocks), append(vs.links[:0], frontierLink{})
	for _, join := range g.Order {
		if len(vs.links) > maxJoinWork {
			return
		}
		for _, b := range g.Preds(join) {
			for ; b != g.IDom(join) && vs.links[vs.blocks[b].frontier].block != join; b = g.IDom(b) {
				vs.links = append(vs.links, frontierLink{join, vs.blocks[b].frontier})
				vs.blocks[b].frontier = int32(len(vs.links) - 1)
			}
		}
	}
}

// placePhis adds to those in phis, and reports whether they are few enough.
func (vs *variables) placePhis(source *build.Source) bool {
	g := &source.Graph
	vs.findFrontiers(g, len(source.Src.Blocks))
	slices.SortFunc(vs.writes, func(a, b site) int { return cmp.Compare(a.variable, b.variable) })
	for _, write := range vs.writes {
		if len(vs.links)+len(vs.phis) > maxJoinWork {
			return false
		}
		if vs.vars[write.variable].crosses {
			vs.spread(write)
		}
	}
	slices.SortFunc(vs.phis, func(a, b site) int { return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.variable, b.variable)) })
	operands := 0
	for i, phi := range vs.phis {
		b := &vs.blocks[phi.block]
		if b.phis == 0 {
			b.firstPhi, b.firstOperand = int32(i), operands
		}
		b.phis++
		operands += len(g.Preds(phi.block))
	}
	if operands > maxJoinWork || len(vs.links) > maxJoinWork {
		return false
	}
	vs.made, vs.incoming = scratch.Sized(vs.made, len(vs.phis)), scratch.Zeroed(vs.incoming, operands)
	return true
}

func (vs *variables) spread(write site) {
	stamp := write.variable + 1
	for vs.work = append(vs.work[:0], write.block); len(vs.work) > 0; {
		b := &vs.blocks[vs.work[len(vs.work)-1]]
		vs.work = vs.work[:len(vs.work)-1]
		if b.queued == stamp {
			continue
		}
		b.queued = stamp
		for l := b.frontier; l != 0; l = vs.links[l].next {
			if join := vs.links[l].block; vs.blocks[join].hasPhi != stamp {
				vs.blocks[join].hasPhi = stamp
				vs.phis, vs.work = append(vs.phis, site{write.variable, join}), append(vs.work, join)
			}
		}
	}
}

func (vs *variables) set(i int, v ssa.Value) {
	vs.undo = append(vs.undo, change{int32(i), vs.vars[i].value})
	vs.vars[i].value = v
}

func (vs *variables) get(b *build.Builder, i int) ssa.Value {
	if v := vs.vars[i].value; v != 0 {
		return v
	}
	return b.Undef(vs.vars[i].t)
}

// enter must be called before each instruction. At a block's first it makes the phis.
func (vs *variables) enter(r *build.Rewriter) {
	block := r.Block()
	if n := len(vs.scopes); n > 0 && vs.scopes[n-1].block == block {
		return
	}
	for n := len(vs.scopes); n > 0 && !r.Graph.Dominates(vs.scopes[n-1].block, block); n-- {
		for _, c := range slices.Backward(vs.undo[vs.scopes[n-1].undo:]) {
			vs.vars[c.variable].value = c.old
		}
		vs.undo, vs.scopes = vs.undo[:vs.scopes[n-1].undo], vs.scopes[:n-1]
	}
	vs.scopes = append(vs.scopes, scope{block, len(vs.undo)})
	b := &vs.blocks[block]
	b.open = !r.Sealed()
	for i := b.firstPhi; i < b.firstPhi+b.phis; i++ {
		t := vs.vars[vs.phis[i].variable].t
		if b.open {
			vs.made[i] = r.OpenPhi(t)
		} else {
			from := vs.gather(r, i)
			vs.made[i] = r.Phi(t, from, vs.args)
		}
		vs.set(int(vs.phis[i].variable), vs.made[i])
	}
}

// row returns the operands that the phis of block take from pred.
func (vs *variables) row(g *cfg.Graph, block, pred ssa.Block) []ssa.Value {
	b := &vs.blocks[block]
	i, _ := slices.BinarySearchFunc(g.Preds(block), g.Index(pred), func(p ssa.Block, index int) int { return g.Index(p) - index })
	return vs.incoming[b.firstOperand+i*int(b.phis):][:b.phis]
}

// leave must be called before each terminator.
func (vs *variables) leave(r *build.Rewriter) {
	for _, succ := range r.Src.Succs(r.Block()) {
		if b := &vs.blocks[succ]; b.phis != 0 {
			row := vs.row(&r.Graph, succ, r.Block())
			for i := range row {
				row[i] = vs.get(r.Builder, int(vs.phis[int(b.firstPhi)+i].variable))
			}
		}
	}
}

func (vs *variables) gather(r *build.Rewriter, phi int32) (from []ssa.Block) {
	block := vs.phis[phi].block
	from, origins := r.Incoming(block)
	vs.args = vs.args[:0]
	for _, origin := range origins {
		vs.args = append(vs.args, vs.row(&r.Graph, block, origin)[phi-vs.blocks[block].firstPhi])
	}
	return from
}

// finish completes the phis of loops, before the Rewriter's Finish.
func (vs *variables) finish(r *build.Rewriter) {
	for i, phi := range vs.phis {
		if vs.blocks[phi.block].open {
			from := vs.gather(r, int32(i))
			r.SetPhi(vs.made[i], from, vs.args)
		}
	}
}
