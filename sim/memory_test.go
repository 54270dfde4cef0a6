package sim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// A memoryCase gives dwords: of memory, of the data registers and of the result, before and after.
// Memory that it leaves out of memoryAfter must not change, and a result starts as 0x77777777.
type memoryCase struct {
	names                               string // endings of mnemonics
	memory, data, memoryAfter, returned []uint32
}

type dwords = []uint32

var (
	pattern = dwords{0x8483f281, 2, 3, 4}
	fresh   = dwords{0xa4a3a2a1, 6, 7, 8}
)

func load(names string, returned ...uint32) memoryCase {
	return memoryCase{names: names, memory: pattern, returned: returned}
}

func store(names string, after ...uint32) memoryCase {
	return memoryCase{names: names, memory: pattern, data: fresh, memoryAfter: after}
}

func atomic(names string, memory, data dwords, after ...uint32) memoryCase {
	return memoryCase{names, memory, data, after, memory}
}

// The floats 1, 2 and 3, and the high halves of the same doubles.
const (
	f1, f2, f3 = 0x3f800000, 0x40000000, 0x40400000
	d1, d2, d3 = 0x3ff00000, 0x40000000, 0x40080000
	minus1     = 0xffffffff
)

// memoryCases follows the pseudocode in AMD's ISA manuals.
var memoryCases = []memoryCase{
	load("{load_ubyte,read_u8}", 0x81),
	load("{load_sbyte,read_i8}", 0xffffff81),
	load("{load_ushort,read_u16}", 0xf281),
	load("{load_sshort,read_i16}", 0xfffff281),
	load("{load_dword,read_b32}", pattern[:1]...),
	load("{load_dwordx2,read_b64}", pattern[:2]...),
	load("{load_dwordx3,read_b96}", pattern[:3]...),
	load("{load_dwordx4,read_b128}", pattern...),
	load("{load_ubyte,read_u8}_d16", 0x77770081),
	load("{load_sbyte,read_i8}_d16", 0x7777ff81),
	load("{load_short,read_u16}_d16", 0x7777f281),
	load("{{load_ubyte,read_u8}_d16_hi,load_hi_u8_d16}", 0x00817777),
	load("{{load_sbyte,read_i8}_d16_hi,load_hi_i8_d16}", 0xff817777),
	load("{{load_short,read_u16}_d16_hi,load_hi_b16_d16}", 0xf2817777),
	store("{store_byte,write_b8}", 0x8483f2a1),
	store("{store_short,write_b16}", 0x8483a2a1),
	store("{{store_byte,write_b8}_d16_hi,store_hi_b8_d16}", 0x8483f2a3),
	store("{{store_short,write_b16}_d16_hi,store_hi_b16_d16}", 0x8483a4a3),
	store("{store_dword,write_b32}", fresh[:1]...),
	store("{store_dwordx2,write_b64}", fresh[:2]...),
	store("{store_dwordx3,write_b96}", fresh[:3]...),
	store("{store_dwordx4,write_b128}", fresh...),

	atomic("{atomic_swap,wrxchg_b32}", dwords{5}, dwords{7}, 7),
	atomic("{atomic_swap_x2,wrxchg_b64}", dwords{5, 6}, dwords{7, 8}, 7, 8),
	atomic("{atomic_cmpswap,cmpstore_b32}", dwords{5}, dwords{7, 5}, 7),
	atomic("{atomic_cmpswap,cmpstore_b32}", dwords{5}, dwords{5, 7}, 5),
	atomic("{atomic_cmpswap_x2,cmpstore_b64}", dwords{5, 6}, dwords{7, 8, 5, 6}, 7, 8),
	atomic("{atomic_cmpswap_x2,cmpstore_b64}", dwords{5, 6}, dwords{7, 8, 5, 0}, 5, 6),
	atomic("cmpst_b32", dwords{5}, dwords{5, 7}, 7),
	atomic("cmpst_b64", dwords{5, 6}, dwords{5, 6, 7, 8}, 7, 8),
	atomic("{atomic_fcmpswap,cmpstore_f32}", dwords{1 << 31}, dwords{f1, 0}, f1),
	atomic("{atomic_fcmpswap_x2,cmpstore_f64}", dwords{0, 1 << 31}, dwords{0, d1, 0, 0}, 0, d1),
	atomic("cmpst_f32", dwords{1 << 31}, dwords{0, f1}, f1),
	atomic("cmpst_f64", dwords{0, 1 << 31}, dwords{0, 0, 0, d1}, 0, d1),
	atomic("{atomic_add,add_u32}", dwords{minus1}, dwords{3}, 2),
	atomic("{atomic_add_x2,add_u64}", dwords{minus1, 1}, dwords{3, 0}, 2, 2),
	atomic("{atomic_sub,sub_u32}", dwords{2}, dwords{3}, minus1),
	atomic("{atomic_sub_x2,sub_u64}", dwords{2, 1}, dwords{3, 0}, minus1, 0),
	atomic("rsub_u32", dwords{2}, dwords{3}, 1),
	atomic("rsub_u64", dwords{3, 0}, dwords{2, 1}, minus1, 0),
	atomic("{atomic_csub,sub_clamp_u32}", dwords{2}, dwords{3}, 0),
	atomic("{atomic_csub,sub_clamp_u32,atomic_cond_sub_u32,cond_sub_u32}", dwords{5}, dwords{3}, 2),
	atomic("{atomic_,}cond_sub_u32", dwords{2}, dwords{3}, 2),
	atomic("wrap_b32", dwords{2}, dwords{3, 10}, 12),
	atomic("{atomic_smin,min_i32,atomic_umax,max_u32}", dwords{1}, dwords{minus1}, minus1),
	atomic("{atomic_umin,min_u32,atomic_smax,max_i32}", dwords{minus1}, dwords{1}, 1),
	atomic("{atomic_smin_x2,min_i64,atomic_umax_x2,max_u64}", dwords{5, 1}, dwords{2, minus1}, 2, minus1),
	atomic("{atomic_umin_x2,min_u64,atomic_smax_x2,max_i64}", dwords{2, minus1}, dwords{5, 1}, 5, 1),
	atomic("{atomic_and,and_b32}", dwords{12}, dwords{10}, 8),
	atomic("{atomic_or,or_b32}", dwords{12}, dwords{10}, 14),
	atomic("{atomic_xor,xor_b32}", dwords{12}, dwords{10}, 6),
	atomic("{atomic_and_x2,and_b64}", dwords{12, 3}, dwords{10, 5}, 8, 1),
	atomic("{atomic_or_x2,or_b64}", dwords{12, 3}, dwords{10, 5}, 14, 7),
	atomic("{atomic_xor_x2,xor_b64}", dwords{12, 3}, dwords{10, 5}, 6, 6),
	atomic("atomic_ordered_add_b64", dwords{3, 10}, dwords{3, 5}, 4, 15),
	atomic("atomic_ordered_add_b64", dwords{3, 10}, dwords{4, 5}, 3, 10),
	atomic("mskor_b32", dwords{12}, dwords{10, 1}, 5),
	atomic("mskor_b64", dwords{12, 3}, dwords{10, 1, 1, 8}, 5, 10),
	atomic("{atomic_inc,inc_u32}", dwords{4}, dwords{5}, 5),
	atomic("{atomic_inc,inc_u32}", dwords{5}, dwords{5}, 0),
	atomic("{atomic_dec,dec_u32}", dwords{5}, dwords{5}, 4),
	atomic("{atomic_dec,dec_u32}", dwords{0}, dwords{5}, 5),
	atomic("{atomic_inc_x2,inc_u64}", dwords{minus1, 0}, dwords{0, 1}, 0, 1),
	atomic("{atomic_dec_x2,dec_u64}", dwords{0, 1}, dwords{5, 0}, 5, 0),
	atomic("{atomic_,}add_f32", dwords{f1}, dwords{f2}, f3),
	atomic("{atomic_,}add_f64", dwords{0, d1}, dwords{0, d2}, 0, d3),
	atomic("{atomic_fmin,min_f32}", dwords{0x7fc00000}, dwords{f2}, f2),
	atomic("{atomic_fmax,max_f32}", dwords{f1}, dwords{f2}, f2),
	atomic("{atomic_,}min_f64", dwords{0, d2}, dwords{0, d1}, 0, d1),
	atomic("{atomic_,}max_f64", dwords{0, d1}, dwords{0, d2}, 0, d2),
	atomic("{atomic_,}pk_add_f16", dwords{0x40003c00}, dwords{0x40004000}, 0x44004200),
	atomic("{atomic_,}pk_add_bf16", dwords{0x40003f80}, dwords{0x40004000}, 0x40804040),
}

// access returns op at an offset from the address in v[2:3].
func (p *program) access(op isa.Op, offset int, data, result isa.Reg) isa.Inst {
	slots := p.set.Slots(op)
	in := isa.Inst{Op: op, Src: srcs{vgpr(2, int(slots[isa.Src0].Size))}}
	if size := int(slots[isa.Dst0].Size); size > 0 {
		in.Dst[0] = isa.R(result, size)
	}
	if size := int(slots[isa.Src1].Size); size > 0 {
		in.Src[1] = isa.R(data, size)
	}
	switch op.Info().Format {
	case isa.MUBUF:
		in.Src[0], in.Src[2], in.Src[3], in.Flags = vgpr(2, 1), sgpr(4, 4), p.zeroOffset(), isa.Offen
		if in.Dst[0].IsReg() && in.Src[1].IsReg() { // an atomic returns in its data
			in.Dst[0].Reg = data
		}
		fallthrough
	case isa.SCRATCH:
		p.move(vgpr(2, 1), uint64(offset))
	case isa.DS:
		if size := int(slots[isa.Src2].Size); size > 0 {
			in.Src[2] = isa.R(data+isa.Reg(size), size)
		}
		p.move(vgpr(2, 1), uint64(offset))
	default:
		p.assemble(fmt.Sprintf("s_add_u32 s8, s2, %d; s_addc_u32 s9, s3, 0; settle; v_mov_b32 v2, s8; v_mov_b32 v3, s9", offset))
	}
	p.settle()
	return in
}

func (c *memoryCase) check(t *testing.T, p *program, op isa.Op, space string) error {
	const base = 64
	fill, fetch := opsByName()[space+"_store_dword"], opsByName()[space+"_load_dword"]
	if space == "ds" {
		fill, fetch = isa.DsWriteB32, isa.DsReadB32
	}
	for i, x := range c.memory {
		p.move(vgpr(4, 1), uint64(x))
		p.emit(p.access(fill, base+4*i, isa.VGPR(4), 0))
		p.settle()
	}
	for i, x := range c.data {
		p.move(vgpr(8+i, 1), uint64(x))
	}
	p.move(vgpr(12, 1), 0x77777777)
	in := p.access(op, base, isa.VGPR(8), isa.VGPR(12))
	if !p.set.Encodable(&in) { // gfx908's float atomics return nothing
		in.Dst[0] = isa.Operand{}
	}
	p.emit(in)
	p.settle()
	want := append(slices.Clone(c.memoryAfter), c.memory[len(c.memoryAfter):]...)
	for i := range want {
		p.emit(p.access(fetch, base+4*i, 0, isa.VGPR(4)))
		p.settle()
		p.output(vgpr(4, 1), i, 1)
	}
	if in.Dst[0].IsReg() {
		p.output(isa.R(in.Dst[0].Reg, len(c.returned)), len(want), 1)
		want = append(want, c.returned...)
	}
	got := make([]uint32, 32)
	if _, err := p.run(t, 1, got); err != nil || slices.Equal(got[:len(want)], want) {
		return err
	}
	return fmt.Errorf("memory and result are %#x, want %#x", got[:len(want)], want)
}

func TestManualMemory(t *testing.T) {
	byEnding := map[string][]memoryCase{}
	for _, c := range memoryCases {
		for _, ending := range expand(c.names) {
			byEnding[ending] = append(byEnding[ending], c)
		}
	}
	seen := witness{}
	defer seen.log(t)
	for _, name := range testChips {
		blank := newProgram(name)
		if blank.chip.SRAMECC() != chip.Unsupported {
			name += ",-sramecc"
		}
		for op := range isa.NumOps {
			space, ending, _ := strings.Cut(strings.Replace(op.String(), "_rtn", "", 1), "_")
			if format := op.Info().Format; !blank.set.Has(op) || format != isa.DS && !format.IsVMEM() || format == isa.MIMG {
				continue
			}
			for _, c := range byEnding[ending] {
				if err := c.check(t, newProgramWithScratch(name, 128), op, space); err != nil {
					t.Errorf("%s, %v: %v", name, op, err)
				}
				seen.add(blank, op)
			}
		}
	}
}
