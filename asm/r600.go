package asm

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"

	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/directive"
	"github.com/wavec/wavec/internal/r600/config"
	r600 "github.com/wavec/wavec/internal/r600/isa"
)

// listR600 returns the text of an object for the R600 family, which is for reading: no assembler takes it. What is no
// function, or cannot be decoded, is shown as data.
func listR600(f *codeobj.File, c *chip.R600) []byte {
	out := fmt.Appendf(nil, "; %s\n", f.Target.Processor())
	literals := map[uint64]string{}
	for _, r := range f.Relocs {
		literals[r.Offset] = "@" + string(directive.AppendName(nil, cmp.Or(f.Symbols[r.Symbol].Name, ".text")))
	}
	blocks := map[uint64]config.Program{}
	for _, p := range f.Programs {
		blocks[p.Offset] = config.Decode(p.Config)
	}
	symbols := slices.DeleteFunc(slices.Clone(f.Symbols), func(s codeobj.Symbol) bool { return s.Name == "" || s.Section != codeobj.Text })
	slices.SortStableFunc(symbols, func(a, b codeobj.Symbol) int { return cmp.Compare(a.Offset, b.Offset) })
	for _, region := range f.Regions {
		// Each byte is shown once, however the symbols overlap.
		at, end := region.Offset, region.Offset+uint64(len(region.Bytes))
		for ; len(symbols) > 0 && symbols[0].Offset < end; symbols = symbols[1:] {
			s := &symbols[0]
			out = append(directive.AppendName(append(out, '\n'), s.Name), ":\n"...)
			if s.Offset < at {
				continue
			}
			at = s.Offset + min(s.Size, end-s.Offset)
			bytes := region.Bytes[s.Offset-region.Offset : at-region.Offset]
			if s.Type != elf.STT_FUNC {
				out = directive.AppendBytes(out, bytes)
				continue
			}
			if needs, ok := blocks[s.Offset]; ok {
				out = fmt.Appendf(out, "\t; %v\n", needs)
			}
			out = appendR600Code(out, c, bytes, func(offset uint32) string { return literals[s.Offset+uint64(offset)] })
		}
	}
	return out
}

func appendR600Code(out []byte, c *chip.R600, code []byte, literal func(offset uint32) string) []byte {
	set := r600.For(c)
	p, err := set.Decode(code)
	if err != nil {
		return directive.AppendBytes(fmt.Appendf(out, "\t; %v\n", err), code)
	}
	return set.AppendText(out, p, literal)
}
