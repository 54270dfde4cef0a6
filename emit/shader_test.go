package emit_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/sim"
)

const noOS = "amdgcn--"

// graphicsChips has a processor of each kind that draws.
var graphicsChips = []string{"tahiti", "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1201"}

// A shaderRun is the shader k on a device, with a buffer that has a dword for each lane.
type shaderRun struct {
	device   *sim.Device
	out      *sim.Buffer
	lanes    int
	assembly func() string
}

func (b build) loadShader(t failer, text string) shaderRun {
	t.Helper()
	obj := b.compile(t, text)
	device, err := sim.Load(obj.Bytes())
	if err != nil {
		t.Fatalf("%v", err)
	}
	return shaderRun{device, device.Alloc(64 * 4), obj.Shader("k").WaveSize, obj.Assembly}
}

// run passes the buffer in s[0:1], seed in s2 and the lane's number in v0.
func (r shaderRun) run(t failer, live uint64, seed uint32) (*sim.ShaderResult, []uint32) {
	t.Helper()
	ids := make([]uint32, r.lanes)
	for lane := range ids {
		ids[lane] = uint32(lane)
	}
	result, err := r.device.RunShader(context.Background(), "k", sim.Wave{
		Size: r.lanes, Lanes: live & (1<<r.lanes - 1), VGPRs: [][]uint32{ids},
		SGPRs: []uint32{uint32(r.out.Address()), uint32(r.out.Address() >> 32), seed},
	})
	var stored []uint32
	if err == nil {
		stored, err = sim.Read[uint32](r.out)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, r.assembly())
	}
	return result, stored[:r.lanes]
}

// Helper lanes and discarded ones must store nothing, wherever the last derivative is.
func TestRandomPixelShaders(t *testing.T) {
	for seed := range uint32(600) {
		r := rand.New(rand.NewPCG(uint64(seed), 2))
		m, b := newMaze(r), build{chip: graphicsChips[r.IntN(len(graphicsChips))], triple: noOS}
		for i := range m.rooms {
			m.rooms[i].discard = []string{"", "", "", "kill", "wqm.demote"}[r.IntN(5)]
		}
		b.NoOptimize, b.MinRegisters = r.IntN(12) == 0, r.IntN(4) == 0
		live := r.Uint64() | 1
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			_, got := b.loadShader(t, m.ir(mazeShader)).run(t, live, seed)
			want := make([]uint32, len(got))
			for id := range want {
				if live>>id&1 != 0 {
					want[id] = m.walk(uint32(id), seed)
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%+v: (-want +got)\n%s\n%s", b, diff, m.ir(mazeShader))
			}
		})
	}
}

const shaderDeclarations = `
declare void @llvm.amdgcn.kill(i1)
declare void @llvm.amdgcn.wqm.demote(i1)
declare i1 @llvm.amdgcn.live.mask()
declare i32 @llvm.amdgcn.wqm.i32(i32)
declare i32 @llvm.amdgcn.ds.swizzle(i32, i32)
declare i32 @llvm.amdgcn.set.inactive.i32(i32, i32)
declare i32 @llvm.amdgcn.strict.wwm.i32(i32)
define amdgpu_ps void @k(ptr addrspace(1) inreg %out, i32 inreg %seed, i32 %id) {
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
`

// The swizzle 0x041f reads the lane whose number differs in bit 0.
func TestLanesThatAreNotLive(t *testing.T) {
	for name, test := range map[string]struct {
		body string
		live uint64
		want []uint32
	}{
		"a helper computes for its neighbour": {`
  %x = mul i32 %id, 10
  %other = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 1055)
  %r = call i32 @llvm.amdgcn.wqm.i32(i32 %other)
  store i32 %r, ptr addrspace(1) %at`, 0b0101, []uint32{10, 0, 30, 0}},
		"a demoted lane goes on as a helper": {`
  %keep = icmp ne i32 %id, 1
  call void @llvm.amdgcn.wqm.demote(i1 %keep)
  %live = call i1 @llvm.amdgcn.live.mask()
  %x = select i1 %live, i32 5, i32 7
  %other = call i32 @llvm.amdgcn.ds.swizzle(i32 %x, i32 1055)
  %r = call i32 @llvm.amdgcn.wqm.i32(i32 %other)
  store i32 %r, ptr addrspace(1) %at`, 0b1111, []uint32{7, 0, 5, 5}},
		"whole-wave code spares the values of waiting lanes": {`
  %kept = mul i32 %id, 100
  %odd = trunc i32 %id to i1
  br i1 %odd, label %some, label %all
some:
  %x = call i32 @llvm.amdgcn.set.inactive.i32(i32 %id, i32 40)
  %twice = shl i32 %x, 1
  %other = call i32 @llvm.amdgcn.ds.swizzle(i32 %twice, i32 1055)
  %sum = add i32 %other, %x
  %whole = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %sum)
  br label %all
all:
  %r = phi i32 [%kept, %0], [%whole, %some]
  store i32 %r, ptr addrspace(1) %at`, 0b1111, []uint32{0, 81, 200, 83}},
	} {
		for _, chip := range graphicsChips {
			_, got := build{chip: chip, triple: noOS}.loadShader(t, shaderDeclarations+test.body+"\n  ret void\n}").run(t, test.live, 0)
			if diff := cmp.Diff(test.want, got[:len(test.want)]); diff != "" {
				t.Errorf("%s, %s: %s", name, chip, diff)
			}
		}
	}
}

func TestAWaveWithNoPixelLeftStillExports(t *testing.T) {
	text := shaderDeclarations + `
  %keep = icmp ugt i32 %id, 99
  call void @llvm.amdgcn.kill(i1 %keep)
  store i32 1, ptr addrspace(1) %at
  ret void
}`
	for _, chip := range graphicsChips {
		result, got := build{chip: chip, triple: noOS}.loadShader(t, text).run(t, 0xff, 0)
		if e := result.Exports; len(e) != 1 || !e[0].Done || e[0].Lanes != 0 || got[0] != 0 {
			t.Errorf("%s exports %+v and stores %d", chip, e, got[0])
		}
	}
}

func TestResultsForAnEpilog(t *testing.T) {
	// The array needs scratch, whose descriptor takes the very SGPRs of the inputs and results.
	const text = `
define amdgpu_vs {i32, float, i32} @k(ptr addrspace(1) inreg %out, i32 inreg %seed, i32 %id) {
  %array = alloca [64 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %array, i32 %id
  store volatile i32 %id, ptr addrspace(5) %slot
  %back = load volatile i32, ptr addrspace(5) %slot
  %f = bitcast i32 %back to float
  %next = add i32 %seed, 1
  %a = insertvalue {i32, float, i32} poison, i32 %next, 0
  %b = insertvalue {i32, float, i32} %a, float %f, 1
  %c = insertvalue {i32, float, i32} %b, i32 %seed, 2
  ret {i32, float, i32} %c
}`
	for _, chip := range graphicsChips {
		result, _ := build{chip: chip, triple: noOS}.loadShader(t, text).run(t, 0xf, 8)
		got := []uint32{result.SGPRs[0].Values[0], result.SGPRs[1].Values[0], result.VGPRs[0].Values[3]}
		if diff := cmp.Diff([]uint32{9, 8, 3}, got); diff != "" {
			t.Errorf("%s: %s", chip, diff)
		}
	}
}

func TestPixelInputs(t *testing.T) {
	const inputs = "<2 x i32> %0, <2 x i32> %1, <2 x i32> %2, <3 x i32> %3, <2 x i32> %4, <2 x i32> %5, <2 x i32> %6, float %7, float %x"
	for _, test := range []struct {
		attribute string
		ena, addr uint32
		move      string
	}{
		{"", 0x101, 0x101, "v0, v2"},
		{`"InitialPSInputAddr"="0xB077"`, 0x100, 0xb177, "v0, v12"},
	} {
		obj := build{chip: "gfx900", triple: noOS}.compile(t, fmt.Sprintf("define amdgpu_ps float @k(%s) %s {\n  ret float %%x\n}", inputs, test.attribute))
		if s := obj.Shader("k"); s.PSInputEna != test.ena || s.PSInputAddr != test.addr || !strings.Contains(obj.Assembly(), test.move) {
			t.Errorf("%s: ENA %#x, ADDR %#x, want %#x, %#x and a move %s\n%s", test.attribute, s.PSInputEna, s.PSInputAddr, test.ena, test.addr, test.move, obj.Assembly())
		}
	}
}
