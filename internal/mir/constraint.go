package mir

import (
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// NumClasses is one more than the last Class.
const NumClasses = AGPR + 1

// First returns the first register of the class's file.
func (c Class) First() isa.Reg { return isa.Reg(c) * isa.VGPR0 }

// ClassOfReg returns the class whose file holds r.
func ClassOfReg(r isa.Reg) Class { return Class(r / isa.VGPR0) }

// String returns "SGPR", "VGPR" or "AGPR".
func (c Class) String() string { return [...]string{"SGPR", "VGPR", "AGPR"}[c] }

// Alignment returns the number that the first register of a tuple must be a multiple of.
func (c Class) Alignment(size int, on *chip.GCN) int {
	switch {
	case size == 1, c != SGPR && !on.Has(chip.AlignedVGPRs):
		return 1
	case size == 2, c != SGPR:
		return 2
	}
	return 4
}

// Graph is one of the two control flow graphs.
type Graph uint8

// The graphs.
const (
	WaveGraph Graph = iota
	LaneGraph
	NumGraphs
)

// Graph returns the graph along which values of the class live.
func (c Class) Graph() Graph { return Graph(min(c, 1)) }

// Preds returns the predecessors of b in g.
func (f *Func) Preds(g Graph, b BlockID) []BlockID {
	if g == WaveGraph {
		return f.Targets(f.Blocks[b].WavePreds)
	}
	return f.Targets(f.Blocks[b].LanePreds)
}

// Succs returns the successors of b in g.
func (f *Func) Succs(g Graph, b BlockID) []BlockID {
	if g == WaveGraph {
		return f.Targets(f.Blocks[b].WaveSuccs)
	}
	return f.Targets(f.Blocks[b].LaneSuccs)
}

// Phis returns the phis of b, which are its first instructions.
func (f *Func) Phis(b BlockID) []Inst {
	list := f.Code(b)
	n := 0
	for n < len(list) && list[n].Op == Phi {
		n++
	}
	return list[:n]
}

// Result returns the first VReg that in defines.
func (f *Func) Result(in *Inst) VReg { return VReg(f.Operands[in.First].N) }

// SourceClass returns the class of virtual source k of in. A source that is all Undefined takes what its place accepts.
func (f *Func) SourceClass(in *Inst, k int) Class {
	o := f.Uses(in)[k]
	for i := range int(o.Size) {
		if v := f.Member(o, i); v != Undefined {
			return f.Classes[v]
		}
	}
	if o.Constraint&Fixed != 0 {
		return ClassOfReg(o.Reg)
	}
	if d := f.TiedResult(in, k); d >= 0 {
		return f.Classes[f.Defs(in)[d].N]
	}
	if in.Op == Copy {
		return f.Classes[f.Result(in)]
	}
	var files isa.Files
	if info := in.Op.Info(); k < len(info.Src) {
		files = info.Src[k].Files
	}
	switch {
	case files&isa.InVGPR != 0, in.Op == Asm:
		return VGPR
	case files&isa.InAGPR != 0:
		return AGPR
	}
	return SGPR
}

// TiedResult returns the index of the result that must start at the same register as source k of in, or -1.
func (f *Func) TiedResult(in *Inst, k int) int {
	o := &f.Uses(in)[k]
	info := in.Op.Info()
	switch {
	case in.NumDefs == 0 || !o.IsVirtual():
		return -1
	case o.Constraint&Tied != 0 && in.Op == Asm && o.Constraint&Fixed == 0:
		return int(o.Reg)
	case o.Constraint&Tied != 0 && in.Op != Asm, info.Has(isa.Tied) && k == int(info.TiedSrc):
		return 0
	case info.Has(isa.Atomic) && k == 1 && (info.Format == isa.MUBUF || info.Format == isa.MIMG):
		// One field names both the data and the result.
		if f.Defs(in)[0].IsVirtual() {
			return 0
		}
	}
	return -1
}

// MatrixAddend is the source of a matrix operation that its result may replace, but not partly overlap.
const MatrixAddend = 2

// IsEarly reports whether result d of in must keep clear of the sources that are not tied to it.
func (f *Func) IsEarly(in *Inst, d int, on *chip.GCN) bool {
	info := in.Op.Info()
	return f.Defs(in)[d].Constraint&EarlyClobber != 0 || d == 0 && info.Has(isa.EarlyClobber|isa.Matrix) ||
		info.Format == isa.SMEM && on.XNACK().MayBeOn()
}

// ConstantOf returns the constant that in, a plain move, gives to dword i of its result.
func (f *Func) ConstantOf(in *Inst, i int) (bits uint32, ok bool) {
	plain := in.Op == Copy || in.Op == isa.SMovB32 || in.Op == isa.SMovB64 || in.Op == isa.VMovB32 && in.Form <= isa.Long
	if !plain || in.NumUses != 1 || in.Traits&Pinned != 0 {
		return 0, false
	}
	o := f.Uses(in)[0]
	return uint32(o.Bits() >> (32 * i)), o.IsConst() && o.Mods == 0 && (o.Size == f.Defs(in)[0].Size || o.N == 0)
}
