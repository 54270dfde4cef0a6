package isa

// memory encodes the operands of everything that is not ALU, and returns the Control to place.
func (e *encoder) memory() Control {
	in, control := e.in, e.in.Control
	if e.mayReturn() {
		switch {
		case in.Dst[0].Kind == None:
			e.require(!e.returns(), Dst0, "the cache policy asks the atomic for a result, but there is none")
		case e.family == GFX12:
			control = control.With(TH, control.Get(TH)|THAtomicReturn)
		default:
			e.flags |= GLC
		}
	}
	if th := control.Get(TH); th != 0 && e.family == GFX12 && e.enc != EncLDSDIR {
		e.require(e.hintName(th) != "", NoSlot, "the instruction has no such temporal hint")
	}
	switch e.info.Format {
	case SMEM:
		if e.scalarMemory(); e.extras > 0 {
			return control.With(FarOffset, 0)
		}
		return control
	case EXP:
		e.export()
		return control
	case DS, LDSDIR:
		e.putAll(Dst0, Src0, Src1, Src2)
	case MUBUF, MTBUF:
		e.buffer()
	case MIMG:
		control = e.image(control)
	default:
		e.flat()
	}
	if e.shape.imm != NoImm {
		lo, hi := e.offsetRange()
		e.putImm(e.layout.Imm, lo, hi)
	}
	if e.layout.Acc.Width > 0 {
		e.accumulators()
	}
	return control
}

func (e *encoder) putAll(slots ...int) {
	for _, slot := range slots {
		if e.uses(slot) {
			e.put(e.layout.Slots[slot], slot, false)
		}
	}
}

// accumulators sets the bit that moves all data operands to AGPRs.
func (e *encoder) accumulators() {
	var seen Files
	for slot := range NumSlots {
		if o := e.in.Operand(slot); e.rule(slot).Files&InAGPR != 0 && o.IsVector() {
			seen |= InVGPR << count(o.IsAGPR())
			e.require(seen != InVGPR|InAGPR, slot, "data and result must be all VGPRs or all AGPRs")
		}
	}
	e.w.Put(e.layout.Acc, uint32(count(seen == InAGPR)))
}

// data encodes the one field that holds both the result and the data in the slot source.
func (e *encoder) data(source int) {
	dst := &e.in.Dst[0]
	switch {
	case e.uses(source):
		e.putAll(source)
		e.require(dst.Kind == None || dst.IsReg() && dst.Reg == e.in.Operand(source).Reg, Dst0, "an atomic returns into its data registers")
	case e.uses(Dst0):
		e.putAll(Dst0)
		e.require(dst.Kind != None || e.flags&LDS != 0, Dst0, "the operand is missing")
	}
}

func (e *encoder) scalarMemory() {
	in, l := e.in, e.layout
	if e.rule(Src2).Files == InConst {
		o := &in.Src[2]
		e.require(o.IsConst() && o.Bits < 128>>(2*count(e.shape.has(prefetch))), Src2, "must be a constant below 128, or for a prefetch 32")
		e.w.Put(l.Slots[Src2], uint32(o.Bits))
	} else {
		e.data(Src2)
	}
	for _, slot := range [...]int{Dst0, Src2} {
		o := in.Operand(slot)
		e.require(!o.IsReg() || o.Reg != M0 && o.Reg&^1 != Exec, slot, "scalar memory cannot load or store M0 or EXEC")
	}
	e.putAll(Src0)
	if e.shape.imm == NoImm {
		return
	}
	lo, hi := e.offsetRange()
	e.require(in.Imm >= lo && in.Imm <= hi, ImmSlot, "the offset is out of range")
	soffset, hasSOffset := e.operand(Src1, false), in.Src[1].Kind != None
	e.require(soffset < 128, Src1, "the register cannot be an offset")
	// A Literal mark on the register asks for an offset field too, even if that is zero.
	both := hasSOffset && (in.Imm != 0 || in.Src[1].Mods&Literal != 0)
	e.require(!both || e.family >= GFX9, ImmSlot, "this chip cannot add both a register and an offset")
	switch {
	case e.family >= GFX10:
		if !hasSOffset {
			soffset = e.nullCode()
		}
		e.w.Put(l.Slots[Src1], soffset)
		e.w.Put(l.Imm, uint32(in.Imm))
	case e.family >= GFX8 && hasSOffset && !both:
		e.w.Put(smemSOffset, soffset)
	case e.family >= GFX8:
		e.w.Put(smemImm, 1)
		e.w.Put(l.Imm, uint32(in.Imm))
		e.w.Put(smemBoth, uint32(count(both)))
		e.w.Put(l.Slots[Src1], soffset)
	case hasSOffset:
		e.w.Put(l.Slots[Src1], soffset)
	case in.Imm%4 != 0:
		e.fail(ImmSlot, "the offset must be a multiple of 4 on this chip")
	case in.Imm/4 < 256 && in.Control.Get(FarOffset) == 0:
		e.w.Put(smrdImm, 1)
		e.w.Put(l.Imm, uint32(in.Imm/4))
	default:
		e.w.Put(l.Imm, codeLiteral)
		e.require(e.family == GFX7, ImmSlot, "the offset is out of range")
		e.extra[0], e.extras = uint32(in.Imm/4)|in.Control.Get(FarOffset)*farDwords, 1
	}
}

// offCode returns the saddr that means there is none.
func (s Set) offCode() uint32 {
	if s.family >= GFX10 {
		return s.nullCode()
	}
	return codeOff
}

func (e *encoder) flat() {
	in, l := e.in, e.layout
	e.putAll(Dst0, Src0, Src1)
	if e.uses(Dst0) && !e.mayReturn() {
		e.require(in.Dst[0].Kind != None || e.flags&LDS != 0, Dst0, "the operand is missing")
	}
	vaddr, saddr := in.Src[0].Kind != None, in.Src[2].Kind != None && e.uses(Src2)
	if saddr {
		e.putAll(Src2)
		e.require(in.Src[2].Reg&^1 != Exec && in.Src[2].Reg != Null, Src2, "the register cannot be an address")
	} else if e.enc == EncSCRATCH && !vaddr && e.family == GFX10 {
		e.w.Put(l.Slots[Src2], codeOff)
	} else {
		e.w.Put(l.Slots[Src2], e.offCode())
	}
	if e.enc == EncSCRATCH && l.SVE.Width == 0 {
		e.require(!vaddr || !saddr, Src2, "this chip cannot add both a VGPR and an SGPR to a scratch address")
		e.require(vaddr || saddr || e.is(g1030), Src2, "a scratch address needs a register on this chip")
	}
	e.w.Put(l.SVE, uint32(count(vaddr)))
}

func (e *encoder) buffer() {
	in := e.in
	e.data(Src1)
	e.putAll(Src0, Src2)
	if e.uses(Src0) {
		e.require(in.Src[0].Kind != None || e.sizeOf(Src0) == 0, Src0, "offen, idxen and addr64 need an address register")
		e.require(in.Flags&Addr64 == 0 || in.Flags&(Offen|Idxen) == 0, NoSlot, "addr64 excludes offen and idxen")
	}
	e.require(in.Flags&(LDS|TFE) != LDS|TFE, NoSlot, "lds excludes tfe")
	if o := in.Src[3]; e.family == GFX12 && e.uses(Src3) && o.IsConst() && o.Bits == 0 {
		e.w.Put(e.layout.Slots[Src3], e.nullCode())
	} else {
		e.putAll(Src3)
	}
	if e.family == GFX12 && e.enc == EncMUBUF && e.uses(Src2) {
		e.w.Put(vbufferFormat, 1) // ignored, but LLVM sets it
	}
}

func (e *encoder) export() {
	in := e.in
	e.putAll(Src0, Src1, Src2, Src3)
	e.putImm(e.layout.Imm, 0, 63)
	e.require(e.symbolName(targetNames, uint32(in.Imm)) != "", ImmSlot, "this chip has no such export target")
	for i, o := range in.Src {
		switch {
		case o.Kind == None:
		case in.Flags&Compr == 0:
			e.w.Put(exportEnable, 1<<i)
		default:
			e.require(i < 2, Src0+i, "a compressed export has two sources")
			e.w.Put(exportEnable, 3<<(2*i))
		}
	}
}
