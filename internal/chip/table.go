package chip

// Features that several families share.
var (
	allGCN    = []Feature{FP64, CubeInsts, LerpInst, SADInsts, CvtPkNormVOP2}
	sinceGFX7 = []Feature{CIInsts, QSADInsts, FlatAddressSpace, UnalignedBufferAccess}
	sinceGFX8 = []Feature{
		GFX8Insts, DPP, Inv2PiInline, Insts16, IntClamp, FastDenormal32,
	}
	sinceGFX9 = []Feature{
		GFX9Insts, VOP3P, AddNoCarry, FastFMA32, CvtNorm, CvtPkNormVOP3, ApertureRegs, FlatOffsets, FlatGlobalInsts,
		FlatScratchInsts, UnalignedDSAccess, UnalignedScratchAccess, A16,
	}
	allGFX9 = []Feature{
		GFX7To9Insts, GCN3Encoding, SDWA, SDWAOmod, SDWAScalar, SDWASdst, VGPRIndexMode, SMemTime, SMemRealTime,
		ScalarFlatScratchInsts, ScalarStores, ScalarAtomics, VMEMToLDSLoad, VMEMWritesInOrder, GWS, XNACKSupport,
		R128A16, DefaultComponentZero, NegativeScratchOffsetBug,
	}
	allCDNA = []Feature{
		FMAMix, DLInsts, PkFmacF16, Dot1, Dot2, Dot3, Dot4, Dot5, Dot6, Dot7, Dot10, MAI, SRAMECCSupport,
		AtomicFAddNoReturn,
	}
	sinceCDNA2 = []Feature{
		GFX90AInsts, DPP64, FullRate64, FmacF64, PackedFP32, AlignedVGPRs, PackedWorkItemIDs, KernargPreload,
		BackOffBarrier, AtomicFAddReturn, AtomicFAddF64, AtomicPkAddF16, AtomicFMinMaxGlobalF64,
		AtomicFMinMaxFlatF64,
	}
	allRDNA = []Feature{
		GFX10Insts, VOP3Literal, DPP8, NoSdstCMPX, FMAMix, DLInsts, PkFmacF16, Movrel, BackOffBarrier, Vscnt,
		AtomicFMinMaxGlobalF32, AtomicFMinMaxFlatF32, ImageInsts, ExtendedImageInsts, MIMGR128, G16, NSAEncoding,
		NoDataDepHazard,
	}
	sinceRDNA3 = []Feature{
		GFX103Insts, GFX11Insts, GFX10AEncoding, GFX10BEncoding, VOPD, True16, Dot7, Dot8, Dot9, Dot10, Dot12,
		PackedWorkItemIDs, ArchitectedFlatScratch, HardClause32, AtomicFAddNoReturn, AtomicFAddReturn,
		AtomicFAddFlat, AtomicFAddDenormals, PartialNSAEncoding, VcmpxPermlaneHazard, D16WritesVGPR32, WMMA,
	}
)

// Features that all processors of a family have.
var (
	gfx6 = [][]Feature{allGCN, {
		MadMacF32, TrigReducedRange, Movrel, SMemTime, VMEMWritesInOrder, GDS, GWS, DSSrc2Insts,
		AtomicFMinMaxGlobalF32, AtomicFMinMaxGlobalF64, ImageInsts, ExtendedImageInsts, MIMGR128,
		DefaultComponentZero, Addr64, LDSNeedsM0,
	}}
	gfx7 = [][]Feature{allGCN, sinceGFX7, {
		GFX7To9Insts, MadMacF32, TrigReducedRange, Movrel, SMemTime, VMEMWritesInOrder, GDS, GWS, DSSrc2Insts,
		AtomicFMinMaxGlobalF32, AtomicFMinMaxGlobalF64, AtomicFMinMaxFlatF32, AtomicFMinMaxFlatF64, ImageInsts,
		ExtendedImageInsts, MIMGR128, DefaultComponentZero, Addr64, LDSNeedsM0,
	}}
	gfx8 = [][]Feature{allGCN, sinceGFX7, sinceGFX8, {
		GFX7To9Insts, GCN3Encoding, SDWA, SDWAMac, SDWAOutModsVOPC, MadMacF32, TrigReducedRange, Movrel,
		VGPRIndexMode, SMemTime, SMemRealTime, ScalarStores, VMEMWritesInOrder, GDS, GWS, DSSrc2Insts, ImageInsts,
		ExtendedImageInsts, MIMGR128, DefaultComponentZero, LDSNeedsM0,
	}}
	gfx9 = [][]Feature{allGCN, sinceGFX7, sinceGFX8, sinceGFX9, allGFX9, {
		MadMacF32, GDS, DSSrc2Insts, ImageInsts, ExtendedImageInsts, ImageGather4D16Bug,
	}}
	cdna1 = [][]Feature{allGCN, sinceGFX7, sinceGFX8, sinceGFX9, allGFX9, allCDNA, {
		HalfRate64, MadMacF32, GDS, DSSrc2Insts, AtomicPkAddF16NoReturn, ImageInsts, ExtendedImageInsts,
		MFMAInlineLiteralBug, ImageGather4D16Bug,
	}}
	cdna2 = [][]Feature{allGCN, sinceGFX7, sinceGFX8, sinceGFX9, allGFX9, allCDNA, sinceCDNA2, {MadMacF32, ImageInsts}}
	cdna3 = [][]Feature{allGCN, sinceGFX7, sinceGFX8, sinceGFX9, allGFX9, allCDNA, sinceCDNA2, {
		GFX940Insts, LshlAddU64, ArchitectedFlatScratch, AtomicFAddFlat, AtomicFAddDenormals, AtomicPkAddBF16Global,
		AtomicPkAdd16DS, AtomicPkAdd16Flat, AgentScopeRemoteAtomics,
	}}
	rdna1 = [][]Feature{allGCN, sinceGFX7, sinceGFX8, sinceGFX9, allRDNA, {
		SDWA, SDWAOmod, SDWAScalar, SDWASdst, MadMacF32, SMemTime, SMemRealTime, GetWaveID, ScalarFlatScratchInsts,
		ScalarStores, ScalarAtomics, VMEMToLDSLoad, VMEMWritesInOrder, GDS, GWS, DSSrc2Insts, HardClause63,
		XNACKSupport, AtomicFMinMaxGlobalF64, AtomicFMinMaxFlatF64, DefaultComponentZero, FlatSegmentOffsetBug,
		NegativeUnalignedScratchOffsetBug, LDSMisalignedBug, InstFwdPrefetchBug, Offset3FBug,
		LDSBranchVMEMWARHazard, SMEMToVectorWriteHazard, VMEMToScalarWriteHazard, VcmpxExecWARHazard,
		VcmpxPermlaneHazard, NSAClauseBug, NSAToVMEMBug,
	}}
	rdna2 = [][]Feature{allGCN, sinceGFX7, sinceGFX8, sinceGFX9, allRDNA, {
		GFX103Insts, GFX10AEncoding, GFX10BEncoding, SDWA, SDWAOmod, SDWAScalar, SDWASdst, Dot1, Dot2, Dot5, Dot6,
		Dot7, Dot10, SMemTime, SMemRealTime, ShaderCycles, VMEMToLDSLoad, VMEMWritesInOrder, GDS, GWS, HardClause63,
		AtomicFMinMaxGlobalF64, AtomicFMinMaxFlatF64, DefaultComponentZero,
	}}
	rdna3 = [][]Feature{allGCN, sinceGFX7, sinceGFX8, sinceGFX9, allRDNA, sinceRDNA3, {
		Dot5, ShaderCycles, VMEMWritesInOrder, GDS, GWS, DefaultComponentZero,
	}}
	rdna4 = [][]Feature{allGCN, sinceGFX7, sinceGFX8, sinceGFX9, allRDNA, sinceRDNA3, {
		GFX12Insts, DPPSrc1SGPR, SALUFloat, PseudoScalarTrans, IEEEMinimumMaximum, Minimum3F16, Minimum3F32, Dot11,
		FP8Conversion, ExtraVGPRs, ArchitectedSGPRs, ShaderCyclesHiLo, ScalarDwordx3Loads, RestrictedSOffset,
		AtomicPkAddF16, AtomicPkAddBF16Buffer, AtomicPkAddBF16Global, AtomicPkAdd16DS, AtomicPkAdd16Flat,
		AgentScopeRemoteAtomics, BVHDual, DefaultComponentBroadcast, WaitsBeforeSystemStores,
	}}
)

var processors = [...]Processor{
	{Name: "r600", Mach: 0x01, Gen: R600Gen, r600WaveSize: 64, with: []Feature{R600ALUInst, VertexCache}},
	{Name: "r630", Mach: 0x02, Gen: R600Gen, r600WaveSize: 32, with: []Feature{R600ALUInst, VertexCache}},
	{Name: "rs880", Mach: 0x03, Gen: R600Gen, r600WaveSize: 16, with: []Feature{R600ALUInst}},
	{Name: "rv670", Mach: 0x04, Gen: R600Gen, r600WaveSize: 64, with: []Feature{R600ALUInst, VertexCache}},
	{Name: "rv710", Mach: 0x05, Gen: R700, r600WaveSize: 32, with: []Feature{VertexCache, Fetch16}},
	{Name: "rv730", Mach: 0x06, Gen: R700, r600WaveSize: 32, with: []Feature{VertexCache, Fetch16}},
	{Name: "rv770", Mach: 0x07, Gen: R700, r600WaveSize: 64, with: []Feature{VertexCache, Fetch16}},
	{Name: "cedar", Mach: 0x08, Gen: Evergreen, r600WaveSize: 32, with: []Feature{VertexCache, CFALUBug, Fetch16}},
	{Name: "cypress", Mach: 0x09, Gen: Evergreen, r600WaveSize: 64, with: []Feature{VertexCache, Fetch16, FMA}},
	{Name: "juniper", Mach: 0x0a, Gen: Evergreen, r600WaveSize: 64, with: []Feature{VertexCache, Fetch16}},
	{Name: "redwood", Mach: 0x0b, Gen: Evergreen, r600WaveSize: 64, with: []Feature{VertexCache, CFALUBug, Fetch16}},
	{Name: "sumo", Mach: 0x0c, Gen: Evergreen, r600WaveSize: 64, with: []Feature{CFALUBug, Fetch16}},
	{Name: "barts", Mach: 0x0d, Gen: NorthernIslands, r600WaveSize: 64, with: []Feature{VertexCache, CFALUBug, Fetch16}},
	{Name: "caicos", Mach: 0x0e, Gen: NorthernIslands, r600WaveSize: 64, with: []Feature{CFALUBug, Fetch16}},
	{Name: "cayman", Mach: 0x0f, Gen: NorthernIslands, r600WaveSize: 64, with: []Feature{CaymanISA, Fetch16, FMA}},
	{Name: "turks", Mach: 0x10, Gen: NorthernIslands, r600WaveSize: 64, with: []Feature{VertexCache, CFALUBug, Fetch16}},

	{Name: "gfx600", Aliases: []string{"tahiti", "generic"}, Mach: 0x20, Gen: GFX6, family: gfx6,
		with: []Feature{HalfRate64, FastFMA32}},
	{Name: "gfx601", Aliases: []string{"pitcairn", "verde"}, Mach: 0x21, Gen: GFX6, Stepping: 1, family: gfx6},
	{Name: "gfx602", Aliases: []string{"hainan", "oland"}, Mach: 0x3a, Gen: GFX6, Stepping: 2, family: gfx6},

	{Name: "gfx700", Aliases: []string{"kaveri", "generic-hsa"}, Mach: 0x22, Gen: GFX7, family: gfx7},
	{Name: "gfx701", Aliases: []string{"hawaii"}, Mach: 0x23, Gen: GFX7, Stepping: 1, family: gfx7,
		with: []Feature{HalfRate64, FastFMA32}},
	{Name: "gfx702", Mach: 0x24, Gen: GFX7, Stepping: 2, family: gfx7, with: []Feature{FastFMA32, LDSBanks16}},
	{Name: "gfx703", Aliases: []string{"kabini", "mullins"}, Mach: 0x25, Gen: GFX7, Stepping: 3, family: gfx7,
		with: []Feature{LDSBanks16}},
	{Name: "gfx704", Aliases: []string{"bonaire"}, Mach: 0x26, Gen: GFX7, Stepping: 4, family: gfx7},
	{Name: "gfx705", Mach: 0x3b, Gen: GFX7, Stepping: 5, family: gfx7, with: []Feature{LDSBanks16}},

	{Name: "gfx801", Aliases: []string{"carrizo"}, Mach: 0x28, Gen: GFX8, Stepping: 1, family: gfx8,
		with: []Feature{HalfRate64, FastFMA32, UnpackedD16VMEM, XNACKSupport}},
	{Name: "gfx802", Aliases: []string{"iceland", "tonga"}, Mach: 0x29, Gen: GFX8, Stepping: 2, family: gfx8,
		with: []Feature{UnpackedD16VMEM, SGPRInitBug}},
	{Name: "gfx803", Aliases: []string{"fiji", "polaris10", "polaris11"}, Mach: 0x2a, Gen: GFX8, Stepping: 3, family: gfx8,
		with: []Feature{UnpackedD16VMEM}},
	{Name: "gfx805", Aliases: []string{"tongapro"}, Mach: 0x3c, Gen: GFX8, Stepping: 5, family: gfx8,
		with: []Feature{UnpackedD16VMEM, SGPRInitBug}},
	{Name: "gfx810", Aliases: []string{"stoney"}, Mach: 0x2b, Gen: GFX8, Minor: 1, family: gfx8, with: []Feature{
		LDSBanks16, XNACKSupport, ImageGather4D16Bug, ImageStoreD16Bug,
	}},

	{Name: "gfx900", Mach: 0x2c, Gen: GFX9, family: gfx9, with: []Feature{MadMix}},
	{Name: "gfx902", Mach: 0x2d, Gen: GFX9, Stepping: 2, family: gfx9, with: []Feature{MadMix}},
	{Name: "gfx904", Mach: 0x2e, Gen: GFX9, Stepping: 4, family: gfx9, with: []Feature{FMAMix}},
	{Name: "gfx906", Mach: 0x2f, Gen: GFX9, Stepping: 6, family: gfx9, with: []Feature{
		HalfRate64, FMAMix, DLInsts, Dot1, Dot2, Dot7, Dot10, SRAMECCSupport,
	}},
	{Name: "gfx909", Mach: 0x31, Gen: GFX9, Stepping: 9, family: gfx9, with: []Feature{MadMix}},
	{Name: "gfx90c", Mach: 0x32, Gen: GFX9, Stepping: 12, family: gfx9, with: []Feature{MadMix}},
	{Name: "gfx9-generic", Mach: 0x51, Gen: GFX9, family: gfx9, with: []Feature{RequiresCOV6}},

	{Name: "gfx908", Mach: 0x30, Gen: GFX9, Stepping: 8, family: cdna1},

	{Name: "gfx90a", Mach: 0x3f, Gen: GFX9, Stepping: 10, family: cdna2},

	{Name: "gfx942", Mach: 0x4c, Gen: GFX9, Minor: 4, Stepping: 2, family: cdna3,
		with: []Feature{FP8Insts, XF32Insts, FP8Conversion, CvtFP8VOP1Bug}},
	{Name: "gfx950", Mach: 0x4f, Gen: GFX9, Minor: 5, family: cdna3, with: []Feature{
		GFX950Insts, Minimum3F32, Minimum3PkF16, BitOp3, AshrPk, PRNG, Dot12, Dot13, FP8Insts, CvtPkF16F32,
		BF16Conversion, FP8Conversion, FP8CvtScale, BF8CvtScale, FP4CvtScale, FP6CvtScale, F16ToFP6CvtScale,
		F32ToF16CvtSR, Permlane16Swap, Permlane32Swap, AtomicPkAddBF16Buffer,
	}},
	{Name: "gfx9-4-generic", Mach: 0x5f, Gen: GFX9, Minor: 4, family: cdna3, with: []Feature{RequiresCOV6}},

	{Name: "gfx1010", Mach: 0x33, Gen: GFX10, Minor: 1, family: rdna1},
	{Name: "gfx1011", Mach: 0x34, Gen: GFX10, Minor: 1, Stepping: 1, family: rdna1,
		with: []Feature{Dot1, Dot2, Dot5, Dot6, Dot7, Dot10}},
	{Name: "gfx1012", Mach: 0x35, Gen: GFX10, Minor: 1, Stepping: 2, family: rdna1,
		with: []Feature{Dot1, Dot2, Dot5, Dot6, Dot7, Dot10}},
	{Name: "gfx1013", Mach: 0x42, Gen: GFX10, Minor: 1, Stepping: 3, family: rdna1, with: []Feature{GFX10AEncoding}},
	{Name: "gfx10-1-generic", Mach: 0x52, Gen: GFX10, Minor: 1, family: rdna1, with: []Feature{RequiresCOV6}},

	{Name: "gfx1030", Mach: 0x36, Gen: GFX10, Minor: 3, family: rdna2},
	{Name: "gfx1031", Mach: 0x37, Gen: GFX10, Minor: 3, Stepping: 1, family: rdna2},
	{Name: "gfx1032", Mach: 0x38, Gen: GFX10, Minor: 3, Stepping: 2, family: rdna2},
	{Name: "gfx1033", Mach: 0x39, Gen: GFX10, Minor: 3, Stepping: 3, family: rdna2},
	{Name: "gfx1034", Mach: 0x3e, Gen: GFX10, Minor: 3, Stepping: 4, family: rdna2},
	{Name: "gfx1035", Mach: 0x3d, Gen: GFX10, Minor: 3, Stepping: 5, family: rdna2},
	{Name: "gfx1036", Mach: 0x45, Gen: GFX10, Minor: 3, Stepping: 6, family: rdna2},
	{Name: "gfx10-3-generic", Mach: 0x53, Gen: GFX10, Minor: 3, family: rdna2, with: []Feature{RequiresCOV6}},

	{Name: "gfx1100", Mach: 0x41, Gen: GFX11, family: rdna3, with: []Feature{
		ExtraVGPRs, UserSGPRInit16Bug, VALUTransUseHazard, MadIntraFwdBug, MSAALoadDstSelBug, PrivTrap2NopBug,
	}},
	{Name: "gfx1101", Mach: 0x46, Gen: GFX11, Stepping: 1, family: rdna3, with: []Feature{
		ExtraVGPRs, VALUTransUseHazard, MadIntraFwdBug, MSAALoadDstSelBug, PrivTrap2NopBug,
	}},
	{Name: "gfx1102", Mach: 0x47, Gen: GFX11, Stepping: 2, family: rdna3, with: []Feature{
		UserSGPRInit16Bug, VALUTransUseHazard, MadIntraFwdBug, MSAALoadDstSelBug, PrivTrap2NopBug,
	}},
	{Name: "gfx1103", Mach: 0x44, Gen: GFX11, Stepping: 3, family: rdna3, with: []Feature{
		VALUTransUseHazard, MadIntraFwdBug, MSAALoadDstSelBug, PrivTrap2NopBug,
	}},
	{Name: "gfx1150", Mach: 0x43, Gen: GFX11, Minor: 5, family: rdna3, with: []Feature{
		DPPSrc1SGPR, SALUFloat, PointSampleAccel, RequiredExportPriority, GFX115Insts,
	}},
	{Name: "gfx1151", Mach: 0x4a, Gen: GFX11, Minor: 5, Stepping: 1, family: rdna3, with: []Feature{
		DPPSrc1SGPR, SALUFloat, ExtraVGPRs, PointSampleAccel, RequiredExportPriority, GFX115Insts,
	}},
	{Name: "gfx1152", Mach: 0x55, Gen: GFX11, Minor: 5, Stepping: 2, family: rdna3, with: []Feature{
		DPPSrc1SGPR, SALUFloat, PointSampleAccel, RequiredExportPriority, GFX115Insts,
	}},
	{Name: "gfx1153", Mach: 0x58, Gen: GFX11, Minor: 5, Stepping: 3, family: rdna3,
		with: []Feature{DPPSrc1SGPR, SALUFloat, RequiredExportPriority, GFX115Insts}},
	{Name: "gfx11-generic", Mach: 0x54, Gen: GFX11, Stepping: 3, family: rdna3, with: []Feature{
		UserSGPRInit16Bug, VALUTransUseHazard, MadIntraFwdBug, MSAALoadDstSelBug, PrivTrap2NopBug,
		RequiredExportPriority, RequiresCOV6,
	}},

	{Name: "gfx1200", Mach: 0x48, Gen: GFX12, family: rdna4},
	{Name: "gfx1201", Mach: 0x4e, Gen: GFX12, Stepping: 1, family: rdna4},
	{Name: "gfx12-generic", Mach: 0x59, Gen: GFX12, family: rdna4, with: []Feature{RequiresCOV6}},
}
