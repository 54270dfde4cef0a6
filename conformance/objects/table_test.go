package objects

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/internal/chip"
)

func TestProcessorsAndFeaturesAreLLVMs(t *testing.T) {
	flags := strings.Fields(string(must(llvm.Run(nil, "llvm-config-22", "--cxxflags", "--ldflags", "--libs"))))
	table := must(llvm.Run(nil, buildTool(t, "clang++-22", "features.cpp", flags...)))
	listed := map[string]bool{}
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		name, features := fields[0], fields[1:]
		listed[name] = true
		p := chip.Lookup(name)
		switch {
		case strings.HasPrefix(name, "gfx125"): // later than gfx1201
		case p == nil:
			t.Errorf("%s is not in the table", name)
		case !strings.HasPrefix(name, "generic"): // LLVM gives those two their features only when it compiles
			checkFeatures(t, p, name, features)
		}
	}
	for _, p := range amdgpu.Processors() {
		for _, name := range append(p.Aliases, p.Name) {
			if !listed[name] {
				t.Errorf("LLVM has no %s", name)
			}
		}
	}
}

func checkFeatures(t *testing.T, p *chip.Processor, name string, features []string) {
	var has func(chip.Feature) bool
	triple := "r600--"
	if p.IsGCN() {
		triple, has = llvm.Triple, chip.MustGCN(name, "").Has
	} else {
		c := must(chip.NewR600(p, ""))
		has = c.Has
	}
	for f := range chip.NumFeatures {
		isMode := f >= chip.CUMode && f <= chip.AutoWaitBeforeBarrier
		if want := slices.Contains(features, f.String()); f.String() != "" && !isMode && has(f) != want {
			t.Errorf("%s: %v is %t, and %t in LLVM", name, f, has(f), want)
		}
	}
	// Whatever LLVM says of a processor, its wave size too, can be repeated in a feature list.
	target, err := amdgpu.NewTarget(triple, name, "+"+strings.Join(features, ",+"))
	if err != nil {
		t.Errorf("%s: %v", name, err)
		return
	}
	st := target.Subtarget()
	if lds := fmt.Sprint("addressablelocalmemorysize", st.MaxLDS()); st.MaxLDS() > 0 && !slices.Contains(features, lds) {
		t.Errorf("%s: LLVM does not give it %d bytes of LDS", name, st.MaxLDS())
	}
}

func TestELFHeadersAreLLVMs(t *testing.T) {
	type row struct{ triple, processor, features string }
	rows := []row{
		{llvm.Triple, "gfx90a", "-xnack,+sramecc"}, {llvm.Triple, "gfx906", "+xnack,-sramecc"},
		{"amdgcn--", "gfx906", ""}, {"amdgcn-mesa-mesa3d", "gfx906", "-xnack"}, {"amdgcn--amdpal", "gfx1030", ""},
	}
	for _, p := range amdgpu.Processors() {
		rows = append(rows, row{map[string]string{"amdgcn": llvm.Triple, "r600": "r600--"}[p.Arch], p.Name, ""})
	}
	for _, r := range rows {
		want := must(llvm.Cached([]byte("define amdgpu_kernel void @k() { ret void }"), llvm.LLC, "-mtriple="+r.triple, "-mcpu="+r.processor, "-mattr="+r.features, "-filetype=obj"))
		if p := chip.Lookup(r.processor); !p.IsGCN() {
			if mach := want[36]; mach != p.Mach {
				t.Errorf("%v: machine %#x, and %#x in LLVM", r, p.Mach, mach)
			}
			continue
		}
		b := codeobj.Builder{Target: must(amdgpu.NewTarget(r.triple, r.processor, r.features)), Version: 6}
		got := must(b.Relocatable())
		const identAndMachine, flags = 24, 48
		if !bytes.Equal(got[:identAndMachine], want[:identAndMachine]) || !bytes.Equal(got[flags:flags+4], want[flags:flags+4]) {
			t.Errorf("%v: header\n%x, and in LLVM\n%x", r, got[:64], want[:64])
		}
		if read := must(codeobj.Read(want)).Target; read.String() != b.Target.String() {
			t.Errorf("%v: LLVM's object reads as %v", r, read)
		}
	}
}
