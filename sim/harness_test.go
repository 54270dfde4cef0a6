package sim_test

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/scan"
	"github.com/wavec/wavec/sim"
)

// testChips has a chip of each instruction set.
var testChips = []string{"gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A program is a kernel under construction. It takes one buffer, whose address arrives
// in s[2:3] and whose descriptor in s[4:7]. v0 is the work-item's ID.
type program struct {
	target *amdgpu.Target
	chip   *chip.GCN
	set    isa.Set
	kernel abi.Kernel
	code   []byte
	printf []string
	// assembled lists the operations that were given as text.
	assembled []isa.Op
}

func sgpr(n, size int) isa.Operand { return isa.R(isa.SGPR(n), size) }
func vgpr(n, size int) isa.Operand { return isa.R(isa.VGPR(n), size) }

type (
	dsts = [2]isa.Operand
	srcs = [4]isa.Operand
)

// newProgram takes a processor's name, and after a comma any features.
func newProgram(processor string) *program { return newProgramWithScratch(processor, 0) }

// newProgramWithScratch also sets up so many bytes of scratch, and before gfx942 and gfx11 its descriptor in s[32:35].
func newProgramWithScratch(processor string, scratch int) *program {
	name, features, _ := strings.Cut(processor, ",")
	p := &program{target: must(amdgpu.NewTarget("amdgcn-amd-amdhsa", name, features))}
	p.chip = (*chip.GCN)(p.target.Subtarget().(*amdgpu.GCNSubtarget))
	p.set = isa.For(p.chip)
	p.kernel = abi.Kernel{
		Args:        []abi.Arg{{Kind: abi.GlobalBuffer, Size: 8, Align: 8, AddressSpace: amdgpu.Global}},
		KernargSize: 8, Preloads: abi.Preloads(0).With(abi.KernargPtr),
		SGPRs: 48, VGPRs: 64, LDS: 1024, Float: abi.FloatMode{IEEE: true, DX10Clamp: true},
	}
	if p.chip.Has(chip.MAI) {
		p.kernel.AGPRs = 64
	}
	if p.kernel.Scratch = scratch; scratch > 0 && !p.chip.Has(chip.ArchitectedFlatScratch) {
		p.setUpScratch()
	}
	p.emit(isa.Inst{Op: isa.SLoadDwordx2, Dst: dsts{sgpr(2, 2)}, Src: srcs{sgpr(0, 2)}})
	p.settle()
	p.emit(isa.Inst{Op: isa.SMovB64, Dst: dsts{sgpr(4, 2)}, Src: srcs{sgpr(2, 2)}})
	const rawBounds = 3 << 28
	p.move(sgpr(6, 2), rawBounds<<32|0xffffffff)
	if p.chip.Has(chip.LDSNeedsM0) {
		p.move(isa.R(isa.M0, 1), 0xffffffff)
	}
	return p
}

func (p *program) setUpScratch() {
	p.kernel.Preloads = p.kernel.Preloads.With(abi.ScratchDescriptor)
	waveOffset, flat := "s6", ""
	if p.chip.Has(chip.FlatAddressSpace) {
		p.kernel.Preloads, waveOffset = p.kernel.Preloads.With(abi.FlatScratchInit), "s8"
	}
	switch p.chip.Gen() {
	case chip.GFX7, chip.GFX8:
		flat = "s_mov_b32 flat_scratch_lo, s7; s_add_u32 s6, s6, s8; s_lshr_b32 flat_scratch_hi, s6, 8"
	case chip.GFX9:
		flat = "s_add_u32 flat_scratch_lo, s6, s8; s_addc_u32 flat_scratch_hi, s7, 0"
	case chip.GFX10:
		flat = "s_add_u32 s6, s6, s8; s_addc_u32 s7, s7, 0; s_setreg_b32 hwreg(20), s6; s_setreg_b32 hwreg(21), s7"
	}
	p.assemble("s_add_u32 s32, s0, " + waveOffset + "; s_addc_u32 s33, s1, 0; s_mov_b64 s[34:35], s[2:3]; s_mov_b64 s[0:1], s[4:5];" + flat)
}

// assemble emits instructions, separated by semicolons. It takes gfx9's mnemonics for any chip's, and ZERO
// for a buffer offset of zero. It reports false if the chip lacks one of the operations.
func (p *program) assemble(text string) bool {
	for line := range strings.SplitSeq(text, ";") {
		mnemonic, operands, _ := strings.Cut(strings.TrimSpace(line), " ")
		base := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(mnemonic, "_sdwa"), "_dpp"), "_e64")
		if op := opsByName()[base]; op != 0 && !p.set.Has(op) {
			return false
		} else if op != 0 {
			mnemonic = p.set.Name(op) + mnemonic[len(base):]
		}
		switch mnemonic {
		case "":
		case "settle":
			p.settle()
		default:
			zero := map[bool]string{false: "0", true: "null"}[p.zeroOffset().IsReg()]
			cursor := scan.Cursor{Text: mnemonic + " " + strings.ReplaceAll(operands, "ZERO", zero)}
			in, _ := p.set.Parse(&cursor)
			if cursor.Failed() {
				panic(fmt.Sprintf("%s, `%s`: %v", p.chip.Name(), cursor.Text, cursor.Err()))
			}
			p.emit(in)
			p.assembled = append(p.assembled, in.Op)
		}
	}
	return true
}

func (p *program) emit(insts ...isa.Inst) {
	for _, in := range insts {
		p.code = must(p.set.Append(p.code, &in))
	}
}

// settle waits for everything, and lets every hazard pass.
func (p *program) settle() {
	nop := isa.Inst{Op: isa.SNop, Imm: 7}
	switch gen := p.chip.Gen(); {
	case gen >= chip.GFX12:
		p.emit(isa.Inst{Op: isa.SWaitIdle}, isa.Inst{Op: isa.SWaitcntDepctr})
	case gen >= chip.GFX10:
		p.emit(isa.Inst{Op: isa.SWaitcnt}, isa.Inst{Op: isa.SWaitcntVscnt, Src: srcs{isa.R(isa.Null, 1)}}, isa.Inst{Op: isa.SWaitcntDepctr})
	default:
		p.emit(isa.Inst{Op: isa.SWaitcnt}, nop, nop, nop)
	}
}

// copyDword copies between any two registers but from vector to scalar, or from a constant.
func (p *program) copyDword(to isa.Reg, from isa.Operand) {
	op := isa.VMovB32
	switch {
	case to.IsScalar():
		op = isa.SMovB32
	case to.IsAGPR():
		p.copyDword(isa.VGPR(63), from)
		p.settle()
		op, from = isa.VAccvgprWriteB32, vgpr(63, 1)
	case from.IsAGPR():
		op = isa.VAccvgprReadB32
	}
	p.emit(isa.Inst{Op: op, Dst: dsts{isa.R(to, 1)}, Src: srcs{from}})
}

// move sets up to two registers.
func (p *program) move(to isa.Operand, bits uint64) {
	for i := range isa.Reg(to.Size) {
		p.copyDword(to.Reg+i, isa.C(bits>>(32*i)&0xffffffff))
	}
}

func (p *program) zeroOffset() isa.Operand {
	if p.chip.Has(chip.RestrictedSOffset) {
		return isa.R(isa.Null, 1)
	}
	return isa.C(0)
}

// output stores registers to the buffer, from a dword on. Each register takes one dword for each of so many lanes.
func (p *program) output(from isa.Operand, dword, lanes int) {
	p.emit(isa.Inst{Op: isa.VLshlrevB32, Dst: dsts{vgpr(62, 1)}, Src: srcs{isa.C(2), vgpr(0, 1)}})
	for i := range int(from.Size) {
		p.copyDword(isa.VGPR(63), isa.R(from.Reg+isa.Reg(i), 1))
		p.move(sgpr(31, 1), uint64(4*(dword+i*lanes)))
		p.settle()
		p.emit(isa.Inst{Op: isa.BufferStoreDword, Src: srcs{vgpr(62, 1), vgpr(63, 1), sgpr(4, 4), sgpr(31, 1)}, Flags: isa.Offen})
		p.settle()
	}
}

func (p *program) object() []byte {
	b := &codeobj.Builder{Target: p.target, Printf: p.printf}
	code := must(p.set.Append(slices.Clone(p.code), &isa.Inst{Op: isa.SEndpgm}))
	kernel := p.kernel
	if err := b.DefineKernel(b.Declare("test", elf.STB_GLOBAL, elf.STV_PROTECTED), code, nil, &kernel, (*amdgpu.GCNSubtarget)(p.chip)); err != nil {
		panic(err)
	}
	return must(b.Loadable())
}

// run launches one workgroup on the buffer.
func (p *program) run(t *testing.T, items int, buffer []uint32) (sim.Stats, error) {
	size := sim.Dim{uint32(items)}
	return must(sim.Load(p.object())).Launch(t.Context(), "", sim.Dispatch{Grid: size, Group: size, StepLimit: 100_000}, sim.Slice(buffer))
}

// faultOf returns the kind of fault that err is, or "".
func faultOf(err error) sim.FaultKind {
	if f, ok := errors.AsType[*sim.Fault](err); ok {
		return f.Kind
	}
	return ""
}

// A witness lists the operations whose behaviour a test has compared with the manuals.
type witness map[[2]string]bool

func (w witness) add(p *program, op isa.Op) { w[[2]string{p.chip.Name(), op.String()}] = true }

// log prints the list, for the report of which test vouches for which opcode.
func (w witness) log(t *testing.T) {
	for key := range w {
		if testing.Verbose() && !t.Failed() {
			t.Logf("witness %s %s", key[0], key[1])
		}
	}
}

// opsByName maps gfx9's mnemonics to operations.
var opsByName = sync.OnceValue(func() map[string]isa.Op {
	ops := map[string]isa.Op{}
	for op := isa.Op(1); op < isa.NumOps; op++ {
		ops[op.String()] = op
	}
	return ops
})

// expand returns the words that a pattern with {a,b} alternatives stands for.
func expand(pattern string) (words []string) {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	var choices []string
	for i, start, depth := 0, 0, 0; ; i++ {
		switch c := rest[i]; {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case depth == 0 && (c == ',' || c == '}'):
			if choices, start = append(choices, rest[start:i]), i+1; c == '}' {
				for _, choice := range choices {
					words = append(words, expand(before+choice+rest[start:])...)
				}
				return words
			}
		}
	}
}
