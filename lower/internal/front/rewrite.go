package front

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// rewrite says how a call of an intrinsic differs from the operation that it becomes.
type rewrite uint8

const (
	unknown rewrite = iota + 1
	dropped
	firstOperand
	noOperands
	constant
	objectSize
	poisonFlag
	memory
	thenToInteger
	sinCos
	fromHalf
	toHalf
	subvector
	inexact
	multiply24
	undefinedOld
	compareMask
	makeResource
	resourceOperand
	atomic
	constrained
	transposed
	readRegister
	floatMode
	callerAddress

	workDim // the first of those in legacy.go
	laneID
	siExport
	siLoadConst
	siInterp
	siConstant
	siPack
	siLoadInput
	siBufferLoad
	siTypedStore
	siImage
	oldImage
	oldBuffer
	oldTypedBuffer
	oldKill
	oldCube
	oldDot
	oldLerp
	oldTexture
)

// call is a call of an intrinsic.
type call struct {
	*Builder
	intrinsic
	result ssa.Type
	flags  ssa.Flags
	args   []ssa.Value
}

// CallIntrinsic returns the value of a call, or 0 if it has none. An operand that is
// metadata is 0 in args, and if it is or starts with a string, that is its Name in site.
func (b *Builder) CallIntrinsic(name Name, flags ssa.Flags, site *ssa.CallSite, args []ssa.Value) ssa.Value {
	c := call{b, b.intrinsics[name.index], site.Result.Type, flags &^ ssa.Tail, args}
	if c.result != ssa.Void {
		b.Sized(c.result)
	}
	if c.rewrite != unknown && c.rewrite != dropped && c.rewrite != constant && c.rewrite != constrained && c.rewrite != readRegister && slices.Contains(args, 0) {
		b.Fail("%s takes no metadata", c.name)
	}
	switch c.rewrite {
	case unknown:
		args = slices.DeleteFunc(args, func(v ssa.Value) bool { return v == 0 })
		return b.unsupported(c.result, args, "the intrinsic %.200s is unknown or not supported", c.name)
	case dropped:
		if c.result == ssa.Void {
			return 0
		}
		return b.Undef(c.result)
	case firstOperand:
		b.Expect(c.arg(0), c.result)
		return args[0]
	case noOperands:
		c.args = nil
	case constant:
		return b.Integer(c.result, int64(c.aux))
	case objectSize: // not known: the least size if that is asked for, and else the greatest
		return b.Integer(c.result, int64(c.immediate(1))-1)
	case poisonFlag:
		if c.arity(2); c.op != ssa.Abs {
			c.aux = c.immediate(1)
		}
		c.args = args[:1]
	case memory:
		c.memory(site.Args)
	case inexact:
		c.flags |= ssa.Within1ULP | ssa.Within2ULP | ssa.Within3ULP
	case undefinedOld:
		c.args = append([]ssa.Value{b.Undef(c.result)}, args...)
	case resourceOperand:
		c.resourceOperand()
	case constrained:
		return c.constrained(site.Args)
	case transposed:
		if c.aux = uint64(ssa.IntrGlobalLoadTrB64); c.result.Bits() == 16 {
			c.aux = uint64(ssa.IntrGlobalLoadTrB128)
		}
	case readRegister:
		c.arity(1)
		return c.readRegister(site.Args[0].Name)
	case floatMode: // the rounding, denormal, clamp, IEEE and exception bits of MODE
		const mode, width, bits = 1, 19, 0x7f3ff
		return c.emit(ssa.And, c.result, c.machine(ssa.IntrSGetreg, ssa.I32, c.i32(mode|(width-1)<<11)), c.i32(bits))
	case callerAddress: // null says that it is not known
		return b.Null(c.result)
	case 0:
	default:
		if c.rewrite >= workDim {
			return c.legacy()
		}
		return c.expand()
	}
	return b.Emit(c.op, c.result, c.flags, c.aux, c.args...)
}

func (c *call) arg(i int) ssa.Value {
	if i >= len(c.args) {
		c.Fail("%s has too few operands", c.name)
	}
	return c.args[i]
}

func (c *call) arity(n int) {
	if len(c.args) != n {
		c.Fail("%s takes %d operands, not %d", c.name, n, len(c.args))
	}
}

func (c *call) immediate(i int) uint64 {
	x, ok := c.function.Const(c.arg(i))
	if !ok {
		c.Fail("operand %d of %s must be a constant", i+1, c.name)
	}
	return x
}

func (c *call) emit(op ssa.Op, t ssa.Type, args ...ssa.Value) ssa.Value {
	return c.Emit(op, t, 0, 0, args...)
}

// memory takes the alignments from the operands' attributes, or from the operand that held both before LLVM 7.
func (c *call) memory(attrs []ssa.Parameter) {
	var to, from uint32
	if len(c.args) == 5 {
		to = c.Alignment(c.immediate(3))
		from = to
	} else {
		c.arity(4)
		to, from = attrs[0].Align, attrs[1].Align
	}
	c.aux = uint64(bits.TrailingZeros32(max(1, to)) | bits.TrailingZeros32(max(1, from))<<8)
	if c.op == ssa.MemSet {
		c.aux &= 0xff
	}
	if c.immediate(len(c.args)-1) != 0 {
		c.flags |= ssa.Volatile
	}
	c.args = c.args[:3]
}

// constrained drops the metadata of an operation that may assume the default rounding.
func (c *call) constrained(attrs []ssa.Parameter) ssa.Value {
	for i, arg := range c.args {
		if mode := attrs[i].Name; arg == 0 && strings.HasPrefix(mode, "round.") && mode != "round.dynamic" && mode != "round.tonearest" {
			return c.unsupported(c.result, nil, "%s with the rounding %.40q is not supported", c.name, mode)
		}
	}
	if c.op == ssa.FCmp {
		c.arity(4)
		c.aux = uint64(c.Pred(c.op, attrs[2].Name))
	}
	return c.Emit(c.op, c.result, c.flags, c.aux, slices.DeleteFunc(c.args, func(v ssa.Value) bool { return v == 0 })...)
}

func (c *call) readRegister(name string) ssa.Value {
	if name != "exec" && name != "exec_lo" && name != "exec_hi" {
		return c.unsupported(c.result, nil, "reading the register %.40q is not supported", name)
	}
	mask := c.emit(ssa.Ballot, ssa.I64, c.Integer(ssa.I1, 1))
	if name == "exec_hi" {
		mask = c.emit(ssa.LShr, ssa.I64, mask, c.Integer(ssa.I64, 32))
	}
	if c.result == ssa.I64 {
		return mask
	}
	return c.emit(ssa.Trunc, c.result, mask)
}

func (c *call) resourceOperand() {
	for i, arg := range c.args {
		if c.Type(arg) == ssa.Pointer(ssa.BufferResource) {
			c.args[i] = c.emit(ssa.Bitcast, ssa.Vector(ssa.I32, 4), c.emit(ssa.PtrToInt, ssa.Int(128), arg))
		}
	}
}

// expand builds the intrinsics that take several operations.
func (c *call) expand() ssa.Value {
	x := c.arg(0)
	switch t := c.Type(x); c.rewrite {
	case thenToInteger:
		return c.emit(ssa.FPToSI, c.result, c.Emit(c.op, t, c.flags, 0, c.args...))
	case sinCos:
		return c.emit(ssa.Build, c.result, c.Emit(ssa.Sin, t, c.flags, 0, c.args...), c.Emit(ssa.Cos, t, c.flags, 0, x))
	case fromHalf:
		return c.emit(ssa.FPExt, c.result, c.emit(ssa.Bitcast, ssa.F16, c.args...))
	case toHalf:
		return c.emit(ssa.Bitcast, c.result, c.emit(ssa.FPTrunc, ssa.F16, c.args...))
	case subvector:
		return c.subvector()
	case multiply24:
		low := c.emit(c.op, ssa.I32, c.args...)
		if c.result == ssa.I32 {
			return low
		}
		high := c.Emit(ssa.Machine, ssa.I32, 0, c.aux, c.args...)
		return c.emit(ssa.Bitcast, c.result, c.emit(ssa.Build, ssa.Vector(ssa.I32, 2), low, high))
	case compareMask:
		c.arity(3)
		pred := c.immediate(2)
		if c.op == ssa.ICmp && (pred < uint64(ssa.EQ) || pred > uint64(ssa.SLE)) || c.op == ssa.FCmp && pred > uint64(ssa.FTrue) {
			return c.Undef(c.result)
		}
		return c.emit(ssa.Ballot, c.result, c.Compare(c.op, 0, ssa.Pred(pred), x, c.arg(1)))
	case makeResource:
		return c.makeResource()
	}
	return c.atomic()
}

// subvector moves a run of lanes out of a vector, or into one.
func (c *call) subvector() ssa.Value {
	inserts := len(c.args) == 3
	whole, part := c.arg(0), c.result
	if inserts {
		part = c.Type(c.arg(1))
	}
	first := c.immediate(len(c.args) - 1)
	if !part.IsVector() || first > ssa.MaxLanes || int(first)+part.Lanes() > c.Type(whole).Lanes() {
		c.Fail("the lanes of %s do not fit the vector", c.name)
	}
	lanes := make([]ssa.Value, c.result.Lanes())
	for i := range lanes {
		from, lane := whole, i
		if inside := i - int(first); !inserts {
			lane += int(first)
		} else if inside >= 0 && inside < part.Lanes() {
			from, lane = c.arg(1), inside
		}
		lanes[i] = c.ExtractElement(from, c.Integer(ssa.I32, int64(lane)))
	}
	return c.Members(c.result, lanes)
}

// makeResource packs a buffer's 48-bit address, stride, size and flags into its descriptor.
func (c *call) makeResource() ssa.Value {
	c.arity(4)
	address := c.emit(ssa.PtrToInt, ssa.I64, c.arg(0))
	upper := c.emit(ssa.Trunc, ssa.I32, c.emit(ssa.LShr, ssa.I64, address, c.Integer(ssa.I64, 32)))
	upper = c.emit(ssa.And, ssa.I32, upper, c.Integer(ssa.I32, 0xffff))
	stride := c.emit(ssa.Shl, ssa.I32, c.emit(ssa.ZExt, ssa.I32, c.arg(1)), c.Integer(ssa.I32, 16))
	size := c.arg(2)
	if c.Type(size) == ssa.I64 {
		size = c.emit(ssa.Trunc, ssa.I32, size)
	}
	words := c.emit(ssa.Build, ssa.Vector(ssa.I32, 4),
		c.emit(ssa.Trunc, ssa.I32, address), c.emit(ssa.Or, ssa.I32, upper, stride), size, c.arg(3))
	resource := c.emit(ssa.IntToPtr, ssa.Pointer(ssa.BufferResource), c.emit(ssa.Bitcast, ssa.Int(128), words))
	if c.result != c.Type(resource) {
		return c.emit(ssa.AddrSpaceCast, c.result, resource)
	}
	return resource
}

// atomic makes an atomicrmw that selects the instruction which the old intrinsic stood for.
func (c *call) atomic() ssa.Value {
	m := Memory{
		Access: ssa.Access{RMW: ssa.RMW(c.aux), Ordering: ssa.SeqCst, Scope: ssa.Agent},
		Flags:  ssa.NoFineGrained | ssa.IgnoreDenormal,
	}
	if len(c.args) != 2 {
		c.arity(5)
		// LLVM's numbers: monotonic is 2, and acquire to acq_rel are 4 to 6.
		switch n, _ := c.function.Const(c.arg(2)); n {
		case 2:
			m.Ordering = ssa.Monotonic
		case 4, 5, 6:
			m.Ordering = ssa.Acquire + ssa.Ordering(n-4)
		}
		if volatile, known := c.function.Const(c.arg(4)); volatile != 0 || !known {
			m.Flags |= ssa.Volatile
		}
	}
	value := c.arg(1)
	if c.Type(value) == ssa.V2I16 { // as bfloats once were
		value = c.emit(ssa.Bitcast, ssa.Vector(ssa.BF16, 2), value)
	}
	return c.Cast(ssa.Bitcast, 0, c.AtomicRMW(c.arg(0), value, m), c.result)
}
