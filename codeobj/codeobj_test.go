package codeobj_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
)

var le = binary.LittleEndian

const base = 0x7f12_3400_0000

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func newBuilder(processor, features string) *codeobj.Builder {
	return &codeobj.Builder{Target: must(amdgpu.NewTarget("amdgcn-amd-amdhsa", processor, features))}
}

func addKernel(t testing.TB, b *codeobj.Builder, name string, code []byte, relocs ...codeobj.Reloc) {
	k := &abi.Kernel{
		Args: []abi.Arg{
			{Name: "n", Size: 4, Align: 4},
			{Name: "y", Kind: abi.GlobalBuffer, AddressSpace: amdgpu.Global, Size: 8, Align: 8, Restrict: true},
		},
		Preloads: abi.Preloads(0).With(abi.KernargPtr, abi.WorkgroupIDX),
		SGPRs:    24, VGPRs: 12, LDS: 512,
	}
	k.LayOutArgs(b.Target)
	id := b.Declare(name, elf.STB_GLOBAL, elf.STV_DEFAULT)
	check(t, b.DefineKernel(id, code, relocs, k, b.Target.Subtarget().(*amdgpu.GCNSubtarget)))
}

// sample has a kernel "k" whose code is three 64-bit fields: the distances from each to a function, to a table's third
// byte, and to the GOT slot of a zeroed variable. A variable "pointer" holds the address of the table's second byte.
func sample(t testing.TB, processor, features string) *codeobj.Builder {
	b := newBuilder(processor, features)
	function := b.Declare("function", elf.STB_LOCAL, elf.STV_DEFAULT)
	table := b.Declare("table", elf.STB_GLOBAL, elf.STV_HIDDEN)
	zeros := b.Declare("zeros", elf.STB_GLOBAL, elf.STV_DEFAULT)
	b.DefineFunction(function, []byte{1, 2, 3, 4}, nil)
	addKernel(t, b, "k", make([]byte, 24),
		codeobj.Reloc{Type: codeobj.Rel32Lo, Symbol: function},
		codeobj.Reloc{Type: codeobj.Rel32Hi, Symbol: function, Offset: 4, Addend: 4},
		codeobj.Reloc{Type: codeobj.Rel64, Symbol: table, Offset: 8, Addend: 2},
		codeobj.Reloc{Type: codeobj.GOTPCRel32Lo, Symbol: zeros, Offset: 16},
		codeobj.Reloc{Type: codeobj.GOTPCRel32Hi, Symbol: zeros, Offset: 20, Addend: 4})
	check(t, b.DefineVariable(table, codeobj.Variable{Size: 8, Align: 8192, Bytes: []byte("abc"), Constant: true}))
	check(t, b.DefineVariable(zeros, codeobj.Variable{Size: 1000, Align: 16384}))
	check(t, b.DefineVariable(b.Declare("pointer", elf.STB_WEAK, elf.STV_PROTECTED), codeobj.Variable{
		Size: 8, Align: 8, Constant: true, Relocs: []codeobj.Reloc{{Type: codeobj.Abs64, Symbol: table, Addend: 1}},
	}))
	return b
}

var formats = map[string]func(*codeobj.Builder) ([]byte, error){
	"loadable": (*codeobj.Builder).Loadable, "relocatable": (*codeobj.Builder).Relocatable,
}

func TestReferencesReachTheirTargets(t *testing.T) {
	for name, write := range formats {
		t.Run(name, func(t *testing.T) {
			f := must(codeobj.Read(must(write(sample(t, "gfx900", "")))))
			image := must(f.Image(base, nil))
			follow := func(field uint64) uint64 { return field + le.Uint64(image[field:]) }
			k := f.Kernel("k")
			for _, c := range []struct {
				what      string
				got, want uint64
			}{
				{"entry point", k.DescriptorOffset + le.Uint64(image[k.DescriptorOffset+16:]), f.Symbol("k").Offset},
				{"EntryOffset", k.EntryOffset, f.Symbol("k").Offset},
				{"function", follow(k.EntryOffset), f.Symbol("function").Offset},
				{"table byte", uint64(image[follow(k.EntryOffset+8)]), 'c'},
				{"GOT slot", le.Uint64(image[follow(k.EntryOffset+16):]), base + f.Symbol("zeros").Offset},
				{"pointer", le.Uint64(image[f.Symbol("pointer").Offset:]), base + f.Symbol("table").Offset + 1},
				{"code misalignment", k.EntryOffset % 256, 0},
				{"descriptor misalignment", k.DescriptorOffset % 64, 0},
				{"table misalignment", f.Symbol("table").Offset % 8192, 0},
				{"zeros misalignment", f.Symbol("zeros").Offset % 16384, 0},
			} {
				if c.got != c.want {
					t.Errorf("%s: got %#x, want %#x", c.what, c.got, c.want)
				}
			}
		})
	}
}

func TestEveryProcessorReadsBack(t *testing.T) {
	targets := [][2]string{{"gfx90a:sramecc+:xnack-", "+tgsplit"}, {"gfx1010:xnack+", "+wavefrontsize64,+cumode"}}
	for _, p := range amdgpu.Processors() {
		if p.Arch == "amdgcn" {
			targets = append(targets, [2]string{p.Name, ""})
		}
	}
	for _, target := range targets {
		b := sample(t, target[0], target[1])
		for name, write := range formats {
			data := must(write(b))
			if !bytes.Equal(data, must(write(b))) {
				t.Errorf("%s, %s: a second write differs", target, name)
			}
			f := must(codeobj.Read(data))
			if f.Target.String() != b.Target.String() || f.Version != b.CodeObjectVersion() ||
				f.Target.Subtarget().WaveSize() != b.Target.Subtarget().WaveSize() {
				t.Errorf("%s, %s: read %v, version %d", target, name, f.Target, f.Version)
			}
			if diff := cmp.Diff(b.Kernels[0], &f.Kernel("k").Kernel, cmpopts.IgnoreFields(abi.Arg{}, "Align")); diff != "" {
				t.Errorf("%s, %s: -written +read:\n%s", target, name, diff)
			}
		}
	}
}

func TestUndefinedSymbols(t *testing.T) {
	build := func(binding elf.SymBind) *codeobj.Builder {
		b := newBuilder("gfx1100", "")
		missing := b.Declare("missing", binding, elf.STV_DEFAULT)
		b.Declare("unused", elf.STB_GLOBAL, elf.STV_DEFAULT)
		check(t, b.DefineVariable(b.Declare("pointer", elf.STB_GLOBAL, elf.STV_DEFAULT),
			codeobj.Variable{Size: 8, Relocs: []codeobj.Reloc{{Type: codeobj.Abs64, Symbol: missing, Addend: 3}}}))
		return b
	}
	pointer := func(f *codeobj.File, external map[string]uint64) uint64 {
		return le.Uint64(must(f.Image(base, external))[f.Symbol("pointer").Offset:])
	}
	_, linkErr := build(elf.STB_GLOBAL).Loadable()
	f := must(codeobj.Read(must(build(elf.STB_GLOBAL).Relocatable())))
	_, loadErr := f.Image(base, nil)
	for _, err := range []error{linkErr, loadErr} {
		if e, ok := errors.AsType[*codeobj.Error](err); !ok || e.Symbol != "missing" {
			t.Errorf("got %v, want an error that names the symbol", err)
		}
	}
	if got := pointer(f, map[string]uint64{"missing": 0x1000}); got != 0x1003 {
		t.Errorf("external symbol: got %#x", got)
	}
	for name, write := range formats {
		if got := pointer(must(codeobj.Read(must(write(build(elf.STB_WEAK))))), nil); got != 3 {
			t.Errorf("%s, weak symbol: got %#x", name, got)
		}
	}
}

func TestBadContents(t *testing.T) {
	for want, spoil := range map[string]func(*codeobj.Builder){
		"two symbols have this name": func(b *codeobj.Builder) { b.Declare("k.kd", elf.STB_GLOBAL, 0) },
		"zero byte":                  func(b *codeobj.Builder) { b.Symbols[0].Name = "a\x00b" },
		"outside its section":        func(b *codeobj.Builder) { b.Symbols[0].Offset = 1 << 20 },
		"no such type":               func(b *codeobj.Builder) { b.Relocs[0].Symbol = -1 },
		"cannot hold its address":    func(b *codeobj.Builder) { b.Relocs[0].Type = codeobj.Abs32Lo },
		"out of the reach":           func(b *codeobj.Builder) { b.Relocs[0].Type, b.Relocs[0].Addend = codeobj.Rel16, 1<<20 },
		"choose 2, 4, 5 or 6":        func(b *codeobj.Builder) { b.Version = 3 },
		"needs version 6":            func(b *codeobj.Builder) { b.Version = 5 },
		"no target":                  func(b *codeobj.Builder) { b.Target = nil },
	} {
		b := sample(t, "gfx11-generic", "")
		spoil(b)
		if _, err := b.Loadable(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMetadataWithoutDescriptor(t *testing.T) {
	for name, accepted := range map[string]bool{"": true, "other": false} {
		b := sample(t, "gfx900", "")
		b.Kernels[0].Name = name
		f, err := codeobj.Read(must(b.Loadable()))
		if accepted != (err == nil) || accepted && f.Kernel("k").LDS != 512 {
			t.Errorf("metadata for %q: got %v", name, err)
		}
	}
}

func TestR600(t *testing.T) {
	b := &codeobj.Builder{Target: must(amdgpu.NewTarget("r600--", "redwood", ""))}
	table := b.Declare("table", elf.STB_LOCAL, 0)
	shader := abi.Config{{Register: 0x28844, Value: 1}, {Register: 0x2880c}}
	kernel := abi.Config{{Register: 0x288d4, Value: 2}, {Register: 0x2880c}, {Register: 0x288e8, Value: 3}}
	b.DefineR600(b.Declare("s", elf.STB_GLOBAL, 0), make([]byte, 8), nil, shader)
	b.DefineR600(b.Declare("k", elf.STB_GLOBAL, 0), make([]byte, 8), []codeobj.Reloc{{Type: codeobj.Abs32, Symbol: table, Addend: 1}}, kernel)
	check(t, b.DefineVariable(table, codeobj.Variable{Size: 4, Align: 4, Bytes: []byte("abcd"), Constant: true}))
	data := must(b.Relocatable())
	if f := must(elf.NewFile(bytes.NewReader(data))); f.Class != elf.ELFCLASS32 || must(f.Symbols())[0].Value != 264 {
		t.Errorf("debug/elf reads %+v", f.FileHeader)
	}
	f := must(codeobj.Read(data))
	want := []codeobj.Program{{Name: "s", Size: 8, Config: shader}, {Name: "k", Offset: 256, Size: 8, Config: kernel}}
	image := must(f.Image(0, nil))
	if diff := cmp.Diff(want, f.Programs); diff != "" || f.Target.Processor() != "redwood" || image[le.Uint32(image[256:])] != 'b' {
		t.Errorf("read %v, %x:\n%s", f.Target, image[256:], diff)
	}
}

func TestAddendsInFields(t *testing.T) {
	b := &codeobj.Builder{Target: must(amdgpu.NewTarget("amdgcn--", "tahiti", ""))}
	word := b.Declare("SCRATCH_RSRC_DWORD0", elf.STB_GLOBAL, 0)
	b.DefineFunction(b.Declare("f", elf.STB_GLOBAL, 0), make([]byte, 8),
		[]codeobj.Reloc{{Type: codeobj.Abs32Lo, Symbol: word, Offset: 4, Addend: -2}})
	data := must(b.Relocatable())
	if must(elf.NewFile(bytes.NewReader(data))).Section(".rel.text") == nil {
		t.Error("there is no .rel.text")
	}
	f := must(codeobj.Read(data))
	image := must(f.Image(0, map[string]uint64{"SCRATCH_RSRC_DWORD0": 0x5_0000_0010}))
	if got := le.Uint32(image[f.Symbol("f").Offset+4:]); got != 14 {
		t.Errorf("got %d, want 14", got)
	}
}

// readDamaged fails the test only by a panic, or by an error of the wrong type.
func readDamaged(t testing.TB, data []byte) (accepted bool) {
	f, err := codeobj.Read(data)
	if err == nil {
		if last := len(f.Regions) - 1; last >= 0 && f.Regions[last].Offset+f.Regions[last].Size < 1<<16 {
			_, err = f.Image(base, nil)
		}
	}
	if _, ok := errors.AsType[*codeobj.Error](err); err != nil && !ok {
		t.Fatalf("error of type %T: %v", err, err)
	}
	return err == nil
}

func TestDamagedFiles(t *testing.T) {
	for name, write := range formats {
		b := sample(t, "gfx900", "")
		b.Sections[codeobj.ROData].Align, b.Sections[codeobj.BSS].Align = 64, 64
		data := must(write(b))
		for size := 0; size < len(data); size += 13 {
			if readDamaged(t, data[:size]) {
				t.Errorf("%s: accepted the first %d of %d bytes", name, size, len(data))
			}
		}
		for i, old := range data {
			if i > 2000 && i < len(data)-2000 {
				continue // the table's padding
			}
			for _, data[i] = range []byte{0xff, old + 1} {
				readDamaged(t, data)
			}
			data[i] = old
		}
	}
}

func TestDamagedFilesOfOtherConventions(t *testing.T) {
	for _, c := range [][2]string{{"amdgcn--", "tahiti"}, {"amdgcn--mesa3d", "gfx90a"}, {"amdgcn--amdhsa", "fiji"}, {"r600--", "cypress"}} {
		b := &codeobj.Builder{Target: must(amdgpu.NewTarget(c[0], c[1], "")), Version: abi.V2}
		reloc := codeobj.Reloc{Type: codeobj.Abs32, Symbol: b.Declare("weak", elf.STB_WEAK, 0)}
		if c[1] == "cypress" {
			b.DefineR600(b.Declare("k", elf.STB_GLOBAL, 0), make([]byte, 8), []codeobj.Reloc{reloc}, make(abi.Config, 2))
		} else {
			addKernel(t, b, "k", make([]byte, 8), reloc)
		}
		data := must(b.Relocatable())
		if !readDamaged(t, data) {
			t.Errorf("%s: the sound file is refused", c)
		}
		for i, old := range data {
			for _, data[i] = range []byte{0xff, old + 1} {
				readDamaged(t, data)
			}
			data[i] = old
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, write := range formats {
		b := newBuilder("gfx942", "")
		addKernel(f, b, "k", make([]byte, 8), codeobj.Reloc{Type: codeobj.GOTPCRel32Lo})
		f.Add(must(write(b)))
	}
	f.Fuzz(func(t *testing.T, data []byte) { readDamaged(t, data) })
}

func BenchmarkSmallKernel(b *testing.B) {
	target, code := newBuilder("gfx1100", "").Target, make([]byte, 160)
	b.ReportAllocs()
	for b.Loop() {
		builder := &codeobj.Builder{Target: target}
		addKernel(b, builder, "saxpy", code)
		must(builder.Loadable())
	}
}
