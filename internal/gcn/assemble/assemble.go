// Package assemble turns a finished program into bytes and relocations.
//
// Each block's instructions are encoded once. Then the branches are sized: all
// start short, and any that does not reach grows, until none changes. Distances
// only grow, so this ends.
package assemble

import (
	"errors"
	"fmt"
	"math"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
)

// Reloc asks for half of a 64-bit distance: the symbol's address, or that of
// its entry in the GOT, plus Addend, less the address of the four bytes at Offset.
type Reloc struct {
	Offset uint32
	Symbol ssa.Symbol
	Addend int64
	Kind   code.RelocKind
	High   bool
}

// Output is an assembled function. It lasts until the assembler's next run.
type Output struct {
	Code   []byte
	Relocs []Reloc
	Lines  []Line
	Insts  int // how many instructions Code holds
}

// Assembler keeps its storage between programs. The zero value is ready.
type Assembler struct {
	p     *code.Program
	chip  *chip.GCN
	set   isa.Set
	reach int // of a short branch, in bytes
	out   Output
	err   error

	bodies []byte // the blocks without their branches
	blocks []block
	exit   []isa.Inst
	pc     int // in bodies, what the latest s_getpc_b64 gave
}

type block struct {
	first, end    int // in bodies
	relocs, lines int // how many there are up to its end
	address       int
	exitSize      int
	long          bool
	padded        bool // an s_nop follows the branch
}

const dword = 4

// Run assembles a program that has been laid out. If branchRange is not 0, branches of over that many bytes count as out of reach.
func (a *Assembler) Run(p *code.Program, c *chip.GCN, branchRange int) (*Output, error) {
	a.p, a.chip, a.set, a.reach, a.err = p, c, isa.For(c), math.MaxInt16*dword, nil
	if branchRange != 0 && p.LongBranch.IsReg() {
		a.reach = min(a.reach, branchRange)
	}
	a.out = Output{Code: a.out.Code[:0], Relocs: a.out.Relocs[:0], Lines: a.out.Lines[:0]}
	a.encodeBodies()
	for a.place() && a.err == nil {
	}
	a.join()
	if a.p = nil; a.err != nil {
		return nil, a.err
	}
	return &a.out, nil
}

func (a *Assembler) encode(buf []byte, in *isa.Inst) []byte {
	buf, err := a.set.Append(buf, in)
	if a.out.Insts++; err != nil && a.err == nil {
		a.err = fmt.Errorf("cannot encode %q for %s: %w", a.set.AppendText(nil, in), a.chip.Name(), err)
	}
	return buf
}

func (a *Assembler) encodeBodies() {
	a.bodies, a.blocks = scratch.Room(a.bodies[:0], 2*dword*len(a.p.Insts)), scratch.Zeroed(a.blocks, len(a.p.Blocks))
	for i, source := range a.p.Blocks {
		b := &a.blocks[i]
		b.first = len(a.bodies)
		for at := source.First; at < source.End; at++ {
			in := &a.p.Insts[at]
			if r, ok := a.p.Relocated(in); ok {
				a.encodeRelocated(*in, r)
			} else if pos, ok := code.SourceOf(in.Op, in.Control); ok {
				a.out.Lines = append(a.out.Lines, Line{uint32(len(a.bodies)), pos})
			} else if in.Op != code.Wait {
				if a.bodies = a.encode(a.bodies, in); in.Op == isa.SGetpcB64 {
					a.pc = len(a.bodies)
				}
			}
		}
		b.end, b.relocs, b.lines = len(a.bodies), len(a.out.Relocs), len(a.out.Lines)
		if a.p.Exit(code.BlockID(i)) != 0 {
			b.exitSize = dword
		}
	}
}

func (a *Assembler) encodeRelocated(in isa.Inst, r code.Reloc) {
	in.Imm = 0
	a.bodies = a.encode(a.bodies, &in)
	literal := len(a.bodies) - dword
	a.out.Relocs = append(a.out.Relocs, Reloc{
		Offset: uint32(literal), Symbol: r.Symbol, Addend: int64(r.Addend) + int64(literal-a.pc), Kind: r.Kind, High: in.Op == isa.SAddcU32,
	})
}

// distance returns how far b's target lies after the end of a short branch.
func (a *Assembler) distance(i int) int {
	b := &a.blocks[i]
	return a.blocks[a.p.Blocks[i].Taken].address - (b.address + b.end - b.first + dword)
}

// place gives the blocks their addresses, and reports whether a branch then had to grow.
func (a *Assembler) place() (grew bool) {
	address := 0
	for i := range a.blocks {
		b := &a.blocks[i]
		b.address = address
		address += b.end - b.first + b.exitSize
	}
	for i := range a.blocks {
		b := &a.blocks[i]
		if b.exitSize == 0 || b.long {
			continue
		}
		switch d := a.distance(i); {
		case max(d, -d) > a.reach:
			if !a.p.LongBranch.IsReg() {
				a.err = errors.New("a branch is out of reach, and no registers were kept for a long one")
			}
			b.long, b.exitSize, grew = true, 0, true
			for j := range a.exitOf(i) {
				b.exitSize += a.set.Size(&a.exit[j])
			}
		case d == 0x3f*dword && !b.padded && a.chip.Has(chip.Offset3FBug):
			b.padded, b.exitSize, grew = true, 2*dword, true
		}
	}
	return grew
}

// exitOf returns the instructions that end block i.
func (a *Assembler) exitOf(i int) []isa.Inst {
	a.exit = a.exit[:0]
	switch b, op := &a.blocks[i], a.p.Exit(code.BlockID(i)); {
	case b.long:
		a.longBranch(op, a.distance(i))
	case op != 0:
		if a.exit = append(a.exit, isa.Inst{Op: op, Imm: int32(a.distance(i) / dword)}); b.padded {
			a.exit = append(a.exit, isa.Inst{Op: isa.SNop})
		}
	}
	return a.exit
}

// longBranch adds to the program counter. SCC may be live, so it goes into the
// address as a carry, where bit 0 is free, and is taken out again at the end.
func (a *Assembler) longBranch(op isa.Op, distance int) {
	pair := a.p.LongBranch
	low, high := isa.R(pair.Reg, 1), isa.R(pair.Reg+1, 1)
	write := func(in isa.Inst) {
		if a.exit = append(a.exit, in); a.chip.Gen() >= chip.GFX11 {
			a.exit = append(a.exit, code.SALUWrites.Inst())
		}
	}
	if op != isa.SBranch {
		a.exit = append(a.exit, isa.Inst{Op: code.Opposite(op)})
	}
	if a.chip.Has(chip.VMEMToScalarWriteHazard) {
		a.exit = append(a.exit, code.MemoryReads.Inst())
	}
	distance -= len(a.exit) * dword
	write(code.Scalar(isa.SGetpcB64, pair))
	if a.chip.Gen() >= chip.GFX12 {
		write(code.Scalar(isa.SSextI32I16, high, high))
	}
	write(code.Scalar(isa.SAddcU32, low, low, isa.C(uint64(uint32(distance))).With(isa.Literal)))
	write(code.Scalar(isa.SAddcU32, high, high, isa.C(uint64(uint32(distance>>32)))))
	a.exit = append(a.exit, code.Scalar(isa.SBitcmp1B32, isa.Operand{}, low, isa.C(0)))
	write(code.Scalar(isa.SBitset0B32, low, isa.C(0)))
	a.exit = append(a.exit, code.Scalar(isa.SSetpcB64, isa.Operand{}, pair))
	if op != isa.SBranch {
		a.exit[0].Imm = int32(len(a.exit)) // all that follow, and one literal
	}
}

func (a *Assembler) join() {
	reloc, line := 0, 0
	a.out.Code = scratch.Room(a.out.Code, len(a.bodies)+8*len(a.blocks))
	for i, b := range a.blocks {
		for ; reloc < b.relocs; reloc++ {
			a.out.Relocs[reloc].Offset += uint32(b.address - b.first)
		}
		for ; line < b.lines; line++ {
			a.out.Lines[line].Offset += uint32(b.address - b.first)
		}
		a.out.Code = append(a.out.Code, a.bodies[b.first:b.end]...)
		for j := range a.exitOf(i) {
			a.out.Code = a.encode(a.out.Code, &a.exit[j])
		}
	}
}

// Line says that the code from Offset on comes from the IR at Pos.
type Line struct {
	Offset uint32
	Pos    ssa.Pos
}
