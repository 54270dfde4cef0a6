package isel

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/mir"
	"github.com/wavec/wavec/internal/ssa"
)

// laneIntrinsic selects the intrinsics that read other lanes.
func (s *Selector) laneIntrinsic(in *ssa.Inst, op isa.Op) {
	vector := func(i int) mir.Operand { return s.inVGPRs(s.word(s.arg(i))) }
	options := func(i int) uint8 { return uint8(s.immediate(i) | s.immediate(i+1)<<1) } // fi and bound_ctrl
	switch id := ssa.Intrinsic(in.Aux); {
	case id == ssa.IntrMovDpp8 && !s.has(chip.DPP8):
		s.lacks()
	case id == ssa.IntrMovDpp8:
		out := s.keeping(isa.VMovB32, 0, vector(0))
		out.Form, out.Control = isa.DPP8, out.Control.With(isa.LaneSel, s.immediate(1))
	case id == ssa.IntrPermlane16 || id == ssa.IntrPermlanex16:
		s.keeping(op, 0, vector(1), s.word(s.arg(2)), s.word(s.arg(3))).OpSel = options(4)
	case id == ssa.IntrPermlane16Var || id == ssa.IntrPermlanex16Var:
		s.keeping(op, 0, vector(1), vector(2)).OpSel = options(3)
	case id == ssa.IntrPermlane64 && s.Chip.WaveSize() == 32: // the instruction would do nothing at all
		s.define(s.word(s.arg(0)))
	case id == ssa.IntrPermlane64:
		s.define(s.valu(op, vector(0)))
	case op.Info().Has(isa.WritesSrc):
		s.swapLanes(op, vector(0), vector(1), options(2))
	case id == ssa.IntrDSBpermuteFiB32:
		s.throughLDS(op, 0, vector(1))
	case op.Info().Format.IsSALU():
		s.define(s.salu(op, s.whole(s.arg(0))))
	case reduces(id):
		s.reduce(id, in.Type)
	default:
		s.fail("%s needs code that runs in all lanes, active or not, which is not supported", s.describe(s.v))
	}
}

// swapLanes is text, since only that can have two results tied to sources.
func (s *Selector) swapLanes(op isa.Op, a, b mir.Operand, options uint8) {
	x, y := s.newVGPRs(1), s.newVGPRs(1)
	a.Constraint, b.Constraint, b.Reg = mir.Tied, mir.Tied, 1
	text := s.set.Name(op) + " $0, $1" + [...]string{"", " fi:1", " bound_ctrl:1", " bound_ctrl:1 fi:1"}[options&3]
	s.addAsm(mir.InlineAsm{Text: text}, 2, x, y, a, b)
	s.define(x, y)
}

func reduces(id ssa.Intrinsic) bool {
	return id >= ssa.IntrWaveReduceAdd && id <= ssa.IntrWaveReduceXor
}

// A reduction has the value that it starts from, and the text that takes $3 and, for 64 bits, $4 into the
// result $0 and $5. Floats gather in a VGPR.
type reduction struct {
	identity     uint64 // for 64 bits; the upper half serves for 32
	narrow, wide string
}

func bitwiseReduction(identity uint64, name string) reduction {
	return reduction{identity, name + " $0, $0, $3", name + " $0, $0, $3\n" + name + " $5, $5, $4"}
}

// extremum compares by subtracting, after flipping the signs if there are any. The value is taken if the
// first operand of the subtraction is less.
func extremum(identity uint64, name string, signed bool, lesser, greater [2]string) reduction {
	flip := ""
	if signed {
		flip = "s_xor_b32 $4, $4, 0x80000000\ns_xor_b32 $5, $5, 0x80000000\n"
	}
	return reduction{identity, name + " $0, $0, $3", fmt.Sprintf(
		"%ss_sub_u32 $2, %s, %s\ns_subb_u32 $2, %s, %s\ns_cselect_b32 $0, $3, $0\ns_cselect_b32 $5, $4, $5\n%[1]s",
		flip, lesser[0], greater[0], lesser[1], greater[1])}
}

func reductionOf(id ssa.Intrinsic) reduction {
	const sign, quietNaN = 1 << 63, 0x7fc00000 << 32
	value, result := [2]string{"$3", "$4"}, [2]string{"$0", "$5"}
	switch id {
	case ssa.IntrWaveReduceAdd:
		return reduction{0, "s_add_u32 $0, $0, $3", "s_add_u32 $0, $0, $3\ns_addc_u32 $5, $5, $4"}
	case ssa.IntrWaveReduceSub:
		return reduction{0, "s_sub_u32 $0, $0, $3", "s_sub_u32 $0, $0, $3\ns_subb_u32 $5, $5, $4"}
	case ssa.IntrWaveReduceAnd:
		return bitwiseReduction(1<<64-1, "s_and_b32")
	case ssa.IntrWaveReduceOr:
		return bitwiseReduction(0, "s_or_b32")
	case ssa.IntrWaveReduceXor:
		return bitwiseReduction(0, "s_xor_b32")
	case ssa.IntrWaveReduceMin:
		return extremum(sign-1, "s_min_i32", true, value, result)
	case ssa.IntrWaveReduceMax:
		return extremum(sign, "s_max_i32", true, result, value)
	case ssa.IntrWaveReduceUmin:
		return extremum(1<<64-1, "s_min_u32", false, value, result)
	case ssa.IntrWaveReduceUmax:
		return extremum(0, "s_max_u32", false, result, value)
	case ssa.IntrWaveReduceFadd:
		return reduction{identity: sign, narrow: "v_add_f32 $0, $3, $0"}
	case ssa.IntrWaveReduceFsub:
		return reduction{narrow: "v_subrev_f32 $0, $3, $0"}
	case ssa.IntrWaveReduceFmin:
		return reduction{identity: quietNaN, narrow: "v_min_f32 $0, $3, $0"}
	}
	return reduction{identity: quietNaN, narrow: "v_max_f32 $0, $3, $0"}
}

// reduce visits the active lanes in a loop, in which $1 holds those that are left and $2 the next.
func (s *Selector) reduce(id ssa.Intrinsic, t ssa.Type) {
	r := reductionOf(id)
	floats, wide := r.wide == "", t == ssa.I64
	if floats && t != ssa.F32 || !floats && t != ssa.I32 && !wide {
		s.lacks()
		return
	}
	parts, class := s.parts(s.arg(0)), mir.Class(b2i(floats))
	low, high := s.inVGPRs(defined(parts[0])), s.inVGPRs(defined(parts[len(parts)-1]))
	operands := [...]mir.Operand{s.Out.NewRegs(class, 1), s.newSGPRs(s.mask.size), s.newSGPRs(1), s.newSGPRs(1), s.newSGPRs(1), s.newSGPRs(1), low, high}
	const results = 6
	start := fmt.Sprintf("%c_mov_b32 $0, %#x", "sv"[class], r.identity>>32)
	read, step := "v_readlane_b32 $3, $6, $2\n", r.narrow
	if wide {
		start = fmt.Sprintf("s_mov_b32 $0, %#x\ns_mov_b32 $5, %#x", uint32(r.identity), r.identity>>32)
		read, step = read+"v_readlane_b32 $4, $7, $2\n", r.wide
	}
	// The hazard pass does not see the text's back edge, along which gfx12 must wait for SGPRs that a VALU has read.
	settle := ""
	if s.has(chip.GFX12Insts) {
		settle = "s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0) depctr_va_vcc(0)"
	}
	text := strings.Join([]string{
		start, "s_mov_b# $1, " + string(isa.Exec.AppendText(nil, s.mask.size)),
		"1: s_ff1_i32_b# $2, $1", settle, read, settle, "s_bitset0_b# $1, $2", step, "s_or_b# $1, $1, 0", settle, "s_cbranch_scc1 1b",
	}, "\n")
	text = strings.ReplaceAll(text, "#", strconv.Itoa(s.Chip.WaveSize()))
	asm := operands
	for i := range results {
		asm[i].Constraint = mir.EarlyClobber
	}
	s.addAsm(mir.InlineAsm{Text: text}, results, asm[:]...)
	s.define([]mir.Operand{operands[0], operands[5]}[:len(parts)]...)
}
