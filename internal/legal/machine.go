package legal

import "github.com/wavec/wavec/internal/ssa"

// special handles inputs, lane operations and what goes to the machine as it is. It reports whether in is one.
func (p *Pass) special(in *ssa.Inst, t ssa.Type) (val, bool) {
	mask := ssa.Int(p.caps.WaveSize)
	switch in.Op {
	case ssa.WavefrontSize:
		return p.word(p.caps.WaveSize), true
	case ssa.ImageQuery:
		p.refuse("only an R600 kernel that !opencl.kernels lists can ask this, and only of its own image or sampler parameter")
	case ssa.GridSize:
		return p.gridSize(4 * int(in.Aux)), true
	case ssa.GroupStaticSize:
		return p.word(int(p.cfg.LDSSize)), true
	case ssa.IsShared, ssa.IsPrivate:
		return p.isIn(pick(in.Op == ssa.IsShared, ssa.Local, ssa.Private), p.arg(in, 0)), true
	case ssa.Ballot:
		return p.resize(p.op(in.Op, mask, p.arg(in, 0)), t, false), true
	case ssa.InverseBallot:
		return p.op(in.Op, t, p.resize(p.arg(in, 0), mask, false)), true
	case ssa.ReadFirstLane, ssa.ReadLane, ssa.DSSwizzle:
		return p.byDwords(in, t, 0b1), true
	case ssa.WriteLane:
		return p.byDwords(in, t, 0b101), true
	case ssa.UpdateDPP:
		return p.byDwords(in, t, 0b11), true
	case ssa.DSPermute, ssa.DSBpermute:
		return p.byDwords(in, t, 0b10), true
	case ssa.MachineLanes:
		switch ssa.Intrinsic(in.Aux) {
		case ssa.IntrMovDpp8, ssa.IntrPermlane64, ssa.IntrStrictWWM:
			return p.byDwords(in, t, 0b1), true
		case ssa.IntrPermlane16, ssa.IntrPermlanex16, ssa.IntrSetInactive:
			return p.byDwords(in, t, 0b11), true
		}
		return p.intrinsic(in, t), true
	case ssa.Machine, ssa.MachineEffect:
		return p.intrinsic(in, t), true
	case ssa.InlineAsm:
		return p.opaque(in, t, p.b.AddCall(p.src.Calls[in.Aux])), true
	case ssa.Fence, ssa.StackSave, ssa.StackRestore, ssa.Trap, ssa.DebugTrap, ssa.ReadCycleCounter,
		ssa.WorkItemID, ssa.WorkGroupID, ssa.DispatchPtr, ssa.QueuePtr, ssa.KernargPtr, ssa.ImplicitArgPtr,
		ssa.DispatchID, ssa.Aperture, ssa.MbcntLo, ssa.MbcntHi, ssa.Barrier, ssa.WaveBarrier:
		return p.opaque(in, t, in.Aux), true
	}
	return val{}, false
}

// byDwords moves a value of any type between lanes. data has a bit for each operand of that type.
func (p *Pass) byDwords(in *ssa.Inst, t ssa.Type, data uint) val {
	xs := p.args(in)
	var packed [3][]val
	for i := range packed {
		if data>>i&1 != 0 {
			packed[i] = p.pack(xs[i])
		}
	}
	words := p.temp(dwords(p.bitSize(t)))
	for j := range words {
		for i := range packed {
			if data>>i&1 != 0 {
				xs[i] = packed[i][j]
			}
		}
		words[j] = p.emit(ssa.Inst{Op: in.Op, Type: ssa.I32, Aux: in.Aux}, xs...)
	}
	return p.unpack(t, words, 0)
}

// intrinsic notes the type of the data in Aux, since registers no longer tell a byte from a dword.
func (p *Pass) intrinsic(in *ssa.Inst, t ssa.Type) val {
	data := t
	if t == ssa.Void && in.Count != 0 {
		data = p.arg(in, 0).t
	}
	aux := in.Aux | uint64(data)<<32
	if in.Count != 0 && p.src.Type(p.src.Operands[in.First]).Kind() == ssa.KindPointer {
		aux |= uint64(uint8(p.spaceOf(in, 0))) << 16
	}
	if image, ok := in.Image(); ok {
		at := image.Operands()
		if p.arg(in, at.Resource-1).t.Bits() == 16 {
			aux |= ssa.NarrowAddresses
		}
		if at.Gradients >= 0 && p.arg(in, at.Gradients).t.Bits() == 16 {
			aux |= ssa.NarrowGradients
		}
	}
	return p.opaque(in, t, aux)
}

// opaque emits in with each operand, and the result, in one register or tuple.
func (p *Pass) opaque(in *ssa.Inst, t ssa.Type, aux uint64) val {
	xs := p.args(in)
	for i, x := range xs {
		switch {
		case x.t.Kind() == ssa.KindAggregate:
			p.unsupported(in.Op, x.t)
		case isList(x.t):
			xs[i] = p.tuple(p.pack(x))
		case in.Op == ssa.InlineAsm && x.t != ssa.I1 && !x.t.IsFloat() && p.def(x).Op == ssa.Const:
			xs[i] = p.full(x, true)
		}
	}
	inst := ssa.Inst{Op: in.Op, Type: t, Aux: aux, Flags: in.Flags}
	if !isList(t) {
		return p.emit(inst, xs...)
	}
	// Each of several results starts a dword.
	count, resultType := 1, func(int) ssa.Type { return t }
	if t.Kind() == ssa.KindAggregate {
		count, resultType = p.length(t), func(i int) ssa.Type { return p.memberType(t, i) }
	}
	results, n := p.temp(count), 0
	for i := range results {
		n += dwords(p.bitSize(resultType(i)))
	}
	inst.Type = p.tupleType(n)
	words := p.untuple(p.temp(n), p.emit(inst, xs...))
	for i := range results {
		results[i] = p.unpack(resultType(i), words, 0)
		words = words[dwords(p.bitSize(resultType(i))):]
	}
	if t.Kind() == ssa.KindAggregate {
		return p.list(t, results...)
	}
	return results[0]
}
