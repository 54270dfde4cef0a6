package objects

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/directive"
	"github.com/wavec/wavec/internal/kd"
)

// A probe is a kernel described twice: as IR, which claims its registers through inline assembly, and as a Kernel.
type probe struct {
	ir     string
	kernel *abi.Kernel
}

var argTypes = []struct {
	ir  string
	arg abi.Arg
}{
	{"i8", abi.Arg{Size: 1, Align: 1}},
	{"half", abi.Arg{Size: 2, Align: 2}},
	{"i32", abi.Arg{Size: 4, Align: 4}},
	{"double", abi.Arg{Size: 8, Align: 8}},
	{"<3 x float>", abi.Arg{Size: 16, Align: 16}},
	{"<16 x i32>", abi.Arg{Size: 64, Align: 64}},
	{"ptr addrspace(4) byref([3 x i16]) align 32", abi.Arg{Size: 6, Align: 32}},
	{"ptr addrspace(1) noalias readonly", abi.Arg{Size: 8, Align: 8, Kind: abi.GlobalBuffer, AddressSpace: amdgpu.Global, ActualAccess: abi.ReadOnly}},
	{"ptr addrspace(3) align 16", abi.Arg{Size: 4, Align: 4, Kind: abi.DynamicSharedPointer, AddressSpace: amdgpu.Local, PointeeAlign: 16}},
}

var optionalPreloads = []struct {
	optOut  string
	preload abi.Preload
}{
	{"dispatch-ptr", abi.DispatchPtr}, {"dispatch-id", abi.DispatchID}, {"workgroup-id-y", abi.WorkgroupIDY},
	{"workgroup-id-z", abi.WorkgroupIDZ}, {"workitem-id-y", abi.WorkItemIDY}, {"workitem-id-z", abi.WorkItemIDZ},
}

var optionalHiddenArgs = []struct {
	optOut string
	kind   abi.ArgKind
}{
	{"hostcall-ptr", abi.HiddenHostcallBuffer}, {"multigrid-sync-arg", abi.HiddenMultigridSync}, {"heap-ptr", abi.HiddenHeap},
	{"default-queue", abi.HiddenDefaultQueue}, {"completion-action", abi.HiddenCompletionAction},
}

func newProbe(r *rand.Rand, name string, t *amdgpu.Target, v abi.Version) probe {
	k := &abi.Kernel{Name: name, MaxGroupSize: 64 << r.IntN(5)}
	params, attributes := probeInputs(r, k, t, v)
	body, global := probeResources(r, k, chipOf(t))
	k.Float = abi.FloatMode{Denormals32: abi.Denormals(r.IntN(4)), Denormals64: abi.Denormals(r.IntN(4)), IEEE: r.IntN(2) == 0, DX10Clamp: r.IntN(2) == 0}
	modes := [...]string{"ieee,ieee", "ieee,preserve-sign", "preserve-sign,ieee", "preserve-sign,preserve-sign"}
	attributes += fmt.Sprintf(` "denormal-fp-math-f32"=%q "denormal-fp-math"=%q "amdgpu-ieee"="%t" "amdgpu-dx10-clamp"="%t"`,
		modes[k.Float.Denormals32], modes[k.Float.Denormals64], k.Float.IEEE, k.Float.DX10Clamp)
	attributes += fmt.Sprintf(` "amdgpu-flat-work-group-size"="%[1]d,%[1]d"`, k.MaxGroupSize)
	if r.IntN(4) == 0 {
		k.MaxGroups, k.UniformGroups = [3]int{7, 8, 9}, true
		attributes += ` "amdgpu-max-num-workgroups"="7,8,9" "uniform-work-group-size"="true"`
	}
	return probe{fmt.Sprintf("%sdefine amdgpu_kernel void @%s(%s) %s {\n%s  ret void\n}\n", global, name, params, attributes, body), k}
}

func probeInputs(r *rand.Rand, k *abi.Kernel, t *amdgpu.Target, v abi.Version) (params, attributes string) {
	var list []string
	for i := range 1 + r.IntN(6) {
		a := argTypes[r.IntN(len(argTypes))]
		a.arg.Name = fmt.Sprint("p", i)
		k.Args, list = append(k.Args, a.arg), append(list, a.ir+" %"+a.arg.Name)
	}
	k.LayOutArgs(t)
	optOut := func(what string, out bool) bool {
		if out {
			attributes += ` "amdgpu-no-` + what + `"`
		}
		return out
	}
	for _, what := range []string{"queue-ptr", "flat-scratch-init", "cluster-id-x", "cluster-id-y", "cluster-id-z"} {
		optOut(what, true)
	}
	k.Preloads = k.Preloads.With(abi.KernargPtr, abi.WorkgroupIDX)
	if !chipOf(t).Has(chip.ArchitectedFlatScratch) {
		k.Preloads = k.Preloads.With(abi.ScratchDescriptor)
	}
	for _, p := range optionalPreloads {
		if !optOut(p.optOut, r.IntN(2) == 0) {
			k.Preloads = k.Preloads.With(p.preload)
		}
	}
	if !optOut("implicitarg-ptr", r.IntN(2) == 0) {
		var used abi.ArgKinds
		for _, h := range optionalHiddenArgs {
			if !optOut(h.optOut, r.IntN(2) == 0) {
				used = used.With(h.kind)
			}
		}
		if !chipOf(t).Has(chip.ApertureRegs) {
			used = used.With(abi.HiddenPrivateBase).With(abi.HiddenSharedBase)
		}
		if strings.Contains(strings.Join(list, ""), "addrspace(3)") {
			used = used.With(abi.HiddenDynamicLDSSize)
		}
		k.AddHiddenArgs(t.OS(), v, used)
	}
	return strings.Join(list, ", "), attributes
}

func probeResources(r *rand.Rand, k *abi.Kernel, c *chip.GCN) (body, global string) {
	waves, vcc := c.MinWaves(k.MaxGroupSize), r.IntN(2) == 0
	// The top SGPRs are left to the scratch descriptor, which LLVM keeps there.
	sgprs := 24 + r.IntN(c.MaxSGPRs(waves, c.ExtraSGPRs(true, true))-32)
	budget := c.MaxVGPRs(waves)
	if c.Has(chip.GFX90AInsts) {
		budget /= 2
	}
	k.SGPRs, k.VGPRs = sgprs+c.ExtraSGPRs(vcc, false), 4+r.IntN(budget-3)
	clobbers := fmt.Sprintf("~{s%d},~{v%d}", sgprs-1, k.VGPRs-1)
	if vcc {
		clobbers += ",~{vcc}"
	}
	if c.Has(chip.MAI) && r.IntN(2) == 0 {
		k.AGPRs = 1 + r.IntN(budget)
		clobbers += fmt.Sprintf(",~{a%d}", k.AGPRs-1)
	}
	body = fmt.Sprintf("  call void asm sideeffect \"\", %q()\n", clobbers)
	if r.IntN(2) == 0 {
		k.LDS = c.LDSGranule() * (1 + r.IntN(c.MaxLDS()/c.LDSGranule()>>r.IntN(5)))
		global = fmt.Sprintf("@%s.lds = internal addrspace(3) global [%d x i8] poison, align 4\n", k.Name, k.LDS)
		body += fmt.Sprintf("  store volatile i8 0, ptr addrspace(3) @%s.lds\n", k.Name)
	}
	return body, global
}

var occupancyComment = regexp.MustCompile(`; Occupancy: (\d+)`)

func TestKernelsAreDescribedAsLLVMDoes(t *testing.T) {
	for i, c := range everyKindOfChip() {
		target := targetOf(c)
		v := abi.V4 + abi.Version(i%3)
		if chipOf(target).Has(chip.RequiresCOV6) {
			v = abi.V6
		}
		t.Run(fmt.Sprintf("%v/v%d", c, v), func(t *testing.T) {
			r, ir := rand.New(rand.NewPCG(1, uint64(i))), ""
			probes := make([]probe, 40)
			for n := range probes {
				probes[n] = newProbe(r, fmt.Sprint("k", n), target, v)
				ir += probes[n].ir
			}
			flag := fmt.Sprint("--amdhsa-code-object-version=", v)
			theirs := must(codeobj.Read(must(llvm.Compile(c, []byte(ir), flag))))
			text := must(llvm.Assembly(c, []byte(ir), flag))

			b := &codeobj.Builder{Target: target, Version: v}
			for _, p := range probes {
				code := make([]byte, theirs.Kernel(p.kernel.Name).CodeSize)
				check(b.DefineKernel(b.Declare(p.kernel.Name, elf.STB_GLOBAL, 0), code, nil, p.kernel, gcn(target)))
			}
			ours := must(codeobj.Read(must(b.Relocatable())))
			occupancies := occupancyComment.FindAllSubmatch(text, -1)
			for n, p := range probes {
				if got, want := settings(ours.Kernels[n], chipOf(target)), settings(theirs.Kernel(p.kernel.Name), chipOf(target)); got != want {
					t.Errorf("descriptor\n%x, and in LLVM\n%x for\n%s", got, want, p.ir)
				}
				if want := string(occupancies[n][1]); strconv.Itoa(p.kernel.Occupancy) != want {
					t.Errorf("occupancy %d, and %s in LLVM for\n%s", p.kernel.Occupancy, want, p.ir)
				}
			}
			compareMetadata(t, ours.Metadata[0], theirs.Metadata[0])
			if chipOf(target).Gen() > chip.GFX6 { // there llvm-mc counts two SGPRs more than llc does
				checkParsing(t, text, theirs)
			}
		})
	}
}

// settings returns a descriptor without its entry offset. Where LDS or the size of a workgroup limits the occupancy, LLVM
// claims registers that the kernel does not use, so there the counts are left out too.
func settings(k *codeobj.Kernel, c *chip.GCN) kd.Bytes {
	d := kd.Bytes(k.RawDescriptor)
	clear(d[kd.EntryOffset:][:8])
	if c.WavesForGroup(k.LDS, k.MaxGroupSize) < c.MaxWaves() {
		kd.PutRegisters(&d, c, 0, 0)
	}
	return d
}

func compareMetadata(t *testing.T, ours, theirs []byte) {
	t.Helper()
	if !bytes.Equal(ours, theirs) {
		t.Errorf("the metadata differs, -LLVM +ours:\n%.3000s",
			cmp.Diff(string(must(directive.AppendMetadata(nil, theirs))), string(must(directive.AppendMetadata(nil, ours)))))
	}
}

var (
	kernelBlock   = regexp.MustCompile(`(?s)\.amdhsa_kernel (\S+)\n(.*?)\.end_amdhsa_kernel`)
	metadataBlock = regexp.MustCompile(`(?s)\.amdgpu_metadata\n(.*?\n)\t\.end_amdgpu_metadata`)
)

// checkParsing reads the blocks of assembly text, which must give the bytes that LLVM made.
func checkParsing(t *testing.T, text []byte, theirs *codeobj.File) {
	t.Helper()
	for _, match := range kernelBlock.FindAllSubmatch(text, -1) {
		block := directive.NewKernelBlock(chipOf(theirs.Target))
		for fields := strings.Fields(string(match[2])); len(fields) > 0; fields = fields[2:] {
			check(block.Set(fields[0], must(strconv.ParseInt(fields[1], 0, 64))))
		}
		want := theirs.Kernel(string(match[1])).RawDescriptor
		clear(want[kd.EntryOffset:][:8])
		if got := must(block.Descriptor()); got != want {
			t.Errorf("parsed\n%x, and LLVM made\n%x of\n%s", got, want, match[0])
		}
	}
	compareMetadata(t, must(directive.ParseMetadata(metadataBlock.FindSubmatch(text)[1])), theirs.Metadata[0])
}

var registerCounts = regexp.MustCompile(`\.amdhsa_next_free_vgpr (\d+)\s+\.amdhsa_next_free_sgpr (\d+)`)

// LLVM pads a kernel's VGPRs and SGPRs to the least that keep it down to its maximum of waves: one more than the most
// that allow another wave.
func TestRegisterBudgetsAreLLVMs(t *testing.T) {
	for _, c := range everyKindOfChip() {
		st, ir := chipOf(targetOf(c)), ""
		first := st.WavesForVGPRs(st.MaxVGPRs(1))
		for waves := first; waves < st.MaxWaves(); waves++ {
			ir += fmt.Sprintf("define amdgpu_kernel void @k%[1]d() \"amdgpu-flat-work-group-size\"=\"1,32\" \"amdgpu-waves-per-eu\"=\"1,%[1]d\" { ret void }\n", waves)
		}
		for i, match := range registerCounts.FindAllSubmatch(must(llvm.Assembly(c, []byte(ir))), -1) {
			waves, vgprs := first+i, must(strconv.Atoi(string(match[1])))
			if st.MaxVGPRs(waves) > st.MaxVGPRs(waves+1) && st.MaxVGPRs(waves) > st.MaxVGPRs(st.MaxWaves()) && vgprs != st.MaxVGPRs(waves+1)+1 {
				t.Errorf("%v: %d VGPRs allow %d waves, and %d in LLVM", c, st.MaxVGPRs(waves+1), waves+1, vgprs-1)
			}
			sgprs := must(strconv.Atoi(string(match[2]))) + st.ExtraSGPRs(false, false)
			if most := st.MaxSGPRs(waves+1, 0); most < st.AddressableSGPRs() && sgprs != most+1 {
				t.Errorf("%v: %d SGPRs allow %d waves, and %d in LLVM", c, most, waves+1, sgprs-1)
			}
		}
	}
}
