package isa

import (
	"errors"
	"fmt"
	"slices"
)

// Check returns an *Error for the first rule of bundles, clauses or branches that p breaks.
func (s Set) Check(p *Program) error {
	ends := false
	for i := range p.Flow {
		cf := &p.Flow[i]
		ends = ends || s.Ends(cf)
		var err error
		switch cf.Op.Kind() {
		case ALUClause:
			err = s.checkALUClause(cf, p.BundlesOf(cf))
		case FetchClause:
			err = s.checkFetchClause(cf, p.FetchesOf(cf))
		case Branch:
			if int(cf.Target) >= len(p.Flow) {
				err = fmt.Errorf("%v leads outside the program", cf.Op)
			}
		}
		if err != nil {
			return errorAt(i, "%v", err)
		}
	}
	if !ends {
		return errorAt(len(p.Flow), "the program has no end")
	}
	return nil
}

// Ends reports whether the program ends after cf.
func (s Set) Ends(cf *CF) bool { return cf.Op == End || cf.EndOfProgram && s.family != Cayman }

// clauseState is what an ALU clause has set up so far. None of it outlives the clause.
type clauseState struct {
	previous           *Bundle
	address, predicate bool
	queued             int
}

func (s Set) checkALUClause(cf *CF, list []Bundle) error {
	var state clauseState
	size := 0
	for i := range list {
		b := &list[i]
		err := s.CheckBundle(b)
		if err == nil {
			err = state.run(cf, b)
		}
		if err != nil {
			return fmt.Errorf("bundle %d: %w", i, err)
		}
		size += b.Words()
	}
	switch {
	case size == 0 || size > MaxALUSlots:
		return fmt.Errorf("an ALU clause cannot have %d words", size)
	case state.queued > 0:
		return errors.New("the clause leaves values in the LDS output queue")
	}
	return nil
}

func (c *clauseState) run(cf *CF, b *Bundle) error {
	next, pops := *c, false
	for slot := range b.Slots {
		in := &b.Slots[slot]
		for _, src := range in.Sources() {
			if err := c.checkSource(cf, src); err != nil {
				return fmt.Errorf("%v reads %w", in.Op, err)
			}
			pops = pops || src.Sel == QueuePop
		}
		if in.Rel && !c.address || in.Pred != Always && !c.predicate {
			return fmt.Errorf("%v needs the address register or the predicate, which the clause has not set", in.Op)
		}
		next.address, next.predicate = next.address || in.Op == MovAInt, next.predicate || in.UpdatePred
		next.queued += count(in.Op.Has(Returns))
	}
	next.previous, next.queued = b, next.queued-count(pops)
	*c = next
	return nil
}

func (c *clauseState) checkSource(cf *CF, src Src) error {
	switch sel := src.Sel; {
	case src.Rel && !c.address:
		return errors.New("through the address register, which the clause has not set")
	case sel.IsCached() && int(sel-KC0)%(2*ConstantLine) >= int(cf.Locks[(sel-KC0)/(2*ConstantLine)].Lines)*ConstantLine:
		return errors.New("a constant that the clause has not locked")
	case sel == PV && (c.previous == nil || c.previous.Slots[src.Chan&3].Op == 0),
		sel == PS && (c.previous == nil || c.previous.Slots[Trans].Op == 0):
		return errors.New("a result that the bundle before did not make")
	case (sel == Queue || sel == QueuePop) && c.queued == 0:
		return errors.New("from the empty LDS output queue")
	}
	return nil
}

func (s Set) checkFetchClause(cf *CF, list []Fetch) error {
	if len(list) == 0 || len(list) > s.MaxFetches() {
		return fmt.Errorf("a fetch clause of %s cannot have %d instructions", s.chip.Name(), len(list))
	}
	for i, f := range list {
		if vertex := f.Op == FetchVertex; !vertex && cf.Op != RunTexture {
			return fmt.Errorf("a %v clause cannot hold %v", cf.Op, f.Op)
		}
		for _, before := range list[:i] {
			if before.Dst == f.Src && slices.ContainsFunc(f.Channels(), func(c Chan) bool { return c <= W && before.DstSel[c] != Masked }) {
				return fmt.Errorf("fetch %d takes its address from an earlier one of the clause", i)
			}
		}
	}
	return nil
}

// Channels returns what the fetch selects from its source.
func (f *Fetch) Channels() []Chan {
	if f.Op == FetchVertex {
		return f.SrcSel[:1]
	}
	return f.SrcSel[:]
}
