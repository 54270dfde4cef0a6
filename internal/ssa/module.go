package ssa

// Symbol indexes Module.Symbols.
type Symbol uint32

// Module is a whole program. It does not change once a reader has built it.
type Module struct {
	Name       string // of the source, for errors
	Triple     string
	Symbols    []Global
	Aliases    []Alias
	Aggregates []Aggregate
	Texts      []string // of String and Unsupported instructions
	// Source is the text that was read, in which a Pos is a byte offset plus
	// one. Marks name the positions of all that has no text.
	Source        string
	Lines         []LineEntry // in order of Pos
	HasLines      bool
	LastPos       Pos // no position is greater
	Marks         []Mark
	Asm           string    // module-level inline assembly
	OpenCLVersion [2]uint32 // from !opencl.ocl.version, or zeros
	Printf        []string  // !llvm.printf.fmts
	// CodeObjectVersion is 2, 4, 5 or 6 if the module asks for one, and else 0.
	CodeObjectVersion int
}

// Linkage says how other objects see a symbol.
type Linkage uint8

// The linkages, with LLVM's variants folded together.
const (
	External            Linkage = iota
	Internal                    // and private
	Weak                        // weak and common: kept, but another definition may win
	LinkOnce                    // like Weak, but dropped when unused
	AvailableExternally         // a body for inlining only
	ExternWeak
)

// Visibility is a symbol's ELF visibility.
type Visibility uint8

// The visibilities.
const (
	DefaultVisibility Visibility = iota
	Hidden
	Protected
)

// Global is a function or a variable: exactly one of Func and Var is set.
type Global struct {
	Name       string
	Section    string
	Func       *Func
	Var        *Var
	Pos, End   Pos    // its first and last positions
	Align      uint32 // in bytes; 0 if not stated
	Space      AddrSpace
	Linkage    Linkage
	Visibility Visibility
	DSOLocal   bool
	ODR        bool // every definition is equivalent, so this one may be inlined
	Used       bool // listed in llvm.used or llvm.compiler.used
}

// Alias is another name for a symbol. Code refers to the Target itself.
type Alias struct {
	Global // with neither Func nor Var
	Target Symbol
}

// Var is a global variable.
type Var struct {
	Type     Type
	Constant bool
	// Init holds floating instructions and constant expressions only, and Value
	// is the initialiser among them. A declaration has Value 0.
	Init  Body
	Value Value
}

// CallConv is a calling convention.
type CallConv uint8

// The calling conventions.
const (
	Callable CallConv = iota // ccc, fastcc and coldcc
	Kernel
	Gfx
	VertexShader
	PixelShader
	GeometryShader
	ComputeShader
	HullShader
	ExportShader
	LocalShader
)

// IsShader reports whether c is that of a graphics stage.
func (c CallConv) IsShader() bool { return c > Gfx }

// ParamFlags are the attributes of a parameter or a result.
type ParamFlags uint16

// The parameter attributes.
const (
	InReg ParamFlags = 1 << iota
	ByVal
	ByRef
	SRet
	SignExt
	ZeroExt
	NoAlias
	ReadOnly
	WriteOnly
)

// Parameter describes a parameter, an argument or a result.
type Parameter struct {
	Name    string
	Type    Type
	Pointee Type   // with ByVal, ByRef or SRet
	Align   uint32 // of what it points to; 0 if not stated
	Flags   ParamFlags
}

// Func is a function. A declaration has no blocks.
type Func struct {
	Body
	Params []Parameter
	Result Parameter
	Attrs  *Attrs // never nil; functions may share one
	Conv   CallConv
	// RequiredGroupSize is !reqd_work_group_size, or zeros.
	RequiredGroupSize [3]uint32
	GroupSizeHint     [3]uint32   // !work_group_size_hint, or zeros
	VecTypeHint       string      // !vec_type_hint as OpenCL spells it, such as "float4"
	KernelArgs        []KernelArg // one for each parameter, or none
	ListedArgs        []KernelArg // likewise, from the old !opencl.kernels list
	Variadic          bool
}

// KernelArg is what OpenCL's kernel_arg_* metadata says of a parameter.
type KernelArg struct {
	Name, Type, BaseType string
	Access               string // "none", "read_only", "write_only" or "read_write"
	Qualifiers           string // any of "const restrict volatile pipe"
}

// Attrs are the attributes of a function. Zero means not stated.
type Attrs struct {
	Processor, Features string
	FlatGroupSize       [2]uint32 // least and most work-items in a group
	WavesPerEU          [2]uint32
	NumSGPRs, NumVGPRs  uint32
	FlushF32, FlushF64  bool // denormals are flushed; F64 covers half too
	NoIEEE, NoDX10Clamp bool
	NoInline            bool
	AlwaysInline        bool
	UniformGroupSize    bool
	Strings             []StringAttr // every "key"="value" attribute, those above too
}

// StringAttr is an attribute in quotes.
type StringAttr struct{ Key, Value string }

// Lookup returns the value of an attribute in quotes.
func (a *Attrs) Lookup(key string) (value string, ok bool) {
	for _, s := range a.Strings {
		if s.Key == key {
			value, ok = s.Value, true
		}
	}
	return value, ok
}

// CallSite is what a Call or an InlineAsm needs beyond its operands.
type CallSite struct {
	Args     []Parameter // one for each argument
	Result   Parameter
	Conv     CallConv
	NoInline bool
	MustTail bool

	// Text and Constraints belong to an InlineAsm.
	Text, Constraints string

	// In legal form, ArgSlots and ResultSlots place each dword, and the
	// arguments take StackBytes of the stack.
	ArgSlots, ResultSlots []Slot
	StackBytes            uint32
}

// SlotKind says what carries a dword across a call.
type SlotKind uint8

// The kinds of slot.
const (
	InVGPR SlotKind = iota
	InSGPR
	OnStack
)

// Slot is a register number, or a byte offset from the stack pointer at the call.
type Slot uint32

// NewSlot returns slot n of a kind.
func NewSlot(kind SlotKind, n int) Slot { return Slot(n)<<2 | Slot(kind) }

// Kind returns what carries the dword.
func (s Slot) Kind() SlotKind { return SlotKind(s & 3) }

// N returns the register's number or the stack offset.
func (s Slot) N() int { return int(s >> 2) }
