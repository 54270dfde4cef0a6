package front

import (
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// The functions here give the meaning of LLVM's keywords.

// Flag returns the flags that a word before an instruction's type stands for.
func Flag(word string) (flags ssa.Flags, ok bool) {
	switch word {
	case "nuw":
		return ssa.NUW, true
	case "nsw":
		return ssa.NSW, true
	case "exact":
		return ssa.Exact, true
	case "disjoint":
		return ssa.Disjoint, true
	case "nneg":
		return ssa.NonNeg, true
	case "inbounds":
		return ssa.InBounds, true
	case "nusw", "samesign":
		return 0, true
	case "nnan":
		return ssa.NoNaNs, true
	case "ninf":
		return ssa.NoInfs, true
	case "nsz":
		return ssa.NoSignedZeros, true
	case "arcp":
		return ssa.AllowReciprocal, true
	case "contract":
		return ssa.AllowContract, true
	case "afn":
		return ssa.ApproxFunc, true
	case "reassoc":
		return ssa.AllowReassoc, true
	case "fast":
		return ssa.FastMath, true
	}
	return 0, false
}

// named finds the constant from first to last whose String is word.
func named[T interface {
	~uint8
	String() string
}](word string, first, last T) (T, bool) {
	for x := first; x <= last; x++ {
		if x.String() == word {
			return x, true
		}
	}
	return 0, false
}

// Pred returns the predicate of an ICmp or an FCmp.
func (b *Builder) Pred(op ssa.Op, word string) ssa.Pred {
	first, last := ssa.FFalse, ssa.FTrue
	if op == ssa.ICmp {
		first, last = ssa.EQ, ssa.SLE
	}
	pred, ok := named(word, first, last)
	if !ok {
		b.Fail("%.40q is not a predicate of %v", word, op)
	}
	return pred
}

// Ordering returns an atomic ordering.
func (b *Builder) Ordering(word string) ssa.Ordering {
	ordering, ok := named(word, ssa.Unordered, ssa.SeqCst)
	if !ok {
		b.Fail("%.40q is not an atomic ordering", word)
	}
	return ordering
}

// RMW returns the operation of an atomicrmw.
func (b *Builder) RMW(word string) ssa.RMW {
	rmw, ok := named(word, ssa.RMWXchg, ssa.RMWUSubSat)
	if !ok {
		b.Fail("%.40q is not an operation of atomicrmw", word)
	}
	return rmw
}

// Scope returns the scope that a syncscope names, or the default for "".
func (b *Builder) Scope(name string) (scope ssa.Scope, oneSpace bool) {
	if name == "" || name == "one-as" {
		return ssa.System, name != ""
	}
	base, oneSpace := strings.CutSuffix(name, "-one-as")
	if base == "cluster" { // the agent, on chips that have no clusters
		base = "agent"
	}
	scope, ok := named(base, ssa.SingleThread, ssa.Agent)
	if !ok {
		b.Refuse("unknown syncscope "+strconv.Quote(name), `use "agent", "workgroup", "wavefront" or "singlethread"`)
	}
	return scope, oneSpace
}

// GlobalWord applies a word that precedes a global's type, and reports whether it is one.
func (b *Builder) GlobalWord(g *ssa.Global, word string) bool {
	switch word {
	case "private", "internal":
		g.Linkage = ssa.Internal
	case "weak", "common", "weak_odr":
		g.Linkage, g.ODR = ssa.Weak, word == "weak_odr"
	case "linkonce", "linkonce_odr":
		g.Linkage, g.ODR = ssa.LinkOnce, word == "linkonce_odr"
	case "available_externally":
		g.Linkage, g.ODR = ssa.AvailableExternally, true
	case "extern_weak":
		g.Linkage = ssa.ExternWeak
	case "hidden":
		g.Visibility = ssa.Hidden
	case "protected":
		g.Visibility = ssa.Protected
	case "dso_local":
		g.DSOLocal = true
	case "thread_local":
		b.Refuse("thread-local variables are not supported", "use an alloca")
	case "external", "appending", "default", "dso_preemptable", "dllimport", "dllexport", "unnamed_addr", "local_unnamed_addr":
	default:
		return false
	}
	return true
}

// CallConv returns the convention that a word names.
func (b *Builder) CallConv(word string) (conv ssa.CallConv, ok bool) {
	switch word {
	case "ccc", "fastcc", "coldcc", "spir_func":
		return ssa.Callable, true
	case "amdgpu_kernel", "spir_kernel":
		return ssa.Kernel, true
	case "amdgpu_gfx":
		return ssa.Gfx, true
	case "amdgpu_vs":
		return ssa.VertexShader, true
	case "amdgpu_ps":
		return ssa.PixelShader, true
	case "amdgpu_gs":
		return ssa.GeometryShader, true
	case "amdgpu_cs":
		return ssa.ComputeShader, true
	case "amdgpu_hs":
		return ssa.HullShader, true
	case "amdgpu_es":
		return ssa.ExportShader, true
	case "amdgpu_ls":
		return ssa.LocalShader, true
	}
	if strings.HasSuffix(word, "cc") || strings.HasPrefix(word, "amdgpu_") || strings.HasPrefix(word, "ptx_") {
		b.Refuse("the calling convention "+word+" is not supported", "use amdgpu_kernel for kernels, and the default for other functions")
	}
	return 0, false
}

// ParamFlag returns the meaning of a parameter's attribute, and whether the word is one.
func ParamFlag(word string) (flags ssa.ParamFlags, ok bool) {
	switch word {
	case "inreg":
		return ssa.InReg, true
	case "byval":
		return ssa.ByVal, true
	case "byref":
		return ssa.ByRef, true
	case "sret":
		return ssa.SRet, true
	case "signext":
		return ssa.SignExt, true
	case "zeroext":
		return ssa.ZeroExt, true
	case "noalias":
		return ssa.NoAlias, true
	case "readonly", "readnone":
		return ssa.ReadOnly, true
	case "writeonly":
		return ssa.WriteOnly, true
	case "noundef", "nocapture", "captures", "nonnull", "dereferenceable", "dereferenceable_or_null", "range", "nofpclass",
		"immarg", "returned", "nofree", "nest", "noext", "writable", "initializes", "dead_on_unwind", "dead_on_return",
		"elementtype", "allocalign", "allocptr", "alignstack", "swiftself", "swiftasync", "swifterror", "inalloca", "preallocated":
		return 0, true
	}
	return 0, false
}

// FuncWord applies a function's attribute that is a keyword. Most promise things that no pass needs.
func FuncWord(a *ssa.Attrs, word string) {
	switch word {
	case "noinline":
		a.NoInline = true
	case "alwaysinline":
		a.AlwaysInline = true
	}
}

// ApplyStrings sets the fields that a function's attributes in quotes stand for.
func (b *Builder) ApplyStrings(a *ssa.Attrs) {
	_, ownF32 := a.Lookup("denormal-fp-math-f32")
	for _, s := range a.Strings {
		switch s.Key {
		case "target-cpu":
			a.Processor = s.Value
		case "target-features":
			a.Features = s.Value
		case "amdgpu-flat-work-group-size":
			a.FlatGroupSize = b.numbers(s, 2, 2)
		case "amdgpu-max-work-group-size":
			if a.FlatGroupSize[1] == 0 {
				a.FlatGroupSize = [2]uint32{1, b.numbers(s, 1, 1)[0]}
			}
		case "amdgpu-waves-per-eu", "amdgpu-num-active-waves-per-eu":
			a.WavesPerEU = b.numbers(s, 1, 2)
		case "amdgpu-num-sgpr":
			a.NumSGPRs = b.numbers(s, 1, 1)[0]
		case "amdgpu-num-vgpr":
			a.NumVGPRs = b.numbers(s, 1, 1)[0]
		case "denormal-fp-math":
			if a.FlushF64 = flushes(s.Value); !ownF32 {
				a.FlushF32 = a.FlushF64
			}
		case "denormal-fp-math-f32":
			a.FlushF32 = flushes(s.Value)
		case "amdgpu-ieee":
			a.NoIEEE = s.Value == "false"
		case "amdgpu-dx10-clamp":
			a.NoDX10Clamp = s.Value == "false"
		case "uniform-work-group-size":
			a.UniformGroupSize = s.Value != "false"
		}
	}
}

// flushes reports whether a denormal mode lets both results and operands be flushed, keeping their signs.
func flushes(mode string) bool {
	return mode == "preserve-sign" || mode == "preserve-sign,preserve-sign"
}

func (b *Builder) numbers(s ssa.StringAttr, least, most int) (numbers [2]uint32) {
	count := 0
	for field := range strings.SplitSeq(s.Value, ",") {
		n, err := strconv.ParseUint(strings.TrimSpace(field), 0, 32)
		if err != nil || count == most {
			count = 0
			break
		}
		numbers[count] = uint32(n)
		count++
	}
	if count < least {
		b.Fail("the attribute %q cannot have the value %.80q", s.Key, s.Value)
	}
	return numbers
}
