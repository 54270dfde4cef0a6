package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/ssa"
)

// specialise applies Options.Kernels and Options.Constants, and gives AMD's device
// libraries their settings. It changes a copy, and only if there is something to change.
func (u *unit) specialise() error {
	if len(u.Kernels)+len(u.Constants) == 0 && !slices.ContainsFunc(u.module.Symbols, isLibrarySetting) {
		return nil
	}
	m := *u.module
	m.Symbols = slices.Clone(m.Symbols)
	u.module = &m
	if err := u.selectKernels(); err != nil {
		return err
	}
	values, err := u.defineConstants()
	for s := range m.Symbols {
		if f := m.Symbols[s].Func; f != nil && len(values) > 0 {
			m.Symbols[s].Func = withoutLoads(f, values)
		}
	}
	return err
}

func isLibrarySetting(g ssa.Global) bool { return g.Var != nil && strings.HasPrefix(g.Name, "__oclc_") }

// selectKernels makes the other kernels internal functions, which vanish unless something calls them.
func (u *unit) selectKernels() error {
	if len(u.Kernels) == 0 {
		return nil
	}
	missing := map[string]bool{}
	for _, name := range u.Kernels {
		missing[name] = true
	}
	for s := range u.module.Symbols {
		switch g := &u.module.Symbols[s]; {
		case g.Func == nil || len(g.Func.Blocks) == 0 || g.Func.Conv == ssa.Callable || g.Func.Conv == ssa.Gfx:
		case missing[g.Name] || strings.HasPrefix(g.Name, "amdgcn.device."):
			delete(missing, g.Name)
		default:
			f := *g.Func
			f.Conv, g.Func, g.Linkage, g.Used = ssa.Callable, &f, ssa.Internal, false
		}
	}
	for _, name := range u.Kernels {
		if missing[name] {
			return u.module.Errorf(0, "the module defines no kernel named %.200q", name)
		}
	}
	return nil
}

// defineConstants gives variables their values, and returns each as the instruction that a load of it becomes.
func (u *unit) defineConstants() (map[ssa.Symbol]ssa.Inst, error) {
	values, found := map[ssa.Symbol]ssa.Inst{}, map[string]bool{}
	for s := range u.module.Symbols {
		g := &u.module.Symbols[s]
		bits, set := u.Constants[g.Name]
		if !set && isLibrarySetting(*g) {
			if bits, set = u.librarySetting(g.Name); g.Var.Value != 0 {
				bits, set = g.Var.Init.Const(g.Var.Value)
			}
		}
		if !set || g.Var == nil {
			continue
		}
		t := g.Var.Type
		if t.IsVector() || t.Kind() != ssa.KindInt && !t.IsFloat() || t.Bits() > 64 || !g.Var.Constant {
			return nil, u.module.Errorf(g.Pos, "@%s cannot be set", g.Name).WithRemedy("declare it as a constant integer or float of at most 64 bits")
		}
		if high := int64(bits) >> (t.Bits() - 1); high < -1 || high > 1 {
			return nil, u.module.Errorf(g.Pos, "%#x does not fit @%s, which is %v", bits, g.Name, t)
		}
		value := ssa.Inst{Op: ssa.Const, Type: t, Aux: bits << (64 - t.Bits()) >> (64 - t.Bits())}
		if g.Var.Value == 0 {
			g.Linkage = ssa.Internal
		}
		g.Var = &ssa.Var{Type: t, Constant: true, Init: ssa.Body{Insts: []ssa.Inst{{}, value}}, Value: 1}
		values[ssa.Symbol(s)], found[g.Name] = value, true
	}
	var missing []string
	for name := range u.Constants {
		if !found[name] && !strings.HasPrefix(name, "__oclc_") {
			missing = append(missing, fmt.Sprintf("%.200q", name))
		}
	}
	if len(missing) > 0 {
		return nil, u.module.Errorf(0, "the module has no variable named %s", slices.Min(missing))
	}
	return values, nil
}

// librarySetting returns the value of a variable that AMD's oclc_* files would define: the exact and safe one.
func (u *unit) librarySetting(name string) (value uint64, known bool) {
	if _, ok := u.target.Subtarget().(*amdgpu.GCNSubtarget); !ok {
		return 0, false
	}
	c, flushes := gcnOf(u.target), true
	for _, g := range u.module.Symbols {
		if g.Func != nil && len(g.Func.Blocks) > 0 {
			flushes = flushes && g.Func.Attrs.FlushF32
			if name == "__oclc_wavefrontsize64" && g.Func.Conv == ssa.Kernel {
				c = gcnOf(u.target).Refine(g.Func.Attrs.Features)
			}
		}
	}
	switch p := c.Processor(); strings.TrimPrefix(name, "__oclc_") {
	case "ISA_version":
		return uint64(p.Gen)*1000 + uint64(p.Minor)*100 + uint64(p.Stepping), true
	case "ABI_version":
		return uint64(u.Version) * 100, true
	case "wavefrontsize64":
		return uint64(c.WaveSize() / 64), true
	case "wavefrontsize_log2":
		return uint64(5 + c.WaveSize()/64), true
	case "daz_opt":
		if flushes {
			return 1, true
		}
		return 0, true
	case "correctly_rounded_sqrt32":
		return 1, true
	case "finite_only_opt", "unsafe_math_opt":
		return 0, true
	}
	return 0, false
}

// withoutLoads puts constants in place of loads, so that the branches which they decide fold at any level of optimisation.
func withoutLoads(f *ssa.Func, values map[ssa.Symbol]ssa.Inst) *ssa.Func {
	changed := f
	for v := range ssa.Value(len(f.Insts)) {
		if in := &f.Insts[v]; in.Op == ssa.Load && in.Flags&ssa.Volatile == 0 {
			pointer := &f.Insts[f.Arg(v, 0)]
			if value, ok := values[ssa.Symbol(pointer.Aux)]; ok && pointer.Op == ssa.Addr && value.Type == in.Type {
				if changed == f {
					clone := *f
					changed, clone.Insts = &clone, slices.Clone(f.Insts)
				}
				changed.Insts[v] = value
			}
		}
	}
	return changed
}
