package piglit

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/wavec/wavec/conformance/internal/suite"
)

const (
	r600       = "cypress|cayman"
	staleArray = "LLVM reads an element of a private array in the bundle that writes it by an index"
)

// amendments are all the changes to what piglit's files say. Programs and sections are patterns that match whole names.
var amendments = []struct {
	programs, sections string
	apply              func(*suite.Case)
}{
	// These reach a little past their buffers, which the emulator refuses and a GPU's whole pages forgive.
	{"bswap", "v_bswap_v2u16", addSlack},
	{"clz-optimizations", "v_(clz|firstbit)_u16", addSlack},
	{"constant-load", "constant load global write int", addSlack},
	{"pyrit-wpa-psk", "Full", addSlack},
	{"vload.*-(local|private)", ".*offset.*3", addSlack},

	// These expect a value that OpenCL C rules out, which piglit's looser comparison does not notice.
	{"fdiv-modifiers-f(32|64)", "fdiv 4.0, y", correct(10, 12, math.Inf(1))},         // 4 / 0
	{"builtin-float-copysign-1.0", ".*", correct(5, 9, 4)},                           // copysign(-4, +NaN)
	{"builtin-float-fmod-1.0", ".*", correct(5, 6, 3)},                               // fmod(3, ∞)
	{"builtin-float-(lgamma|lgamma_r|tgamma)-1.0", ".*", correct(3, 6, math.Inf(1))}, // the pole at +0
	{"builtin-float-pow-1.0", ".*", correct(5, 6, 0)},                                // pow(2³¹, -∞)

	// 208,320 workgroups of one item take seconds to emulate, and the kernel does not depend on their size.
	{"gegl-rgb-gamma-u8-to-ragabaf", "A", func(c *suite.Case) { c.Group = [3]int{} }},

	// The exceptions: sections that fail with LLVM's objects. A run of those fails if one of them passes.
	{"call-clobbers-amdgcn", "callee saved sgpr|Conditional call.*",
		except(".*", "the assembly takes s40 and v32 to be callee-saved, and in LLVM 22's convention they are not")},
	{"calls", ".*", except("bonaire", "the assembly uses v_lshlrev_b64, which came with gfx8")},
	{"load-(hi|lo)16-generic", ".*", except(r600, "R600 has no flat pointers, and LLVM reads LDS through them")},
	{"atomic_(int32_)?(add|and|cmpxchg|max|min|or|sub|xchg|xor)-global", ".*", miscompiled(r600, suite.R600AtomicAddress)},
	{"i32-stack-array", "i32 stack array read write", miscompiled(r600, staleArray)},
	{"i32-stack-array", `i32 stack array (write|indirect write \(IF and ELSE\) direct read)`, miscompiled("cypress", staleArray)},
	{"gegl-rgb-gamma-u8-to-ragabaf", "A", miscompiled(r600, "LLVM fetches 16 bits from an odd address, which the emulator refuses")},
}

func amend(programs []suite.Program) error {
	for _, a := range amendments {
		program, section, used := whole(a.programs), whole(a.sections), false
		for _, p := range programs {
			for i, c := range p.Cases {
				if program.MatchString(p.Name) && section.MatchString(c.Name) {
					a.apply(&p.Cases[i])
					used = true
				}
			}
		}
		if !used {
			return fmt.Errorf("the amendment of %s/%s matches no section", a.programs, a.sections)
		}
	}
	return nil
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile("^(" + pattern + ")$") }

func addSlack(c *suite.Case) {
	const slack = 128
	for i, arg := range c.Args {
		if arg.Kind == suite.Buffer {
			c.Args[i].Size, c.Args[i].Data = arg.Size+slack, slices.Concat(arg.Initial(), make([]byte, slack))
		}
	}
}

// correct replaces one of the results of the first argument, in every lane if they are vectors.
func correct(index, results int, value float64) func(*suite.Case) {
	return func(c *suite.Case) {
		want := c.Args[0].Want
		size := len(want.Data) / results
		copy(want.Data[index*size:], slices.Repeat(want.Type.Append(nil, want.Type.FloatBits(value)), size/want.Type.Size))
	}
}

func miscompiled(chips, cause string) func(*suite.Case) {
	return func(c *suite.Case) {
		c.Exception = &suite.Exception{Chips: whole(chips), Cause: cause, Miscompiled: true}
	}
}

func except(chips, cause string) func(*suite.Case) {
	return func(c *suite.Case) { c.Exception = &suite.Exception{Chips: whole(chips), Cause: cause} }
}
