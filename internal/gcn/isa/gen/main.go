// Command gen writes the opcode table of package isa.
//
// It learns which instructions each chip has, with their opcodes and operands, by disassembling every
// opcode of every encoding with llvm-mc (discover.go); gfx6 and gfx7 have no disassembler, so there it
// assembles what later chips have (legacy.go). It then changes one thing at a time in a sample of each
// instruction, to see which registers, constants and modifiers the assembler takes (probe.go). What
// llvm-mc cannot tell comes from AMD's manuals, as rules over mnemonics: which are the same operation
// (names.go), the operand types (types.go) and the effects (effects.go).
package main

import (
	"flag"
	"log"
	"slices"

	"github.com/wavec/wavec/internal/gcn/isa"
)

var (
	mcPath   = flag.String("mc", "llvm-mc-22", "the assembler to probe")
	cacheDir = flag.String("cache", "", "an existing `directory` in which to keep its answers")
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	samples := make([][]sample, len(variants))
	var later []sample
	for i, v := range variants {
		if v.family > isa.GFX7 {
			samples[i] = discover(v)
		}
		if v.family == isa.GFX8 || v.family == isa.GFX10 {
			later = slices.Concat(later, samples[i])
		}
	}
	var t table
	for i, v := range variants {
		if v.family <= isa.GFX7 {
			samples[i] = discoverLegacy(v, later)
		}
		insts := instructions(v, append(samples[i], unlisted(v)...))
		probe(v, insts)
		for _, in := range insts {
			t.add(i, in)
		}
		t.addSymbols(i)
	}
	t.write()
}
