package abi_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
)

const hsa = "amdgcn-amd-amdhsa"

func target(t *testing.T, triple, processor, features string) *amdgpu.Target {
	t.Helper()
	target, err := amdgpu.NewTarget(triple, processor, features)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func gcn(t *testing.T, processor, features string) *amdgpu.GCNSubtarget {
	return target(t, hsa, processor, features).Subtarget().(*amdgpu.GCNSubtarget)
}

func preloads(list ...abi.Preload) abi.Preloads { return abi.Preloads(0).With(list...) }

func wantKernelError(t *testing.T, err error, want string) {
	t.Helper()
	if _, ok := errors.AsType[*abi.KernelError](err); !ok || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestArgumentLayout(t *testing.T) {
	for _, c := range []struct{ triple, want string }{
		{hsa, "[0 16 32 48 64] hidden at 72, 328 bytes"},
		{"amdgcn-mesa-mesa3d", "[0 16 32 48 64] hidden at 68, 84 bytes"},
		{"amdgcn--", "[36 52 68 84 100] hidden at 104, 120 bytes"},
	} {
		var k abi.Kernel
		for _, size := range []int{4, 16, 8, 16, 1} {
			k.Args = append(k.Args, abi.Arg{Size: size, Align: size})
		}
		target := target(t, c.triple, "gfx900", "")
		hidden := k.LayOutArgs(target)
		k.AddHiddenArgs(target.OS(), abi.V5, 0)
		var offsets []int
		for _, a := range k.ExplicitArgs() {
			offsets = append(offsets, a.Offset)
		}
		if got := fmt.Sprintf("%v hidden at %d, %d bytes", offsets, hidden, k.KernargSize); got != c.want || k.KernargAlign != 16 {
			t.Errorf("%s: got %s, aligned to %d", c.triple, got, k.KernargAlign)
		}
	}
}

func TestHiddenArgsBeforeV5(t *testing.T) {
	var k abi.Kernel
	k.AddHiddenArgs(amdgpu.AMDHSA, abi.V4, abi.HiddenArgsIn(abi.V4, 28, 8).With(abi.HiddenHeap))
	var got []abi.ArgKind
	for _, a := range k.Args {
		got = append(got, a.Kind)
	}
	want := []abi.ArgKind{abi.HiddenGlobalOffsetX, abi.HiddenGlobalOffsetY, abi.HiddenGlobalOffsetZ, abi.HiddenPrintfBuffer,
		abi.HiddenDefaultQueue, abi.HiddenNone, abi.HiddenNone}
	if !cmp.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPreloadRegisters(t *testing.T) {
	set := preloads(abi.DispatchPtr, abi.KernargPtr, abi.WorkgroupIDX, abi.WorkgroupIDZ, abi.ScratchWaveOffset, abi.WorkItemIDZ)
	for _, c := range []struct{ processor, features, want string }{
		{"gfx900", "", "s0 s2 s4 s5 s6 v0 v1 v2"},
		{"gfx942", "", "s0 s2 s4 s5 v0<0:10> v0<10:10> v0<20:10>"},
		{"gfx1100", "", "s0 s2 s14 s15 v0<0:10> v0<10:10> v0<20:10>"},
		{"gfx1100", "+wavefrontsize64", "s0 s2 s4 s5 v0<0:10> v0<10:10> v0<20:10>"},
		{"gfx1201", "", "s0 s2 ttmp9 ttmp7<16:16> v0<0:10> v0<10:10> v0<20:10>"},
	} {
		st, k := gcn(t, c.processor, c.features), abi.Kernel{Preloads: set}
		regs, err := k.PreloadRegisters(st)
		var got []string
		for _, r := range regs.Of {
			name := fmt.Sprint([]string{abi.SGPR: "s", abi.VGPR: "v", abi.TTMP: "ttmp"}[r.File], r.Index)
			if r.Bits != 0 {
				name += fmt.Sprintf("<%d:%d>", r.Shift, r.Bits)
			}
			if r.File != abi.NoRegister {
				got = append(got, name)
			}
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s %s: got %s, %v", c.processor, c.features, got, err)
		}
		if d, err := k.Descriptor(st); err != nil || d.Decode(st).Registers != regs {
			t.Errorf("%s %s: the descriptor gives %+v, %v", c.processor, c.features, d.Decode(st).Registers, err)
		}
	}
}

func TestDescriptorBytes(t *testing.T) {
	st := gcn(t, "gfx90a", "")
	k := abi.Kernel{
		KernargSize: 0x28, LDS: 0x400, Scratch: 0x10, SGPRs: 30, VGPRs: 9, AGPRs: 32, PreloadedKernarg: abi.DwordRange{Offset: 1, Length: 2},
		Preloads: preloads(abi.ScratchDescriptor, abi.KernargPtr, abi.WorkgroupIDX, abi.WorkItemIDY),
		Float:    abi.FloatMode{Denormals32: abi.FlushDenormals, IEEE: true, DX10Clamp: true},
	}
	if err := k.Fit(st, abi.V5); err != nil {
		t.Fatal(err)
	}
	d, err := k.Descriptor(st)
	want := "00040000" + "10000000" + "28000000" + strings.Repeat("00", 32) + "02000000" + "c500ac00" + "91080000" + "09008200" + "00000000"
	if got := hex.EncodeToString(d[:]); err != nil || got != want {
		t.Errorf("got\n%s, %v; want\n%s", got, err, want)
	}
}

func TestFitRefusesWhatTheHardwareLacks(t *testing.T) {
	for _, c := range []struct {
		processor string
		kernel    abi.Kernel
		want      string
	}{
		{"gfx900", abi.Kernel{LDS: 65537}, "65537 bytes of LDS, and gfx900 allows 65536"},
		{"tahiti", abi.Kernel{LDS: 32769}, "bytes of LDS"},
		{"gfx900", abi.Kernel{Scratch: 1 << 17}, "scratch"},
		{"gfx900", abi.Kernel{SGPRs: 109}, "SGPRs"},
		{"tonga", abi.Kernel{SGPRs: 97}, "SGPRs"},
		{"gfx90a", abi.Kernel{VGPRs: 257}, "VGPRs"},
		{"gfx1100", abi.Kernel{AGPRs: 1}, "AGPRs"},
		{"gfx1100", abi.Kernel{MaxGroupSize: 1025}, "work-items"},
		{"gfx1100", abi.Kernel{Preloads: preloads(abi.ScratchDescriptor)}, "sets up scratch itself"},
		{"tahiti", abi.Kernel{Preloads: preloads(abi.FlatScratchInit)}, "no flat addressing"},
		{"gfx900", abi.Kernel{PreloadedKernarg: abi.DwordRange{Length: 1}}, "does not preload arguments"},
		{"gfx942", abi.Kernel{PreloadedKernarg: abi.DwordRange{Length: 15}, Preloads: preloads(abi.KernargPtr)}, "17 user SGPRs"},
	} {
		wantKernelError(t, c.kernel.Fit(gcn(t, c.processor, ""), abi.V5), c.want)
	}
}

func launchable(t *testing.T) *abi.Kernel {
	k := &abi.Kernel{LDS: 10, Scratch: 8, MaxGroupSize: 256, Args: []abi.Arg{
		{Size: 2, Align: 2}, {Kind: abi.DynamicSharedPointer, Size: 4, Align: 4, PointeeAlign: 16},
	}}
	k.LayOutArgs(target(t, hsa, "gfx900", ""))
	k.AddHiddenArgs(amdgpu.AMDHSA, abi.V5, abi.ArgKinds(0).With(abi.HiddenDynamicLDSSize).With(abi.HiddenQueuePtr))
	return k
}

func TestPrepare(t *testing.T) {
	d, err := launchable(t).Prepare(abi.Launch{
		Grid: [3]uint32{100, 4}, Group: [3]uint32{16, 2}, Offset: [3]uint64{0, 7}, DynamicLDS: 8,
		Hidden: map[abi.ArgKind]uint64{abi.HiddenQueuePtr: 0xab},
	}, abi.Value{Bytes: []byte{1, 2}}, abi.Value{LDS: 64})
	if err != nil {
		t.Fatal(err)
	}
	want := make([]byte, 264)
	for offset, b := range map[int]byte{
		0: 1, 1: 2, 4: 32, // the explicit arguments
		8: 6, 12: 2, 16: 1, 20: 16, 22: 2, 24: 1, 26: 4, // whole groups, their size, and the remainder
		56: 7, 72: 2, 128: 86, 208: 0xab, // offset in y, dimensions, dynamic LDS, queue
	} {
		want[offset] = b
	}
	if diff := cmp.Diff(want, d.Kernarg); diff != "" {
		t.Error(diff)
	}
	d.Packet.Descriptor, d.Packet.Kernarg = 0x11, 0x22
	packet := d.Packet.Encode()
	if got, want := hex.EncodeToString(packet[:41]), "0214"+"0200"+"100002000100"+"0000"+"640000000400000001000000"+
		"08000000"+"60000000"+"1100000000000000"+"22"; got != want {
		t.Errorf("packet\n%s, want\n%s", got, want)
	}
}

func TestPrepareRefusesBadLaunches(t *testing.T) {
	for want, spoil := range map[string]func(*abi.Kernel, *abi.Launch, []abi.Value){
		"at least one work-item":  func(_ *abi.Kernel, l *abi.Launch, _ []abi.Value) { l.Group[0] = 0 },
		"at most 256 work-items":  func(_ *abi.Kernel, l *abi.Launch, _ []abi.Value) { l.Group = [3]uint32{1 << 31, 1 << 31, 4} },
		"claims 4 dimensions":     func(_ *abi.Kernel, l *abi.Launch, _ []abi.Value) { l.Dimensions = 4 },
		"workgroups of 8,1,1":     func(k *abi.Kernel, _ *abi.Launch, _ []abi.Value) { k.RequiredGroupSize = [3]int{8, 1, 1} },
		"at most 1 workgroups":    func(k *abi.Kernel, _ *abi.Launch, _ []abi.Value) { k.MaxGroups[0] = 1 },
		"takes 1 arguments":       func(k *abi.Kernel, _ *abi.Launch, _ []abi.Value) { k.Args = k.Args[:1] },
		"lies outside":            func(k *abi.Kernel, _ *abi.Launch, _ []abi.Value) { k.Args[2].Offset = 1000 },
		"the limit is":            func(k *abi.Kernel, _ *abi.Launch, _ []abi.Value) { k.KernargSize = 1 << 30 },
		"has 2 bytes, not 4":      func(_ *abi.Kernel, _ *abi.Launch, v []abi.Value) { v[0].Bytes = make([]byte, 4) },
		"is no pointer to local":  func(_ *abi.Kernel, _ *abi.Launch, v []abi.Value) { v[0].LDS = 4 },
		"needs a size":            func(_ *abi.Kernel, _ *abi.Launch, v []abi.Value) { v[1].Bytes = make([]byte, 4) },
		"LDS cannot be allocated": func(_ *abi.Kernel, _ *abi.Launch, v []abi.Value) { v[1].LDS = 1 << 30 },
	} {
		k, launch := launchable(t), abi.Launch{Grid: [3]uint32{100}, Group: [3]uint32{64}}
		values := []abi.Value{{Bytes: []byte{1, 2}}, {LDS: 4}}
		spoil(k, &launch, values)
		_, err := k.Prepare(launch, values...)
		wantKernelError(t, err, want)
	}
}

func TestMetadataRoundTrip(t *testing.T) {
	want := abi.Metadata{Version: abi.V5, Printf: []string{"1:1:4:%d\n"}, Kernels: []*abi.Kernel{{
		Name: "größe.kd", KernargSize: 70000, KernargAlign: 8, SGPRs: 1, VGPRs: 2, LDS: 3, Scratch: 4, DynamicStack: true,
		SGPRSpills: 5, VGPRSpills: 6, WaveSize: 32, WGPMode: true, MaxGroupSize: 6, RequiredGroupSize: [3]int{1, 2, 3},
		MaxGroups: [3]int{7, 0, 9}, UniformGroups: true,
		Source: abi.Source{
			Language: "OpenCL C", LanguageVersion: [2]int{2, 0}, GroupSizeHint: [3]int{4, 5, 6}, VecTypeHint: "int4",
			EnqueueSymbol: "handle", Kind: "init",
		},
		Args: []abi.Arg{
			{Name: "p", Kind: abi.GlobalBuffer, Size: 8, AddressSpace: amdgpu.Constant, TypeName: "int*",
				ActualAccess: abi.ReadOnly, Const: true, Restrict: true, Volatile: true},
			{Kind: abi.Pipe, Offset: 8, Size: 8, Access: abi.WriteOnly, Pipe: true},
			{Kind: abi.DynamicSharedPointer, Offset: 16, Size: 4, AddressSpace: amdgpu.Local, PointeeAlign: 4},
		},
	}}}
	note := want.Append(nil, target(t, hsa, "gfx1100", ""))
	got := abi.Metadata{Version: abi.V5}
	if err := got.Decode(note, gcn(t, "gfx1100", "")); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for size := range len(note) {
		if err := new(abi.Metadata).Decode(note[:size], gcn(t, "gfx1100", "")); err == nil {
			t.Fatalf("accepted the first %d of %d bytes", size, len(note))
		}
	}
}
