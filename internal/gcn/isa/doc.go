// Package isa describes the machine instructions of the GCN family, gfx6 to gfx12.
//
// An [Op] names an operation whatever a generation calls it, and its [Info] gives operands and effects.
// An [Inst] is one instruction with physical registers. A [Set] is the instruction set of one chip and
// wave size: it encodes, decodes and prints instructions, all from one generated table.
//
// Operands stand in these slots:
//
//	SALU     Dst[0]; Src[0], Src[1]. SCC is implicit. A 16-bit immediate is Imm. An operation that also
//	         reads its destination repeats it in the tied source: Src[0] for SOPK (s_addk_i32,
//	         s_cmovk_i32), Src[1] for SOP1 (s_cmov_b32, s_bitset0_b32), Src[2] for SOP2 (s_fmac_f32).
//	         s_cmpk_* and s_setreg_* read Src[0].
//	VALU     Dst[0] result, or the mask of a compare; Dst[1] carry or scale out; Src[0..2]. A carry in or
//	         the mask of v_cndmask_b32 is Src[2]. VCC is written out in these slots in every form.
//	         v_mac, v_fmac and v_writelane have Src[2] = Dst[0]. v_madak and v_madmk hold their sources
//	         in the order a*b+c. From gfx10 on, v_cmpx has no Dst[0]: it writes EXEC alone.
//	SMEM     Dst[0]; Src[0] base, Src[1] soffset, Src[2] data of a store; Imm offset in bytes.
//	DS       Dst[0]; Src[0] address, Src[1] and Src[2] data; Imm offset, or offset0 | offset1<<8.
//	FLAT     (and GLOBAL, SCRATCH) Dst[0]; Src[0] vaddr, Src[1] data, Src[2] saddr; Imm offset.
//	MUBUF    (and MTBUF) Dst[0]; Src[0] vaddr, Src[1] data, Src[2] resource, Src[3] soffset; Imm offset.
//	MIMG     Dst[0]; Src[0] addresses, Src[1] data, Src[2] resource, Src[3] sampler.
//	EXP      Src[0..3]; Imm target.
//
// An operand that is "off" or absent has Kind None. An atomic returns the old value when it has a Dst[0]:
// the encoder sets the bit that asks for it (GLC, SC0 or TH), and the decoder sets both Dst[0] and the bit.
package isa
