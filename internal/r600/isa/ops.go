package isa

// The ALU operations. The zero Op marks an empty slot.
const (
	_ Op = iota
	Add
	Mul
	MulIEEE
	Max
	Min
	MaxDX10
	MinDX10
	SetE
	SetGT
	SetGE
	SetNE
	SetEDX10
	SetGTDX10
	SetGEDX10
	SetNEDX10
	Fract
	Trunc
	Ceil
	RndNE
	Floor
	AShr
	LShr
	LShl
	Mov
	Nop
	PredSetE
	PredSetGT
	PredSetGE
	PredSetNE
	PredSetEInt
	PredSetGTInt
	PredSetGEInt
	PredSetNEInt
	PredSetGTUint
	PredSetGEUint
	KillE
	KillGT
	KillGE
	KillNE
	KillEInt
	KillGTInt
	KillGEInt
	KillNEInt
	And
	Or
	Xor
	Not
	AddInt
	SubInt
	MaxInt
	MinInt
	MaxUint
	MinUint
	SetEInt
	SetGTInt
	SetGEInt
	SetNEInt
	SetGTUint
	SetGEUint
	FltToInt
	FltToUint
	IntToFlt
	UintToFlt
	BitReverse
	AddCarry
	SubBorrow
	GroupBarrier
	MulInt24
	MulHiInt24
	Exp
	LogClamped
	Log
	RecipClamped
	RecipFF
	Recip
	RecipSqrtClamped
	RecipSqrtFF
	RecipSqrt
	Sqrt
	Sin
	Cos
	MulLoInt
	MulHiInt
	MulLoUint
	MulHiUint
	RecipUint
	BitMask
	Flt32ToFlt16
	Flt16ToFlt32
	BitCount
	FirstHighUint
	FirstLow
	FirstHighInt
	MulHiUint24
	LanesBelowHi
	MulUint24
	LanesBelowLoPlusNext
	Dot4
	Dot4IEEE
	Cube
	Max4
	MovAInt
	InterpXY
	InterpZW
	InterpLoadP0
	ExtractUint
	ExtractInt
	BitInsert
	FMA
	MulAddInt24
	BitAlign
	ByteAlign
	MulAddUint24
	MulAdd
	MulAddIEEE
	CndE
	CndGT
	CndGE
	CndEInt
	CndGTInt
	CndGEInt
	MulLit
	LDSAdd
	LDSSub
	LDSRSub
	LDSInc
	LDSDec
	LDSMinInt
	LDSMaxInt
	LDSMinUint
	LDSMaxUint
	LDSAnd
	LDSOr
	LDSXor
	LDSMaskOr
	LDSWrite
	LDSCmpStore
	LDSByteWrite
	LDSShortWrite
	LDSAddRet
	LDSSubRet
	LDSRSubRet
	LDSIncRet
	LDSDecRet
	LDSMinIntRet
	LDSMaxIntRet
	LDSMinUintRet
	LDSMaxUintRet
	LDSAndRet
	LDSOrRet
	LDSXorRet
	LDSMaskOrRet
	LDSXchgRet
	LDSCmpXchgRet
	LDSRead
	LDSByteRead
	LDSUByteRead
	LDSShortRead
	LDSUShortRead
	NumOps
)

// The patterns in which operations have units.
const (
	anywhere placement = iota + 1
	shift
	toInt
	convert
	newAnywhere
	newVector
	caymanOnly
	transcendental
	multiply
	notCayman
	reduction
	newReduction
	vector
)

var placements = [...][numFamilies]Units{
	anywhere:       {AnyUnit, AnyUnit, AnyUnit, VectorUnit},
	shift:          {TransUnit, AnyUnit, AnyUnit, VectorUnit},
	toInt:          {TransUnit, TransUnit, VectorUnit, VectorUnit},
	convert:        {TransUnit, TransUnit, TransUnit, VectorUnit},
	newAnywhere:    {NoUnit, NoUnit, AnyUnit, VectorUnit},
	newVector:      {NoUnit, NoUnit, VectorUnit, VectorUnit},
	caymanOnly:     {NoUnit, NoUnit, NoUnit, VectorUnit},
	transcendental: {TransUnit, TransUnit, TransUnit, ThreeUnits},
	multiply:       {TransUnit, TransUnit, TransUnit, FourUnits},
	notCayman:      {TransUnit, TransUnit, TransUnit, NoUnit},
	reduction:      {Reduction, Reduction, Reduction, Reduction},
	newReduction:   {NoUnit, NoUnit, Reduction, Reduction},
	vector:         {VectorUnit, VectorUnit, VectorUnit, VectorUnit},
}

var infos = [NumOps]Info{
	Add:                  {"ADD", 2, Float, anywhere, 0x00, 0x00},
	Mul:                  {"MUL", 2, Float, anywhere, 0x01, 0x01},
	MulIEEE:              {"MUL_IEEE", 2, Float, anywhere, 0x02, 0x02},
	Max:                  {"MAX", 2, Float, anywhere, 0x03, 0x03},
	Min:                  {"MIN", 2, Float, anywhere, 0x04, 0x04},
	MaxDX10:              {"MAX_DX10", 2, Float, anywhere, 0x05, 0x05},
	MinDX10:              {"MIN_DX10", 2, Float, anywhere, 0x06, 0x06},
	SetE:                 {"SETE", 2, Float, anywhere, 0x08, 0x08},
	SetGT:                {"SETGT", 2, Float, anywhere, 0x09, 0x09},
	SetGE:                {"SETGE", 2, Float, anywhere, 0x0a, 0x0a},
	SetNE:                {"SETNE", 2, Float, anywhere, 0x0b, 0x0b},
	SetEDX10:             {"SETE_DX10", 2, FloatIn, anywhere, 0x0c, 0x0c},
	SetGTDX10:            {"SETGT_DX10", 2, FloatIn, anywhere, 0x0d, 0x0d},
	SetGEDX10:            {"SETGE_DX10", 2, FloatIn, anywhere, 0x0e, 0x0e},
	SetNEDX10:            {"SETNE_DX10", 2, FloatIn, anywhere, 0x0f, 0x0f},
	Fract:                {"FRACT", 1, Float, anywhere, 0x10, 0x10},
	Trunc:                {"TRUNC", 1, Float, anywhere, 0x11, 0x11},
	Ceil:                 {"CEIL", 1, Float, anywhere, 0x12, 0x12},
	RndNE:                {"RNDNE", 1, Float, anywhere, 0x13, 0x13},
	Floor:                {"FLOOR", 1, Float, anywhere, 0x14, 0x14},
	AShr:                 {"ASHR", 2, 0, shift, 0x70, 0x15},
	LShr:                 {"LSHR", 2, 0, shift, 0x71, 0x16},
	LShl:                 {"LSHL", 2, 0, shift, 0x72, 0x17},
	Mov:                  {"MOV", 1, Float, anywhere, 0x19, 0x19},
	Nop:                  {"NOP", 0, 0, anywhere, 0x1a, 0x1a},
	PredSetE:             {"PRED_SETE", 2, FloatIn | Predicate, anywhere, 0x20, 0x20},
	PredSetGT:            {"PRED_SETGT", 2, FloatIn | Predicate, anywhere, 0x21, 0x21},
	PredSetGE:            {"PRED_SETGE", 2, FloatIn | Predicate, anywhere, 0x22, 0x22},
	PredSetNE:            {"PRED_SETNE", 2, FloatIn | Predicate, anywhere, 0x23, 0x23},
	PredSetEInt:          {"PRED_SETE_INT", 2, Predicate, anywhere, 0x42, 0x42},
	PredSetGTInt:         {"PRED_SETGT_INT", 2, Predicate, anywhere, 0x43, 0x43},
	PredSetGEInt:         {"PRED_SETGE_INT", 2, Predicate, anywhere, 0x44, 0x44},
	PredSetNEInt:         {"PRED_SETNE_INT", 2, Predicate, anywhere, 0x45, 0x45},
	PredSetGTUint:        {"PRED_SETGT_UINT", 2, Predicate, anywhere, 0x1e, 0x1e},
	PredSetGEUint:        {"PRED_SETGE_UINT", 2, Predicate, anywhere, 0x1f, 0x1f},
	KillE:                {"KILLE", 2, FloatIn | Kill, anywhere, 0x2c, 0x2c},
	KillGT:               {"KILLGT", 2, FloatIn | Kill, anywhere, 0x2d, 0x2d},
	KillGE:               {"KILLGE", 2, FloatIn | Kill, anywhere, 0x2e, 0x2e},
	KillNE:               {"KILLNE", 2, FloatIn | Kill, anywhere, 0x2f, 0x2f},
	KillEInt:             {"KILLE_INT", 2, Kill, anywhere, 0x46, 0x46},
	KillGTInt:            {"KILLGT_INT", 2, Kill, anywhere, 0x47, 0x47},
	KillGEInt:            {"KILLGE_INT", 2, Kill, anywhere, 0x48, 0x48},
	KillNEInt:            {"KILLNE_INT", 2, Kill, anywhere, 0x49, 0x49},
	And:                  {"AND_INT", 2, 0, anywhere, 0x30, 0x30},
	Or:                   {"OR_INT", 2, 0, anywhere, 0x31, 0x31},
	Xor:                  {"XOR_INT", 2, 0, anywhere, 0x32, 0x32},
	Not:                  {"NOT_INT", 1, 0, anywhere, 0x33, 0x33},
	AddInt:               {"ADD_INT", 2, 0, anywhere, 0x34, 0x34},
	SubInt:               {"SUB_INT", 2, 0, anywhere, 0x35, 0x35},
	MaxInt:               {"MAX_INT", 2, 0, anywhere, 0x36, 0x36},
	MinInt:               {"MIN_INT", 2, 0, anywhere, 0x37, 0x37},
	MaxUint:              {"MAX_UINT", 2, 0, anywhere, 0x38, 0x38},
	MinUint:              {"MIN_UINT", 2, 0, anywhere, 0x39, 0x39},
	SetEInt:              {"SETE_INT", 2, 0, anywhere, 0x3a, 0x3a},
	SetGTInt:             {"SETGT_INT", 2, 0, anywhere, 0x3b, 0x3b},
	SetGEInt:             {"SETGE_INT", 2, 0, anywhere, 0x3c, 0x3c},
	SetNEInt:             {"SETNE_INT", 2, 0, anywhere, 0x3d, 0x3d},
	SetGTUint:            {"SETGT_UINT", 2, 0, anywhere, 0x3e, 0x3e},
	SetGEUint:            {"SETGE_UINT", 2, 0, anywhere, 0x3f, 0x3f},
	FltToInt:             {"FLT_TO_INT", 1, FloatIn, toInt, 0x6b, 0x50},
	FltToUint:            {"FLT_TO_UINT", 1, FloatIn, convert, 0x79, 0x9a},
	IntToFlt:             {"INT_TO_FLT", 1, FloatOut, convert, 0x6c, 0x9b},
	UintToFlt:            {"UINT_TO_FLT", 1, FloatOut, convert, 0x6d, 0x9c},
	BitReverse:           {"BFREV_INT", 1, 0, newAnywhere, 0, 0x51},
	AddCarry:             {"ADDC_UINT", 2, 0, newAnywhere, 0, 0x52},
	SubBorrow:            {"SUBB_UINT", 2, 0, newAnywhere, 0, 0x53},
	GroupBarrier:         {"GROUP_BARRIER", 0, 0, newAnywhere, 0, 0x54},
	MulInt24:             {"MUL_INT24", 2, 0, caymanOnly, 0, 0x5b},
	MulHiInt24:           {"MULHI_INT24", 2, 0, caymanOnly, 0, 0x5c},
	Exp:                  {"EXP_IEEE", 1, Float, transcendental, 0x61, 0x81},
	LogClamped:           {"LOG_CLAMPED", 1, Float, transcendental, 0x62, 0x82},
	Log:                  {"LOG_IEEE", 1, Float, transcendental, 0x63, 0x83},
	RecipClamped:         {"RECIP_CLAMPED", 1, Float, transcendental, 0x64, 0x84},
	RecipFF:              {"RECIP_FF", 1, Float, transcendental, 0x65, 0x85},
	Recip:                {"RECIP_IEEE", 1, Float, transcendental, 0x66, 0x86},
	RecipSqrtClamped:     {"RECIPSQRT_CLAMPED", 1, Float, transcendental, 0x67, 0x87},
	RecipSqrtFF:          {"RECIPSQRT_FF", 1, Float, transcendental, 0x68, 0x88},
	RecipSqrt:            {"RECIPSQRT_IEEE", 1, Float, transcendental, 0x69, 0x89},
	Sqrt:                 {"SQRT_IEEE", 1, Float, transcendental, 0x6a, 0x8a},
	Sin:                  {"SIN", 1, Float, transcendental, 0x6e, 0x8d},
	Cos:                  {"COS", 1, Float, transcendental, 0x6f, 0x8e},
	MulLoInt:             {"MULLO_INT", 2, 0, multiply, 0x73, 0x8f},
	MulHiInt:             {"MULHI_INT", 2, 0, multiply, 0x74, 0x90},
	MulLoUint:            {"MULLO_UINT", 2, 0, multiply, 0x75, 0x91},
	MulHiUint:            {"MULHI_UINT", 2, 0, multiply, 0x76, 0x92},
	RecipUint:            {"RECIP_UINT", 1, 0, notCayman, 0x78, 0x94},
	BitMask:              {"BFM_INT", 2, 0, newVector, 0, 0xa0},
	Flt32ToFlt16:         {"FLT32_TO_FLT16", 1, FloatIn, newVector, 0, 0xa2},
	Flt16ToFlt32:         {"FLT16_TO_FLT32", 1, FloatOut, newVector, 0, 0xa3},
	BitCount:             {"BCNT_INT", 1, 0, newVector, 0, 0xaa},
	FirstHighUint:        {"FFBH_UINT", 1, 0, newVector, 0, 0xab},
	FirstLow:             {"FFBL_INT", 1, 0, newVector, 0, 0xac},
	FirstHighInt:         {"FFBH_INT", 1, 0, newVector, 0, 0xad},
	MulHiUint24:          {"MULHI_UINT24", 2, 0, newVector, 0, 0xb2},
	LanesBelowHi:         {"MBCNT_32HI_INT", 1, 0, newVector, 0, 0xb3},
	MulUint24:            {"MUL_UINT24", 2, 0, newVector, 0, 0xb5},
	LanesBelowLoPlusNext: {"MBCNT_32LO_ACCUM_PREV_INT", 1, 0, newVector, 0, 0xb7},
	Dot4:                 {"DOT4", 2, Float, reduction, 0x50, 0xbe},
	Dot4IEEE:             {"DOT4_IEEE", 2, Float, reduction, 0x51, 0xbf},
	Cube:                 {"CUBE", 2, Float, reduction, 0x52, 0xc0},
	Max4:                 {"MAX4", 1, Float, reduction, 0x53, 0xc1},
	MovAInt:              {"MOVA_INT", 1, 0, vector, 0x18, 0xcc},
	InterpXY:             {"INTERP_XY", 2, Float, newReduction, 0, 0xd6},
	InterpZW:             {"INTERP_ZW", 2, Float, newReduction, 0, 0xd7},
	InterpLoadP0:         {"INTERP_LOAD_P0", 1, Float, newVector, 0, 0xe0},
	ExtractUint:          {"BFE_UINT", 3, 0, newVector, 0, 0x04},
	ExtractInt:           {"BFE_INT", 3, 0, newVector, 0, 0x05},
	BitInsert:            {"BFI_INT", 3, 0, newVector, 0, 0x06},
	FMA:                  {"FMA", 3, Float, newVector, 0, 0x07},
	MulAddInt24:          {"MULADD_INT24", 3, 0, caymanOnly, 0, 0x08},
	BitAlign:             {"BIT_ALIGN_INT", 3, 0, newVector, 0, 0x0c},
	ByteAlign:            {"BYTE_ALIGN_INT", 3, 0, newVector, 0, 0x0d},
	MulAddUint24:         {"MULADD_UINT24", 3, 0, newVector, 0, 0x10},
	MulAdd:               {"MULADD", 3, Float, anywhere, 0x10, 0x14},
	MulAddIEEE:           {"MULADD_IEEE", 3, Float, anywhere, 0x14, 0x18},
	CndE:                 {"CNDE", 3, Float, anywhere, 0x18, 0x19},
	CndGT:                {"CNDGT", 3, Float, anywhere, 0x19, 0x1a},
	CndGE:                {"CNDGE", 3, Float, anywhere, 0x1a, 0x1b},
	CndEInt:              {"CNDE_INT", 3, 0, anywhere, 0x1c, 0x1c},
	CndGTInt:             {"CNDGT_INT", 3, 0, anywhere, 0x1d, 0x1d},
	CndGEInt:             {"CNDGE_INT", 3, 0, anywhere, 0x1e, 0x1e},
	MulLit:               {"MUL_LIT", 3, Float, convert, 0x0c, 0x1f},
	LDSAdd:               {"LDS_ADD", 2, LDS, newVector, 0, 0x00},
	LDSSub:               {"LDS_SUB", 2, LDS, newVector, 0, 0x01},
	LDSRSub:              {"LDS_RSUB", 2, LDS, newVector, 0, 0x02},
	LDSInc:               {"LDS_INC", 2, LDS, newVector, 0, 0x03},
	LDSDec:               {"LDS_DEC", 2, LDS, newVector, 0, 0x04},
	LDSMinInt:            {"LDS_MIN_INT", 2, LDS, newVector, 0, 0x05},
	LDSMaxInt:            {"LDS_MAX_INT", 2, LDS, newVector, 0, 0x06},
	LDSMinUint:           {"LDS_MIN_UINT", 2, LDS, newVector, 0, 0x07},
	LDSMaxUint:           {"LDS_MAX_UINT", 2, LDS, newVector, 0, 0x08},
	LDSAnd:               {"LDS_AND", 2, LDS, newVector, 0, 0x09},
	LDSOr:                {"LDS_OR", 2, LDS, newVector, 0, 0x0a},
	LDSXor:               {"LDS_XOR", 2, LDS, newVector, 0, 0x0b},
	LDSMaskOr:            {"LDS_MSKOR", 3, LDS, newVector, 0, 0x0c},
	LDSWrite:             {"LDS_WRITE", 2, LDS, newVector, 0, 0x0d},
	LDSCmpStore:          {"LDS_CMPST", 3, LDS, newVector, 0, 0x10},
	LDSByteWrite:         {"LDS_BYTE_WRITE", 2, LDS, newVector, 0, 0x12},
	LDSShortWrite:        {"LDS_SHORT_WRITE", 2, LDS, newVector, 0, 0x13},
	LDSAddRet:            {"LDS_ADD_RET", 2, LDS | Returns, newVector, 0, 0x20},
	LDSSubRet:            {"LDS_SUB_RET", 2, LDS | Returns, newVector, 0, 0x21},
	LDSRSubRet:           {"LDS_RSUB_RET", 2, LDS | Returns, newVector, 0, 0x22},
	LDSIncRet:            {"LDS_INC_RET", 2, LDS | Returns, newVector, 0, 0x23},
	LDSDecRet:            {"LDS_DEC_RET", 2, LDS | Returns, newVector, 0, 0x24},
	LDSMinIntRet:         {"LDS_MIN_INT_RET", 2, LDS | Returns, newVector, 0, 0x25},
	LDSMaxIntRet:         {"LDS_MAX_INT_RET", 2, LDS | Returns, newVector, 0, 0x26},
	LDSMinUintRet:        {"LDS_MIN_UINT_RET", 2, LDS | Returns, newVector, 0, 0x27},
	LDSMaxUintRet:        {"LDS_MAX_UINT_RET", 2, LDS | Returns, newVector, 0, 0x28},
	LDSAndRet:            {"LDS_AND_RET", 2, LDS | Returns, newVector, 0, 0x29},
	LDSOrRet:             {"LDS_OR_RET", 2, LDS | Returns, newVector, 0, 0x2a},
	LDSXorRet:            {"LDS_XOR_RET", 2, LDS | Returns, newVector, 0, 0x2b},
	LDSMaskOrRet:         {"LDS_MSKOR_RET", 3, LDS | Returns, newVector, 0, 0x2c},
	LDSXchgRet:           {"LDS_WRXCHG_RET", 2, LDS | Returns, newVector, 0, 0x2d},
	LDSCmpXchgRet:        {"LDS_CMPST_RET", 3, LDS | Returns, newVector, 0, 0x30},
	LDSRead:              {"LDS_READ_RET", 1, LDS | Returns, newVector, 0, 0x32},
	LDSByteRead:          {"LDS_BYTE_READ_RET", 1, LDS | Returns, newVector, 0, 0x36},
	LDSUByteRead:         {"LDS_UBYTE_READ_RET", 1, LDS | Returns, newVector, 0, 0x37},
	LDSShortRead:         {"LDS_SHORT_READ_RET", 1, LDS | Returns, newVector, 0, 0x38},
	LDSUShortRead:        {"LDS_USHORT_READ_RET", 1, LDS | Returns, newVector, 0, 0x39},
}
