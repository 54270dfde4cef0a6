package llvm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wavec/wavec/conformance/internal/cache"
	"github.com/wavec/wavec/conformance/internal/debian"
)

const libclc = "/usr/lib/clc/" + Triple + ".bc"

// libclc reads work_dim and the global offset where Mesa puts them, even in its HSA build.
// The prelude reads them from the hidden arguments of code object v5 and v6.
const prelude = `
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
	processorAttribute = regexp.MustCompile(` "target-(cpu|features)"="[^"]*"`)
)

// OpenCL compiles OpenCL C to one optimised module, with libclc linked in and all but the kernels internalised.
// The flags go to clang. The cache does not see into included files, so their folders' names must change with them.
func OpenCL(chip Chip, source []byte, flags ...string) ([]byte, error) {
	if chip.Wave64 {
		flags = append(slices.Clip(flags), "-mwavefrontsize64")
	}
	return frontEnd{Clang, Opt, libclc, prelude}.compile(chip.Processor, source, flags)
}

// TypedOpenCL is OpenCL by LLVM 14, the last version whose typed pointers llir reads. LLVM 14 knows few of the chips,
// so the module names none. It ignores the global offset.
func TypedOpenCL(source []byte, flags ...string) ([]byte, error) {
	root, err := debian.Unpack("libclc-14")
	if err != nil {
		return nil, err
	}
	const prelude = "#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))\n"
	ir, err := frontEnd{"clang-14", "opt-14", root + "/usr/lib/clc/amdgcn--amdhsa.bc", prelude}.compile("gfx900", source, flags)
	return processorAttribute.ReplaceAll(ir, nil), err
}

// LinkBitcode returns the clang flags that link in what a program needs of a library.
func LinkBitcode(path string) []string {
	return []string{"-Xclang", "-mlink-builtin-bitcode", "-Xclang", path}
}

type frontEnd struct{ clang, opt, libclc, prelude string }

// compile runs clang and opt as one cached step, since clang's output is large and of no further use.
func (f frontEnd) compile(processor string, source []byte, flags []string) ([]byte, error) {
	build, err := Identity(f.clang)
	if err != nil {
		return nil, err
	}
	source = append([]byte(f.prelude), source...)
	clangArgs := slices.Concat(
		strings.Fields("-x cl -cl-std=CL1.2 -O2 -nogpulib -w -Wno-incompatible-pointer-types -S -emit-llvm -o -"),
		[]string{"-target", Triple, "-mcpu=" + processor, "-Xclang", "-disable-llvm-passes"},
		LinkBitcode(f.libclc), flags, []string{"-"})
	optArgs := []string{"-S", "-O2", "-mcpu=" + processor, "-amdgpu-internalize-symbols"}
	return cache.Bytes("opencl", slices.Concat([]string{build, string(source)}, clangArgs, optArgs), func() ([]byte, error) {
		ir, err := Run(source, f.clang, clangArgs...)
		if err != nil {
			return nil, err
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
