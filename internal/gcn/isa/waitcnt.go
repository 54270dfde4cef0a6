package isa

// Waitcnt is the operand of s_waitcnt: the wave goes on once each counter is at most its value.
type Waitcnt struct{ VM, Exp, LGKM int }

// waitcntFields returns where the counters lie. gfx9 and gfx10 keep two more bits of VM at the top.
func (s Set) waitcntFields() (vm, vmHigh, exp, lgkm Bits) {
	switch {
	case s.family >= GFX11:
		return Bits{10, 6}, Bits{}, Bits{0, 3}, Bits{4, 6}
	case s.family == GFX10:
		return Bits{0, 4}, Bits{14, 2}, Bits{4, 3}, Bits{8, 6}
	case s.family >= GFX9:
		return Bits{0, 4}, Bits{14, 2}, Bits{4, 3}, Bits{8, 4}
	}
	return Bits{0, 4}, Bits{}, Bits{4, 3}, Bits{8, 4}
}

// MaxWaitcnt returns the largest value of each counter, which waits for nothing.
func (s Set) MaxWaitcnt() Waitcnt { return s.UnpackWaitcnt(0xffff) }

// PackWaitcnt returns the Imm of s_waitcnt. A count beyond its field waits for nothing.
func (s Set) PackWaitcnt(c Waitcnt) int32 {
	vm, vmHigh, exp, lgkm := s.waitcntFields()
	limit := s.MaxWaitcnt()
	var w Word
	w.Put(vm, uint32(min(c.VM, limit.VM)))
	w.Put(vmHigh, uint32(min(c.VM, limit.VM))>>vm.Width)
	w.Put(exp, uint32(min(c.Exp, limit.Exp)))
	w.Put(lgkm, uint32(min(c.LGKM, limit.LGKM)))
	return int32(w[0])
}

// UnpackWaitcnt returns the counts in the Imm of s_waitcnt.
func (s Set) UnpackWaitcnt(imm int32) Waitcnt {
	vm, vmHigh, exp, lgkm := s.waitcntFields()
	w := Word{uint64(imm)}
	return Waitcnt{VM: int(w.Get(vm) | w.Get(vmHigh)<<vm.Width), Exp: int(w.Get(exp)), LGKM: int(w.Get(lgkm))}
}

// Hwreg returns the Imm of s_getreg and s_setreg for size bits of hardware register id, from offset on.
func Hwreg(id, offset, size int) int32 { return int32(id | offset<<6 | (size-1)<<11) }

// UnpackHwreg undoes Hwreg.
func UnpackHwreg(imm int32) (id, offset, size int) {
	return int(imm & 63), int(imm >> 6 & 31), int(imm>>11&31) + 1
}
