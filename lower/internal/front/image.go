package front

import (
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// imageNamed reads a name such as "image.sample.c.lz.2d". The forms from before LLVM 7 state no dimension.
func imageNamed(name string) (image ssa.Image, hasDim, ok bool) {
	for dim := range ssa.Dim2DArrayMSAA + 1 {
		if rest, found := strings.CutSuffix(name, "."+dim.String()); found {
			name, image.Dim, hasDim = rest, dim, true
			break
		}
	}
	for mod := ssa.ImageOffset; mod != 0; mod >>= 1 {
		if rest, found := strings.CutSuffix(name, mod.String()); found {
			name, image.Mods = rest, image.Mods|mod
		}
	}
	image.Intrinsic = ssa.IntrinsicNamed(name)
	var allowed ssa.ImageMods
	switch image.Intrinsic {
	case ssa.IntrImageSample, ssa.IntrImageGather4:
		allowed = ^ssa.ImageMip
	case ssa.IntrImageLoad, ssa.IntrImageStore:
		allowed = ssa.ImageMip
	}
	return image, hasDim, image.IsImage() && image.Mods&^allowed == 0
}

func imageRule(name string, old rewrite) rule {
	switch image, hasDim, ok := imageNamed(name); {
	case !ok:
		return rule{}
	case hasDim:
		return rule{op: ssa.MachineEffect, aux: image.Aux()}
	default:
		return rule{op: ssa.MachineEffect, aux: image.Aux(), rewrite: old}
	}
}

// oldImage rewrites an operation whose addresses are one vector. The llvm.SI
// forms have more flags than the llvm.amdgcn ones, and in another order.
func (c *call) oldImage() ssa.Value {
	image, _ := (&ssa.Inst{Aux: c.aux}).Image()
	o := image.Operands()
	address, flags := o.NumData, o.NumData+2
	if image.Samples() {
		flags++
	}
	var order string // of the flags: dmask, unorm, r128, da, glc, slc, tfe and lwe
	switch {
	case c.rewrite == siImage:
		order = "murdgstl"
	case image.Samples():
		order = "mugsld"
	case o.DMask < 0:
		order = "rds"
	default:
		order = "mgsld"
	}
	c.arity(flags + len(order))
	flag := func(letter byte) int64 {
		if i := strings.IndexByte(order, letter); i >= 0 {
			return int64(c.immediate(flags + i))
		}
		return 0
	}
	if flag('t')|flag('l') != 0 {
		return c.unsupported(c.result, nil, "%s with tfe or lwe is not supported", c.name)
	}
	image.Dim = dimensionFor(image, c.lanesInUse(c.arg(address)), flag('d') != 0)
	o = image.Operands()
	args := append([]ssa.Value(nil), c.args[:o.NumData]...)
	if o.DMask >= 0 {
		args = append(args, c.i32(flag('m')))
	}
	for i := o.Address; i < o.Resource; i++ {
		t := ssa.I32
		if image.Samples() && i != o.Offset {
			t = ssa.F32
		}
		args = append(args, c.Cast(ssa.Bitcast, 0, c.lane(c.arg(address), i-o.Address), t))
	}
	if args = append(args, c.dwords(c.arg(address+1))); image.Samples() {
		args = append(args, c.dwords(c.arg(address+2)), c.Integer(ssa.I1, flag('u')))
	}
	return c.Emit(c.op, c.result, 0, image.Aux(), append(args, c.i32(0), c.i32(flag('g')|flag('s')<<1))...)
}

// dimensionFor returns the smallest dimension that takes so many addresses. On the chips that
// the old forms were for, the descriptor says what they mean, and only their order matters.
func dimensionFor(image ssa.Image, addresses int, layered bool) ssa.Dim {
	choices := []ssa.Dim{ssa.Dim1D, ssa.Dim2D, ssa.Dim3D}
	if layered {
		choices = []ssa.Dim{ssa.Dim1DArray, ssa.Dim2DArray}
		if !image.Samples() && image.Mods == 0 {
			choices = append(choices, ssa.Dim2DArrayMSAA)
		}
	}
	for _, image.Dim = range choices {
		if o := image.Operands(); o.Resource-o.Address >= addresses {
			break
		}
	}
	return image.Dim
}

// lanesInUse returns a vector's length without the undefined lanes that pad it.
func (c *call) lanesInUse(v ssa.Value) (used int) {
	f, lanes := &c.function, c.Type(v).Lanes()
	for steps := 0; f.Insts[v].Op == ssa.InsertElement && steps < 2*lanes; steps++ {
		index, known := f.Const(f.Arg(v, 2))
		if !known || index >= uint64(lanes) {
			return lanes
		}
		if f.Insts[f.Arg(v, 1)].Op != ssa.Undef {
			used = max(used, int(index)+1)
		}
		v = f.Arg(v, 0)
	}
	switch f.Insts[v].Op {
	case ssa.Undef:
		return used
	case ssa.Build:
		for i, member := range f.Args(v) {
			if f.Insts[member].Op != ssa.Undef {
				used = max(used, i+1)
			}
		}
		return used
	}
	return lanes
}
