package opt

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/wavec/wavec/internal/legal"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
)

// merger joins the loads, and the stores, that lie side by side in memory.
//
// Accesses may join if they share a base and a stretch of their block that holds
// nothing they must not pass. The wide load stands where the first of its
// members stood, and the wide store where the last did.
type merger struct {
	f       *ssa.Body
	caps    *legal.Caps
	members []member
	groups  []group
	place   []int32 // of each value in members, plus one, if it is in a group
}

type member struct {
	stretch uint32
	base    ssa.Value // 0 for a constant address
	offset  int64
	inst    ssa.Value
	group   int32
	bytes   uint8
	align   uint8 // log2
}

type group struct {
	members []member
	bytes   int64
	anchor  ssa.Value // the member at whose place the wide access stands
	loaded  ssa.Value
}

// maxMergeDistance bounds, in instructions, how far an access moves, and so how long its data holds registers.
const maxMergeDistance = 256

// stretches numbers the stretches that are open, for each class of memory.
type stretches struct {
	last      uint32
	invariant [ssa.Constant32 + 1]uint32
	loads     [ssa.Constant32 + 1]uint32
	stores    [ssa.Constant32 + 1]uint32
	storeBase [ssa.Constant32 + 1]ssa.Value
}

// open returns the number of a stretch, and starts one if it is closed.
func (s *stretches) open(stretch *uint32) uint32 {
	if *stretch == 0 {
		s.last++
		*stretch = s.last
	}
	return *stretch
}

// enter returns the stretch of a plain access, and closes those that must not pass it.
func (s *stretches) enter(in *ssa.Inst, base ssa.Value) uint32 {
	space := ssa.AddrSpace(in.Access().Space)
	if in.Flags&ssa.Invariant != 0 && in.Op == ssa.Load {
		for other := range s.stores {
			if space == ssa.GlobalSpace && build.SpacesOverlap(space, ssa.AddrSpace(other)) {
				s.stores[other] = 0
			}
		}
		return s.open(&s.invariant[space])
	}
	for i := range s.stores {
		switch other := ssa.AddrSpace(i); {
		case !build.SpacesOverlap(space, other):
		case in.Op == ssa.Load:
			s.stores[other] = 0
		case other != space || s.storeBase[other] != base:
			s.loads[other], s.stores[other] = 0, 0
		default:
			s.loads[other] = 0
		}
	}
	if in.Op == ssa.Load {
		return s.open(&s.loads[space])
	}
	s.storeBase[space] = base
	return s.open(&s.stores[space])
}

func (m *merger) findGroups(s *build.Source, caps *legal.Caps) {
	m.f, m.caps, m.groups = s.Src, caps, m.groups[:0]
	m.place = scratch.Zeroed(m.place, len(m.f.Insts))
	m.collect(s)
	for rest := m.members; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].stretch == rest[0].stretch && rest[n].base == rest[0].base {
			n++
		}
		m.formGroups(rest[:n])
		rest = rest[n:]
	}
	for i, at := range m.members {
		if at.group != 0 {
			m.place[at.inst] = int32(i + 1)
		}
	}
}

// merged rewrites a load or a store that is in a group.
func (s *simplifier) merged(v ssa.Value) ssa.Value {
	at := &s.members[s.place[v]-1]
	g := &s.groups[at.group-1]
	if s.Src.Insts[v].Op == ssa.Load {
		return g.load(s, at)
	}
	if v == g.anchor {
		g.store(s)
	}
	return 0
}

func (m *merger) collect(s *build.Source) {
	f := s.Src
	m.members = m.members[:0]
	var open stretches
	for _, block := range s.Graph.Order {
		open = stretches{last: open.last}
		for v := f.Blocks[block].First; v < f.Blocks[block].End; v++ {
			in := &f.Insts[v]
			if !in.Op.Is(ssa.Reads|ssa.Writes) || !s.Live(v) {
				continue
			}
			a := in.Access()
			if in.Op != ssa.Load && in.Op != ssa.Store || !build.IsPlain(in) || a.Space > uint8(ssa.Constant32) {
				open = stretches{last: open.last}
				continue
			}
			base, offset := build.SplitAddress(f, f.Arg(v, 0))
			m.members = append(m.members, member{stretch: open.enter(in, base), base: base, offset: offset, inst: v, bytes: a.Bytes, align: a.AlignLog2})
		}
	}
	slices.SortFunc(m.members, func(a, b member) int {
		switch {
		case a.stretch != b.stretch:
			return cmp.Compare(a.stretch, b.stretch)
		case a.base != b.base:
			return cmp.Compare(a.base, b.base)
		case a.offset != b.offset:
			return cmp.Compare(a.offset, b.offset)
		}
		return cmp.Compare(a.inst, b.inst)
	})
}

// formGroups covers accesses of one base and stretch, sorted by offset, with the widest accesses that fit.
func (m *merger) formGroups(all []member) {
	f := m.f
	isStore := f.Insts[all[0].inst].Op == ssa.Store
	best := all[0] // the member that says most about the base's alignment
	for i, at := range all[1:] {
		if isStore && at.offset < all[i].offset+int64(all[i].bytes) {
			return
		}
		if at.align > best.align {
			best = at
		}
	}
	for len(all) > 1 {
		all[0].align = max(all[0].align, min(best.align, uint8(bits.TrailingZeros64(uint64(all[0].offset-best.offset)))))
		g := m.widest(all)
		if len(g.members) < 2 {
			all = all[1:]
			continue
		}
		g.anchor = all[0].inst
		for i := range g.members {
			g.members[i].group = int32(len(m.groups) + 1)
			g.anchor = max(g.anchor, g.members[i].inst)
		}
		m.groups = append(m.groups, g)
		all = all[len(g.members):]
	}
}

// widest returns the largest group that starts with the first of the members.
func (m *merger) widest(members []member) (best group) {
	f, first := m.f, members[0]
	lead, most := &f.Insts[first.inst], int64(64)
	if f.Insts[first.base].Op == ssa.KernargPtr {
		most = 32 // arguments live long, and wider tuples are hard to place
	}
	end, earliest, latest := first.offset, first.inst, first.inst
	for i, at := range members {
		size, within := int64(at.bytes), at.offset-first.offset
		earliest, latest = min(earliest, at.inst), max(latest, at.inst)
		if at.offset > end || within%min(size, 4) != 0 || within+size > most ||
			f.Insts[at.inst].Flags != lead.Flags || latest-earliest > maxMergeDistance {
			break
		}
		end = max(end, at.offset+size)
		if m.canMove(lead, int(end-first.offset), 1<<first.align) {
			best = group{members: members[:i+1], bytes: end - first.offset}
		}
	}
	return best
}

// canMove reports whether one access like in can move so many bytes well.
func (m *merger) canMove(in *ssa.Inst, bytes, align int) bool {
	space := ssa.AddrSpace(in.Access().Space)
	if align < min(bytes, 4) && space != ssa.GlobalSpace && space != ssa.Constant {
		return false // allowed on some chips, but slow
	}
	return m.caps.Piece(space, bytes, align, in.Flags&ssa.Invariant != 0, true) == bytes
}

// wide returns the instruction and the address of a group's access.
func (g *group) wide(r *simplifier) (ssa.Inst, ssa.Value) {
	first := g.members[0]
	in := r.Src.Insts[first.inst]
	a := in.Access()
	a.Bytes, a.AlignLog2, a.Signed = uint8(g.bytes), first.align, false
	in.Aux = a.Aux()
	address := r.Src.Arg(first.inst, 0)
	if known := r.Get(address); known != 0 {
		return in, known
	}
	return in, r.Copy(address)
}

func dwordsType(n int) ssa.Type {
	if n <= 1 {
		return ssa.I32
	}
	return ssa.Vector(ssa.I32, n)
}

// load returns a member's value, after the group's load if it is the first to ask.
func (g *group) load(r *simplifier, at *member) ssa.Value {
	if g.loaded == 0 {
		in, address := g.wide(r)
		in.Type = dwordsType(int(g.bytes / 4))
		g.loaded = r.access(in, address)
	}
	var buffer [16]ssa.Value
	in, within := &r.Src.Insts[at.inst], int(at.offset-g.members[0].offset)
	dwords := buffer[:(at.bytes+3)/4]
	for i := range dwords {
		dwords[i] = dwordOf(r.Builder, g.loaded, within/4+i)
	}
	if at.bytes < 4 {
		return narrowLoad(r.Builder, in, dwords[0], within%4)
	}
	return joinDwords(r.Builder, in.Type, dwords)
}

func (g *group) store(r *simplifier) {
	var dwords [4]ssa.Value
	for _, at := range g.members {
		v, within := r.Arg(at.inst, 1), int(at.offset-g.members[0].offset)
		for i := range int(at.bytes / 4) {
			dwords[within/4+i] = dwordOf(r.Builder, v, i)
		}
		if at.bytes < 4 {
			if end := within + int(at.bytes); end%4 != 0 && end != int(g.bytes) {
				v = r.WithConst(ssa.And, v, build.Mask(8*int(at.bytes)))
			}
			if within%4 != 0 {
				v = r.Binary(ssa.Or, dwords[within/4], r.WithConst(ssa.Shl, v, uint64(within%4*8)))
			}
			dwords[within/4] = v
		}
	}
	n := int(g.bytes+3) / 4
	in, address := g.wide(r)
	r.access(in, address, joinDwords(r.Builder, dwordsType(n), dwords[:n]))
}

// dwordOf returns dword i of a value of one or more dwords.
func dwordOf(b *build.Builder, v ssa.Value, i int) ssa.Value {
	switch t := b.F.Type(v); {
	case dwordsOf(t) == 1:
		return b.Op(ssa.Bitcast, ssa.I32, v)
	case t == ssa.F64:
		v = b.Op(ssa.Bitcast, ssa.I64, v)
	}
	return b.Extract(ssa.I32, v, i)
}

// joinDwords returns the value of type t that has the given dwords.
func joinDwords(b *build.Builder, t ssa.Type, dwords []ssa.Value) ssa.Value {
	switch {
	case len(dwords) == 1:
		return b.Op(ssa.Bitcast, t, dwords[0])
	case t.IsVector():
		return b.Op(ssa.Build, t, dwords...)
	}
	return b.Op(ssa.Bitcast, t, b.Op(ssa.Build, ssa.I64, dwords...))
}

// narrowLoad returns what a load of under four bytes gives, if they lie at an offset into dword.
func narrowLoad(b *build.Builder, load *ssa.Inst, dword ssa.Value, offset int) ssa.Value {
	a := load.Access()
	field, shift := ssa.UBfe, ssa.LShr
	if a.Signed {
		field, shift = ssa.SBfe, ssa.AShr
	}
	switch width := 8 * uint64(a.Bytes); {
	case offset+int(a.Bytes) == 4:
		return b.WithConst(shift, dword, 32-width)
	case offset == 0 && !a.Signed:
		return b.WithConst(ssa.And, dword, build.Mask(int(width)))
	default:
		return b.Op(field, ssa.I32, dword, b.Const(ssa.I32, uint64(8*offset)), b.Const(ssa.I32, width))
	}
}
