// Package ssatest evaluates a body for one work-item, so that tests can compare
// code before and after a pass. It knows the scalar integer and float
// operations, and the memory of legal form. It shares no arithmetic with the
// passes, and it is strict: a broken promise makes poison, and a wrong alignment
// or a wrongly invariant load is an error.
package ssatest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wavec/wavec/internal/ssa"
)

// Datum is the result of an instruction.
type Datum struct {
	Bits   uint64
	Dwords []uint32 // of a tuple
	Poison bool
}

// Address names a byte. Global, constant and flat addresses are all in ssa.GlobalSpace.
type Address struct {
	Space ssa.AddrSpace
	At    uint64
}

// Machine runs bodies. The zero value has memory full of zeros.
type Machine struct {
	Params  []uint64
	Initial func(Address) byte // the contents of memory that has not been written
	Written map[Address]byte
	Values  []Datum // the last result of each instruction

	f *ssa.Body
}

// Where the machine keeps things.
const (
	KernargAddress = 0x7000_0000_0000
	SymbolSpacing  = 1 << 40 // symbol s lies at (s+1) * SymbolSpacing
	WorkItem       = 5       // its ID on each axis

	apertures = 0x7f000000 // plus the space: the upper half of its flat addresses
	maxSteps  = 1 << 20
)

// ErrPoison reports that poison reached a branch, an address or memory.
var ErrPoison = errors.New("poison is used")

// Run evaluates f, and returns the operands of its return.
func (m *Machine) Run(f *ssa.Body) ([]Datum, error) {
	m.f, m.Values, m.Written = f, make([]Datum, len(f.Insts)), map[Address]byte{}
	for v := range f.Insts {
		if f.Insts[v].Op.Is(ssa.Floating) {
			if err := m.step(ssa.Value(v)); err != nil {
				return nil, err
			}
		}
	}
	from, block := ssa.Entry, ssa.Entry
	for range maxSteps {
		last := f.Terminator(block)
		m.enter(from, block)
		for v := f.Blocks[block].First; v < last; v++ {
			if op := f.Insts[v].Op; op != ssa.Phi && !op.Is(ssa.Floating) {
				if err := m.step(v); err != nil {
					return nil, fmt.Errorf("%v, instruction %d: %w", op, v, err)
				}
			}
		}
		args, taken := m.args(last), uint64(0)
		switch op := f.Insts[last].Op; {
		case op == ssa.Return:
			return args, nil
		case op == ssa.Branch && args[0].Poison:
			return nil, ErrPoison
		case op == ssa.Branch:
			taken = 1 - args[0].Bits
		case op != ssa.Jump:
			return nil, fmt.Errorf("%v is reached", op)
		}
		from, block = block, f.Succs(block)[taken]
	}
	return nil, errors.New("the code does not end")
}

func (m *Machine) args(v ssa.Value) (args []Datum) {
	for _, a := range m.f.Args(v) {
		args = append(args, m.Values[a])
	}
	return args
}

// enter gives a block's phis their values, all at once.
func (m *Machine) enter(from, block ssa.Block) {
	next := map[ssa.Value]Datum{}
	for v := m.f.Blocks[block].First; v < m.f.Blocks[block].End; v++ {
		if m.f.Insts[v].Op == ssa.Phi {
			next[v] = m.args(v)[slices.Index(m.f.EdgesOf(v), from)]
		}
	}
	for v, d := range next {
		m.Values[v] = d
	}
}

func (m *Machine) step(v ssa.Value) (err error) {
	in, args := &m.f.Insts[v], m.args(v)
	var d Datum
	for _, a := range args {
		d.Poison = d.Poison || a.Poison
	}
	switch in.Op {
	case ssa.Load:
		d, err = m.load(in, args[0])
	case ssa.Store:
		err = m.store(in, args[0], args[1])
	case ssa.Select:
		d = args[2-args[0].Bits]
		d.Poison = d.Poison || args[0].Poison
	case ssa.Freeze:
		d = Datum{Bits: args[0].Bits}
	case ssa.Build:
		for _, a := range args {
			d.Dwords = append(d.Dwords, uint32(a.Bits))
		}
		d = d.as(in.Type)
	case ssa.Bitcast:
		d = args[0].as(in.Type)
	case ssa.Extract:
		d.Bits = uint64(args[0].dwords()[in.Aux])
	case ssa.Fence, ssa.Barrier:
	default:
		var poison bool
		if len(args) == 0 {
			d.Bits, err = m.leaf(in)
			break
		}
		d.Bits, poison, err = compute(in, m.f.Type(m.f.Arg(v, 0)), args)
		// In a register an i1 that is masked away is gone, whatever it was.
		if masks := in.Type == ssa.I1 && (in.Op == ssa.And || in.Op == ssa.Or); masks {
			decides := func(a Datum) bool { return !a.Poison && (a.Bits == 1) == (in.Op == ssa.Or) }
			d.Poison = d.Poison && !slices.ContainsFunc(args, decides)
		}
		d.Poison = d.Poison || poison
	}
	m.Values[v] = d
	return err
}

func (m *Machine) leaf(in *ssa.Inst) (uint64, error) {
	switch in.Op {
	case ssa.Const:
		return in.Aux, nil
	case ssa.Undef:
		return 0xdeadbeefdeadbeef >> (64 - in.Type.Bits()), nil
	case ssa.Param:
		return m.Params[in.Aux] << (64 - in.Type.Bits()) >> (64 - in.Type.Bits()), nil
	case ssa.Addr:
		return (uint64(uint32(in.Aux))+1)*SymbolSpacing + uint64(int64(in.Aux)>>32), nil
	case ssa.FrameAddr:
		return 256 + in.Aux, nil
	case ssa.KernargPtr:
		return KernargAddress, nil
	case ssa.Aperture:
		return apertures + in.Aux, nil
	case ssa.WorkItemID:
		return WorkItem, nil
	}
	return 0, fmt.Errorf("cannot evaluate %v", in.Op)
}

func (d Datum) dwords() []uint32 {
	if d.Dwords != nil {
		return d.Dwords
	}
	return []uint32{uint32(d.Bits), uint32(d.Bits >> 32)}
}

// as returns the same bits as a value of type t.
func (d Datum) as(t ssa.Type) Datum {
	if t.IsVector() {
		return Datum{Dwords: d.dwords(), Poison: d.Poison}
	}
	w := append(slices.Clip(d.dwords()), 0)
	return Datum{Bits: uint64(w[0]) | uint64(w[1])<<32, Poison: d.Poison}
}

func locate(in *ssa.Inst, address Datum) (Address, error) {
	a := in.Access()
	at := Address{ssa.AddrSpace(a.Space), address.Bits}
	switch high := at.At >> 32; {
	case address.Poison:
		return at, ErrPoison
	case at.At%(1<<a.AlignLog2) != 0:
		return at, fmt.Errorf("address %#x is not aligned to %d", at.At, 1<<a.AlignLog2)
	case at.Space == ssa.Flat && high&^7 == apertures:
		at = Address{ssa.AddrSpace(high & 7), uint64(uint32(at.At))}
	case at.Space == ssa.Flat || at.Space == ssa.Constant:
		at.Space = ssa.GlobalSpace
	}
	return at, nil
}

func (m *Machine) load(in *ssa.Inst, address Datum) (Datum, error) {
	at, err := locate(in, address)
	size := int(in.Access().Bytes)
	d := Datum{Dwords: make([]uint32, (size+3)/4)}
	for i := range size {
		b, written := m.Written[at]
		if written && in.Flags&ssa.Invariant != 0 {
			return d, fmt.Errorf("an invariant load reads %#x after a store", at.At)
		}
		if !written && m.Initial != nil {
			b = m.Initial(at)
		}
		d.Dwords[i/4] |= uint32(b) << (i % 4 * 8)
		at.At++
	}
	if in.Access().Signed {
		d.Dwords[0] = uint32(int32(d.Dwords[0]<<(32-8*size)) >> (32 - 8*size))
	}
	return d.as(in.Type), err
}

func (m *Machine) store(in *ssa.Inst, address, d Datum) error {
	at, err := locate(in, address)
	if d.Poison {
		return ErrPoison
	}
	for i := range int(in.Access().Bytes) {
		m.Written[at] = byte(d.dwords()[i/4] >> (i % 4 * 8))
		at.At++
	}
	return err
}
