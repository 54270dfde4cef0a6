package readers

import (
	"strings"
	"testing"

	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
)

// libclcNames turns mathKernel's calls into those of OpenCL C.
var libclcNames = strings.NewReplacer(
	"__ocml_sin_f32", "_Z3sinf", "__ocml_erf_f32", "_Z3erff", "__ocml_pow_f64", "_Z3powdd", "__ockl_get_global_id", "_Z13get_global_idj",
	llvm.Triple, llvm.Mesa,
)

// Mesa's build is the one whose get_global_id agrees with its ABI on where the global offset is.
func TestLibclc(t *testing.T) {
	libclc, c := library("/usr/lib/clc/tahiti-"+llvm.Mesa+".bc"), mathCase()
	for _, chip := range llvm.ParseChips("tahiti-mesa,fiji-mesa,gfx900-mesa,gfx1030-mesa,gfx1100-mesa") {
		for _, options := range []emit.Options{{}, {NoOptimize: true}} {
			if _, err := c.Run(t.Context(), compileLinked(t, libclcNames.Replace(mathKernel), chip, options, libclc)); err != nil {
				t.Errorf("%v, NoOptimize %v: %v", chip, options.NoOptimize, err)
			}
		}
	}
}
