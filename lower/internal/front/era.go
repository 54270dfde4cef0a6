package front

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// Era is a numbering of the address spaces.
type Era uint8

// The eras.
const (
	FromLayout Era = iota // as the data layout shows, and else Modern
	Modern
	Early2018 // 2 is constant, and 4 region
	Until2018 // 0 is private, 2 constant, 4 flat and 5 region
)

// SetDataLayout takes the era from a data layout, unless it has been stated.
func (b *Builder) SetDataLayout(layout string) {
	has := func(field string) bool {
		for f := range strings.SplitSeq(layout, "-") {
			if f == field {
				return true
			}
		}
		return false
	}
	switch {
	case b.Era != FromLayout:
	case !has("A5") && (has("p:32:32") || has("p:32:32:32")):
		b.Era = Until2018
	case has("p2:64:64") && has("p4:32:32"):
		b.Era = Early2018
	}
}

// Space returns the address space that the input means by a number.
func (b *Builder) Space(number uint64) ssa.AddrSpace {
	if number > ssa.MaxIntBits {
		b.Fail("address space %d is beyond the limit of %d", number, ssa.MaxIntBits)
	}
	switch {
	case b.Era < Early2018 || number > 5:
		return ssa.AddrSpace(number)
	case b.Era == Early2018:
		return [...]ssa.AddrSpace{ssa.Flat, ssa.GlobalSpace, ssa.Constant, ssa.Local, ssa.Region, ssa.Private}[number]
	}
	return [...]ssa.AddrSpace{ssa.Private, ssa.GlobalSpace, ssa.Constant, ssa.Local, ssa.Flat, ssa.Region}[number]
}

func (b *Builder) forR600() bool { return strings.HasPrefix(b.Module.Triple, "r600") }

// oldGroupSize was the most work-items in a group, unless a kernel said otherwise.
const oldGroupSize = 256

// upgradeConvention finds the kernels and shaders of the time before they had calling conventions.
func (b *Builder) upgradeConvention(g *ssa.Global) {
	f := g.Func
	takesSGPRs := slices.ContainsFunc(f.Params, func(p ssa.Parameter) bool { return p.Flags&ssa.InReg != 0 })
	switch stage, stated := f.Attrs.Lookup("ShaderType"); {
	case f.Conv != ssa.Callable:
	case stage == "0":
		f.Conv = ssa.PixelShader
	case stage == "1":
		f.Conv = ssa.VertexShader
	case stage == "2":
		f.Conv = ssa.GeometryShader
	case stated && stage != "3":
		b.Fail("ShaderType must be from 0 to 3, not %.20q", stage)
	case stated && takesSGPRs:
		f.Conv = ssa.ComputeShader
	case stated, b.Era == Until2018 && !b.namesKernels && g.Linkage == ssa.External && f.Result.Type == ssa.Void:
		f.Conv = ssa.Kernel
	}
	if f.Conv == ssa.Kernel && b.Era == Until2018 && f.Attrs.FlatGroupSize[1] == 0 && f.RequiredGroupSize[0] == 0 {
		attrs := *f.Attrs
		f.Attrs, attrs.FlatGroupSize = &attrs, [2]uint32{1, oldGroupSize}
	}
	for i := range f.Params {
		if p := &f.Params[i]; f.Conv >= ssa.VertexShader && p.Flags&ssa.ByVal != 0 {
			p.Flags, p.Pointee = p.Flags&^ssa.ByVal|ssa.InReg, ssa.Void
		}
	}
}

// structor is an entry of llvm.global_ctors or llvm.global_dtors.
type structor struct {
	priority uint64
	symbol   ssa.Symbol
}

func (b *Builder) readStructors(list ssa.Value) (all []structor) {
	f := &b.function
	if f.Insts[list].Op != ssa.Build {
		return nil
	}
	for _, entry := range f.Args(list) {
		if f.Insts[entry].Op != ssa.Build || f.Insts[entry].Count < 2 || f.Insts[f.Arg(entry, 1)].Op != ssa.Addr {
			continue
		}
		priority, _ := f.Const(f.Arg(entry, 0))
		all = append(all, structor{priority, ssa.Symbol(f.Insts[f.Arg(entry, 1)].Aux)})
	}
	slices.SortStableFunc(all, func(x, y structor) int { return cmp.Compare(x.priority, y.priority) })
	return all
}

// addStructorKernel makes the kernel that a runtime launches on one work-item when it loads ("init") or unloads ("fini") the object.
func (b *Builder) addStructorKernel(kind string, list []structor) {
	if len(list) == 0 {
		return
	}
	attrs := &ssa.Attrs{FlatGroupSize: [2]uint32{1, 1}, Strings: []ssa.StringAttr{{Key: "device-" + kind}}}
	g := ssa.Global{Name: "amdgcn.device." + kind, Func: &ssa.Func{Conv: ssa.Kernel, Attrs: attrs}, Linkage: ssa.Weak, ODR: true, Used: true}
	b.Pos = 0
	b.Declare(g)
	b.BeginFunction(&g)
	b.OpenBlock(b.NewBlock())
	for _, s := range list {
		b.Call(ssa.Call, 0, ssa.CallSite{}, false, []ssa.Value{b.Address(Name{symbolName, uint32(s.symbol)})})
	}
	b.Terminate(ssa.Return, nil)
	b.EndFunction()
}
