package emit

import (
	"slices"

	"github.com/wavec/wavec/internal/ssa"
)

// On R600 a driver passes the size and the format of each OpenCL image as two
// more arguments after it, and binds images and samplers in their order.

// withImageArguments returns m, or a copy whose listed kernels have those arguments and ask nothing of their images.
func withImageArguments(m *ssa.Module) *ssa.Module {
	isListed := func(g ssa.Global) bool { return g.Func != nil && g.Func.ListedArgs != nil }
	if !slices.ContainsFunc(m.Symbols, isListed) {
		return m
	}
	out := *m
	out.Symbols, out.Aggregates = slices.Clone(m.Symbols), slices.Clone(m.Aggregates)
	extra := [...]ssa.Parameter{
		ssa.ImageSize:   {Name: "__llvm_image_size", Type: wordArray(&out, 3)},
		ssa.ImageFormat: {Name: "__llvm_image_format", Type: wordArray(&out, 2)},
	}
	for s, g := range out.Symbols {
		if isListed(g) {
			out.Symbols[s].Func = expandImages(*g.Func, extra[:])
		}
	}
	return &out
}

func wordArray(m *ssa.Module, length uint64) ssa.Type {
	i := slices.IndexFunc(m.Aggregates, func(a ssa.Aggregate) bool { return a.Array && a.Length == length && a.Fields[0] == ssa.I32 })
	if i < 0 {
		i, m.Aggregates = len(m.Aggregates), append(m.Aggregates, ssa.Aggregate{Fields: []ssa.Type{ssa.I32}, Length: length, Array: true})
	}
	return ssa.AggregateType(i)
}

// expandImages adds the extra parameters, which are indexed by the query that they answer.
func expandImages(f ssa.Func, extra []ssa.Parameter) *ssa.Func {
	type parameter struct {
		index, resource uint64
		image, sampler  bool
	}
	old, source, params := make([]parameter, len(f.Params)), f.Body, f.Params
	f.Params, f.KernelArgs, f.Insts = nil, nil, slices.Clone(f.Insts)
	counts := map[string]uint64{}
	for i, arg := range f.ListedArgs {
		p := &old[i]
		p.index, p.image, p.sampler = uint64(len(f.Params)), arg.Type == "image2d_t" || arg.Type == "image3d_t", arg.Type == "sampler_t"
		f.Params, f.KernelArgs = append(f.Params, params[i]), append(f.KernelArgs, arg)
		kind := arg.Type
		if p.image {
			kind = "image " + arg.Access
			for _, added := range extra[ssa.ImageSize:] {
				f.Params, f.KernelArgs = append(f.Params, added), append(f.KernelArgs, ssa.KernelArg{Type: added.Name})
			}
		}
		p.resource = counts[kind]
		counts[kind]++
	}
	for v, in := range source.Insts {
		if in.Op == ssa.Param {
			f.Insts[v].Aux = old[in.Aux].index
		}
		if in.Op != ssa.ImageQuery || source.Insts[source.Operands[in.First]].Op != ssa.Param {
			continue
		}
		switch p := old[source.Insts[source.Operands[in.First]].Aux]; {
		case in.Aux == ssa.ImageResource && in.Type == ssa.I32 && (p.image || p.sampler):
			f.Insts[v] = ssa.Inst{Op: ssa.Const, Type: in.Type, Aux: p.resource}
		case in.Type == extra[in.Aux].Type && p.image:
			f.Insts[v] = ssa.Inst{Op: ssa.Param, Type: in.Type, Aux: p.index + in.Aux}
		}
	}
	return &f
}
