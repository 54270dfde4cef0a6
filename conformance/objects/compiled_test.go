package objects

import (
	"testing"

	"github.com/wavec/wavec/conformance/internal/kernels"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

// Each realistic kernel is compiled for one chip, and the chips take turns.
func TestCompiledKernelsPassThroughOtherTools(t *testing.T) {
	comgr := buildTool(t, "gcc", "comgr.c", "-lamd_comgr")
	chips := llvm.AllChips()
	for i, program := range must(kernels.Programs()) {
		c := chips[i%len(chips)]
		t.Run(program.Name+"/"+c.String(), func(t *testing.T) {
			target, module := targetOf(c), must(lower.Parse(program.Name, must(program.IR(c))))
			relocatable, err := emit.Emit(t.Context(), target, module, emit.Options{Format: emit.Relocatable})
			if err != nil {
				t.Fatal(err)
			}
			compareRelocatables(t, relocatable.Bytes(), must(llvm.Assemble(c, []byte(relocatable.Assembly()))))
			if _, err := program.Cases[0].Run(t.Context(), must(llvm.Link(relocatable.Bytes()))); err != nil {
				t.Errorf("linked by lld: %v", err)
			}
			loadable := must(emit.Emit(t.Context(), target, module, emit.Options{}))
			checkLoadable(t, "loadable", loadable.Bytes())
			checkComgr(t, comgr, loadable.Bytes(), target, loadable.Kernels())
		})
	}
}
