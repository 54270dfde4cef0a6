package legal

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/internal/ssa"
)

// leaves appends the registers in which x crosses an edge.
func (p *Pass) leaves(to []ssa.Value, x val) []ssa.Value {
	switch {
	case x.t == ssa.Void:
	case p.isPacked(x.t):
		for _, w := range p.pack(x) {
			to = append(to, w.v)
		}
	case isList(x.t):
		for _, m := range p.members(x) {
			to = p.leaves(to, m)
		}
	default:
		to = append(to, x.v)
	}
	return to
}

// leafTypes calls f with the type of each register that leaves gives for a value of type t.
func (p *Pass) leafTypes(t ssa.Type, f func(ssa.Type)) {
	switch {
	case p.isPacked(t):
		for range dwords(p.bitSize(t)) {
			f(ssa.I32)
		}
	case isList(t):
		for i := range p.length(t) {
			p.leafTypes(p.memberType(t, i), f)
		}
	default:
		f(p.register(t))
	}
}

// assemble is the inverse of leaves. It takes its registers off the front of from.
func (p *Pass) assemble(t ssa.Type, from *[]ssa.Value) val {
	next := func(t ssa.Type) val {
		v := (*from)[0]
		*from = (*from)[1:]
		return val{t, v}
	}
	switch {
	case t == ssa.Void:
		return val{}
	case p.isPacked(t):
		words := p.temp(dwords(p.bitSize(t)))
		for i := range words {
			words[i] = next(ssa.I32)
		}
		return p.unpack(t, words, 0)
	case isList(t):
		return p.generate(t, func(i int) val { return p.assemble(p.memberType(t, i), from) })
	}
	return next(t)
}

// phi emits the phis of the registers of v. Assembling them may take other
// instructions, so that waits for endPhis.
func (p *Pass) phi(v ssa.Value) {
	first := len(p.phiParts)
	p.leafTypes(p.plain(p.src.Type(v)), func(t ssa.Type) {
		p.checkSize()
		p.phiParts = append(p.phiParts, p.r.PhiPart(v, len(p.phiParts)-first, t))
	})
	p.phis = append(p.phis, v)
}

func (p *Pass) endPhis() {
	parts := p.phiParts
	for _, v := range p.phis {
		p.define(v, p.assemble(p.plain(p.src.Type(v)), &parts))
	}
	p.phis, p.phiParts = p.phis[:0], p.phiParts[:0]
}

// either branches on cond, and returns what the arm taken computes.
func (p *Pass) either(cond val, yes, no func() val) val {
	if c, ok := p.constantOf(cond); ok {
		return pick(c != 0, yes, no)()
	}
	b := p.b
	arms, join := [2]ssa.Block{b.NewBlock(), b.NewBlock()}, b.NewBlock()
	b.Branch(cond.v, arms[0], arms[1])
	var results [2]val
	var leaves [2][]ssa.Value
	for i, arm := range [2]func() val{yes, no} {
		b.Open(arms[i])
		results[i] = arm()
		leaves[i], arms[i] = p.leaves(nil, results[i]), b.Current()
		b.Jump(join)
	}
	b.Open(join)
	phis := leaves[0]
	for i, v := range phis {
		phis[i] = b.Phi(p.out.Type(v), arms[:], []ssa.Value{v, leaves[1][i]})
	}
	return p.assemble(results[0].t, &phis)
}

// when emits code that runs only if cond holds.
func (p *Pass) when(cond val, body func()) {
	p.either(cond, func() val { body(); return val{} }, func() val { return val{} })
}

// loop emits code that runs once, and again as long as the i1 that body returns holds.
// The body may change the variables, which end up with their last values.
func (p *Pass) loop(body func() val, variables ...*val) {
	b := p.b
	var first, phis, next []ssa.Value
	for _, x := range variables {
		first = p.leaves(first, *x)
	}
	before, head, exit := b.Current(), b.NewBlock(), b.NewBlock()
	b.Jump(head)
	b.Open(head)
	for _, v := range first {
		phis = append(phis, b.OpenPhi(p.out.Type(v)))
	}
	rest := phis
	for _, x := range variables {
		*x = p.assemble(x.t, &rest)
	}
	again := body()
	for _, x := range variables {
		next = p.leaves(next, *x)
	}
	for i, phi := range phis {
		b.SetPhi(phi, []ssa.Block{before, b.Current()}, []ssa.Value{first[i], next[i]})
	}
	b.Branch(again.v, head, exit)
	b.Open(exit)
}

// caseRange sends the values from low to low+extra to one block.
type caseRange struct {
	low    val
	key    uint64 // the bits of low
	extra  uint64
	target ssa.Block
}

// longestChain is how many ranges are tested one after another rather than by halving.
const longestChain = 4

func (p *Pass) switchTo(v ssa.Value, in *ssa.Inst) {
	x, targets := p.arg(in, 0), p.src.EdgesOf(v)
	cases := p.cases[:0]
	for i, target := range targets[1:] {
		if target != targets[0] {
			c := caseRange{low: p.arg(in, i+1), target: p.r.Target(target)}
			c.key, _ = p.constantOf(c.low)
			cases = append(cases, c)
		}
	}
	p.cases = cases
	if !isWide(x.t) {
		cases = mergeCases(cases)
	}
	p.searchCases(x, cases, p.r.Target(targets[0]))
}

// mergeCases sorts the cases, and joins neighbours that have one target.
func mergeCases(cases []caseRange) []caseRange {
	slices.SortFunc(cases, func(a, b caseRange) int { return cmp.Compare(a.key, b.key) })
	merged := cases[:0]
	for _, c := range cases {
		if n := len(merged) - 1; n >= 0 && merged[n].target == c.target && merged[n].key+merged[n].extra+1 == c.key {
			merged[n].extra++
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

func (p *Pass) searchCases(x val, cases []caseRange, otherwise ssa.Block) {
	b := p.b
	for len(cases) > longestChain && !isWide(x.t) {
		half := len(cases) / 2
		below, above := b.NewBlock(), b.NewBlock()
		b.Branch(p.icmp(ssa.ULT, x, cases[half].low).v, below, above)
		b.Open(below)
		p.searchCases(x, cases[:half], otherwise)
		b.Open(above)
		cases = cases[half:]
	}
	hit := p.zero(ssa.I1)
	for i, c := range cases {
		if c.extra == 0 {
			hit = p.or(hit, p.icmp(ssa.EQ, x, c.low))
		} else {
			hit = p.or(hit, p.icmp(ssa.ULE, p.sub(x, c.low), p.number(x.t, int64(c.extra))))
		}
		switch {
		case i == len(cases)-1:
			b.Branch(hit.v, c.target, otherwise)
			return
		case cases[i+1].target != c.target:
			next := b.NewBlock()
			b.Branch(hit.v, c.target, next)
			b.Open(next)
			hit = p.zero(ssa.I1)
		}
	}
	b.Jump(otherwise)
}
