// Package check proves an allocation right by running it on symbols.
//
// The allocation claims a register, a slot or both for each value as a block begins. From those claims alone, the checker
// follows the block's moves and instructions, and demands that each source finds its own value and that the claims of each
// successor hold at the end, with its phis read as their sources. By induction over any path of the wave or of a lane,
// every instruction then reads what it should. Liveness only says what is claimed, so a fault in it is caught too.
package check

import (
	"errors"
	"fmt"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/frame"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/regset"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/regalloc/internal/live"
	"github.com/wavec/wavec/regalloc/internal/place"
)

// ErrWrong is wrapped by every error of Check.
var ErrWrong = errors.New("wrong register allocation")

// symbol is a VReg, or a constant with the bit isConstant. The zero symbol is an unknown value.
type symbol uint64

const isConstant symbol = 1 << 32

// cell is what a register or a slot holds, if it was written in the current block.
type cell struct {
	symbol symbol
	block  mir.BlockID // plus one
}

// A Checker keeps its storage between functions.
type Checker struct {
	f        *mir.Func
	chip     *chip.GCN
	live     *live.Info
	r        *place.Result
	withheld *regset.Set

	symbols []symbol // of each VReg
	cells   [place.Constant][]cell
	claimed []mir.BlockID // the last block, plus one, at whose beginning each VReg is claimed
	moves   []place.Move
	block   mir.BlockID
	pos     uint32
	inLanes bool
	err     error
}

// Check returns an error unless r is a right allocation of f that leaves the registers in withheld alone.
func (c *Checker) Check(f *mir.Func, on *chip.GCN, l *live.Info, r *place.Result, withheld *regset.Set) error {
	c.f, c.chip, c.live, c.r, c.withheld, c.moves, c.err = f, on, l, r, withheld, r.Moves, nil
	c.cells[place.Register] = scratch.Zeroed(c.cells[place.Register], isa.NumRegs)
	for g := range mir.NumGraphs {
		kind := place.Slot(g, 0).Kind
		c.cells[kind] = scratch.Zeroed(c.cells[kind], r.Slots[g])
	}
	c.claimed = scratch.Zeroed(c.claimed, len(f.Classes))
	c.nameValues()
	for b := 0; b < len(f.Blocks) && c.err == nil; b++ {
		c.run(mir.BlockID(b))
	}
	if len(c.moves) > 0 {
		c.failf("moves are out of order")
	}
	return c.err
}

func (c *Checker) failf(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("%w: b%d, at %s: %s", ErrWrong, c.block, c.f.InstString(&c.f.Insts[c.pos]), fmt.Sprintf(format, args...))
	}
}

func (c *Checker) nameValues() {
	c.symbols = scratch.Sized(c.symbols, len(c.f.Classes))
	for v := range c.symbols {
		c.symbols[v] = symbol(v)
	}
	for i := range c.f.Insts {
		in := &c.f.Insts[i]
		for _, o := range c.f.Defs(in) {
			for m := 0; o.Kind == mir.Run && m < int(o.Size); m++ {
				if bits, ok := c.f.ConstantOf(in, m); ok {
					c.symbols[int(o.N)+m] = isConstant | symbol(bits)
				}
			}
		}
	}
}

func (c *Checker) read(l place.Loc) symbol {
	switch {
	case l.Kind == place.Constant:
		return isConstant | symbol(l.N)
	case int(l.N) < len(c.cells[l.Kind]) && c.cells[l.Kind][l.N].block == c.block+1:
		return c.cells[l.Kind][l.N].symbol
	}
	return 0
}

func (c *Checker) write(l place.Loc, s symbol) {
	switch {
	case l.Kind == place.Constant || int(l.N) >= len(c.cells[l.Kind]):
		c.failf("%v cannot be written", l)
	case l.Kind == place.Register && (c.withheld.Has(l.Reg()) || !c.r.Used.Has(l.Reg())):
		c.failf("%v is withheld or not counted", l)
	default:
		c.cells[l.Kind][l.N] = cell{s, c.block + 1}
	}
}

// destroy forgets what a register holds.
func (c *Checker) destroy(r isa.Reg) { c.cells[place.Register][r] = cell{} }

func (c *Checker) expect(l place.Loc, s symbol) {
	if got := c.read(l); got != s {
		c.failf("%v holds %s, not %s", l, c.describe(got), c.describe(s))
	}
}

func (c *Checker) describe(s symbol) string {
	if s&isConstant != 0 {
		return fmt.Sprintf("%#x", uint32(s))
	}
	return c.f.RegName(mir.VReg(s))
}

// claims visits what is claimed along g as b begins. phi is nil for a value from elsewhere.
func (c *Checker) claims(g mir.Graph, b mir.BlockID, visit func(l place.Loc, v mir.VReg, phi *mir.Inst)) {
	if c.r.Forwarded[g][b] {
		return
	}
	for i, end := c.live.Span(g, b); i < end; i++ {
		v := c.live.Ins[i].Value
		if r := c.r.Ins[i]; r != regset.None {
			visit(place.In(r), v, nil)
		}
		if slot := c.r.Backing[v]; slot.IsSlot() {
			visit(slot, v, nil)
		}
	}
	phis := c.f.Phis(b)
	for i := range phis {
		v := c.f.Result(&phis[i])
		switch r := c.r.Regs[phis[i].First]; {
		case c.f.Classes[v].Graph() != g:
		case r != regset.None:
			visit(place.In(r), v, &phis[i])
		case c.r.Backing[v].IsSlot():
			visit(c.r.Backing[v], v, &phis[i])
		}
	}
}

func (c *Checker) run(b mir.BlockID) {
	f := c.f
	c.block, c.pos, c.inLanes = b, f.Blocks[b].First, false
	for g := range mir.NumGraphs {
		c.claims(g, b, func(l place.Loc, v mir.VReg, phi *mir.Inst) {
			if len(f.Preds(g, b)) == 0 || l.Graph() != g || c.read(l) != 0 {
				c.failf("%s cannot be in %v", f.RegName(v), l)
			}
			if c.write(l, c.symbols[v]); phi == nil {
				c.claimed[v] = b + 1
			}
		})
	}
	for pos := f.Blocks[b].First; pos < f.Blocks[b].End; pos++ {
		c.pos = pos
		for ; len(c.moves) > 0 && c.moves[0].Before == pos; c.moves = c.moves[1:] {
			c.move(&c.moves[0])
		}
		switch in := &f.Insts[pos]; in.Op {
		case mir.LanesBegin:
			c.inLanes = true
		case mir.LanesEnd:
			c.inLanes = false
			c.leave(mir.LaneGraph)
		case mir.Phi:
			c.define(f.Result(in))
		default:
			c.inst(in)
		}
	}
	c.leave(mir.WaveGraph)
}

// define checks that no older instance of v, from an earlier turn of a loop, can pass for the new one.
func (c *Checker) define(v mir.VReg) {
	if c.claimed[v] == c.block+1 {
		c.failf("%s is claimed before it is defined", c.f.RegName(v))
	}
}

func (c *Checker) move(m *place.Move) {
	g := m.Dst.Graph()
	switch {
	case g == mir.LaneGraph && !c.inLanes && len(c.f.Succs(mir.WaveGraph, c.block)) > 0:
		c.failf("%v is written where exec does not hold the block's lanes", m.Dst)
	case g == mir.WaveGraph && m.Src.Graph() == mir.LaneGraph:
		c.failf("%v is copied to %v", m.Src, m.Dst)
	case c.r.Forwarded[g][c.block]:
		c.failf("%v is written in a block that should be empty", m.Dst)
	}
	src := c.read(m.Src)
	if m.Swap {
		c.write(m.Src, c.read(m.Dst))
	}
	c.write(m.Dst, src)
}

// leave checks the claims of the successors, or of their successors where they are to stay empty.
func (c *Checker) leave(g mir.Graph) {
	f := c.f
	if c.r.Forwarded[g][c.block] {
		return
	}
	for _, succ := range f.Succs(g, c.block) {
		from := c.block
		for c.r.Forwarded[g][succ] {
			from, succ = succ, f.Succs(g, succ)[0]
		}
		edge := live.EdgeIndex(f, g, from, succ)
		c.claims(g, succ, func(l place.Loc, v mir.VReg, phi *mir.Inst) {
			if phi == nil {
				c.expect(l, c.symbols[v])
			} else if o := f.Uses(phi)[edge]; o.IsConst() {
				c.expect(l, isConstant|symbol(o.N))
			} else if src := live.PhiSource(f, phi, edge); src != mir.Undefined {
				c.expect(l, c.symbols[src])
			}
		})
	}
}

func (c *Checker) inst(in *mir.Inst) {
	f := c.f
	regs := c.r.Regs[in.First:]
	for k, o := range f.Uses(in) {
		if !o.IsVirtual() {
			continue
		}
		r := regs[int(in.NumDefs)+k]
		if c.checkPlace(o, r, f.SourceClass(in, k)); c.err != nil {
			return
		}
		if d := f.TiedResult(in, k); d >= 0 && regs[d] != r {
			c.failf("source %d is not where its result is", k)
		}
		for i := range int(o.Size) {
			if v := f.Member(o, i); v != mir.Undefined {
				c.expect(place.In(r+isa.Reg(i)), c.symbols[v])
			}
		}
	}
	c.clobber(in)
	var written regset.Set
	for d, o := range f.Defs(in) {
		switch {
		case o.Kind == mir.Physical:
			for i := range isa.Reg(o.Size) {
				c.destroy(o.Reg + i)
			}
		case o.Kind == mir.Run && regs[d] != isa.Null:
			c.result(in, d, &written)
		}
	}
}

func (c *Checker) result(in *mir.Inst, d int, written *regset.Set) {
	f := c.f
	o, r := f.Defs(in)[d], c.r.Regs[int(in.First)+d]
	if in.Op != mir.Entry {
		c.checkPlace(o, r, f.Classes[o.N])
	}
	if c.err != nil {
		return
	}
	if written.Meets(r, int(o.Size)) || c.r.Forwarded[f.Classes[o.N].Graph()][c.block] {
		c.failf("result %d overlaps another, or is in a block that should be empty", d)
	}
	written.AddRun(r, int(o.Size))
	for k, u := range f.Uses(in) {
		at := c.r.Regs[int(in.First)+int(in.NumDefs)+k]
		replaces := f.TiedResult(in, k) == d || k == mir.MatrixAddend && in.Op.Info().Has(isa.Matrix) && at == r
		if u.IsVirtual() && !replaces && f.IsEarly(in, d, c.chip) && isa.R(r, int(o.Size)).Overlaps(isa.R(at, int(u.Size))) {
			c.failf("result %d overlaps source %d", d, k)
		}
	}
	for i := range int(o.Size) {
		c.define(f.Member(o, i))
		c.write(place.In(r+isa.Reg(i)), c.symbols[f.Member(o, i)])
	}
}

func (c *Checker) checkPlace(o mir.Operand, r isa.Reg, class mir.Class) {
	size, fixed := int(o.Size), o.Constraint&mir.Fixed != 0
	switch {
	case r >= regset.None || mir.ClassOfReg(r) != class || mir.ClassOfReg(r+isa.Reg(size-1)) != class:
		c.failf("%s has no %v", c.f.OperandString(o), class)
	case fixed && r != o.Reg, !fixed && int(r)%class.Alignment(size, c.chip) != 0, !c.r.Used.HasRun(r, size):
		c.failf("%s cannot be in %v", c.f.OperandString(o), r)
	}
}

func (c *Checker) clobber(in *mir.Inst) {
	switch in.Op {
	case mir.Call:
		saved := frame.KeptByCalls(c.f, c.chip)
		saved.RemoveRun(frame.ReturnAddress, 2)
		for r := range isa.Reg(isa.NumRegs) {
			if !saved.Has(r) {
				c.destroy(r)
			}
		}
	case mir.Asm:
		for _, o := range c.f.Asms[in.Imm].Clobbers {
			for i := range isa.Reg(o.Size) {
				c.destroy(o.Reg + i)
			}
		}
	}
}
