// Package readers checks the readers and the linker against LLVM's tools and AMD's libraries.
package readers

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/kernels"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower"
)

var (
	files     = flag.String("files", "", "a glob of further .ll files whose bitcode must give the same object as their text")
	assembler = flag.String("as", "llvm-as-22", "what makes their bitcode")
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var gfx900 = llvm.ParseChip("gfx900")

// sameObject compiles a module as bitcode, and as the text that the same version of LLVM prints for it.
func sameObject(t *testing.T, as string, ir []byte) {
	bitcode, err := llvm.Cached(ir, as, "-o", "-")
	if err != nil {
		t.Fatal(err)
	}
	text, err := llvm.Cached(bitcode, "llvm-dis"+as[len("llvm-as"):], "-o", "-")
	if err != nil {
		t.Fatal(err)
	}
	var printed [2]string
	var objects [2][]byte
	for i, src := range [][]byte{text, bitcode} {
		m, err := lower.Parse("in", src)
		if err != nil {
			t.Fatal(err)
		}
		printed[i] = (*ssa.Module)(m).String()
		if obj, err := emit.Emit(t.Context(), must(compiler.Target(gfx900)), m, emit.Options{Format: emit.Relocatable}); err == nil {
			objects[i] = obj.Bytes()
		} else {
			t.Log("not compiled:", err)
		}
	}
	if printed[0] != printed[1] {
		t.Fatalf("-text +bitcode:\n%.2000s", cmp.Diff(printed[0], printed[1]))
	}
	if !bytes.Equal(objects[0], objects[1]) {
		t.Error("the objects differ")
	}
}

func TestBitcodeGivesTheSameObject(t *testing.T) {
	for _, p := range must(kernels.Programs()) {
		t.Run(p.Name, func(t *testing.T) {
			sameObject(t, "llvm-as-22", must(p.IR(gfx900)))
			sameObject(t, "llvm-as-14", must(llvm.TypedOpenCL(p.Source, p.Flags...)))
			sameObject(t, "llvm-as-22", must(llvm.OpenCL(gfx900, p.Source, append([]string{"-g"}, p.Flags...)...)))
		})
	}
	for _, file := range must(filepath.Glob(*files)) {
		t.Run(filepath.Base(file), func(t *testing.T) { sameObject(t, *assembler, must(os.ReadFile(file))) })
	}
}
