package isa

import "strconv"

// Reg numbers a register, the same way on every generation.
type Reg uint16

// The sizes of the register files.
const (
	NumSGPRs = 106
	NumTTMPs = 16
	NumVGPRs = 256
	NumAGPRs = 256
	// NumRegs bounds every Reg.
	NumRegs = 768
)

// The first register of each file, and the special registers. Not every generation has them all.
const (
	SGPR0  Reg = 0
	VCC    Reg = 106
	VCCHi  Reg = 107
	TTMP0  Reg = 108
	M0     Reg = 124
	Null   Reg = 125
	Exec   Reg = 126
	ExecHi Reg = 127

	FlatScratch   Reg = 128
	FlatScratchHi Reg = 129
	XnackMask     Reg = 130
	XnackMaskHi   Reg = 131
	TBA           Reg = 132
	TBAHi         Reg = 133
	TMA           Reg = 134
	TMAHi         Reg = 135

	SharedBase        Reg = 235
	SharedLimit       Reg = 236
	PrivateBase       Reg = 237
	PrivateLimit      Reg = 238
	PopsExitingWaveID Reg = 239
	VCCZ              Reg = 251
	ExecZ             Reg = 252
	SCC               Reg = 253
	LDSDirect         Reg = 254

	VGPR0 Reg = 256
	AGPR0 Reg = 512
)

// SGPR returns scalar register n.
func SGPR(n int) Reg { return SGPR0 + Reg(n) }

// TTMP returns trap temporary n.
func TTMP(n int) Reg { return TTMP0 + Reg(n) }

// VGPR returns vector register n.
func VGPR(n int) Reg { return VGPR0 + Reg(n) }

// AGPR returns accumulator register n.
func AGPR(n int) Reg { return AGPR0 + Reg(n) }

// IsSGPR reports whether r is one of s0 to s105.
func (r Reg) IsSGPR() bool { return r < NumSGPRs }

// IsTTMP reports whether r is a trap temporary.
func (r Reg) IsTTMP() bool { return r >= TTMP0 && r < TTMP0+NumTTMPs }

// IsScalar reports whether r is an SGPR or a special register.
func (r Reg) IsScalar() bool { return r < VGPR0 }

// IsVGPR reports whether r is one of v0 to v255.
func (r Reg) IsVGPR() bool { return r >= VGPR0 && r < AGPR0 }

// IsAGPR reports whether r is one of a0 to a255.
func (r Reg) IsAGPR() bool { return r >= AGPR0 && r < NumRegs }

// IsVector reports whether r is a VGPR or an AGPR.
func (r Reg) IsVector() bool { return r >= VGPR0 && r < NumRegs }

// Index returns r's number within its file, or r itself for a special register.
func (r Reg) Index() int {
	switch {
	case r.IsVector():
		return int(r & 255)
	case r.IsTTMP():
		return int(r - TTMP0)
	}
	return int(r)
}

// specialNames spells each special register alone, and the pair that starts with it.
var specialNames = [VGPR0]struct{ single, pair string }{
	VCC:               {"vcc_lo", "vcc"},
	VCCHi:             {"vcc_hi", ""},
	M0:                {"m0", ""},
	Null:              {"null", "null"},
	Exec:              {"exec_lo", "exec"},
	ExecHi:            {"exec_hi", ""},
	FlatScratch:       {"flat_scratch_lo", "flat_scratch"},
	FlatScratchHi:     {"flat_scratch_hi", ""},
	XnackMask:         {"xnack_mask_lo", "xnack_mask"},
	XnackMaskHi:       {"xnack_mask_hi", ""},
	TBA:               {"tba_lo", "tba"},
	TBAHi:             {"tba_hi", ""},
	TMA:               {"tma_lo", "tma"},
	TMAHi:             {"tma_hi", ""},
	SharedBase:        {"src_shared_base", "src_shared_base"},
	SharedLimit:       {"src_shared_limit", "src_shared_limit"},
	PrivateBase:       {"src_private_base", "src_private_base"},
	PrivateLimit:      {"src_private_limit", "src_private_limit"},
	PopsExitingWaveID: {"src_pops_exiting_wave_id", "src_pops_exiting_wave_id"},
	VCCZ:              {"src_vccz", "src_vccz"},
	ExecZ:             {"src_execz", "src_execz"},
	SCC:               {"src_scc", "src_scc"},
	LDSDirect:         {"src_lds_direct", ""},
}

// String spells the single register r.
func (r Reg) String() string { return string(r.AppendText(nil, 1)) }

// AppendText spells the size registers that start at r, such as s4, v[2:3] or vcc.
func (r Reg) AppendText(buf []byte, size int) []byte {
	switch {
	case r.IsSGPR():
		buf = append(buf, 's')
	case r.IsTTMP():
		buf = append(buf, "ttmp"...)
	case r.IsVGPR():
		buf = append(buf, 'v')
	case r.IsAGPR():
		buf = append(buf, 'a')
	case r.IsScalar() && size > 1 && specialNames[r].pair != "":
		return append(buf, specialNames[r].pair...)
	case r.IsScalar() && size <= 1 && specialNames[r].single != "":
		return append(buf, specialNames[r].single...)
	default:
		buf = append(buf, "reg"...)
	}
	n := int64(r.Index())
	if size <= 1 {
		return strconv.AppendInt(buf, n, 10)
	}
	buf = append(strconv.AppendInt(append(buf, '['), n, 10), ':')
	return append(strconv.AppendInt(buf, n+int64(size)-1, 10), ']')
}
