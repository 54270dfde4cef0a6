package asm_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/codeobj"
)

func Example() {
	target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", "gfx900", "")
	if err != nil {
		log.Fatal(err)
	}
	contents, err := asm.Assemble(target, "end.s", []byte("s_endpgm\n"))
	if err != nil {
		log.Fatal(err)
	}
	code := contents.Sections[codeobj.Text].Bytes
	text, err := asm.DisassembleCode(target, code)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x %s\n", code, strings.Fields(string(text))[0])
	// Output: 000081bf s_endpgm
}
