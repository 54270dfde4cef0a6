package llvm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wavec/wavec/conformance/internal/cache"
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

var declaration = regexp.MustCompile(`(?m)^declare [^@]*@([^(]+)`)

// An UndefinedError says that a program calls a function that libclc lacks.
type UndefinedError struct{ Function string }

func (e *UndefinedError) Error() string { return "libclc lacks " + e.Function }

// OpenCL compiles OpenCL C to one optimised module, with libclc linked in and all but the kernels internalised.
// The flags go to clang. The cache does not see into included files, so their folders' names must change with them.
func OpenCL(chip Chip, source []byte, flags ...string) ([]byte, error) {
	args := slices.Concat(
		strings.Fields("-x cl -cl-std=CL1.2 -O2 -nogpulib -w -Wno-incompatible-pointer-types -S -emit-llvm -o -"),
		[]string{"-target", Triple, "-mcpu=" + chip.Processor, "-Xclang", "-disable-llvm-passes"},
		LinkBitcode(libclc), flags, []string{"-"})
	if chip.Wave64 {
		args = append(args, "-mwavefrontsize64")
	}
	ir, err := optimised(chip, append([]byte(prelude), source...), args)
	if err != nil {
		return nil, err
	}
	for _, match := range declaration.FindAllSubmatch(ir, -1) {
		if name := string(match[1]); !strings.HasPrefix(name, "llvm.") {
			return nil, &UndefinedError{name}
		}
	}
	return ir, nil
}

// LinkBitcode returns the clang flags that link in what a program needs of a library.
func LinkBitcode(path string) []string {
	return []string{"-Xclang", "-mlink-builtin-bitcode", "-Xclang", path}
}

// optimised runs clang and opt as one cached step, since clang's output is large and of no further use.
func optimised(chip Chip, source []byte, clangArgs []string) ([]byte, error) {
	build, err := Identity(Clang)
	if err != nil {
		return nil, err
	}
	optArgs := []string{"-S", "-O2", "-mcpu=" + chip.Processor, "-amdgpu-internalize-symbols"}
	return cache.Bytes("opencl", slices.Concat([]string{build, string(source)}, clangArgs, optArgs), func() ([]byte, error) {
		ir, err := Run(source, Clang, clangArgs...)
		if err != nil {
			return nil, err
		}
		return Run(ir, Opt, optArgs...)
	})
}
