package objects

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/kd"
	"github.com/wavec/wavec/lower"
)

func sectionOf(object []byte, name string) []byte {
	if s := must(elf.NewFile(bytes.NewReader(object))).Section(name); s != nil {
		return must(s.Data())
	}
	return nil
}

func TestHeadersAndConfigAreLLVMs(t *testing.T) {
	for i, c := range llvm.ParseChips("tahiti,bonaire,tonga,fiji,gfx900,gfx90a,gfx950,gfx1010,gfx1030-w64,gfx1100,gfx1201") {
		c.OtherTriple = "amdgcn-mesa-mesa3d"
		t.Run(c.Processor, func(t *testing.T) {
			target, r, ir := targetOf(c), rand.New(rand.NewPCG(2, uint64(i))), ""
			b := &codeobj.Builder{Target: target}
			for n := range 20 {
				p := newProbe(r, fmt.Sprint("k", n), target, abi.V5)
				ir += p.ir
				check(b.DefineKernel(b.Declare(p.kernel.Name, elf.STB_GLOBAL, 0), make([]byte, 4), nil, p.kernel, gcn(target)))
			}
			ourObject, theirObject := must(b.Relocatable()), must(llvm.Compile(c, []byte(ir)))
			ours, theirs := must(codeobj.Read(ourObject)), must(codeobj.Read(theirObject))
			for n, k := range ours.Kernels {
				got, gotConfig := mesaSettings(k, ours.Programs[n].Config, chipOf(target))
				want, wantConfig := mesaSettings(theirs.Kernels[n], theirs.Programs[n].Config, chipOf(target))
				if got != want || !slices.Equal(gotConfig, wantConfig) {
					t.Errorf("%s: %x\n%x, and in LLVM %x\n%x", k.Name, gotConfig, got[:108], wantConfig, want[:108])
				}
			}
			if got, want := sectionOf(ourObject, ".note"), sectionOf(theirObject, ".note"); !bytes.Equal(got, want) {
				t.Errorf("note %q, and in LLVM %q", got, want)
			}
			// Each assembler takes the other compiler's text.
			compareSections(t, ourObject, must(llvm.Assemble(c, must(asm.Disassemble(ourObject)))))
			compareSections(t, must(must(asm.Assemble(target, "llc.s", must(llvm.Assembly(c, []byte(ir))))).Relocatable()), theirObject)
		})
	}
}

// mesaSettings leaves out the register counts that LLVM pads; see settings.
func mesaSettings(k *codeobj.Kernel, config abi.Config, c *chip.GCN) (abi.Header, abi.Config) {
	h, config := *k.RawHeader, slices.Clone(config)
	if k.LDS > 0 || c.WavesForGroup(0, 1024) < c.MaxWaves() || c.WavesForGroup(0, 128) < c.MaxWaves() {
		kd.RegisterBlocks.Put((*kd.Bytes)(h[:]), 0)
		config[0].Value &^= kd.RegisterBlocks.Max()
	}
	if c.Has(chip.GFX950Insts) { // LLVM 22 counts LDS here in units of 2048 bytes; the CDNA 4 manual and AMDGPUUsage say 1280
		kd.LDSBlocks.Put((*kd.Bytes)(h[:]), 0)
		config[1].Value = uint32(kd.Rsrc2.Get((*kd.Bytes)(h[:])))
	}
	return h, config
}

func compareSections(t *testing.T, ours, theirs []byte) {
	t.Helper()
	for _, name := range []string{".text", ".AMDGPU.config", ".note"} {
		if diff := cmp.Diff(sectionOf(theirs, name), sectionOf(ours, name)); diff != "" {
			t.Errorf("%s differs, -LLVM +ours:\n%.1500s", name, diff)
		}
	}
}

const openCLKernel = `
define amdgpu_kernel void @k(float addrspace(1)* noalias readonly %p, i32 addrspace(3)* align 4 %l, i8 %c, <4 x i32> %v,
    i8 addrspace(4)* addrspace(1)* %out) #0 !kernel_arg_type !0 !kernel_arg_type_qual !1 !reqd_work_group_size !2 !vec_type_hint !3
    !work_group_size_hint !2 {
  %hidden = call i8 addrspace(4)* @llvm.amdgcn.implicitarg.ptr()
  store i8 addrspace(4)* %hidden, i8 addrspace(4)* addrspace(1)* %out
  ret void
}
declare i8 addrspace(4)* @llvm.amdgcn.implicitarg.ptr()
attributes #0 = { "amdgpu-implicitarg-num-bytes"="32" "amdgpu-flat-work-group-size"="6,6" }
!opencl.ocl.version = !{!4}
!llvm.printf.fmts = !{!5}
!0 = !{!"float*", !"int*", !"char", !"int4", !"void**"}
!1 = !{!"const restrict", !"volatile", !"", !"", !""}
!2 = !{i32 1, i32 2, i32 3}
!3 = !{<4 x i32> undef, i32 0}
!4 = !{i32 2, i32 0}
!5 = !{!"1:1:4:%d; \22x\22"}
`

func TestVersion2IsLLVM14s(t *testing.T) {
	for _, processor := range []string{"gfx700", "gfx803", "gfx900", "gfx906:xnack-"} {
		target := must(amdgpu.NewTarget(llvm.Triple, processor, ""))
		flags := []string{"-mcpu=" + target.Processor(), "--amdhsa-code-object-version=2", "-filetype=obj"}
		if strings.HasSuffix(processor, "-") {
			flags = append(flags, "-mattr=-xnack")
		}
		theirObject := must(llvm.Cached([]byte(openCLKernel), "llc-14", append(flags, "-mtriple="+llvm.Triple)...))
		module := must(lower.Parse("k.ll", []byte(openCLKernel)))
		compiled := must(emit.Emit(t.Context(), target, module, emit.Options{Version: abi.V2, Format: emit.Relocatable}))
		reassembled := must(llvm.Cached([]byte(compiled.Assembly()), "llvm-mc-14", append(flags, "-triple="+llvm.Triple)...))
		want := describeV2(theirObject)
		for name, object := range map[string][]byte{"ours": compiled.Bytes(), "ours through llvm-mc-14": reassembled} {
			if diff := cmp.Diff(want, describeV2(object)); diff != "" {
				t.Errorf("%s, -llc-14 +%s:\n%s", processor, name, diff)
			}
		}
		notes := string(must(llvm.Run(compiled.Bytes(), "llvm-readelf-14", "--notes", "-")))
		for _, want := range []string{"[Major: 2, Minor: 1]", "Vendor: AMD, Architecture: AMDGPU", "--gfx", "ValueKind: GlobalBuffer"} {
			if !strings.Contains(notes, want) {
				t.Errorf("%s: llvm-readelf-14 does not show %q:\n%s", processor, want, notes)
			}
		}
	}
}

// describeV2 returns what of an object does not depend on the code.
func describeV2(object []byte) []any {
	f := must(codeobj.Read(object))
	k, notes := f.Kernels[0], sectionOf(object, ".note")
	args := slices.Clone(k.Args[:len(k.ExplicitArgs())+4])
	for i := range args {
		args[i].ActualAccess = 0 // LLVM 14 gives it as the declared access
		args[i].Access = 0
		if args[i].Kind.IsHidden() {
			args[i].AddressSpace = 0
		}
	}
	h := k.RawHeader
	return []any{object[:20], object[48:52], notes[:bytes.Index(notes, f.Metadata[0])-16], f.Printf, args, k.Source,
		k.RequiredGroupSize, k.MaxGroupSize, f.Symbol("k").Type, h[:48], h[58:72], h[88:]}
}

// A driver depends on where arguments lie, on a pixel shader's inputs, and on which registers each block of
// .AMDGPU.config sets.
func TestDriverFactsOnLLVMsTests(t *testing.T) {
	compared := 0
	for _, r := range rowsOfLLVMsTests(t) {
		compared += compareDriverFacts(t, r.path, r.chip)
	}
	if t.Logf("compared %d functions", compared); compared < 100 {
		t.Error("too few rows compile for the comparison to mean much")
	}
}

// compareDriverFacts skips a row that does not compile: the command conform counts those.
func compareDriverFacts(t *testing.T, path string, c llvm.Chip) (compared int) {
	source := must(os.ReadFile(path))
	compiled, err := compile(t, c, source)
	if err != nil {
		return 0
	}
	ours, theirs := driverFacts(compiled.Bytes()), driverFacts(must(llvm.Compile(c, source)))
	for name, got := range ours {
		// That function compares by a predicate that does not exist, so its result depends on no input.
		if want, ok := theirs[name]; ok && name != "test_intr_icmp_i32_invalid_cc" {
			if compared++; got != want {
				t.Errorf("%s, %s %s, %s: %s, and in LLVM %s", filepath.Base(path), c.Triple(), c.Processor, name, got, want)
			}
		}
	}
	return compared
}

func driverFacts(object []byte) map[string]string {
	f, facts := must(codeobj.Read(object)), map[string]string{}
	for _, p := range f.Programs {
		for _, s := range p.Config {
			if facts[p.Name] += fmt.Sprintf(" %x", s.Register); s.Register == abi.PSInputEna || s.Register == abi.PSInputAddr {
				facts[p.Name] += fmt.Sprintf("=%x", s.Value)
			}
		}
	}
	for _, k := range f.Kernels {
		for _, a := range k.ExplicitArgs() {
			facts[k.Name] += fmt.Sprintf(" %d+%d", a.Offset, a.Size)
		}
	}
	return facts
}
