package objects

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/internal/chip"
)

// must turns an error into a panic, which the testing package reports with its place.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// everyKindOfChip adds to the usual chips those whose descriptors or limits are special.
func everyKindOfChip() []llvm.Chip {
	return llvm.ParseChips("all,tahiti,tonga,carrizo,gfx908,gfx1010-w64,gfx1102,gfx1150,gfx1201-w64,gfx9-4-generic,gfx11-generic")
}

func targetOf(c llvm.Chip) *amdgpu.Target {
	return must(amdgpu.NewTarget(c.Triple(), c.Processor, c.Features()))
}

func gcn(t *amdgpu.Target) *amdgpu.GCNSubtarget { return t.Subtarget().(*amdgpu.GCNSubtarget) }
func chipOf(t *amdgpu.Target) *chip.GCN         { return (*chip.GCN)(gcn(t)) }

func region(f *codeobj.File, name string) codeobj.Region {
	if i := slices.IndexFunc(f.Regions, func(r codeobj.Region) bool { return r.Name == name }); i >= 0 {
		return f.Regions[i]
	}
	return codeobj.Region{}
}

// buildTool compiles a C or C++ program of testdata, and returns its path.
func buildTool(t *testing.T, compiler, source string, flags ...string) string {
	tool := filepath.Join(t.TempDir(), "tool")
	must(llvm.Run(nil, compiler, append([]string{filepath.Join("testdata", source), "-o", tool}, flags...)...))
	return tool
}
