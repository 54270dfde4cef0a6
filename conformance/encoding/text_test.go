package encoding_test

import (
	"bytes"
	"debug/elf"
	"flag"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/conformance/internal/apps"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
)

var all = flag.Bool("all", false, "check every input, not a fixed sample")

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// sample returns every nth item, or all of them under -all.
func sample[T any](items []T, n int) (chosen []T) {
	for i, item := range items {
		if *all || i%n == 0 {
			chosen = append(chosen, item)
		}
	}
	return chosen
}

// TestAssemblesLLC assembles llc's text for the application set, and compares the object with llvm-mc's.
func TestAssemblesLLC(t *testing.T) {
	for _, chip := range llvm.ParseChips("gfx900,gfx1100") {
		for _, p := range sample(must[[]suite.Program](t)(apps.Programs()), 18) {
			t.Run(chip.String()+"/"+p.Name, func(t *testing.T) {
				get := must[[]byte](t)
				text := get(llvm.Assembly(chip, get(p.IR(chip))))
				target := must[*amdgpu.Target](t)(amdgpu.NewTarget(llvm.Triple, chip.Processor, chip.Features()))
				sameContents(t, assemble(t, target, text), get(llvm.Assemble(chip, text)))
			})
		}
	}
}

func assemble(t *testing.T, target *amdgpu.Target, text []byte) []byte {
	t.Helper()
	return must[[]byte](t)(must[*codeobj.Builder](t)(asm.Assemble(target, "text", text)).Relocatable())
}

// sameContents compares the code, data, relocations, visible symbols and metadata of two relocatable objects.
func sameContents(t *testing.T, ours, theirs []byte) {
	t.Helper()
	if diff := cmp.Diff(contentsOf(t, theirs), contentsOf(t, ours)); diff != "" {
		t.Errorf("the objects differ (-LLVM +ours):\n%.1000s", diff)
	}
}

type contents struct {
	Sections        [codeobj.BSS + 1][]byte
	Symbols, Relocs map[string]string
	Metadata        [][]byte
}

// contentsOf describes an object without regard to how it divides each kind of section.
func contentsOf(t *testing.T, object []byte) contents {
	t.Helper()
	f := must[*codeobj.File](t)(codeobj.Read(object))
	c := contents{Symbols: map[string]string{}, Relocs: map[string]string{}, Metadata: f.Metadata}
	starts := make([]uint64, len(f.Regions))
	for i, r := range f.Regions {
		if !compared(r) {
			continue
		}
		joined := &c.Sections[r.Kind]
		for len(*joined)%int(r.Align) != 0 {
			if *joined = append(*joined, 0); r.Kind == codeobj.Text {
				*joined = append(*joined, 0, 0x80, 0xbf)
			}
		}
		starts[i] = uint64(len(*joined))
		if *joined = append(*joined, r.Bytes...); r.Bytes == nil {
			*joined = append(*joined, bytes.Repeat([]byte{0}, int(r.Size))...)
		}
	}
	place := func(kind codeobj.Section, at uint64, addend int64) (text string) {
		for i, r := range f.Regions {
			if r.Kind == kind && compared(r) && at >= r.Offset && at <= r.Offset+r.Size {
				text = fmt.Sprintf("%v%+d", kind, int64(starts[i]+at-r.Offset)+addend)
			}
		}
		return text
	}
	for _, s := range f.Symbols {
		if s.Binding != elf.STB_LOCAL {
			c.Symbols[s.Name] = fmt.Sprint(place(s.Section, s.Offset, 0)+" ", s.Size, s.Type, s.Binding, s.Visibility)
		}
	}
	for _, r := range f.Relocs {
		s := f.Symbols[r.Symbol]
		target := fmt.Sprintf("%s%+d", s.Name, r.Addend)
		if s.Binding == elf.STB_LOCAL {
			target = place(s.Section, s.Offset, r.Addend)
		}
		if at := place(r.Section, r.Offset, 0); at != "" {
			c.Relocs[at] = r.Type.String() + " " + target
		}
	}
	return c
}

func compared(r codeobj.Region) bool {
	return r.Size > 0 && r.Name != ".note" && r.Name != ".got" && r.Name != ".eh_frame"
}
