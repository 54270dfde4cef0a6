package emit

import (
	"cmp"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isel"
	"github.com/wavec/wavec/internal/opt"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/layout"
	"github.com/wavec/wavec/regalloc"
)

func (u *unit) errorIn(f *function, format string, args ...any) *ssa.Error {
	err := u.module.Errorf(f.global.Pos, format, args...)
	err.Function = f.global.Name
	return err
}

// prepare works out from a function's signature and attributes how it is to be compiled.
func (u *unit) prepare(f *function, index int) error {
	if u.r600 != nil {
		return u.prepareR600(f)
	}
	source := f.global.Func
	f.selection = isel.Config{
		Module: u.module, Linker: u, FewMasks: u.switches.MinRegisters, Version: u.Version, HSA: u.target.OS() == amdgpu.AMDHSA,
		Conv: source.Conv, Kernel: source.Conv == ssa.Kernel, Float: floatMode(source.Attrs),
	}
	if index > 0 && u.funcs[index-1].global.Func.Attrs.Features == source.Attrs.Features {
		f.selection.Chip = u.funcs[index-1].selection.Chip
	} else {
		f.selection.Chip = gcnOf(u.target).Refine(source.Attrs.Features)
	}
	f.selection.NopPerLine = f.selection.Chip.Has(chip.DebuggerNops)
	groupSize, err := u.groupSize(f)
	if err != nil {
		return err
	}
	if err := u.limitRegisters(f, groupSize); err != nil {
		return err
	}
	if source.Conv.IsShader() {
		return u.prepareShader(f)
	}
	if source.Conv != ssa.Kernel {
		return nil
	}
	f.selection.OneWave = groupSize <= f.selection.Chip.WaveSize()
	if err := u.describe(f, groupSize); err != nil {
		return err
	}
	if err := u.placeInputs(f); err != nil {
		return err
	}
	return u.prepareDebugger(f)
}

func floatMode(a *ssa.Attrs) abi.FloatMode {
	mode := abi.FloatMode{IEEE: !a.NoIEEE, DX10Clamp: !a.NoDX10Clamp}
	if a.FlushF32 {
		mode.Denormals32 = abi.FlushDenormals
	}
	if a.FlushF64 {
		mode.Denormals64 = abi.FlushDenormals
	}
	return mode
}

// groupSize returns the most work-items that a workgroup of f may have.
func (u *unit) groupSize(f *function) (int, error) {
	source := f.global.Func
	least, most := uint64(1), uint64(chip.MaxGroupSize)
	if source.Conv.IsShader() && source.Conv != ssa.ComputeShader {
		most = uint64(f.selection.Chip.WaveSize())
	}
	if flat := source.Attrs.FlatGroupSize; flat[1] != 0 {
		if least, most = uint64(flat[0]), uint64(flat[1]); least > most || most > chip.MaxGroupSize {
			return 0, u.errorIn(f, "amdgpu-flat-work-group-size asks for %d to %d work-items, and a workgroup has 1 to %d", least, most, chip.MaxGroupSize)
		}
	}
	if r := source.RequiredGroupSize; r != [3]uint32{} {
		size := min(uint64(r[0])*uint64(r[1]), 1<<31) * uint64(r[2])
		if size == 0 || size < least || size > most {
			return 0, u.errorIn(f, "reqd_work_group_size asks for %d work-items, and a workgroup of it has %d to %d", size, max(least, 1), most)
		}
		most = size
	}
	return int(most), nil
}

// limitRegisters bounds the registers so that a workgroup fits, and the attributes hold.
func (u *unit) limitRegisters(f *function, groupSize int) error {
	c, attrs := f.selection.Chip, f.global.Func.Attrs
	least, most := int(attrs.WavesPerEU[0]), int(attrs.WavesPerEU[1])
	if least > c.MaxWaves() || most != 0 && least > most {
		return u.errorIn(f, "amdgpu-waves-per-eu asks for at least %d waves, and at most %d are possible", least, min(c.MaxWaves(), cmp.Or(most, c.MaxWaves())))
	}
	waves := max(least, c.MinWaves(groupSize))
	extra := c.ExtraSGPRs(true, c.Has(chip.FlatAddressSpace))
	f.limits = regalloc.Options{
		SGPRs: c.MaxSGPRs(waves, extra), VGPRs: c.MaxVGPRs(waves), Switches: u.switches,
		Waves: max(waves, min(cmp.Or(most, c.MaxWaves()), c.WavesForGroup(int(f.plan.LDSSize), groupSize))),
	}
	// Where both files share the registers, code in another object may have half of a full workgroup's as AGPRs.
	if c.Has(chip.GFX90AInsts) && u.Format == Relocatable && (!f.selection.Kernel || f.plan.UnknownCallee || len(f.plan.Callees) > 0) {
		half := foreignUsage(c).AGPRs
		f.limits.VGPRs = min(f.limits.VGPRs, max(f.limits.VGPRs-half, half))
	}
	if n := int(attrs.NumSGPRs); n != 0 {
		if n <= extra {
			return u.errorIn(f, "amdgpu-num-sgpr allows %d SGPRs, and %s reserves %d", n, c.Name(), extra)
		}
		f.limits.SGPRs = min(f.limits.SGPRs, n-extra)
	}
	if n := int(attrs.NumVGPRs); n != 0 {
		f.limits.VGPRs = min(f.limits.VGPRs, n)
	}
	return nil
}

// spareLDS returns how much LDS a kernel can have before fewer of its workgroups fit. A host
// with a Lowering of its own, or without HSA, may not supply the inputs that using it takes.
func (u *unit) spareLDS(f *function) opt.SpareLDS {
	if u.Lowering != nil || !f.selection.HSA {
		return opt.SpareLDS{}
	}
	c, group := f.selection.Chip, f.kernel.MaxGroupSize
	pool, granule, own := c.MaxLDS(), c.LDSGranule(), int(f.plan.LDSSize)
	if c.WGPMode() {
		pool *= 2
	}
	// Waves are counted for the fullest of at most four SIMDs, so it is the number of groups that must not fall.
	groups := 4 * c.WavesForGroup(own, group) / ((group + c.WaveSize() - 1) / c.WaveSize())
	if own > 0 {
		groups = min(groups, pool/granule/((own+granule-1)/granule))
	}
	return opt.SpareLDS{Limit: uint32(min(c.MaxLDS(), pool/granule/max(groups, 1)*granule)), GroupSize: uint32(group)}
}

// describe starts a kernel's description with what its source says.
func (u *unit) describe(f *function, groupSize int) error {
	source := f.global.Func
	k := &abi.Kernel{
		Name: f.global.Name, Args: make([]abi.Arg, len(source.Params)), LDS: int(f.plan.LDSSize), Float: f.selection.Float,
		MaxGroupSize: groupSize, UniformGroups: source.Attrs.UniformGroupSize,
	}
	for axis, n := range source.RequiredGroupSize {
		k.RequiredGroupSize[axis] = int(n)
	}
	if v := u.module.OpenCLVersion; v[0] != 0 {
		k.Source = abi.Source{Language: "OpenCL C", LanguageVersion: [2]int{int(v[0]), int(v[1])}}
	}
	for axis, n := range source.GroupSizeHint {
		k.Source.GroupSizeHint[axis] = int(n)
	}
	k.Source.VecTypeHint = strings.Clone(source.VecTypeHint)
	for _, kind := range [...]string{"init", "fini"} {
		if _, ok := source.Attrs.Lookup("device-" + kind); ok {
			k.Source.Kind = kind
		}
	}
	total := 0
	for i := range source.Params {
		k.Args[i] = describeArg(u.plan.Layout, &source.Params[i])
		if i < len(source.KernelArgs) {
			describeOpenCL(&k.Args[i], &source.KernelArgs[i])
		}
		if total += k.Args[i].Size + k.Args[i].Align; total > abi.MaxKernargSize {
			return u.errorIn(f, "the arguments take more than the limit of %d bytes", abi.MaxKernargSize).WithRemedy("pass a pointer")
		}
	}
	f.kernel, f.selection.HiddenOffset = k, k.LayOutArgs(u.target)
	return nil
}

func describeArg(l *layout.Layout, p *ssa.Parameter) abi.Arg {
	t, byRef := p.Type, p.Flags&ssa.ByRef != 0
	if byRef {
		t = p.Pointee
	}
	a := abi.Arg{Name: strings.Clone(p.Name), Size: int(min(l.Size(t), abi.MaxKernargSize+1)), Align: int(l.Align(t))}
	switch {
	case byRef:
		a.Align = cmp.Or(int(p.Align), a.Align)
	case t.Kind() != ssa.KindPointer || t.IsVector():
	case t.Space() == ssa.Local:
		a.Kind, a.AddressSpace, a.PointeeAlign = abi.DynamicSharedPointer, amdgpu.AddressSpace(t.Space()), max(1, int(p.Align))
	default:
		a.Kind, a.AddressSpace = abi.GlobalBuffer, amdgpu.AddressSpace(t.Space())
		switch p.Flags & (ssa.NoAlias | ssa.ReadOnly | ssa.WriteOnly) {
		case ssa.NoAlias | ssa.ReadOnly:
			a.ActualAccess = abi.ReadOnly
		case ssa.NoAlias | ssa.WriteOnly:
			a.ActualAccess = abi.WriteOnly
		}
	}
	return a
}

func describeOpenCL(a *abi.Arg, from *ssa.KernelArg) {
	if from.Name != "" {
		a.Name = strings.Clone(from.Name)
	}
	a.TypeName = strings.Clone(from.Type)
	for _, access := range [...]abi.Access{abi.ReadOnly, abi.WriteOnly, abi.ReadWrite} {
		if from.Access == access.String() {
			a.Access = access
		}
	}
	has := func(qualifier string) bool { return strings.Contains(from.Qualifiers, qualifier) }
	a.Const, a.Restrict, a.Volatile, a.Pipe = has("const"), has("restrict"), has("volatile"), has("pipe")
	switch {
	case a.Pipe:
		a.Kind = abi.Pipe
	case strings.HasPrefix(from.BaseType, "image") && strings.HasSuffix(from.BaseType, "_t") && a.Access != abi.UnknownAccess:
		a.Kind = abi.Image
	case from.BaseType == "sampler_t":
		a.Kind = abi.Sampler
	case from.BaseType == "queue_t":
		a.Kind = abi.Queue
	}
}
