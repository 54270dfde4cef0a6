package llvm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wavec/wavec/conformance/internal/cache"
	"github.com/wavec/wavec/conformance/internal/debian"
)

const libclcDir = "/usr/lib/clc/"

// libclc reads work_dim and the global offset where Mesa puts them, even in its HSA build.
// The prelude reads them from the hidden arguments of code object v5 and v6.
const hsaPrelude = `
#define __hidden(T, at) ((__constant T *)((__constant char *)__builtin_amdgcn_implicitarg_ptr() + at))
static inline size_t __offset(uint d) { return d < 3 ? __hidden(ulong, 40)[d] : 0; }
static inline size_t __id(uint d) { return get_group_id(d) * get_local_size(d) + get_local_id(d) + __offset(d); }
#define get_work_dim() ((uint)*__hidden(ushort, 64))
#define get_global_offset __offset
#define get_global_id __id
#line 1
`

var (
	declaration        = regexp.MustCompile(`(?m)^declare [^@]*@([^(]+)`)
	alignedResult      = regexp.MustCompile(`(call|declare) align \d+`) // which llir cannot parse
	featuresAttribute  = regexp.MustCompile(` "target-features"="[^"]*"`)
	processorAttribute = regexp.MustCompile(` "target-(cpu|features)"="[^"]*"`)
)

// OpenCL compiles OpenCL C to one optimised module, with libclc linked in and all but the kernels internalised.
// The flags go to clang. The cache does not see into included files, so their folders' names must change with them.
func OpenCL(chip Chip, source []byte, flags ...string) ([]byte, error) {
	return frontEndFor(chip).compile(chip, source, flags)
}

// RawOpenCL is OpenCL with no optimisation at all: the IR as clang builds it, with every variable in memory.
func RawOpenCL(chip Chip, source []byte, flags ...string) ([]byte, error) {
	f := frontEndFor(chip)
	f.optFlags = []string{"-passes=verify"}
	return f.compile(chip, source, flags)
}

// TypedOpenCL is OpenCL by LLVM 14, the last version whose typed pointers llir reads. LLVM 14 knows few of the chips,
// so the module names none. It is for amdhsa, and ignores the global offset.
func TypedOpenCL(source []byte, flags ...string) ([]byte, error) {
	root, err := debian.Unpack("libclc-14")
	if err != nil {
		return nil, err
	}
	chip := Chip{Processor: "gfx900"}
	f := frontEndFor(chip)
	f.clang, f.opt, f.libclc = "clang-14", "opt-14", root+libclcDir+"amdgcn--amdhsa.bc"
	f.prelude = "#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))\n"
	ir, err := f.compile(chip, source, flags)
	return alignedResult.ReplaceAll(processorAttribute.ReplaceAll(ir, nil), []byte("$1")), err
}

// LinkBitcode returns the clang flags that link in what a program needs of a library.
func LinkBitcode(path string) []string {
	return []string{"-Xclang", "-mlink-builtin-bitcode", "-Xclang", path}
}

type frontEnd struct {
	clang, opt, libclc, prelude string
	optFlags                    []string
}

func frontEndFor(chip Chip) frontEnd {
	f := frontEnd{clang: Clang, opt: Opt, optFlags: []string{"-O2", "-mcpu=" + chip.Processor, "-amdgpu-internalize-symbols"}}
	switch {
	case chip.IsR600():
		// Keep libclc's software fma and the like: not all the intrinsics can be selected.
		f.libclc, f.optFlags = libclcDir+chip.Processor+"-"+R600+".bc", append(f.optFlags, "-amdgpu-simplify-libcall=false")
	case chip.OtherTriple == Mesa:
		f.libclc = libclcDir + "tahiti-" + Mesa + ".bc"
	default:
		f.libclc, f.prelude = libclcDir+Triple+".bc", hsaPrelude
	}
	return f
}

// compile runs clang and opt as one cached step, since clang's output is large and of no further use.
func (f frontEnd) compile(chip Chip, source []byte, flags []string) ([]byte, error) {
	build, err := Identity(f.clang)
	if err != nil {
		return nil, err
	}
	if chip.Wave64 {
		flags = append(slices.Clip(flags), "-mwavefrontsize64")
	}
	source = append([]byte(f.prelude), source...)
	clangArgs := slices.Concat(
		strings.Fields("-x cl -cl-std=CL1.2 -O2 -nogpulib -w -Wno-incompatible-pointer-types -S -emit-llvm -o -"),
		[]string{"-target", chip.Triple(), "-mcpu=" + chip.Processor, "-Xclang", "-disable-llvm-passes"},
		LinkBitcode(f.libclc), flags, []string{"-"})
	optArgs := append([]string{"-S"}, f.optFlags...)
	return cache.Bytes("opencl", slices.Concat([]string{build, string(source)}, clangArgs, optArgs), func() ([]byte, error) {
		ir, err := Run(source, f.clang, clangArgs...)
		if err != nil {
			return nil, err
		}
		if chip.OtherTriple == Mesa { // the library has Tahiti's features, which would stop it inlining on other chips
			ir = featuresAttribute.ReplaceAll(ir, nil)
		}
		if ir, err = Run(ir, f.opt, optArgs...); err != nil {
			return nil, err
		}
		return ir, checkDefined(ir)
	})
}

func checkDefined(ir []byte) error {
	for _, match := range declaration.FindAllSubmatch(ir, -1) {
		if name := string(match[1]); !strings.HasPrefix(name, "llvm.") {
			return fmt.Errorf("libclc lacks %s", name)
		}
	}
	return nil
}
