package code

import "github.com/wavec/wavec/internal/gcn/isa"

// Regs is the registers from First up to but not including End.
type Regs struct{ First, End isa.Reg }

// RegsOf returns the registers of an operand: none, unless it is a tuple.
func RegsOf(o *isa.Operand) Regs {
	if o.Kind != isa.Register {
		return Regs{}
	}
	return Regs{o.Reg, o.Reg + isa.Reg(o.Size)}
}

// Overlaps reports whether r and s share a register.
func (r Regs) Overlaps(s Regs) bool { return r.First < s.End && s.First < r.End }

// ExecRegs returns the registers of EXEC.
func ExecRegs() Regs { return Regs{isa.Exec, isa.ExecHi + 1} }

// VCCRegs returns the registers of VCC.
func VCCRegs() Regs { return Regs{isa.VCC, isa.VCCHi + 1} }

// M0Regs returns M0.
func M0Regs() Regs { return Regs{isa.M0, isa.M0 + 1} }

// Touched lists the registers of one instruction, named or not, but for SCC and for EXEC as the mask of a vector operation.
type Touched struct {
	Reads, Writes []Regs
	addresses     []isa.Operand
}

// Find fills the lists.
func (t *Touched) Find(set isa.Set, in *isa.Inst) {
	reads, writes := t.Reads[:0], t.Writes[:0]
	for i := range in.Src {
		if o := &in.Src[i]; o.Kind == isa.Register && o.Reg != isa.Null {
			reads = append(reads, RegsOf(o))
		}
	}
	for i := range in.Dst {
		if o := &in.Dst[i]; o.Kind == isa.Register && o.Reg != isa.Null {
			writes = append(writes, RegsOf(o))
		}
	}
	t.Reads, t.Writes = reads, writes
	const implicit = isa.ReadsExec | isa.WritesExec | isa.ReadsVCC | isa.ReadsM0 | isa.WritesM0 | isa.Tied | isa.PartialWrite | isa.WritesSrc
	if in.Op.Info().Has(implicit) || in.Form == isa.VOPD || in.Src[0].Kind == isa.List || in.Flags&(isa.LDS|isa.GDS) != 0 {
		t.findImplicit(set, in)
	}
}

func (t *Touched) findImplicit(set isa.Set, in *isa.Inst) {
	info := in.Op.Info()
	add := func(list *[]Regs, when bool, r Regs) {
		if when {
			*list = append(*list, r)
		}
	}
	add(&t.Reads, info.Has(isa.ReadsExec), ExecRegs())
	add(&t.Writes, info.Has(isa.WritesExec), ExecRegs())
	add(&t.Reads, info.Has(isa.ReadsVCC), VCCRegs())
	add(&t.Reads, info.Has(isa.ReadsM0) || in.Flags&(isa.LDS|isa.GDS) != 0, M0Regs())
	add(&t.Writes, info.Has(isa.WritesM0), M0Regs())
	add(&t.Reads, info.Has(isa.Tied|isa.PartialWrite|isa.WritesSrc), RegsOf(&in.Dst[0]))
	add(&t.Writes, info.Has(isa.WritesSrc), RegsOf(&in.Src[0]))
	if in.Form == isa.VOPD {
		x, y := in.Halves()
		add(&t.Reads, x.Src[2].IsReg(), RegsOf(&x.Src[2]))
		add(&t.Reads, y.Src[2].IsReg(), RegsOf(&y.Src[2]))
	}
	if in.Src[0].Kind == isa.List {
		t.addresses = set.AppendAddresses(t.addresses[:0], in)
		for i := range t.addresses {
			t.Reads = append(t.Reads, RegsOf(&t.addresses[i]))
		}
	}
}

// AnyOverlaps reports whether r shares a register with one of list.
func AnyOverlaps(list []Regs, r Regs) bool {
	for _, s := range list {
		if r.Overlaps(s) {
			return true
		}
	}
	return false
}

// RegSet is a set of registers.
type RegSet [isa.NumRegs / 64]uint64

// pieces returns r's bits in the word of its first register, and in the next. No tuple spans more.
func (r Regs) pieces() (word int, low, high uint64) {
	ones := uint64(1)<<(r.End-r.First) - 1
	return int(r.First >> 6), ones << (r.First & 63), ones >> (64 - r.First&63)
}

// Add puts a tuple in the set.
func (s *RegSet) Add(r Regs) {
	word, low, high := r.pieces()
	if s[word] |= low; high != 0 {
		s[word+1] |= high
	}
}

// HasAny reports whether the set has a register of one of the tuples.
func (s *RegSet) HasAny(list []Regs) bool {
	for _, r := range list {
		if word, low, high := r.pieces(); s[word]&low != 0 || high != 0 && s[word+1]&high != 0 {
			return true
		}
	}
	return false
}

// LoadsToLDS reports whether in moves data from memory straight to LDS.
func LoadsToLDS(in *isa.Inst) bool {
	info := in.Op.Info()
	return info.Format.IsVMEM() && info.Has(isa.Load) && (in.Flags&isa.LDS != 0 || info.Has(isa.ReadsM0) && in.Op != isa.BufferStoreLdsDword && !in.Dst[0].IsReg())
}
