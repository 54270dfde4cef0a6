// Package intrinsics_test runs a kernel for each machine intrinsic on the emulator, from LLVM's object and
// from wavec's, and wants the same bytes in every buffer.
package intrinsics_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/internal/chip"
)

var all = flag.Bool("all", false, "try everything on every chip that has it, and with uniform operands too")

func launch(lanes int) suite.Case {
	random := rand.New(rand.NewPCG(1, 2))
	buffer := func(size int) suite.Arg {
		var data []byte
		for len(data) < size { // of moderate size whether read as floats of 32, 16 or 8 bits
			data = binary.LittleEndian.AppendUint32(data, random.Uint32()&0x878f878f|0x38303830)
		}
		return suite.Arg{Kind: suite.Buffer, Size: size, Data: data}
	}
	shape := [3]int{lanes, 1, 1}
	return suite.Case{Kernel: "k", Dimensions: 1, Grid: shape, Group: shape, Args: []suite.Arg{
		buffer(lanes * operandBytes), buffer(8192), buffer(lanes * resultBytes), {Kind: suite.Value, Data: []byte{0x34, 0x02, 0x10, 0x80}},
	}}
}

// descriptor returns the last dword of a resource of floats whose bounds are checked.
func descriptor(c *chip.GCN) uint32 {
	const channels = 0xfac
	switch {
	case c.Gen() >= chip.GFX11:
		return channels | 63<<12 | 3<<28
	case c.Gen() == chip.GFX10:
		return channels | 77<<12 | 1<<24 | 3<<28
	}
	return channels | 7<<12 | 14<<15
}

func TestAgainstLLVM(t *testing.T) {
	chips := llvm.ParseChips("gfx950,gfx1201,gfx1100-w64,gfx908,gfx803,gfx1100,gfx1030,gfx90a,gfx942,bonaire,gfx1010,gfx900,gfx1201-w64")
	for _, c := range calls() {
		t.Run(string(c), func(t *testing.T) {
			compared := 0
			for _, on := range chips {
				for _, uniform := range []bool{false, true} {
					// Where all lanes agree, LLVM multiplies in place of adding, which rounds otherwise.
					sums := strings.HasPrefix(string(c), "wave.reduce.fadd") || strings.HasPrefix(string(c), "wave.reduce.fsub")
					if (*all || compared == 0) && (!sums || !uniform) && compare(t, c, on, uniform) {
						compared++
					}
				}
			}
			if compared == 0 && !t.Failed() {
				t.Error("LLVM's object runs on none of the chips")
			}
		})
	}
}

var chipLacks = regexp.MustCompile(`has no instruction|cannot do|to have one width|do not have the sizes|can be at most`)

// compileBoth returns nothing where the chip lacks what ir needs. llc is not asked then, since it may never stop.
func compileBoth(t *testing.T, on llvm.Chip, ir []byte) (ours, theirs []byte) {
	ours, err := compiler.Wavec.Compile(t.Context(), on, ir)
	if err != nil {
		if !chipLacks.MatchString(err.Error()) {
			t.Errorf("%s: %v", on, err)
		}
		return nil, nil
	}
	if theirs, err = compiler.LLVM.Compile(t.Context(), on, ir); err != nil {
		t.Logf("%s: LLVM does not compile it: %.200v", on, err)
		return nil, nil
	}
	return ours, theirs
}

// compare reports whether there was a result of LLVM's to compare with.
func compare(t *testing.T, c call, on llvm.Chip, uniform bool) bool {
	described := compiler.Describe(on)
	ir := c.kernel(uniform, descriptor(described))
	ours, theirs := compileBoth(t, on, ir)
	if theirs == nil {
		return false
	}
	test := launch(described.WaveSize())
	fault := test.Record(t.Context(), theirs)
	_, err := test.Run(t.Context(), ours)
	switch want := unimplemented(fault); {
	case fault != nil && want == "":
		t.Logf("%s: LLVM's object does not run: %v", on, fault)
		return false
	case want != unimplemented(err) || fault == nil && err != nil:
		t.Errorf("%s, uniform %v: %v; LLVM's: %v", on, uniform, err, fault)
	}
	return true
}

var (
	notImplemented = regexp.MustCompile("`(\\S+)(.*)`.*does not implement")
	modifier       = regexp.MustCompile(`\b(clamp|(op_sel|neg_lo|cbsz|abid|blgp|format|index_key):\S+)`)
)

// unimplemented returns the mnemonic and modifiers of the instruction that the emulator lacks, if that is the
// fault. Then the two objects can only be held to the same instruction.
func unimplemented(fault error) string {
	m := notImplemented.FindStringSubmatch(fmt.Sprint(fault))
	if m == nil {
		return ""
	}
	return fmt.Sprint(m[1], modifier.FindAllString(m[2], -1))
}
