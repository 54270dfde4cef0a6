package isa

// Program is one function.
type Program struct {
	Flow    []CF
	Bundles []Bundle
	Fetches []Fetch
}

// BundlesOf returns the clause of an instruction of kind ALUClause.
func (p *Program) BundlesOf(cf *CF) []Bundle { return p.Bundles[cf.First:][:cf.Count] }

// FetchesOf returns the clause of an instruction of kind FetchClause.
func (p *Program) FetchesOf(cf *CF) []Fetch { return p.Fetches[cf.First:][:cf.Count] }

// CFOp is a control flow operation.
type CFOp uint8

// The control flow operations.
const (
	CFNop      CFOp = iota
	RunTexture      // a fetch clause through the texture cache, which serves vertex fetches too from Evergreen on
	RunVertex
	RunVertexThroughTexture // before Evergreen
	LoopStart               // LOOP_START_DX10: to Target, past the loop, if no lane is active
	LoopEnd                 // back to Target while some lane has not left the loop
	LoopContinue
	LoopBreak // to Target, the LoopEnd, once no lane is left in this turn
	Jump      // if no lane is active, pop PopCount and go to Target
	Push      // push the active mask; Target is the next instruction
	Else      // swap the active lanes with those that the last push set aside; then as Jump
	Pop
	CallFetchShader
	WaitAck // until at most Target writes with Mark are unacknowledged
	End     // Cayman's; the other chips set EndOfProgram
	RunALU
	ALUPushBefore
	ALUPopAfter
	ALUPop2After
	ALUElseAfter
	Export
	ExportDone
	StreamOut0 // to buffer 0 of stream 0
	StreamOut1
	StreamOut2
	StreamOut3
	MemRAT
	MemRATCacheless
	numCFOps
)

// Kind says which fields of a CF an operation uses.
type Kind uint8

// The kinds of control flow operation.
const (
	Plain       Kind = iota
	Branch           // Target and PopCount
	FetchClause      // First and Count
	ALUClause        // First, Count and Locks
	Exporting        // of Mem: Type, Base, GPR and Select
	Streaming        // of Mem: Type, Base, GPR, Mask and ArraySize
	Storing          // of Mem: Type, RAT, Op, GPR, Index, Mask and Mark
)

const noCode = 0xff

var cfInfos = [numCFOps]struct {
	name  string
	kind  Kind
	codes [numFamilies]uint8
}{
	CFNop:                   {"NOP", Plain, [...]uint8{0, 0, 0, 0}},
	RunTexture:              {"TEX", FetchClause, [...]uint8{1, 1, 1, 1}},
	RunVertex:               {"VTX", FetchClause, [...]uint8{2, 2, 2, noCode}},
	RunVertexThroughTexture: {"VTX_TC", FetchClause, [...]uint8{3, 3, noCode, noCode}},
	LoopStart:               {"LOOP_START_DX10", Branch, [...]uint8{6, 6, 6, 6}},
	LoopEnd:                 {"END_LOOP", Branch, [...]uint8{5, 5, 5, 5}},
	LoopContinue:            {"CONTINUE", Branch, [...]uint8{8, 8, 8, 8}},
	LoopBreak:               {"LOOP_BREAK", Branch, [...]uint8{9, 9, 9, 9}},
	Jump:                    {"JUMP", Branch, [...]uint8{10, 10, 10, 10}},
	Push:                    {"PUSH", Branch, [...]uint8{11, 11, 11, 11}},
	Else:                    {"ELSE", Branch, [...]uint8{13, 13, 13, 13}},
	Pop:                     {"POP", Branch, [...]uint8{14, 14, 14, 14}},
	CallFetchShader:         {"CALL_FS", Plain, [...]uint8{19, 19, 19, 19}},
	WaitAck:                 {"WAIT_ACK", Plain, [...]uint8{noCode, 26, 26, 26}},
	End:                     {"CF_END", Plain, [...]uint8{noCode, noCode, noCode, 32}},
	RunALU:                  {"ALU", ALUClause, [...]uint8{8, 8, 8, 8}},
	ALUPushBefore:           {"ALU_PUSH_BEFORE", ALUClause, [...]uint8{9, 9, 9, 9}},
	ALUPopAfter:             {"ALU_POP_AFTER", ALUClause, [...]uint8{10, 10, 10, 10}},
	ALUPop2After:            {"ALU_POP2_AFTER", ALUClause, [...]uint8{11, 11, 11, 11}},
	ALUElseAfter:            {"ALU_ELSE_AFTER", ALUClause, [...]uint8{15, 15, 15, 15}},
	Export:                  {"EXPORT", Exporting, [...]uint8{39, 39, 83, 83}},
	ExportDone:              {"EXPORT_DONE", Exporting, [...]uint8{40, 40, 84, 84}},
	StreamOut0:              {"MEM_STREAM0_BUF0", Streaming, [...]uint8{32, 32, 64, 64}},
	StreamOut1:              {"MEM_STREAM0_BUF1", Streaming, [...]uint8{33, 33, 65, 65}},
	StreamOut2:              {"MEM_STREAM0_BUF2", Streaming, [...]uint8{34, 34, 66, 66}},
	StreamOut3:              {"MEM_STREAM0_BUF3", Streaming, [...]uint8{35, 35, 67, 67}},
	MemRAT:                  {"MEM_RAT", Storing, [...]uint8{noCode, noCode, 86, 86}},
	MemRATCacheless:         {"MEM_RAT_CACHELESS", Storing, [...]uint8{noCode, noCode, 87, 87}},
}

// Kind returns the kind of op.
func (op CFOp) Kind() Kind { return cfInfos[op].kind }

func (op CFOp) String() string { return cfInfos[op].name }

// Lock brings constants into the cache for one ALU clause.
type Lock struct {
	Buffer uint8
	Line   uint8 // the first, in units of ConstantLine
	Lines  uint8 // 0, 1 or 2
}

// CF is a control flow instruction.
type CF struct {
	Target       uint32 // an index in Program.Flow
	First, Count uint32 // a range of Program.Bundles or Program.Fetches
	Mem          Mem
	Locks        [2]Lock
	Op           CFOp
	PopCount     uint8

	EndOfProgram   bool // not on Cayman, nor on an ALU clause
	NoBarrier      bool // it may overlap the instructions before it
	ValidPixelMode bool
	WholeQuadMode  bool
}

// MemType says where an export goes, or how a write is addressed.
type MemType uint8

// The types of export, and then those of write.
const (
	ToPixel MemType = iota
	ToPosition
	ToParameter

	Direct     MemType = 0
	Indexed    MemType = 1
	IndexedAck MemType = 3
)

// Mem is the operands of an export or of a write to memory.
type Mem struct {
	Base      uint16
	ArraySize uint16
	Type      MemType
	RAT       uint8
	Op        RATOp
	GPR       uint8 // the data
	Index     uint8 // the GPR whose X is the address, in dwords for a RAT
	Mask      uint8 // a bit for each channel
	Select    [4]Chan
	ElemSize  uint8 // in dwords, less one; 3 for an export
	Burst     uint8 // how many more GPRs follow
	Mark      bool  // WaitAck waits for it
}

// RATOp is an operation on a random access target. The data is in X. RATMaskOr has the mask in W, and RATCmpXchg the value to
// compare with in W, or on Cayman in Z.
type RATOp uint8

// The operations on a RAT.
const (
	RATStoreTyped RATOp = 1
	RATStoreRaw   RATOp = 2 // not on Cayman
	RATCmpXchg    RATOp = 4
	RATAdd        RATOp = 7
	RATSub        RATOp = 8
	RATRSub       RATOp = 9
	RATMinInt     RATOp = 10
	RATMinUint    RATOp = 11
	RATMaxInt     RATOp = 12
	RATMaxUint    RATOp = 13
	RATAnd        RATOp = 14
	RATOr         RATOp = 15
	RATXor        RATOp = 16
	RATMaskOr     RATOp = 17
	RATInc        RATOp = 18
	RATDec        RATOp = 19
	RATStoreDword RATOp = 20 // on Cayman

	// RATReturn, added to an atomic operation, puts the old value in element Y of the RAT's return buffer.
	RATReturn RATOp = 32
	RATXchg         = RATStoreRaw + RATReturn
)

// The fetch buffers of a kernel, as Mesa binds them.
const (
	GlobalBuffer   = 1
	CodeBuffer     = 2
	ArgumentBuffer = 3
	ReturnBuffer   = 160 // plus the number of the RAT; it is indexed in dwords
)

// FetchOp is a fetch operation, and its opcode.
type FetchOp uint8

// The fetch operations.
const (
	FetchVertex   FetchOp = 0
	LoadTexel     FetchOp = 3
	ResourceInfo  FetchOp = 4
	GetGradientsH FetchOp = 7
	GetGradientsV FetchOp = 8
	SetGradientsH FetchOp = 11
	SetGradientsV FetchOp = 12
	Sample        FetchOp = 16
	SampleL       FetchOp = 17
	SampleLB      FetchOp = 18
	SampleLZ      FetchOp = 19
	SampleG       FetchOp = 20
	SampleC       FetchOp = 24
	SampleCL      FetchOp = 25
	SampleCLB     FetchOp = 26
	SampleCLZ     FetchOp = 27
	SampleCG      FetchOp = 28
)

// Format is the layout of what a vertex fetch reads.
type Format uint8

// The formats.
const (
	Format8         Format = 1
	Format16        Format = 5
	Format8x2       Format = 7
	Format32        Format = 13
	Format16x2      Format = 15
	Format8x4       Format = 26
	Format32x2      Format = 29
	Format16x4      Format = 31
	Format32x4      Format = 34
	Format32x4Float Format = 35
	Format32x3      Format = 47
)

// Shape returns the size in bytes of a component of f, and how many there are. Both are 0 for an unknown format.
func (f Format) Shape() (bytes, count int) {
	shapes := [64][2]uint8{
		Format8: {1, 1}, Format8x2: {1, 2}, Format8x4: {1, 4}, Format16: {2, 1}, Format16x2: {2, 2}, Format16x4: {2, 4},
		Format32: {4, 1}, Format32x2: {4, 2}, Format32x3: {4, 3}, Format32x4: {4, 4}, Format32x4Float: {4, 4},
	}
	return int(shapes[f%64][0]), int(shapes[f%64][1])
}

// The values of Fetch.IndexType and Fetch.NumFormat that give plain loads.
const (
	NoIndexOffset = 2
	AsInteger     = 1
)

// Fetch is a vertex or a texture fetch.
type Fetch struct {
	Op       FetchOp
	Resource uint8
	Src, Dst uint8
	SrcSel   [4]Chan // a vertex fetch has only the first
	DstSel   [4]Chan // what each channel of Dst takes

	// Of a vertex fetch.
	Offset         uint16 // in bytes
	Format         Format
	IndexType      uint8
	NumFormat      uint8
	Signed         bool
	NoZero         bool // SRF_MODE_ALL
	FormatInBuffer bool // the resource says the format
	MegaFetch      bool // not on Cayman, nor is the next
	MegaFetchCount uint8

	// Of a texture fetch.
	Sampler    uint8
	Offsets    [3]uint8 // five bits each, signed, in half texels
	Normalized [4]bool
	Modifier   uint8
	LODBias    uint8
}

// Load returns the fetch of unsigned integers from a buffer, at the address in one channel of a register plus offset.
func (s Set) Load(buffer, src uint8, channel Chan, offset uint16, format Format, dst uint8, dstSel [4]Chan) Fetch {
	f := Fetch{
		Resource: buffer, Src: src, SrcSel: [4]Chan{channel}, Offset: offset, Format: format, Dst: dst, DstSel: dstSel,
		IndexType: NoIndexOffset, NumFormat: AsInteger,
	}
	if bytes, count := format.Shape(); s.family != Cayman {
		f.MegaFetch, f.MegaFetchCount = true, uint8(bytes*count)
	}
	return f
}
