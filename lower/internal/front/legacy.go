package front

import (
	"math"
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// legacyRule knows the intrinsics of 2015 to 2018, by the names that follow "llvm.".
func legacyRule(name string) rule {
	switch name {
	case "AMDGPU.barrier.local", "AMDGPU.barrier.global", "r600.group.barrier":
		return rule{op: ssa.Barrier}
	case "AMDGPU.clamp", "AMDIL.clamp.", "AMDIL.clamp":
		return rule{op: ssa.FMed3}
	case "AMDGPU.bfe.u32":
		return rule{op: ssa.UBfe}
	case "AMDGPU.bfe.i32":
		return rule{op: ssa.SBfe}
	case "AMDGPU.flbit.i32":
		return rule{op: ssa.SFfbh}
	case "AMDGPU.rsq", "r600.recipsqrt.ieee":
		return rule{op: ssa.Rsq}
	case "AMDGPU.rsq.clamped", "r600.recipsqrt.clamped":
		return rule{op: ssa.RsqClamp}
	case "AMDIL.exp.", "AMDIL.exp":
		return rule{op: ssa.Exp2}
	case "r600.implicitarg.ptr":
		return rule{op: ssa.ImplicitArgPtr}
	case "SI.sendmsg":
		return machineRule(ssa.IntrSSendmsg)
	case "AMDGPU.read.workdim", "r600.read.workdim", "amdgcn.read.workdim":
		return rule{rewrite: workDim}
	case "SI.tid":
		return rule{rewrite: laneID}
	case "SI.export":
		return rule{rewrite: siExport}
	case "SI.load.const":
		return rule{rewrite: siLoadConst}
	case "SI.fs.interp":
		return rule{rewrite: siInterp}
	case "SI.fs.constant":
		return rule{rewrite: siConstant}
	case "SI.packf16":
		return rule{rewrite: siPack}
	case "SI.vs.load.input":
		return rule{rewrite: siLoadInput}
	case "SI.buffer.load.dword":
		return rule{rewrite: siBufferLoad}
	case "SI.tbuffer.store":
		return rule{rewrite: siTypedStore}
	case "AMDGPU.kill", "AMDGPU.kilp":
		return rule{rewrite: oldKill}
	case "AMDGPU.cube":
		return rule{rewrite: oldCube}
	case "AMDGPU.dp4":
		return rule{rewrite: oldDot}
	case "AMDGPU.lrp":
		return rule{rewrite: oldLerp}
	case "amdgcn.tbuffer.load":
		return rule{aux: uint64(ssa.IntrRawTbufferLoad), rewrite: oldTypedBuffer}
	case "amdgcn.tbuffer.store":
		return rule{aux: uint64(ssa.IntrRawTbufferStore), rewrite: oldTypedBuffer}
	}
	return legacyFamily(name)
}

func legacyFamily(name string) rule {
	for query, prefix := range [...]string{ssa.ImageResource: "resource.id", ssa.ImageSize: "size", ssa.ImageFormat: "format"} {
		if strings.HasPrefix(name, "OpenCL.image.get."+prefix) || name == "OpenCL.sampler.get."+prefix {
			return rule{op: ssa.ImageQuery, aux: uint64(query)}
		}
	}
	for i, prefix := range [...]string{"r600.read.ngroups.", "r600.read.global.size.", "r600.read.local.size."} {
		if axis, ok := onAxis(name, prefix); ok {
			return rule{op: ssa.GridSize, aux: uint64(3*i) + axis}
		}
	}
	if axis, ok := onAxis(name, "r600.read.tidig."); ok {
		return rule{op: ssa.WorkItemID, aux: axis}
	}
	if axis, ok := onAxis(name, "r600.read.tgid."); ok {
		return rule{op: ssa.WorkGroupID, aux: axis}
	}
	switch family, rest, _ := strings.Cut(name, "."); family {
	case "r600", "R600":
		return machineRule(ssa.IntrinsicNamed("r600." + rest))
	case "AMDGPU":
		if i := ssa.IntrinsicNamed("r600." + rest); i >= ssa.IntrR600Tex {
			return rule{aux: uint64(i), rewrite: oldTexture}
		}
	case "SI":
		return imageRule("image."+strings.TrimPrefix(rest, "image."), siImage)
	case "amdgcn":
		if i := ssa.IntrinsicNamed("raw." + rest); i != 0 {
			return rule{aux: uint64(i), rewrite: oldBuffer}
		}
	}
	return rule{}
}

func (c *call) i32(x int64) ssa.Value { return c.Integer(ssa.I32, x) }

func (c *call) f32(x float32) ssa.Value { return c.FloatBits(ssa.F32, uint64(math.Float32bits(x))) }

// bit turns an i32 that is a flag into an i1.
func (c *call) bit(i int) ssa.Value { return c.Integer(ssa.I1, int64(boolean(c.immediate(i) != 0))) }

func (c *call) machine(i ssa.Intrinsic, t ssa.Type, args ...ssa.Value) ssa.Value {
	return c.Emit(i.Op(), t, 0, uint64(i), args...)
}

// lane returns a lane of a vector, a scalar being its own first, or undef beyond the end.
func (c *call) lane(v ssa.Value, i int) ssa.Value {
	switch t := c.Type(v); {
	case i >= t.Lanes():
		return c.Undef(t.Elem())
	case t.IsVector():
		return c.ExtractElement(v, c.i32(int64(i)))
	}
	return v
}

// dwords turns a descriptor, once a vector of bytes, into a vector of i32.
func (c *call) dwords(v ssa.Value) ssa.Value {
	t := c.Type(v)
	return c.Cast(ssa.Bitcast, 0, v, c.Vector(uint64(t.Bits()*t.Lanes()/32), ssa.I32))
}

func (c *call) policy(glc, slc int) ssa.Value {
	return c.i32(int64(boolean(c.immediate(glc) != 0) | boolean(c.immediate(slc) != 0)<<1))
}

// legacy builds the old intrinsics that are more than another name.
func (c *call) legacy() ssa.Value {
	switch c.rewrite {
	case workDim:
		return c.Load(c.result, c.emit(ssa.ImplicitArgPtr, ssa.Pointer(ssa.Constant)), Memory{Flags: ssa.Invariant})
	case laneID:
		return c.emit(ssa.MbcntHi, c.result, c.i32(-1), c.emit(ssa.MbcntLo, ssa.I32, c.i32(-1), c.i32(0)))
	case siExport:
		return c.export()
	case siLoadConst:
		return c.machine(ssa.IntrSBufferLoad, c.result, c.dwords(c.arg(0)), c.arg(1), c.i32(0))
	case siInterp:
		ij := c.Cast(ssa.Bitcast, 0, c.arg(3), ssa.Vector(ssa.F32, 2))
		first := c.machine(ssa.IntrInterpP1, ssa.F32, c.lane(ij, 0), c.arg(0), c.arg(1), c.arg(2))
		return c.machine(ssa.IntrInterpP2, c.result, first, c.lane(ij, 1), c.arg(0), c.arg(1), c.arg(2))
	case siConstant:
		return c.machine(ssa.IntrInterpMov, c.result, c.i32(2), c.arg(0), c.arg(1), c.arg(2))
	case siPack:
		return c.emit(ssa.Bitcast, c.result, c.machine(ssa.IntrCvtPkrtz, ssa.V2F16, c.args...))
	case siLoadInput:
		return c.machine(ssa.IntrStructBufferLoadFormat, c.result, c.dwords(c.arg(0)), c.arg(2), c.arg(1), c.i32(0), c.i32(0))
	case siBufferLoad:
		c.arity(9)
		return c.siBuffer(ssa.IntrRawBufferLoad, nil, 1, 4, nil)
	case siTypedStore:
		return c.typedStore()
	case oldBuffer:
		return c.oldBuffer()
	case oldTypedBuffer:
		return c.oldTypedBuffer()
	case siImage, oldImage:
		return c.oldImage()
	case oldKill:
		if c.forR600() && len(c.args) > 0 { // where a NaN survives
			return c.machine(ssa.IntrR600Kill, c.result, c.args...)
		}
		lives := c.Integer(ssa.I1, 0)
		if len(c.args) > 0 {
			lives = c.Compare(ssa.FCmp, 0, ssa.OGE, c.arg(0), c.f32(0))
		}
		return c.machine(ssa.IntrKill, c.result, lives)
	case oldLerp:
		rest := c.emit(ssa.FMul, c.result, c.emit(ssa.FSub, c.result, c.f32(1), c.arg(0)), c.arg(2))
		return c.emit(ssa.FAdd, c.result, c.emit(ssa.FMul, c.result, c.arg(0), c.arg(1)), rest)
	case oldCube:
		return c.cube()
	case oldDot:
		if c.forR600() {
			return c.machine(ssa.IntrR600Dot4, c.result, c.args...)
		}
		return c.Emit(ssa.Reduce, c.result, 0, uint64(ssa.FAdd), c.f32(float32(math.Copysign(0, -1))), c.emit(ssa.FMul, c.Type(c.arg(0)), c.args...))
	}
	return c.oldTexture()
}

func (c *call) export() ssa.Value {
	c.arity(9)
	enable, valid, done, target := c.arg(0), c.bit(1), c.bit(2), c.arg(3)
	if c.immediate(4) == 0 {
		return c.machine(ssa.IntrExp, c.result, target, enable, c.arg(5), c.arg(6), c.arg(7), c.arg(8), done, valid)
	}
	low, high := c.emit(ssa.Bitcast, ssa.V2F16, c.arg(5)), c.emit(ssa.Bitcast, ssa.V2F16, c.arg(6))
	return c.machine(ssa.IntrExpCompr, c.result, target, enable, low, high, done, valid)
}

func (c *call) cube() ssa.Value {
	if c.forR600() {
		return c.machine(ssa.IntrR600Cube, c.result, c.args...)
	}
	x, y, z := c.lane(c.arg(0), 0), c.lane(c.arg(0), 1), c.lane(c.arg(0), 2)
	var lanes []ssa.Value
	for _, i := range [...]ssa.Intrinsic{ssa.IntrCubetc, ssa.IntrCubesc, ssa.IntrCubema, ssa.IntrCubeid} {
		lanes = append(lanes, c.machine(i, ssa.F32, x, y, z))
	}
	return c.Members(c.result, lanes)
}

// buffer returns the raw form of an operation, or its struct form if there is an index.
func (c *call) buffer(raw ssa.Intrinsic, data []ssa.Value, resource, index ssa.Value, rest ...ssa.Value) ssa.Value {
	args := append(append([]ssa.Value(nil), data...), c.dwords(resource))
	if index != 0 {
		raw, args = raw-ssa.IntrRawBufferLoad+ssa.IntrStructBufferLoad, append(args, index)
	}
	return c.machine(raw, c.result, append(args, rest...)...)
}

// siBuffer takes the places of vaddr, which soffset and offset follow, and of offen, which idxen, glc and slc follow.
func (c *call) siBuffer(raw ssa.Intrinsic, data []ssa.Value, vaddr, offen int, format []ssa.Value) ssa.Value {
	var index ssa.Value
	offset, lane := c.arg(vaddr+2), 0
	if c.immediate(offen+1) != 0 {
		index, lane = c.lane(c.arg(vaddr), 0), 1
	}
	if c.immediate(offen) != 0 {
		offset = c.emit(ssa.Add, ssa.I32, c.lane(c.arg(vaddr), lane), offset)
	}
	rest := append(append([]ssa.Value{offset, c.arg(vaddr + 1)}, format...), c.policy(offen+2, offen+3))
	return c.buffer(raw, data, c.arg(0), index, rest...)
}

func (c *call) format(dfmt int) ssa.Value {
	return c.i32(int64(c.immediate(dfmt) | c.immediate(dfmt+1)<<4))
}

func (c *call) typedStore() ssa.Value {
	c.arity(13)
	data, channels := c.arg(1), c.immediate(2)
	if channels == 0 || channels > 4 {
		c.Fail("%s stores from 1 to 4 channels", c.name)
	}
	lanes := make([]ssa.Value, channels)
	for i := range lanes {
		lanes[i] = c.lane(data, i)
	}
	if data = lanes[0]; channels > 1 {
		data = c.Members(c.Vector(channels, c.Type(data)), lanes)
	}
	return c.siBuffer(ssa.IntrRawTbufferStore, []ssa.Value{data}, 3, 8, []ssa.Value{c.format(6)})
}

// indexUnlessZero gives no index for a constant zero, which the old forms took to mean that.
func (c *call) indexUnlessZero(i int) ssa.Value {
	if x, known := c.function.Const(c.arg(i)); known && x == 0 {
		return 0
	}
	return c.arg(i)
}

// oldBuffer takes any data, then a resource, an index, an offset, and glc and slc, or for an atomic slc alone.
func (c *call) oldBuffer() ssa.Value {
	raw, data := ssa.Intrinsic(c.aux), 0
	switch {
	case raw == ssa.IntrRawBufferAtomicCmpswap:
		data = 2
	case raw != ssa.IntrRawBufferLoad && raw != ssa.IntrRawBufferLoadFormat:
		data = 1
	}
	policy := c.i32(int64(c.immediate(data+3)) << 1)
	if raw < ssa.IntrRawBufferAtomicSwap {
		policy = c.policy(data+3, data+4)
	}
	return c.buffer(raw, c.args[:data], c.arg(data), c.indexUnlessZero(data+1), c.arg(data+2), c.i32(0), policy)
}

// oldTypedBuffer takes any data, then a resource, an index, voffset, soffset, offset, dfmt, nfmt, glc and slc.
func (c *call) oldTypedBuffer() ssa.Value {
	raw := ssa.Intrinsic(c.aux)
	n := int(boolean(raw == ssa.IntrRawTbufferStore))
	c.arity(n + 9)
	offset := c.emit(ssa.Add, ssa.I32, c.arg(n+2), c.arg(n+4))
	return c.buffer(raw, c.args[:n], c.arg(n), c.indexUnlessZero(n+1), offset, c.arg(n+3), c.format(n+5), c.policy(n+7, n+8))
}

// The texture targets of 2015.
const (
	textureRect = iota + 5
	textureShadow1D
	textureShadow2D
	textureShadowRect
	texture1DArray
	texture2DArray
	textureShadow1DArray
	textureShadow2DArray
	textureShadowCube
	_ // multisampled
	_
	textureCubeArray
	textureShadowCubeArray
)

// oldTexture turns an R600 texture's target into a choice of coordinates, and of which are normalised.
func (c *call) oldTexture() ssa.Value {
	intrinsic, offsets := ssa.Intrinsic(c.aux), []ssa.Value{c.i32(0), c.i32(0), c.i32(0)}
	if intrinsic == ssa.IntrR600Txf {
		c.arity(7)
		offsets = c.args[1:4]
	} else {
		c.arity(4)
	}
	last := len(c.args) - 1
	target := c.immediate(last)
	copiesZ := target >= textureShadow1D && target <= textureShadowRect || target == textureShadow1DArray
	shadow := copiesZ || target == textureShadow2DArray || target == textureShadowCube || target == textureShadowCubeArray
	usesW := shadow && (intrinsic == ssa.IntrR600Txl || intrinsic == ssa.IntrR600Txb)
	from, normalised := [4]int{0, 1, 2, 3}, [4]int64{1, 1, 1, 1}
	switch target {
	case textureRect, textureShadowRect:
		normalised[0], normalised[1] = 0, 0
	case texture1DArray, textureShadow1DArray:
		if usesW {
			normalised[1] = 0
		} else {
			normalised[2], from[2] = 0, 1
		}
	case texture2DArray, textureShadow2DArray, textureCubeArray, textureShadowCubeArray:
		normalised[2] = 0
	}
	if copiesZ && !usesW {
		from[3] = 2
	}
	if shadow && (usesW || intrinsic == ssa.IntrR600Tex) {
		intrinsic++ // the form that compares
	}
	var coordinates []ssa.Value
	for _, lane := range from {
		coordinates = append(coordinates, c.lane(c.arg(0), lane))
	}
	args := append(append([]ssa.Value{c.Members(c.Type(c.arg(0)), coordinates)}, offsets...), c.args[last-2:last]...)
	for _, n := range normalised {
		args = append(args, c.i32(n))
	}
	return c.machine(intrinsic, c.result, args...)
}
