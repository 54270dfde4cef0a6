package legal

import (
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// Calls follow LLVM's convention for amdgcn. A value is cut into dwords, member
// by member and lane by lane, and each dword takes the next free register or
// else the next four bytes of the stack.

const (
	argumentVGPRs  = 31 // v31 holds the work-item IDs
	resultVGPRs    = 32
	gfxResultVGPRs = 136
	argumentSGPRs  = 30
	// s4 to s15 hold the inputs that every function is given.
	firstInputSGPR, lastInputSGPR = 4, 15
)

// convention hands out the slots of one call.
type convention struct {
	vgpr, sgpr, stack int
	gfx               bool // amdgpu_gfx, which passes no inputs but the arguments
}

func (p *Pass) newConvention(conv ssa.CallConv) convention {
	if conv == ssa.Gfx {
		return convention{sgpr: firstInputSGPR, gfx: true}
	}
	if conv != ssa.Callable {
		p.refuse("a kernel or a shader cannot be called")
	}
	return convention{sgpr: pick(p.caps.StackDescriptor, lastInputSGPR+1, 0)}
}

func (c *convention) next(flags ssa.ParamFlags) ssa.Slot {
	if c.sgpr == firstInputSGPR && !c.gfx {
		c.sgpr = lastInputSGPR + 1
	}
	switch {
	case flags&ssa.InReg != 0 && c.sgpr < argumentSGPRs:
		c.sgpr++
		return ssa.NewSlot(ssa.InSGPR, c.sgpr-1)
	case c.vgpr < argumentVGPRs, c.gfx && c.vgpr == argumentVGPRs:
		c.vgpr++
		return ssa.NewSlot(ssa.InVGPR, c.vgpr-1)
	}
	c.stack += 4
	return ssa.NewSlot(ssa.OnStack, c.stack-4)
}

// byValue gives a byval argument its room on the stack.
func (p *Pass) byValue(c *convention, param *ssa.Parameter) (offset, bytes int, align uint64) {
	size, align := p.layout.Size(param.Pointee), uint64(param.Align)
	if align == 0 {
		align = p.layout.Align(param.Pointee)
	}
	start := layout.AlignUp(uint64(c.stack), align)
	if start+size > maxFrame {
		p.refuse("the arguments take more than %d bytes of the stack", maxFrame)
	}
	c.stack = int(layout.AlignUp(start+max(size, 1), 4))
	return int(start), int(size), align
}

// passesInPairs reports whether the lanes of a value of type t go two to a dword.
func (p *Pass) passesInPairs(t ssa.Type) bool { return p.caps.Half && t.IsVector() && t.Bits() == 16 }

// passesAsF32 reports whether a scalar is converted to cross a call.
func (p *Pass) passesAsF32(t ssa.Type) bool { return !p.caps.Half && t.IsFloat() && t.Bits() == 16 }

// passesLowFirst reports whether t is a vector whose lanes end within a dword
// other than their first. LLVM passes the lowest dword of each lane, and then
// leaves room for the others but loses them. Here they fill that room.
func passesLowFirst(t ssa.Type) bool { return t.IsVector() && t.Bits() > 32 && t.Bits()%32 != 0 }

// send gives put each dword that carries x.
func (p *Pass) send(x val, flags ssa.ParamFlags, put func(val)) {
	switch {
	case p.passesInPairs(x.t):
		for _, w := range p.pack(x) {
			put(w)
		}
	case passesLowFirst(x.t):
		for i := range dwords(x.t.Bits()) {
			for _, m := range p.members(x) {
				put(p.limb(m, i))
			}
		}
	case isComposite(x.t):
		for _, m := range p.members(x) {
			p.send(m, flags, put)
		}
	case p.passesAsF32(x.t):
		put(p.toBits(p.convertFloat(x, ssa.F32)))
	default:
		bits := p.toBits(x)
		if flags&(ssa.SignExt|ssa.ZeroExt) != 0 {
			bits = p.full(bits, flags&ssa.SignExt != 0)
		}
		for i := range dwords(bits.t.Bits()) {
			put(p.limb(bits, i))
		}
	}
}

// collect is the inverse of send: get gives each dword, of which so many bits matter.
func (p *Pass) collect(t ssa.Type, get func(bits int) val) val {
	switch {
	case passesLowFirst(t):
		words := p.temp(t.Lanes() * dwords(t.Bits()))
		for i := range words {
			words[i] = get(32)
		}
		return p.generate(t, func(lane int) val {
			return p.fromLimbs(t.Elem(), func(i int) val { return words[i*t.Lanes()+lane] })
		})
	case isComposite(t) && !p.passesInPairs(t):
		return p.generate(t, func(i int) val { return p.collect(p.memberType(t, i), get) })
	case p.passesAsF32(t):
		return p.convertFloat(p.fromBits(get(32), ssa.F32), t)
	}
	words := p.temp(dwords(p.bitSize(t)))
	for i := range words {
		words[i] = get(p.bitSize(t) - 32*i)
	}
	return p.unpack(t, words, 0)
}

// resultDwords returns how many dwords carry a result of type t, or false if it is returned through memory.
func (p *Pass) resultDwords(t ssa.Type, conv ssa.CallConv) (n int, inRegisters bool) {
	if t != ssa.Void {
		p.send(p.blank(t, true), 0, func(val) { n++ })
	}
	return n, n <= pick(conv == ssa.Gfx, gfxResultVGPRs, resultVGPRs)
}

// receive defines the parameters.
func (p *Pass) receive() {
	f := p.cfg.Func
	p.b.Pos = p.src.Insts[p.src.Terminator(ssa.Entry)].Pos
	var params []val
	switch {
	case f.Conv == ssa.Kernel, p.caps.NoCalls && (f.Conv == ssa.Callable || f.Conv == ssa.ComputeShader):
		params = p.loadKernelArguments()
	case p.caps.NoCalls:
		params = p.receiveVectors()
	case f.Conv.IsShader():
		params = p.receiveShaderInputs()
	default:
		params = p.receiveArguments()
	}
	for _, v := range p.r.Floating() {
		if in := &p.src.Insts[v]; in.Op == ssa.Param {
			p.define(v, params[in.Aux])
		}
	}
}

func (p *Pass) receiveArguments() []val {
	f := p.cfg.Func
	c := p.newConvention(f.Conv)
	onStack := func(offset int) val {
		return p.emit(ssa.Inst{Op: ssa.StackArgAddr, Type: ssa.I32, Aux: uint64(offset)})
	}
	take := func(flags ssa.ParamFlags, bits int) val {
		slot := c.next(flags)
		if slot.Kind() != ssa.OnStack {
			return p.emit(ssa.Inst{Op: ssa.Param, Type: ssa.I32, Aux: uint64(slot)})
		}
		// The caller may have written no more than the value's own bytes.
		return p.access(ssa.Load, ssa.I32, p.stackPlace(onStack(slot.N()), 4), pick(bits > 16, 4, (bits+7)/8))
	}
	if _, inRegisters := p.resultDwords(p.plain(f.Result.Type), f.Conv); !inRegisters {
		p.resultPointer = take(0, 32)
	}
	params := p.temp(len(f.Params))
	for i := range f.Params {
		param := &f.Params[i]
		if param.Flags&ssa.ByVal != 0 {
			offset, _, _ := p.byValue(&c, param)
			params[i] = p.castSpace(onStack(offset), ssa.Private, param.Type.Space())
			continue
		}
		params[i] = p.collect(p.plain(param.Type), func(bits int) val { return take(param.Flags, bits) })
	}
	p.result.StackArgBytes = uint32(c.stack)
	return params
}

func (p *Pass) ret(in *ssa.Inst) {
	p.leafBuf = p.leafBuf[:0]
	switch {
	case in.Count == 0, p.caps.NoCalls:
	case p.cfg.Func.Conv.IsShader():
		p.returnToEpilog(p.arg(in, 0))
	case p.resultPointer.t != ssa.Void:
		p.store(p.stackPlace(p.resultPointer, 4), p.arg(in, 0))
	default:
		p.send(p.arg(in, 0), p.cfg.Func.Result.Flags, func(w val) { p.leafBuf = append(p.leafBuf, w.v) })
	}
	p.b.Return(p.leafBuf...)
}

func (p *Pass) call(in *ssa.Inst, t ssa.Type) val {
	if p.caps.NoCalls {
		p.refuse("this processor has no calls, and this one cannot be inlined: it is recursive, indirect or too large, or the module lacks its callee")
	}
	site := p.src.Calls[in.Aux]
	c, flags, firstSlot := p.newConvention(site.Conv), in.Flags&ssa.Tail, len(p.slots)
	operands := append(p.leafBuf[:0], p.toI64(p.arg(in, 0)).v)
	put := func(w val, slot ssa.Slot) { operands, p.slots = append(operands, w.v), append(p.slots, slot) }

	var result val
	n, inRegisters := p.resultDwords(t, site.Conv)
	if !inRegisters {
		n, flags, result = 0, 0, p.reserve(p.layout.Size(t), max(4, p.layout.Align(t)))
		put(result, c.next(0))
	}
	for i := range site.Args {
		param, x := &site.Args[i], p.arg(in, i+1)
		if param.Flags&ssa.ByVal == 0 {
			p.send(x, param.Flags, func(w val) { put(w, c.next(param.Flags)) })
			continue
		}
		offset, bytes, align := p.byValue(&c, param)
		from := p.placeAt(x, p.spaceOf(in, i+1), alignedTo(align), 0)
		for j, w := range p.loadWords(from, bytes) {
			put(w, ssa.NewSlot(ssa.OnStack, offset+4*j))
		}
	}
	site.ArgSlots, site.StackBytes, firstSlot = p.slots[firstSlot:len(p.slots):len(p.slots)], uint32(c.stack), len(p.slots)
	for i := range n {
		p.slots = append(p.slots, ssa.NewSlot(ssa.InVGPR, i))
	}
	site.ResultSlots, p.leafBuf = p.slots[firstSlot:len(p.slots):len(p.slots)], operands
	call := ssa.Inst{Op: ssa.Call, Type: p.tupleType(n), Aux: p.b.AddCall(site), Flags: flags}
	words := p.untuple(p.temp(n), val{call.Type, p.b.Emit(call, operands...)})
	switch {
	case t == ssa.Void:
		return val{}
	case !inRegisters:
		return p.load(p.stackPlace(result, 4), t, false)
	}
	i := -1
	return p.collect(t, func(int) val { i++; return words[i] })
}
