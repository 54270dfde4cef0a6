package isa

// The layouts, each named after the first family that has it.

// Scalar operations.
var (
	sop1 = Layout{
		Size: 4, Mask: 0xff800000, Match: 0xbe800000, Op: Bits{8, 8},
		Slots: [NumSlots]Bits{Dst0: {16, 7}, Src0: {0, 8}},
	}
	sopc = Layout{
		Size: 4, Mask: 0xff800000, Match: 0xbf000000, Op: Bits{16, 7},
		Slots: [NumSlots]Bits{Src0: {0, 8}, Src1: {8, 8}},
	}
	sopp = Layout{
		Size: 4, Mask: 0xff800000, Match: 0xbf800000, Op: Bits{16, 7}, Imm: Bits{0, 16},
	}
	sopk = Layout{
		Size: 4, Mask: 0xf0000000, Match: 0xb0000000, Op: Bits{23, 5}, Imm: Bits{0, 16},
		Slots: [NumSlots]Bits{Dst0: {16, 7}, Src0: {16, 7}},
	}
	sop2 = Layout{
		Size: 4, Mask: 0xc0000000, Match: 0x80000000, Op: Bits{23, 7},
		Slots: [NumSlots]Bits{Dst0: {16, 7}, Src0: {0, 8}, Src1: {8, 8}},
	}
	smem6 = Layout{
		Size: 4, Mask: 0xf8000000, Match: 0xc0000000, Op: Bits{22, 5}, Imm: Bits{0, 8},
		Slots: [NumSlots]Bits{Dst0: {15, 7}, Src0: {9, 6}, Src1: {0, 8}},
	}
	smem8 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xc0000000, Op: Bits{18, 8}, Imm: Bits{32, 20},
		Slots: [NumSlots]Bits{Dst0: {6, 7}, Src0: {0, 6}, Src1: {32, 7}, Src2: {6, 7}},
		Flags: []FlagBit{{GLC, 16}},
	}
	smem9 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xc0000000, Op: Bits{18, 8}, Imm: Bits{32, 21},
		Slots: [NumSlots]Bits{Dst0: {6, 7}, Src0: {0, 6}, Src1: {57, 7}, Src2: {6, 7}},
		Flags: []FlagBit{{GLC, 16}},
	}
	smem10 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf4000000, Op: Bits{18, 8}, Imm: Bits{32, 21},
		Slots: [NumSlots]Bits{Dst0: {6, 7}, Src0: {0, 6}, Src1: {57, 7}, Src2: {6, 7}},
		Flags: []FlagBit{{GLC, 16}, {DLC, 14}},
	}
	smem11 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf4000000, Op: Bits{18, 8}, Imm: Bits{32, 21},
		Slots: [NumSlots]Bits{Dst0: {6, 7}, Src0: {0, 6}, Src1: {57, 7}, Src2: {6, 7}},
		Flags: []FlagBit{{GLC, 14}, {DLC, 13}},
	}
	smem12 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf4000000, Op: Bits{13, 6}, Imm: Bits{32, 24},
		Slots:  [NumSlots]Bits{Dst0: {6, 7}, Src0: {0, 6}, Src1: {57, 7}, Src2: {6, 7}},
		Fields: []FieldBits{{TH, Bits{23, 2}}, {Scope, Bits{21, 2}}},
	}
)

// Vector operations.
var (
	vop1 = Layout{
		Size: 4, Mask: 0xfe000000, Match: 0x7e000000, Op: Bits{9, 8},
		Slots: [NumSlots]Bits{Dst0: {17, 8}, Src0: {0, 9}},
	}
	vopc = Layout{
		Size: 4, Mask: 0xfe000000, Match: 0x7c000000, Op: Bits{17, 8},
		Slots: [NumSlots]Bits{Src0: {0, 9}, Src1: {9, 8}},
	}
	vop2 = Layout{
		Size: 4, Mask: 0x80000000, Match: 0x00000000, Op: Bits{25, 6},
		Slots: [NumSlots]Bits{Dst0: {17, 8}, Src0: {0, 9}, Src1: {9, 8}},
	}
	vop3g6 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xd0000000, Op: Bits{17, 9},
		Slots: [NumSlots]Bits{Dst0: {0, 8}, Dst1: {8, 7}, Src0: {32, 9}, Src1: {41, 9}, Src2: {50, 9}},
		Flags: []FlagBit{{Clamp, 11}},
	}
	vop3g8 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xd0000000, Op: Bits{16, 10},
		Slots: [NumSlots]Bits{Dst0: {0, 8}, Dst1: {8, 7}, Src0: {32, 9}, Src1: {41, 9}, Src2: {50, 9}},
		Flags: []FlagBit{{Clamp, 15}},
	}
	vop3g10 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xd4000000, Op: Bits{16, 10},
		Slots: [NumSlots]Bits{Dst0: {0, 8}, Dst1: {8, 7}, Src0: {32, 9}, Src1: {41, 9}, Src2: {50, 9}},
		Flags: []FlagBit{{Clamp, 15}},
	}
	vop3p9 = Layout{
		Size: 8, Mask: 0xff800000, Match: 0xd3800000, Op: Bits{16, 7}, Acc: Bits{15, 1},
		Slots: [NumSlots]Bits{Dst0: {0, 8}, Src0: {32, 9}, Src1: {41, 9}, Src2: {50, 9}},
		Flags: []FlagBit{{Clamp, 15}},
	}
	vop3p10 = Layout{
		Size: 8, Mask: 0xff000000, Match: 0xcc000000, Op: Bits{16, 7},
		Slots: [NumSlots]Bits{Dst0: {0, 8}, Src0: {32, 9}, Src1: {41, 9}, Src2: {50, 9}},
		Flags: []FlagBit{{Clamp, 15}},
	}
	vopd = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xc8000000, Op: Bits{22, 4}, OpHi: Bits{17, 5},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Dst1: {49, 7}, Src0: {0, 9}, Src1: {9, 8}, Src2: {32, 9}, Src3: {41, 8}},
	}
)

// Interpolation and exports.
var (
	vintrp6 = Layout{
		Size: 4, Mask: 0xfc000000, Match: 0xc8000000, Op: Bits{16, 2},
		Slots:  [NumSlots]Bits{Dst0: {18, 8}, Src0: {0, 8}},
		Fields: []FieldBits{{Attr, Bits{10, 6}}, {AttrChan, Bits{8, 2}}},
	}
	vintrp8 = Layout{
		Size: 4, Mask: 0xfc000000, Match: 0xd4000000, Op: Bits{16, 2},
		Slots:  [NumSlots]Bits{Dst0: {18, 8}, Src0: {0, 8}},
		Fields: []FieldBits{{Attr, Bits{10, 6}}, {AttrChan, Bits{8, 2}}},
	}
	vinterp = Layout{
		Size: 8, Mask: 0xff000000, Match: 0xcd000000, Op: Bits{16, 7},
		Slots:  [NumSlots]Bits{Dst0: {0, 8}, Src0: {32, 9}, Src1: {41, 9}, Src2: {50, 9}},
		Flags:  []FlagBit{{Clamp, 15}},
		Fields: []FieldBits{{WaitExp, Bits{8, 3}}},
	}
	ldsdir11 = Layout{
		Size: 4, Mask: 0xff000000, Match: 0xce000000, Op: Bits{20, 2},
		Slots:  [NumSlots]Bits{Dst0: {0, 8}},
		Fields: []FieldBits{{Attr, Bits{10, 6}}, {AttrChan, Bits{8, 2}}, {WaitVDst, Bits{16, 4}}},
	}
	ldsdir12 = Layout{
		Size: 4, Mask: 0xff000000, Match: 0xce000000, Op: Bits{20, 2},
		Slots:  [NumSlots]Bits{Dst0: {0, 8}},
		Fields: []FieldBits{{Attr, Bits{10, 6}}, {AttrChan, Bits{8, 2}}, {WaitVDst, Bits{16, 4}}, {WaitVMVSrc, Bits{23, 1}}},
	}
	exp6 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf8000000, Imm: Bits{4, 6},
		Slots: [NumSlots]Bits{Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 8}, Src3: {56, 8}},
		Flags: []FlagBit{{Compr, 10}, {Done, 11}, {ValidMask, 12}},
	}
	exp8 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xc4000000, Imm: Bits{4, 6},
		Slots: [NumSlots]Bits{Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 8}, Src3: {56, 8}},
		Flags: []FlagBit{{Compr, 10}, {Done, 11}, {ValidMask, 12}},
	}
	exp11 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf8000000, Imm: Bits{4, 6},
		Slots: [NumSlots]Bits{Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 8}, Src3: {56, 8}},
		Flags: []FlagBit{{Done, 11}, {RowEn, 13}},
	}
)

// LDS and flat memory.
var (
	ds6 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xd8000000, Op: Bits{18, 8}, Imm: Bits{0, 16},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 8}},
		Flags: []FlagBit{{GDS, 17}},
	}
	ds8 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xd8000000, Op: Bits{17, 8}, Imm: Bits{0, 16},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 8}},
		Flags: []FlagBit{{GDS, 16}},
	}
	ds90a = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xd8000000, Op: Bits{17, 8}, Imm: Bits{0, 16}, Acc: Bits{25, 1},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 8}},
		Flags: []FlagBit{{GDS, 16}},
	}
	flat7 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xdc000000, Op: Bits{18, 7},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}},
	}
	flat9 = Layout{
		Size: 8, Mask: 0xfc00c000, Match: 0xdc000000, Op: Bits{18, 7}, Imm: Bits{0, 13},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}},
	}
	global9 = Layout{
		Size: 8, Mask: 0xfc00c000, Match: 0xdc008000, Op: Bits{18, 7}, Imm: Bits{0, 13},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}, {LDS, 13}},
	}
	scratch9 = Layout{
		Size: 8, Mask: 0xfc00c000, Match: 0xdc004000, Op: Bits{18, 7}, Imm: Bits{0, 13},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}, {LDS, 13}},
	}
	flat90a = Layout{
		Size: 8, Mask: 0xfc00c000, Match: 0xdc000000, Op: Bits{18, 7}, Imm: Bits{0, 13}, Acc: Bits{55, 1},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}, {SC1, 25}},
	}
	global90a = Layout{
		Size: 8, Mask: 0xfc00c000, Match: 0xdc008000, Op: Bits{18, 7}, Imm: Bits{0, 13}, Acc: Bits{55, 1},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}, {SC1, 25}, {LDS, 13}},
	}
	scratch90a = Layout{
		Size: 8, Mask: 0xfc00c000, Match: 0xdc004000, Op: Bits{18, 7}, Imm: Bits{0, 13}, Acc: Bits{55, 1},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}, {SC1, 25}, {LDS, 13}},
	}
	scratch942 = Layout{
		Size: 8, Mask: 0xfc00c000, Match: 0xdc004000, Op: Bits{18, 7}, Imm: Bits{0, 13}, Acc: Bits{55, 1}, SVE: Bits{13, 1},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}, {SC1, 25}},
	}
	flat10 = Layout{
		Size: 8, Mask: 0xfc00c000, Match: 0xdc000000, Op: Bits{18, 7}, Imm: Bits{0, 12},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}, {DLC, 12}},
	}
	global10 = Layout{
		Size: 8, Mask: 0xfc00c000, Match: 0xdc008000, Op: Bits{18, 7}, Imm: Bits{0, 12},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}, {DLC, 12}, {LDS, 13}},
	}
	scratch10 = Layout{
		Size: 8, Mask: 0xfc00c000, Match: 0xdc004000, Op: Bits{18, 7}, Imm: Bits{0, 12},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 16}, {SLC, 17}, {DLC, 12}, {LDS, 13}},
	}
	flat11 = Layout{
		Size: 8, Mask: 0xfc030000, Match: 0xdc000000, Op: Bits{18, 7}, Imm: Bits{0, 13},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 14}, {SLC, 15}, {DLC, 13}},
	}
	global11 = Layout{
		Size: 8, Mask: 0xfc030000, Match: 0xdc020000, Op: Bits{18, 7}, Imm: Bits{0, 13},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 14}, {SLC, 15}, {DLC, 13}},
	}
	scratch11 = Layout{
		Size: 8, Mask: 0xfc030000, Match: 0xdc010000, Op: Bits{18, 7}, Imm: Bits{0, 13}, SVE: Bits{55, 1},
		Slots: [NumSlots]Bits{Dst0: {56, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 7}},
		Flags: []FlagBit{{GLC, 14}, {SLC, 15}, {DLC, 13}},
	}
	flat12 = Layout{
		Size: 12, Mask: 0xff000000, Match: 0xec000000, Op: Bits{14, 8}, Imm: Bits{72, 24},
		Slots:  [NumSlots]Bits{Dst0: {32, 8}, Src0: {64, 8}, Src1: {55, 8}, Src2: {0, 7}},
		Fields: []FieldBits{{TH, Bits{52, 3}}, {Scope, Bits{50, 2}}},
	}
	global12 = Layout{
		Size: 12, Mask: 0xff000000, Match: 0xee000000, Op: Bits{14, 8}, Imm: Bits{72, 24},
		Slots:  [NumSlots]Bits{Dst0: {32, 8}, Src0: {64, 8}, Src1: {55, 8}, Src2: {0, 7}},
		Fields: []FieldBits{{TH, Bits{52, 3}}, {Scope, Bits{50, 2}}},
	}
	scratch12 = Layout{
		Size: 12, Mask: 0xff000000, Match: 0xed000000, Op: Bits{14, 8}, Imm: Bits{72, 24}, SVE: Bits{49, 1},
		Slots:  [NumSlots]Bits{Dst0: {32, 8}, Src0: {64, 8}, Src1: {55, 8}, Src2: {0, 7}},
		Fields: []FieldBits{{TH, Bits{52, 3}}, {Scope, Bits{50, 2}}},
	}
)

// Buffers.
var (
	mubuf6 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xe0000000, Op: Bits{18, 7}, Imm: Bits{0, 12},
		Slots: [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {56, 8}},
		Flags: []FlagBit{{Offen, 12}, {Idxen, 13}, {GLC, 14}, {Addr64, 15}, {LDS, 16}, {SLC, 54}, {TFE, 55}},
	}
	mubuf8 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xe0000000, Op: Bits{18, 7}, Imm: Bits{0, 12},
		Slots: [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {56, 8}},
		Flags: []FlagBit{{Offen, 12}, {Idxen, 13}, {GLC, 14}, {LDS, 16}, {SLC, 17}, {TFE, 55}},
	}
	mubuf90a = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xe0000000, Op: Bits{18, 7}, Imm: Bits{0, 12}, Acc: Bits{55, 1},
		Slots: [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {56, 8}},
		Flags: []FlagBit{{Offen, 12}, {Idxen, 13}, {GLC, 14}, {SC1, 15}, {LDS, 16}, {SLC, 17}},
	}
	mubuf10 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xe0000000, Op: Bits{18, 8}, Imm: Bits{0, 12},
		Slots: [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {56, 8}},
		Flags: []FlagBit{{Offen, 12}, {Idxen, 13}, {GLC, 14}, {DLC, 15}, {LDS, 16}, {SLC, 54}, {TFE, 55}},
	}
	mubuf11 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xe0000000, Op: Bits{18, 8}, Imm: Bits{0, 12},
		Slots: [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {56, 8}},
		Flags: []FlagBit{{SLC, 12}, {DLC, 13}, {GLC, 14}, {TFE, 53}, {Offen, 54}, {Idxen, 55}},
	}
	mubuf12 = Layout{
		Size: 12, Mask: 0xfc000000, Match: 0xc4000000, Op: Bits{14, 8}, Imm: Bits{72, 24},
		Slots:  [NumSlots]Bits{Dst0: {32, 8}, Src0: {64, 8}, Src1: {32, 8}, Src2: {41, 9}, Src3: {0, 7}},
		Flags:  []FlagBit{{TFE, 22}, {Offen, 62}, {Idxen, 63}},
		Fields: []FieldBits{{TH, Bits{52, 3}}, {Scope, Bits{50, 2}}},
	}
	mtbuf6 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xe8000000, Op: Bits{16, 3}, Imm: Bits{0, 12},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {56, 8}},
		Flags:  []FlagBit{{Offen, 12}, {Idxen, 13}, {GLC, 14}, {Addr64, 15}, {SLC, 54}, {TFE, 55}},
		Fields: []FieldBits{{BufferFormat, Bits{19, 7}}},
	}
	mtbuf8 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xe8000000, Op: Bits{15, 4}, Imm: Bits{0, 12},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {56, 8}},
		Flags:  []FlagBit{{Offen, 12}, {Idxen, 13}, {GLC, 14}, {SLC, 54}, {TFE, 55}},
		Fields: []FieldBits{{BufferFormat, Bits{19, 7}}},
	}
	mtbuf90a = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xe8000000, Op: Bits{15, 4}, Imm: Bits{0, 12}, Acc: Bits{55, 1},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {56, 8}},
		Flags:  []FlagBit{{Offen, 12}, {Idxen, 13}, {GLC, 14}, {SC1, 53}, {SLC, 54}},
		Fields: []FieldBits{{BufferFormat, Bits{19, 7}}},
	}
	mtbuf10 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xe8000000, Op: Bits{16, 3}, OpHi: Bits{53, 1}, Imm: Bits{0, 12},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {56, 8}},
		Flags:  []FlagBit{{Offen, 12}, {Idxen, 13}, {GLC, 14}, {DLC, 15}, {SLC, 54}, {TFE, 55}},
		Fields: []FieldBits{{BufferFormat, Bits{19, 7}}},
	}
	mtbuf11 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xe8000000, Op: Bits{15, 4}, Imm: Bits{0, 12},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {56, 8}},
		Flags:  []FlagBit{{SLC, 12}, {DLC, 13}, {GLC, 14}, {TFE, 53}, {Offen, 54}, {Idxen, 55}},
		Fields: []FieldBits{{BufferFormat, Bits{19, 7}}},
	}
	mtbuf12 = Layout{
		Size: 12, Mask: 0xfc3c0000, Match: 0xc4200000, Op: Bits{14, 4}, Imm: Bits{72, 24},
		Slots:  [NumSlots]Bits{Dst0: {32, 8}, Src0: {64, 8}, Src1: {32, 8}, Src2: {41, 9}, Src3: {0, 7}},
		Flags:  []FlagBit{{TFE, 22}, {Offen, 62}, {Idxen, 63}},
		Fields: []FieldBits{{TH, Bits{52, 3}}, {Scope, Bits{50, 2}}, {BufferFormat, Bits{55, 7}}},
	}
)

// Images.
var (
	mimg6 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf0000000, Op: Bits{18, 7},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {53, 5}},
		Flags:  []FlagBit{{Unorm, 12}, {GLC, 13}, {LWE, 17}, {SLC, 25}, {DA, 14}, {R128, 15}, {TFE, 16}},
		Fields: []FieldBits{{DMask, Bits{8, 4}}},
	}
	mimg8 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf0000000, Op: Bits{18, 7},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {53, 5}},
		Flags:  []FlagBit{{Unorm, 12}, {GLC, 13}, {LWE, 17}, {SLC, 25}, {DA, 14}, {R128, 15}, {TFE, 16}, {D16, 63}},
		Fields: []FieldBits{{DMask, Bits{8, 4}}},
	}
	mimg9 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf0000000, Op: Bits{18, 7},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {53, 5}},
		Flags:  []FlagBit{{Unorm, 12}, {GLC, 13}, {LWE, 17}, {SLC, 25}, {DA, 14}, {A16, 15}, {TFE, 16}, {D16, 63}},
		Fields: []FieldBits{{DMask, Bits{8, 4}}},
	}
	mimg90a = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf0000000, Op: Bits{18, 7}, Acc: Bits{16, 1},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {53, 5}},
		Flags:  []FlagBit{{Unorm, 12}, {GLC, 13}, {LWE, 17}, {SLC, 25}, {SC1, 7}, {DA, 14}, {A16, 15}, {D16, 63}},
		Fields: []FieldBits{{DMask, Bits{8, 4}}},
	}
	mimg10 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf0000000, Op: Bits{18, 7}, OpHi: Bits{0, 1},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {53, 5}},
		Flags:  []FlagBit{{Unorm, 12}, {GLC, 13}, {LWE, 17}, {SLC, 25}, {DLC, 7}, {R128, 15}, {TFE, 16}, {A16, 62}, {D16, 63}},
		Fields: []FieldBits{{DMask, Bits{8, 4}}, {Dim, Bits{3, 3}}},
	}
	mimg11 = Layout{
		Size: 8, Mask: 0xfc000000, Match: 0xf0000000, Op: Bits{18, 8},
		Slots:  [NumSlots]Bits{Dst0: {40, 8}, Src0: {32, 8}, Src1: {40, 8}, Src2: {48, 5}, Src3: {58, 5}},
		Flags:  []FlagBit{{Unorm, 7}, {SLC, 12}, {DLC, 13}, {GLC, 14}, {R128, 15}, {A16, 16}, {D16, 17}, {TFE, 53}, {LWE, 54}},
		Fields: []FieldBits{{DMask, Bits{8, 4}}, {Dim, Bits{2, 3}}},
	}
	vimage = Layout{
		Size: 12, Mask: 0xfc000000, Match: 0xd0000000, Op: Bits{14, 8},
		Slots:  [NumSlots]Bits{Dst0: {32, 8}, Src0: {64, 8}, Src1: {32, 8}, Src2: {41, 9}},
		Flags:  []FlagBit{{R128, 4}, {D16, 5}, {A16, 6}, {TFE, 55}},
		Fields: []FieldBits{{DMask, Bits{22, 4}}, {Dim, Bits{0, 3}}, {TH, Bits{52, 3}}, {Scope, Bits{50, 2}}},
	}
	vsample = Layout{
		Size: 12, Mask: 0xfc000000, Match: 0xe4000000, Op: Bits{14, 8},
		Slots:  [NumSlots]Bits{Dst0: {32, 8}, Src0: {64, 8}, Src1: {32, 8}, Src2: {41, 9}, Src3: {55, 9}},
		Flags:  []FlagBit{{TFE, 3}, {R128, 4}, {D16, 5}, {A16, 6}, {Unorm, 13}, {LWE, 40}},
		Fields: []FieldBits{{DMask, Bits{22, 4}}, {Dim, Bits{0, 3}}, {TH, Bits{52, 3}}, {Scope, Bits{50, 2}}},
	}
)
