package opt

import "github.com/wavec/wavec/internal/ssa"

// A call is costly on a GPU, so all that may be inlined is, within these limits.
const (
	maxSharedCallee = 1_000     // for a function with several call sites
	maxForks        = 700       // beyond which a function takes in no more copies of code that branches
	maxCaller       = 250_000   // beyond which a function takes in no more
	maxModuleGrowth = 4_000_000 // beyond which the limits on size shrink
)

// orderCalls lists the functions, callees first, and finds the recursive ones,
// by Tarjan's search for strongly connected components.
func (p *planner) orderCalls() {
	type frame struct {
		fn          ssa.Symbol
		next, place int // the call to follow next; where fn lies in open
	}
	stack, open := make([]frame, 0, 8), p.work
	const closed = int(^uint(0) >> 1)
	// A function's low is the lowest place in open that it reaches, plus one.
	push := func(s ssa.Symbol) {
		stack, open = append(stack, frame{fn: s, place: len(open)}), append(open, s)
		p.symbols[s].low = len(open)
	}
	for root := range p.symbols {
		if p.symbols[root].scanned && p.symbols[root].low == 0 && hasBody(&p.Module.Symbols[root]) {
			push(ssa.Symbol(root))
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			info := &p.symbols[top.fn]
			if top.next < len(info.calls) {
				callee := info.calls[top.next].callee
				if p.symbols[callee].low == 0 && hasBody(&p.Module.Symbols[callee]) {
					push(callee)
					continue
				}
				top.next++
				if p.symbols[callee].low != 0 && p.symbols[callee].low != closed {
					info.recursive, p.symbols[top.fn].low = true, min(p.symbols[top.fn].low, p.symbols[callee].low)
				}
				continue
			}
			if p.symbols[top.fn].low == top.place+1 {
				for i := len(open) - 1; i >= top.place; i-- {
					p.symbols[open[i]].low = closed
					p.order = append(p.order, open[i])
				}
				open = open[:top.place]
			}
			stack = stack[:len(stack)-1]
		}
	}
}

func (p *planner) chooseInlining() {
	for shrink := 0; ; shrink += 3 {
		for _, s := range p.order {
			p.chooseCalls(&p.symbols[s], maxSharedCallee>>shrink, maxCaller>>shrink)
		}
		if p.findEmitted() <= maxModuleGrowth {
			break
		}
	}
	p.Funcs = make([]Func, 0, len(p.order))
	for _, s := range p.order {
		if info := &p.symbols[s]; info.emitted {
			p.Funcs = append(p.Funcs, p.describe(s))
			info.index = int32(len(p.Funcs))
		}
	}
}

func (p *planner) chooseCalls(caller *symbolInfo, calleeLimit, callerLimit int) {
	caller.grown = caller.bulk
	for i := range caller.calls {
		c := &caller.calls[i]
		callee, g := &p.symbols[c.callee], &p.Module.Symbols[c.callee]
		attrs, added := g.Func.Attrs, callee.grown
		if c.constants {
			added.forks = 0 // they are likely to fold
		}
		wanted := isFinal(g) && !attrs.NoInline && (attrs.AlwaysInline ||
			p.Optimize && !p.NoInline && (callee.callers == 1 || worthCopying(caller, callee, c, added, calleeLimit)))
		c.inline = c.possible && hasBody(g) && (wanted || p.InlineAll) && !isEntryPoint(g) && !g.Func.Variadic &&
			!callee.recursive && callee.has&hasDynamicStack == 0 &&
			caller.grown.size-caller.size+callee.grown.size <= callerLimit
		if c.inline {
			caller.grown = bulk{caller.grown.size + callee.grown.size, caller.grown.work + callee.grown.work, caller.grown.forks + added.forks}
		}
	}
}

// worthCopying judges a callee that has other call sites. If it is optimised,
// an inliner has already passed over the call, and the limits are tight.
func worthCopying(caller, callee *symbolInfo, c *call, added bulk, limit int) bool {
	forks := maxForks
	if callee.has&hasSpilledParams != 0 {
		if limit, forks = 4*limit, 4*forks; c.passesStack {
			limit *= 4
		}
	}
	return added.work <= limit && (added.forks == 0 || caller.grown.forks+added.forks <= forks)
}

// findEmitted marks what the object needs, and returns by how much inlining makes its code grow.
func (p *planner) findEmitted() (growth int) {
	for s := range p.symbols {
		p.symbols[s].emitted = false
	}
	work := p.work
	p.newSearch()
	reach := func(s ssa.Symbol, emit bool) {
		info := &p.symbols[s]
		if emit && !isDefined(&p.Module.Symbols[s]) {
			return
		}
		if emit && !info.emitted {
			info.emitted = true
			growth += info.grown.size - info.size
		}
		if p.visit(s) {
			work = append(work, s)
		}
	}
	for _, s := range p.roots {
		reach(s, true)
	}
	for ; len(work) > 0; work = work[1:] {
		info := &p.symbols[work[0]]
		for _, c := range info.calls {
			reach(c.callee, !c.inline)
		}
		for _, s := range info.refs {
			reach(s, true)
		}
	}
	return growth
}

// describe sums up a function and all that is inlined into it.
func (p *planner) describe(s ssa.Symbol) Func {
	f := Func{Symbol: s, Recursive: p.symbols[s].recursive}
	p.newSearch()
	for i := -1; i < len(f.inlined); i++ {
		for _, c := range p.part(&f, i).calls {
			if c.inline && p.visit(c.callee) {
				f.inlined = append(f.inlined, c.callee)
			}
		}
	}
	p.newSearch()
	for i := -1; i < len(f.inlined); i++ {
		part := p.part(&f, i)
		f.Inputs |= part.inputs
		f.KnownInputs |= part.inputs
		f.UnknownCallee = f.UnknownCallee || part.has&hasIndirectCalls != 0
		for _, c := range part.calls {
			if g := &p.Module.Symbols[c.callee]; !c.inline && p.visit(c.callee) {
				f.Callees = append(f.Callees, c.callee)
				f.UnknownCallee = f.UnknownCallee || !isDefined(g) || !isFinal(g)
			}
		}
	}
	return f
}

// part returns the i-th function inlined into f, or f's own for -1.
func (p *Plan) part(f *Func, i int) *symbolInfo {
	if i < 0 {
		return &p.symbols[f.Symbol]
	}
	return &p.symbols[f.inlined[i]]
}
