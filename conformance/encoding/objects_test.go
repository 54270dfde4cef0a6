package encoding_test

import (
	"bytes"
	"debug/elf"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/piglit"
	"github.com/wavec/wavec/conformance/internal/suite"
	"github.com/wavec/wavec/internal/chip"
)

var (
	cases = flag.String("cases", "", "a `pattern` of tables whose rows are an IR file, a triple and a processor, to disassemble too")
	chips = flag.String("chips", "core", "on which to disassemble piglit's objects")
)

// TestDisassemblesLLC disassembles the objects that llc makes of piglit's programs and of the rows of -cases.
func TestDisassemblesLLC(t *testing.T) {
	for _, c := range llvm.ParseChips(*chips) {
		for _, p := range sample(must[[]suite.Program](t)(piglit.Programs()), 100) {
			t.Run("piglit/"+c.String()+"/"+p.Name, func(t *testing.T) {
				ir, err := p.IR(c)
				if err != nil {
					t.Skipf("clang makes no IR of it: %.200v", err)
				}
				object, err := llvm.Compile(c, ir)
				if err != nil {
					t.Skipf("llc makes no object of it: %.200v", err)
				}
				checkDisassembly(t, object)
			})
		}
	}
	for _, table := range must[[]string](t)(filepath.Glob(*cases)) {
		for _, row := range sample(strings.Split(string(must[[]byte](t)(os.ReadFile(table))), "\n"), 20) {
			if f := strings.Split(row, "\t"); len(f) == 3 && strings.HasPrefix(f[1], "amdgcn") {
				t.Run("cases/"+filepath.Base(filepath.Dir(table))+"/"+strings.Join(f, ","), func(t *testing.T) {
					get := must[[]byte](t)
					ir := get(os.ReadFile(filepath.Join(filepath.Dir(table), f[0])))
					if mixesChips(f[0], ir, f[2]) {
						t.Skip("llc compiles some functions for another generation, so the object is for no one chip")
					}
					checkDisassembly(t, get(llvm.Cached(ir, llvm.LLC, "-mtriple="+f[1], "-mcpu="+f[2], "-filetype=obj")))
					if f[1] == llvm.Triple {
						text := get(llvm.Cached(ir, llvm.LLC, "-mtriple="+f[1], "-mcpu="+f[2]))
						if theirs, err := llvm.Assemble(llvm.ParseChip(f[2]), text); err == nil {
							sameContents(t, assemble(t, nil, text), theirs)
						}
					}
				})
			}
		}
	}
}

// numbers matches what the disassembler writes in place of an instruction.
var numbers = regexp.MustCompile(`(?m)^\t\.(long|byte|zero).*`)

// lossy matches the instructions that llc makes with bits that LLVM's text cannot give either: registers in the unused
// fields of an export, targets and attributes that do not exist, and cache bits that the chip lacks.
var lossy = regexp.MustCompile(`; reads as (exp |v_interp_(p1|p2|mov)_f32|buffer_wbl2|buffer_atomic_add_f32)`)

var functionProcessor = regexp.MustCompile(`"target-cpu"="([^"]+)"`)

// The type of a kernel's symbol where a header comes before the code.
const (
	sttKernelWithHeader = elf.STT_LOOS
	kernelHeaderSize    = 256
)

// checkDisassembly wants text for every instruction of every function, and the same object back from the text.
func checkDisassembly(t *testing.T, object []byte) {
	get := must[[]byte](t)
	f := must[*codeobj.File](t)(codeobj.Read(object))
	for _, r := range f.Regions {
		for _, s := range f.Symbols {
			if r.Kind != codeobj.Text || s.Section != codeobj.Text || s.Offset < r.Offset || s.Offset+s.Size > r.Offset+r.Size {
				continue
			}
			code := r.Bytes[s.Offset-r.Offset:][:s.Size]
			if s.Type == sttKernelWithHeader {
				code = code[kernelHeaderSize:]
			} else if s.Type != elf.STT_FUNC {
				continue
			}
			for _, line := range numbers.FindAll(get(asm.DisassembleCode(f.Target, code)), -1) {
				if !lossy.Match(line) {
					t.Fatalf("undecoded in %s: %s", s.Name, bytes.TrimSpace(line))
				}
			}
		}
	}
	if f.Target.OS() == amdgpu.AMDHSA {
		sameContents(t, assemble(t, nil, get(asm.Disassemble(object))), object)
	}
}

// mixesChips reports whether attributes give a function the instructions of another generation.
func mixesChips(name string, ir []byte, processor string) bool {
	for _, m := range functionProcessor.FindAllSubmatch(ir, -1) {
		if p := chip.Lookup(string(m[1])); p != nil && p.Gen != chip.Lookup(processor).Gen {
			return true
		}
	}
	return strings.Contains(name, "wrong-subtarget") // which does it by a feature
}
