package asm_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/wavec/wavec/asm"
	"github.com/wavec/wavec/codeobj"
)

var processors = []string{"gfx600", "gfx700", "gfx803", "gfx900", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201"}

// Any text gives an object or an *Error.
func FuzzAssemble(f *testing.F) {
	f.Add(uint8(3), scaleText(f))
	f.Add(uint8(7), []byte("v_dual_mov_b32 v0, s1 :: v_dual_fmaak_f32 v1, v2, v3, 1.5\ns_delay_alu instid0(VALU_DEP_1)\nexp mrt0 v0, off, off, v1 done"))
	f.Add(uint8(6), []byte("image_sample v[0:3], [v4, v9], s[0:7], s[8:11] dmask:0xf dim:2D\nv_mov_b32 v0, -|v1| quad_perm:[0,1,2,3]"))
	f.Add(uint8(2), []byte(".irp x, 1, 2\n.ifc \\x, 1\nds_swizzle_b32 v0, v1 offset:swizzle(SWAP, \\x)\n.endif\n.endr\n.comm c, 4, 4\n.asciz \"\\x41\""))
	f.Fuzz(func(t *testing.T, processor uint8, text []byte) {
		b, err := asm.Assemble(target(t, processors[int(processor)%len(processors)]), "fuzz.s", text)
		if _, typed := errors.AsType[*asm.Error](err); err != nil && !typed {
			t.Fatalf("an error of type %T", err)
		}
		if err == nil && len(b.Sections[codeobj.Text].Bytes) < 1<<16 {
			if object, err := b.Relocatable(); err == nil && len(object) < 1<<20 {
				_, _ = asm.Disassemble(object) // which may refuse the metadata, but must not panic
			}
		}
	})
}

// Any bytes come back from their text.
func FuzzDisassembleCode(f *testing.F) {
	random := rand.NewChaCha8([32]byte{})
	for processor := range processors {
		code := make([]byte, 4099)
		must[int](f)(random.Read(code))
		f.Add(uint8(processor), code)
	}
	f.Fuzz(func(t *testing.T, processor uint8, code []byte) {
		on := target(t, processors[int(processor)%len(processors)])
		text := must[[]byte](t)(asm.DisassembleCode(on, code))
		if back := must[*codeobj.Builder](t)(asm.Assemble(on, "fuzz.s", text)).Sections[codeobj.Text].Bytes; !bytes.Equal(back, code) {
			t.Errorf("%x comes back as %x from\n%s", code, back, text)
		}
	})
}

// Any file gives text or an error.
func FuzzDisassemble(f *testing.F) {
	b := assemble(f, scaleText(f))
	f.Add(must[[]byte](f)(b.Loadable()))
	f.Add(must[[]byte](f)(b.Relocatable()))
	f.Fuzz(func(t *testing.T, object []byte) {
		if text, err := asm.Listing(object); err == nil && len(text) == 0 {
			t.Error("neither text nor an error")
		}
	})
}
