package opt

import (
	"cmp"
	"slices"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// Each kernel lays out LDS for itself. A callable function is compiled once,
// though, so a variable that it uses gets one address: the lowest that is free
// in every kernel that can reach it. Those come first, then the kernel's own
// variables, and last the arrays of no size, which all name the dynamic LDS.

type placement struct {
	symbol  ssa.Symbol
	address uint32
}

// kernelLDS is a kernel's layout in the making.
type kernelLDS struct {
	*Func
	top           uint64
	own           []ssa.Symbol
	sharesDynamic bool
}

func inLDS(g *ssa.Global) bool {
	return g.Var != nil && (g.Space == ssa.Local || g.Space == ssa.Region)
}

// ldsAddress returns where f finds a variable of the local or region space.
func (p *Plan) ldsAddress(f *Func, s ssa.Symbol) (uint32, bool) {
	if i, ok := slices.BinarySearchFunc(f.lds, s, func(at placement, s ssa.Symbol) int { return cmp.Compare(at.symbol, s) }); ok {
		return f.lds[i].address, true
	}
	return p.symbols[s].address, inLDS(&p.Module.Symbols[s])
}

func (p *Plan) varSize(s ssa.Symbol) uint64 { return p.Layout.Size(p.Module.Symbols[s].Var.Type) }

func (p *Plan) varAlign(s ssa.Symbol) uint64 {
	g := &p.Module.Symbols[s]
	if g.Align != 0 {
		return uint64(g.Align)
	}
	return p.Layout.Align(g.Var.Type)
}

// ldsAlign raises a variable's alignment for wider accesses, where that costs no padding.
func (p *Plan) ldsAlign(s ssa.Symbol) uint64 {
	size := p.varSize(s)
	return max(p.varAlign(s), min(16, size&-size))
}

func (p *planner) placeLDS() error {
	vars, err := p.ldsVars()
	if len(vars) == 0 || err != nil {
		return err
	}
	var kernels []*kernelLDS
	users := make(map[ssa.Symbol][]*kernelLDS)
	for i := range p.Funcs {
		if f := &p.Funcs[i]; isEntryPoint(&p.Module.Symbols[f.Symbol]) {
			k := &kernelLDS{Func: f}
			kernels = append(kernels, k)
			for _, s := range p.findLDSUses(k) {
				users[s] = append(users[s], k)
			}
		}
	}
	dynamicAlign, unreached := uint64(1), &kernelLDS{}
	for _, s := range vars {
		if p.varSize(s) == 0 {
			dynamicAlign = max(dynamicAlign, p.varAlign(s))
			for _, k := range users[s] {
				k.sharesDynamic, k.DynamicLDS = true, true
			}
		} else if len(users[s]) > 0 {
			p.placeShared(s, users[s])
		} else {
			p.placeShared(s, []*kernelLDS{unreached})
		}
	}
	sharedDynamic := uint64(0)
	for _, k := range kernels {
		if p.placeOwn(k, dynamicAlign); k.sharesDynamic {
			sharedDynamic = max(sharedDynamic, k.top)
		}
	}
	for _, s := range vars {
		if p.varSize(s) == 0 {
			p.symbols[s].address = uint32(sharedDynamic)
		}
	}
	for _, k := range kernels {
		if k.sharesDynamic {
			k.top = sharedDynamic
		}
		if err := p.finishLDS(k); err != nil {
			return err
		}
	}
	return nil
}

// ldsVars returns the local variables in use, the most aligned first, and places those of the region space.
func (p *planner) ldsVars() (vars []ssa.Symbol, err error) {
	region := &kernelLDS{}
	for i := range p.symbols {
		s, g := ssa.Symbol(i), &p.Module.Symbols[i]
		switch {
		case !inLDS(g) || !p.symbols[s].addressTaken:
		case g.Var.Value != 0 && g.Var.Init.Insts[g.Var.Value].Op != ssa.Undef:
			return nil, p.Module.Errorf(g.Pos, "LDS variable %q has an initial value, which the hardware cannot give it", g.Name).
				WithRemedy("make it undef or poison, and store the value in the kernel")
		case g.Space == ssa.Region:
			p.placeShared(s, []*kernelLDS{region})
		default:
			vars = append(vars, s)
		}
	}
	slices.SortStableFunc(vars, p.byAlignment)
	return vars, nil
}

func (p *planner) byAlignment(a, b ssa.Symbol) int { return cmp.Compare(p.ldsAlign(b), p.ldsAlign(a)) }

// findLDSUses returns the variables that k's callees may use, and puts the rest that it uses in k.own.
func (p *planner) findLDSUses(k *kernelLDS) (shared []ssa.Symbol) {
	p.newSearch()
	unknown := k.UnknownCallee
	for work := slices.Clone(k.Callees); len(work) > 0; {
		f := p.FuncOf(work[0])
		if work = work[1:]; f != nil && p.visit(f.Symbol) {
			shared, work, unknown = p.appendLDSRefs(shared, f), append(work, f.Callees...), unknown || f.UnknownCallee
		}
	}
	for i := 0; unknown && i < len(p.Funcs); i++ {
		if f := &p.Funcs[i]; !isEntryPoint(&p.Module.Symbols[f.Symbol]) && p.visit(f.Symbol) {
			shared = p.appendLDSRefs(shared, f)
		}
	}
	k.own = p.appendLDSRefs(nil, k.Func)
	return shared
}

// appendLDSRefs appends the local variables that f uses and the current search has not met.
func (p *planner) appendLDSRefs(vars []ssa.Symbol, f *Func) []ssa.Symbol {
	for i := -1; i < len(f.inlined); i++ {
		for _, s := range p.part(f, i).refs {
			if g := &p.Module.Symbols[s]; g.Var != nil && g.Space == ssa.Local && p.visit(s) {
				vars = append(vars, s)
			}
		}
	}
	return vars
}

func (p *planner) placeShared(s ssa.Symbol, users []*kernelLDS) {
	address := uint64(0)
	for _, k := range users {
		address = max(address, layout.AlignUp(k.top, p.ldsAlign(s)))
	}
	p.symbols[s].address = uint32(address)
	for _, k := range users {
		k.top = min(address+p.varSize(s), layout.Huge)
	}
}

func (p *planner) placeOwn(k *kernelLDS, dynamicAlign uint64) {
	slices.SortStableFunc(k.own, p.byAlignment)
	for _, s := range k.own {
		if p.varSize(s) == 0 {
			k.DynamicLDS = true
			continue
		}
		k.top = layout.AlignUp(k.top, p.ldsAlign(s))
		k.lds = append(k.lds, placement{s, uint32(k.top)})
		k.top = min(k.top+p.varSize(s), layout.Huge)
	}
	if k.DynamicLDS {
		k.top = layout.AlignUp(k.top, dynamicAlign)
	}
}

func (p *planner) finishLDS(k *kernelLDS) error {
	if g := &p.Module.Symbols[k.Symbol]; k.top > uint64(p.MaxLDS) {
		return p.Module.Errorf(g.Pos, "kernel %q needs %d bytes of LDS, and the processor has %d", g.Name, k.top, p.MaxLDS).
			WithRemedy("shrink its addrspace(3) variables")
	}
	k.LDSSize = uint32(k.top)
	for _, s := range k.own {
		if p.varSize(s) == 0 {
			k.lds = append(k.lds, placement{s, k.LDSSize})
		}
	}
	slices.SortFunc(k.lds, func(a, b placement) int { return cmp.Compare(a.symbol, b.symbol) })
	return nil
}
