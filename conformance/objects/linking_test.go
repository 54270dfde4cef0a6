package objects

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/internal/chip"
)

var le = binary.LittleEndian

var oddNames = []string{
	"a b", "semi;colon", "# hash", "a//b", "/* c */", `say "hi"`, `back\slash`, "größe", "核", "true", "n", "null", "123", "0x1f",
	"1e3", "nan", "-", "a: b", "[x]", "v0", "s1", "vcc", "exec_lo", "m0", "abs", "v1.l", "it's", "tab\tbed", "$x", "a,b", "~",
	".end_amdgpu_metadata", strings.Repeat("long name ", 40),
}

// sample has every kind of symbol and relocation, and a kernel, an argument and a variable of every odd name. Each piece
// of code is a run of s_add_u32 s0, s0, LITERAL, one for each relocation.
func sample(t *amdgpu.Target, v abi.Version) *codeobj.Builder {
	b := &codeobj.Builder{Target: t, Version: v, Printf: []string{"1:1:4:%d; \"x\"\n"}}
	code := func(relocs ...codeobj.Reloc) ([]byte, []codeobj.Reloc) {
		var out []byte
		for i := range relocs {
			out = le.AppendUint64(out, 0x8000ff00)
			relocs[i].Offset = uint64(8*i + 4)
		}
		return out, relocs
	}
	variable := func(name string, binding elf.SymBind, visibility elf.SymVis, v codeobj.Variable) codeobj.SymbolID {
		id := b.Declare(name, binding, visibility)
		check(b.DefineVariable(id, v))
		return id
	}
	table := variable("table", elf.STB_LOCAL, 0, codeobj.Variable{Size: 71, Align: 16, Bytes: []byte("abcdefg"), Constant: true})
	zeros := variable("zeros", elf.STB_GLOBAL, 0, codeobj.Variable{Size: 5000, Align: 8192})
	variable("pointers", elf.STB_WEAK, elf.STV_PROTECTED, codeobj.Variable{Size: 24, Align: 8, Bytes: []byte{1}, Constant: true,
		Relocs: []codeobj.Reloc{{Type: codeobj.Abs64, Symbol: table, Offset: 8, Addend: 3}, {Type: codeobj.Abs64, Symbol: zeros, Offset: 16}}})
	b.DefineAlias(b.Declare("middle", elf.STB_GLOBAL, elf.STV_PROTECTED), table, 2, 4)
	function := b.Declare("function", elf.STB_GLOBAL, elf.STV_HIDDEN)
	body, relocs := code(codeobj.Reloc{Type: codeobj.GOTPCRel32Lo, Symbol: zeros, Addend: 4}, codeobj.Reloc{Type: codeobj.GOTPCRel32Hi, Symbol: zeros, Addend: 12})
	b.DefineFunction(function, body, relocs)

	c := chipOf(t)
	for i, name := range append([]string{"plain"}, oddNames...) {
		data := variable(name+".v", elf.STB_GLOBAL, elf.STV_PROTECTED, codeobj.Variable{Size: 3, Bytes: []byte{byte(i + 1)}})
		id := b.Declare(name, elf.STB_GLOBAL, []elf.SymVis{elf.STV_DEFAULT, elf.STV_PROTECTED}[i%2])
		k := &abi.Kernel{
			Args:     []abi.Arg{{Name: name, TypeName: name, Size: 4, Align: 4}},
			Preloads: abi.Preloads(0).With(abi.KernargPtr, abi.WorkItemIDZ),
			SGPRs:    c.MaxSGPRs(1, c.ExtraSGPRs(true, c.Has(chip.FlatAddressSpace))) + c.ExtraSGPRs(true, c.Has(chip.FlatAddressSpace)) - 3*i,
			VGPRs:    256 - 7*i, Scratch: 4 * i, DynamicStack: i%3 == 1,
		}
		k.LayOutArgs(t)
		body, relocs := code(codeobj.Reloc{Type: codeobj.Rel32Lo, Symbol: data, Addend: 4}, codeobj.Reloc{Type: codeobj.Rel32Hi, Symbol: function, Addend: 12},
			codeobj.Reloc{Type: codeobj.Rel32Lo, Symbol: table, Addend: -4}, codeobj.Reloc{Type: codeobj.Rel32Lo, Symbol: id})
		check(b.DefineKernel(id, body, relocs, k, gcn(t)))
	}
	return b
}

func TestLLVMAssemblesOurDirectives(t *testing.T) {
	for _, c := range everyKindOfChip() {
		t.Run(c.String(), func(t *testing.T) {
			object := must(sample(targetOf(c), 0).Relocatable())
			text := must(asm.Disassemble(object))
			compareRelocatables(t, object, must(llvm.Assemble(c, text)))
			compareRelocatables(t, must(must(asm.Assemble(nil, "sample.s", text)).Relocatable()), object)
		})
	}
}

// compareRelocatables compares what a linker makes of each: code, data, exported symbols and metadata.
func compareRelocatables(t *testing.T, oursObject, theirsObject []byte) {
	t.Helper()
	ours, theirs := must(codeobj.Read(must(llvm.Link(oursObject)))), must(codeobj.Read(must(llvm.Link(theirsObject))))
	compareMetadata(t, ours.Metadata[0], theirs.Metadata[0])
	if diff := cmp.Diff(exportedSymbols(theirs), exportedSymbols(ours)); diff != "" {
		t.Errorf("the symbols differ, -LLVM +ours:\n%.3000s", diff)
	}
	oursImage, theirsImage := must(ours.Image(0, nil)), must(theirs.Image(0, nil))
	for _, name := range []string{".text", ".rodata", ".data", ".bss"} {
		got, want := region(ours, name), region(theirs, name)
		if diff := cmp.Diff(theirsImage[want.Offset:][:want.Size], oursImage[got.Offset:][:got.Size]); diff != "" {
			t.Errorf("%s differs, -LLVM +ours:\n%.3000s", name, diff)
		}
	}
}

func exportedSymbols(f *codeobj.File) map[string]codeobj.Symbol {
	symbols := map[string]codeobj.Symbol{}
	for _, s := range f.Symbols {
		if s.Binding != elf.STB_LOCAL {
			s.Visibility = 0 // default or protected: text that protects a kernel also protects its descriptor
			symbols[s.Name] = s
		}
	}
	return symbols
}

// Our own linking and lld's lay memory out differently, so each reference is followed to the symbol that it reaches.
func TestLinkingAgreesWithLLD(t *testing.T) {
	const base = 0x7f00_ffff_c000
	b := sample(targetOf(llvm.ParseChip("gfx1100")), 0)
	for name, object := range map[string][]byte{"lld": must(llvm.Link(must(b.Relocatable()))), "ours": must(b.Loadable())} {
		f := must(codeobj.Read(object))
		image := must(f.Image(base, nil))
		for _, r := range b.Relocs {
			place := region(f, r.Section.String()).Offset + r.Offset
			target := int64(f.Symbol(b.Symbols[r.Symbol].Name).Offset)
			got, want := int64(int32(le.Uint32(image[place:]))), target+r.Addend-int64(place)
			switch r.Type {
			case codeobj.Rel32Hi:
				want >>= 32
			case codeobj.Rel64:
				got = int64(le.Uint64(image[place:]))
			case codeobj.Abs64:
				got, want = int64(le.Uint64(image[place:])), base+target+r.Addend
			case codeobj.GOTPCRel32Lo:
				got, want = int64(le.Uint64(image[int64(place)+got-r.Addend:])), base+target
			case codeobj.GOTPCRel32Hi:
				want = 0 // the table follows the code
			}
			if got != want {
				t.Errorf("%s: %v to %q is %#x, want %#x", name, r.Type, b.Symbols[r.Symbol].Name, got, want)
			}
		}
		checkLoadable(t, name, object)
	}
}

func TestComgrReadsOurLoadableObject(t *testing.T) {
	comgr := buildTool(t, "gcc", "comgr.c", "-lamd_comgr")
	for _, processor := range []string{"gfx803", "gfx900:xnack-", "gfx90a:sramecc+", "gfx1030"} {
		for _, v := range []abi.Version{abi.V4, abi.V5} {
			b := sample(must(amdgpu.NewTarget(llvm.Triple, processor, "")), v)
			checkComgr(t, comgr, must(b.Loadable()), b.Target, b.Kernels)
		}
	}
}

func checkComgr(t *testing.T, comgr string, object []byte, target *amdgpu.Target, kernels []*abi.Kernel) {
	t.Helper()
	f := must(codeobj.Read(object))
	want := []string{"amdhsa.target " + target.String()}
	if f.Version == abi.V4 { // Debian's comgr 5.2 names the ISA of no later object, not even LLVM's
		want = append(want, "isa "+target.String())
	}
	for name, s := range exportedSymbols(f) {
		want = append(want, fmt.Sprint("symbol ", name, " ", s.Offset, s.Size))
	}
	for i, k := range kernels {
		path := fmt.Sprintf("amdhsa.kernels[%d]", i)
		want = append(want, path+".symbol "+k.Name+".kd", fmt.Sprint(path, ".sgpr_count ", k.SGPRs))
		for n, a := range k.Args {
			want = append(want, fmt.Sprintf("%s.args[%d].offset %d", path, n, a.Offset))
			if a.Name != "" {
				want = append(want, fmt.Sprintf("%s.args[%d].name %s", path, n, a.Name))
			}
		}
	}
	got := strings.Split(string(must(llvm.Run(object, comgr))), "\n")
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("%v, v%d: comgr did not report %q", target, f.Version, line)
		}
	}
}
