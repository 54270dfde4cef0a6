package code

import (
	"fmt"
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// Scalar returns an instruction with at most one result and no modifiers.
func Scalar(op isa.Op, dst isa.Operand, sources ...isa.Operand) isa.Inst {
	in := isa.Inst{Op: op, Dst: [2]isa.Operand{dst}}
	copy(in.Src[:], sources)
	return in
}

// Relocated returns the entry of Relocs that the literal of in stands for. Once
// Address has been expanded, its two additions hold that index plus one in Imm.
func (p *Program) Relocated(in *isa.Inst) (r Reloc, ok bool) {
	if in.Op == isa.SMovB32 && in.Imm != 0 { // see ScratchWord
		return Reloc{Kind: RelocKind(in.Imm)}, true
	}
	if in.Imm == 0 || in.Op != isa.SAddU32 && in.Op != isa.SAddcU32 {
		return r, false
	}
	return p.Relocs[in.Imm-1], true
}

// ScratchWord returns the instruction that loads dst with a word of the scratch descriptor: ScratchWord0 or ScratchWord1.
func ScratchWord(dst isa.Reg, word RelocKind) isa.Inst {
	in := Scalar(isa.SMovB32, isa.R(dst, 1), isa.C(0).With(isa.Literal))
	in.Imm = int32(word)
	return in
}

// Drain is the set of an s_waitcnt_depctr's fields that wait for zero.
type Drain int32

// The counters of s_waitcnt_depctr, which gfx12 calls s_wait_alu.
const (
	SALUWrites       Drain = 1 << 0   // sa_sdst
	VALUWritesVCC    Drain = 1 << 1   // va_vcc
	MemoryReads      Drain = 7 << 2   // vm_vsrc
	VALUWritesSGPR   Drain = 7 << 9   // va_sdst
	VALUWritesVector Drain = 15 << 12 // va_vdst
)

// Inst returns the instruction that waits for the counters in d.
func (d Drain) Inst() isa.Inst { return isa.Inst{Op: isa.SWaitcntDepctr, Imm: 0xffff &^ int32(d)} }

// Drains reports whether in waits until a counter is zero.
func Drains(in *isa.Inst, counter Drain) bool {
	return in.Op == isa.SWaitcntDepctr && in.Imm&int32(counter) == 0
}

// Print returns the program as text, for dumps and tests.
func (p *Program) Print(set isa.Set) string {
	var text strings.Builder
	for b, block := range p.Blocks {
		fmt.Fprintf(&text, "b%d:\n", b)
		for i := block.First; i < block.End; i++ {
			switch in := &p.Insts[i]; in.Op {
			case Wait:
				fmt.Fprintf(&text, "\twait %d\n", in.Imm)
			case Address:
				fmt.Fprintf(&text, "\taddress %v, %d\n", in.Dst[0].Reg, in.Imm)
			default:
				fmt.Fprintf(&text, "\t%s\n", set.AppendText(nil, in))
			}
		}
		if op := p.Exit(BlockID(b)); op != 0 {
			fmt.Fprintf(&text, "\t%v b%d\n", op, block.Taken)
			if op != isa.SBranch && int(block.Next) != b+1 {
				fmt.Fprintf(&text, "\ts_branch b%d\n", block.Next)
			}
		}
	}
	return text.String()
}
