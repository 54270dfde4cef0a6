package amdgpu_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wavec/wavec/amdgpu"
)

const hsa = "amdgcn-amd-amdhsa"

func ExampleNewTarget() {
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", "gfx90a:xnack-", "")
	if err != nil {
		fmt.Println(err)
		return
	}
	st := target.Subtarget().(*amdgpu.GCNSubtarget)
	fmt.Println(target, st.WaveSize(), st.HasFeature("mai-insts"))
	fmt.Println(st.Occupancy(amdgpu.Usage{SGPRs: 40, VGPRs: 100, AGPRs: 28, GroupSize: 256}))
	// Output:
	// amdgcn-amd-amdhsa--gfx90a:xnack- 64 true
	// 4
}

func describe(t *amdgpu.Target) string {
	s := fmt.Sprint(t, " ", t.Subtarget().WaveSize())
	if st, ok := t.Subtarget().(*amdgpu.GCNSubtarget); ok && st.HasFeature("cumode") {
		s += " cumode"
	}
	return s
}

func TestNewTarget(t *testing.T) {
	for _, c := range [][4]string{
		{hsa, "fiji", "", hsa + "--gfx803 64"},
		{"amdgcn--amdhsa", "gfx1100", "", hsa + "--gfx1100 32"},
		{"amdgcn-amdhsa", "gfx1100", " +wavefrontsize64, +cumode,", hsa + "--gfx1100 64 cumode"},
		{hsa + "-opencl", "gfx1030", "-wavefrontsize32,+wavefrontsize64", hsa + "--gfx1030 64"},
		{hsa, "gfx90a:xnack-:sramecc+", "-xnack", hsa + "--gfx90a:sramecc+:xnack- 64"},
		{hsa, "gfx803", "-xnack,+cumode,+16-bit-insts,+ci-insts,-fp32-denormals,+wavefrontsize64", hsa + "--gfx803 64"},
		{"amdgcn", "tahiti", "", "amdgcn-unknown-unknown--gfx600 64"},
		{"amdgcn-mesa-mesa3d", "verde", "", "amdgcn-mesa-mesa3d--gfx601 64"},
		{"r600--", "cedar", "", "r600-unknown-unknown--cedar 32"},
	} {
		target, err := amdgpu.NewTarget(c[0], c[1], c[2])
		if err != nil {
			t.Errorf("%q: %v", c[:3], err)
		} else if got := describe(target); got != c[3] {
			t.Errorf("%q: got %s, want %s", c[:3], got, c[3])
		}
	}
}

func TestAssemblerName(t *testing.T) {
	for triple, want := range map[string]string{
		hsa: hsa + "-", "amdgcn-amdhsa": "amdgcn-unknown-amdhsa-", "amdgcn--": "amdgcn-unknown-unknown-", "amdgcn": "amdgcn---",
		"amdgcn---amdgiz": "amdgcn-unknown-unknown-amdgiz", "amdgcn-amd-mesa3d": "amdgcn-amd-mesa3d-",
	} {
		if target, err := amdgpu.NewTarget(triple, "fiji", ""); err != nil || target.AssemblerName() != want+"-gfx803" {
			t.Errorf("%s: got %s, %v", triple, target.AssemblerName(), err)
		}
	}
}

func TestBadTargets(t *testing.T) {
	for _, c := range [][4]string{
		{"x86_64-pc-linux", "gfx900", "", "neither amdgcn nor r600"},
		{"amdgcn-amd-linux", "gfx900", "", "the OS is none of"},
		{"r600-amd-amdhsa", "cypress", "", "does not run on r600"},
		{hsa, "", "", "none is named"},
		{hsa, "GFX90A", "", `did you mean "gfx90a"?`},
		{hsa, "hawai", "", `did you mean "hawaii"?`},
		{hsa, "gfx1250", "", "after gfx1201"},
		{hsa, "cypress", "", "starts with r600"},
		{hsa, strings.Repeat("x", 1<<20), "", "no such processor"},
		{hsa, "gfx900:xnack", "", "each setting"},
		{hsa, "gfx900:", "", "each setting"},
		{hsa, "gfx900:xnack+:xnack-", "", "both on and off"},
		{hsa, "gfx900:xnack-", "+xnack", "both on and off"},
		{hsa, "gfx900:sramecc+", "", "gfx900 does not have it"},
		{hsa, "gfx900", "xnack", "must start with + or -"},
		{hsa, "gfx900", "+", "no such feature"},
		{hsa, "gfx900", "+xnak", `did you mean "+xnack"?`},
		{hsa, "gfx900", "+mai-insts", "gfx900 does not have it"},
		{hsa, "gfx1010", "-offset-3f-bug", "cannot be turned off"},
		{hsa, "gfx900", "+wavefrontsize32", "only waves of 64"},
		{hsa, "gfx1100", "+wavefrontsize32,+wavefrontsize64", "also asks for waves of 32"},
		{"r600--", "redwood", "+fp64", "redwood does not have it"},
	} {
		_, err := amdgpu.NewTarget(c[0], c[1], c[2])
		if _, ok := errors.AsType[*amdgpu.TargetError](err); !ok || !strings.Contains(err.Error(), c[3]) || len(err.Error()) > 300 {
			t.Errorf("%.40q: got %.400v, want %q", c[:3], err, c[3])
		}
	}
}

func TestWithDefaults(t *testing.T) {
	for _, c := range [][4]string{
		{"gfx1030", "", "+dpp,+cumode,+no-such-thing,+wavefrontsize64", "gfx1030 64 cumode"},
		{"gfx1030", "+wavefrontsize32,-cumode", "+cumode,+wavefrontsize64", "gfx1030 32"},
		{"gfx900", "", "+wavefrontsize32,-xnack,+sramecc,+mai-insts", "gfx900:xnack- 64"},
		{"gfx900:xnack+", "", "-xnack", "gfx900:xnack+ 64"},
	} {
		target, err := amdgpu.NewTarget(hsa, c[0], c[1])
		if err != nil {
			t.Fatal(err)
		}
		before := describe(target)
		if got := describe(target.WithDefaults(c[2])); got != hsa+"--"+c[3] || describe(target) != before {
			t.Errorf("%q: got %s from %s", c, got, describe(target))
		}
		if target.WithDefaults("+dpp") != target {
			t.Errorf("%q: an attribute without modes made a new target", c)
		}
	}
}

func BenchmarkNewTarget(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := amdgpu.NewTarget(hsa, "gfx1100", ""); err != nil {
			b.Fatal(err)
		}
	}
}
