package chip

// A Feature is one property of a processor or of the mode it runs in.
type Feature uint8

// The features. Each has the meaning of the LLVM subtarget feature that featureNames gives it.
const (
	// Instruction sets and encodings.

	CIInsts Feature = iota // the additions of gfx7: f64 rounding, v_mad_u64_u32, 96- and 128-bit LDS access
	GFX8Insts
	GFX9Insts
	GFX90AInsts // one register file for VGPRs and AGPRs, f64 MFMA
	GFX940Insts // sc0, sc1 and nt cache bits, v_mov_b64
	GFX950Insts
	GFX10Insts
	GFX103Insts
	GFX11Insts
	GFX12Insts
	GFX7To9Insts
	GCN3Encoding
	GFX10AEncoding // ray tracing and MSAA loads
	GFX10BEncoding
	VOP3P // packed 16-bit arithmetic
	VOP3Literal
	VOPD // dual issue in wave32
	DPP
	DPP8
	DPP64
	DPPSrc1SGPR
	SDWA
	SDWAMac
	SDWAOmod
	SDWAOutModsVOPC
	SDWAScalar
	SDWASdst
	True16 // operands may name half a VGPR
	Inv2PiInline
	NoSdstCMPX // v_cmpx writes EXEC alone

	// Arithmetic.

	Insts16
	AddNoCarry
	IntClamp
	FP64
	HalfRate64
	FullRate64
	FastFMA32 // v_fma_f32 runs at full rate
	FastDenormal32
	MadMacF32
	MadMix
	FMAMix
	DLInsts // v_fmac_f32 and v_xnor_b32
	FmacF64
	PkFmacF16
	PackedFP32
	LshlAddU64
	TrigReducedRange // v_sin and v_cos need v_fract first
	SALUFloat
	PseudoScalarTrans
	IEEEMinimumMaximum
	Minimum3F16
	Minimum3F32
	Minimum3PkF16
	BitOp3
	AshrPk
	PRNG
	CubeInsts
	LerpInst
	SADInsts
	QSADInsts
	Dot1     // v_dot4_i32_i8, v_dot8_i32_i4
	Dot2     // v_dot2_i32_i16, v_dot2_u32_u16
	Dot3     // v_dot8c_i32_i4
	Dot4     // v_dot2c_i32_i16
	Dot5     // v_dot2c_f32_f16
	Dot6     // v_dot4c_i32_i8
	Dot7     // v_dot4_u32_u8, v_dot8_u32_u4
	Dot8     // v_dot4_i32_iu8, v_dot8_i32_iu4
	Dot9     // v_dot2_f16_f16, v_dot2_bf16_bf16
	Dot10    // v_dot2_f32_f16
	Dot11    // v_dot4_f32 on fp8 and bf8
	Dot12    // v_dot2_f32_bf16
	Dot13    // v_dot2c_f32_bf16
	MAI      // MFMA and the AGPRs
	FP8Insts // MFMA on fp8 and bf8
	XF32Insts

	// Conversions.

	CvtNorm
	CvtPkNormVOP2
	CvtPkNormVOP3
	CvtPkF16F32
	BF16Conversion
	FP8Conversion
	FP8CvtScale
	BF8CvtScale
	FP4CvtScale
	FP6CvtScale
	F16ToFP6CvtScale
	F32ToF16CvtSR

	// Registers, lanes and the state of a new wave.

	Movrel
	VGPRIndexMode
	AlignedVGPRs // VGPR and AGPR tuples start at an even register
	ExtraVGPRs   // half as many again physical VGPRs
	Permlane16Swap
	Permlane32Swap
	PackedWorkItemIDs      // all three IDs arrive in v0, ten bits each
	ArchitectedFlatScratch // the hardware sets FLAT_SCRATCH up
	ArchitectedSGPRs       // workgroup IDs arrive in TTMP registers
	KernargPreload
	ApertureRegs
	SMemTime
	SMemRealTime
	ShaderCycles
	ShaderCyclesHiLo
	GetWaveID
	BackOffBarrier // s_barrier needs no wait before it

	// Memory.

	FlatAddressSpace
	FlatOffsets
	FlatGlobalInsts
	FlatScratchInsts
	ScalarFlatScratchInsts
	ScalarStores
	ScalarAtomics
	ScalarDwordx3Loads
	RestrictedSOffset     // a buffer's soffset cannot be an immediate
	UnalignedBufferAccess // see also UnalignedAccessMode
	UnalignedDSAccess
	UnalignedScratchAccess
	VMEMToLDSLoad
	VMEMWritesInOrder
	UnpackedD16VMEM
	Vscnt // stores have a counter of their own
	GDS
	GWS
	DSSrc2Insts
	LDSBanks16
	HardClause32
	HardClause63
	XNACKSupport
	SRAMECCSupport

	// Floating-point atomics.

	AtomicFAddNoReturn // f32, buffer and global
	AtomicFAddReturn
	AtomicFAddFlat
	AtomicFAddF64
	AtomicFAddDenormals
	AtomicPkAddF16NoReturn
	AtomicPkAddF16
	AtomicPkAddBF16Buffer
	AtomicPkAddBF16Global
	AtomicPkAdd16DS
	AtomicPkAdd16Flat
	AtomicFMinMaxGlobalF32
	AtomicFMinMaxGlobalF64
	AtomicFMinMaxFlatF32
	AtomicFMinMaxFlatF64
	AgentScopeRemoteAtomics

	// Images.

	ImageInsts
	ExtendedImageInsts
	MIMGR128
	R128A16
	A16
	G16
	NSAEncoding
	PartialNSAEncoding
	BVHDual
	PointSampleAccel
	DefaultComponentZero
	DefaultComponentBroadcast

	// Hazards and errata.

	NoDataDepHazard      // the hardware interlocks the wait-state hazards of gfx6 to gfx9
	SGPRInitBug          // a kernel must claim exactly 96 SGPRs
	UserSGPRInit16Bug    // a wave32 kernel must enable at least 16 SGPRs
	FlatSegmentOffsetBug // flat instructions ignore their offset
	NegativeScratchOffsetBug
	NegativeUnalignedScratchOffsetBug
	LDSMisalignedBug // in WGP mode only
	InstFwdPrefetchBug
	Offset3FBug // a branch offset of 0x3f hangs
	LDSBranchVMEMWARHazard
	SMEMToVectorWriteHazard
	VMEMToScalarWriteHazard
	VcmpxExecWARHazard
	VcmpxPermlaneHazard
	VALUTransUseHazard
	MadIntraFwdBug // the result of v_mad_u64_u32 must not overlap its inputs
	MFMAInlineLiteralBug
	CvtFP8VOP1Bug
	D16WritesVGPR32
	NSAClauseBug
	NSAToVMEMBug
	ImageGather4D16Bug
	ImageStoreD16Bug
	MSAALoadDstSelBug
	PrivTrap2NopBug
	RequiredExportPriority
	WaitsBeforeSystemStores
	RequiresCOV6 // a generic processor, which only code object v6 can name

	// Modes, which the OS and the feature string choose.

	CUMode              // gfx10 and later: a workgroup stays on one CU, not on a WGP
	TgSplit             // a workgroup may spread over several CUs
	UnalignedAccessMode // the driver has enabled unaligned access
	FlatForGlobal       // global memory through flat instructions, not addr64 buffers
	FlatScratch         // private memory through scratch instructions, not buffers
	TrapHandler
	PreciseMemory // wait after every memory instruction
	DS128
	PRTStrictNull
	UnsafeDSOffsetFolding
	DebuggerPrologue  // a kernel stores its IDs at the start of scratch
	DebuggerNops      // an s_nop precedes the code of each source line
	DebuggerRegisters // a kernel leaves four VGPRs to the debugger
	AutoWaitBeforeBarrier

	// Properties for which LLVM has no feature name.

	Addr64     // buffer instructions take a 64-bit address in VGPRs
	LDSNeedsM0 // LDS instructions clamp their address to M0
	GFX115Insts
	WMMA

	// R600.

	R600ALUInst // the older ALU encoding
	VertexCache
	CaymanISA
	CFALUBug
	Fetch16 // 16 fetches to a clause, not 8
	FMA

	// NumFeatures is one more than the last Feature.
	NumFeatures
)

// String returns LLVM's name for f, or "" if LLVM has none.
func (f Feature) String() string { return featureNames[f] }

// features is a set of Feature, wide enough that indexing it needs no bounds check.
type features [4]uint64

func (s *features) has(f Feature) bool { return s[f>>6]&(1<<(f&63)) != 0 }

func (s *features) set(f Feature, on bool) {
	s[f>>6] &^= 1 << (f & 63)
	if on {
		s[f>>6] |= 1 << (f & 63)
	}
}

func (s *features) add(list []Feature) {
	for _, f := range list {
		s.set(f, true)
	}
}
