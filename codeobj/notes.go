package codeobj

import (
	"strconv"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
)

// A noteKind is a note's owner, with its terminator, and its type.
type noteKind struct {
	owner string
	typ   uint32
}

var (
	noteVersion    = noteKind{"AMD\x00", 1}
	noteISAVersion = noteKind{"AMD\x00", 3}
	noteMetadataV2 = noteKind{"AMD\x00", 10}
	noteISAName    = noteKind{"AMD\x00", 11}
	noteMetadata   = noteKind{"AMDGPU\x00", 32}
)

// appendNote appends a note with the contents that fill appends, unless that is nothing.
func appendNote(b []byte, kind noteKind, fill func([]byte) []byte) []byte {
	pad := func(b []byte) []byte { return append(b, make([]byte, -len(b)&3)...) }
	start := len(b)
	b = le.AppendUint32(le.AppendUint32(le.AppendUint32(b, uint32(len(kind.owner))), 0), kind.typ)
	b = pad(append(b, kind.owner...))
	contents := len(b)
	if b = fill(b); len(b) == contents {
		return b[:start]
	}
	le.PutUint32(b[start+4:], uint32(len(b)-contents))
	return pad(b)
}

// appendNotes appends the contents of the section .note.
func (b *Builder) appendNotes(notes []byte) []byte {
	switch {
	case b.chip() == nil:
		return notes
	case b.Target.OS() != amdgpu.AMDHSA:
		return appendNote(notes, noteISAName, func(n []byte) []byte { return append(n, b.Target.String()...) })
	case b.Version != abi.V2:
		return appendNote(notes, noteMetadata, b.appendMetadata)
	}
	isa, name := ISAVersionV2(b.Target)
	notes = appendNote(notes, noteVersion, func(n []byte) []byte { return le.AppendUint32(le.AppendUint32(n, 2), 1) })
	notes = appendNote(notes, noteISAVersion, func(n []byte) []byte {
		const vendor, architecture = "AMD\x00", "AMDGPU\x00"
		n = le.AppendUint16(le.AppendUint16(n, uint16(len(vendor))), uint16(len(architecture)))
		for _, number := range isa {
			n = le.AppendUint32(n, uint32(number))
		}
		return append(n, vendor+architecture...)
	})
	notes = appendNote(notes, noteISAName, func(n []byte) []byte { return append(n, name...) })
	return appendNote(notes, noteMetadataV2, b.appendMetadata)
}

func (b *Builder) appendMetadata(dst []byte) []byte {
	if b.RawMetadata != nil || b.Verbatim {
		return append(dst, b.RawMetadata...)
	}
	m := abi.Metadata{Version: b.CodeObjectVersion(), Kernels: b.Kernels, Printf: b.Printf}
	return m.Append(dst, b.Target)
}

// ISAVersionV2 returns the major, minor and stepping numbers and the name by which code object v2 knows an amdgcn
// target. It has no target IDs: on gfx9, the next stepping stands for the same processor with XNACK.
func ISAVersionV2(t *amdgpu.Target) (version [3]int, name string) {
	st, ok := t.Subtarget().(*amdgpu.GCNSubtarget)
	if !ok {
		return version, ""
	}
	c := (*chip.GCN)(st)
	p := c.Processor()
	version = [3]int{int(p.Gen), int(p.Minor), int(p.Stepping)}
	if p.Gen == chip.GFX9 && p.Stepping%2 == 0 && c.XNACK().MayBeOn() {
		version[2]++
	}
	return version, t.Triple() + "--gfx" + strconv.Itoa(version[0]) + strconv.Itoa(version[1]) + strconv.FormatInt(int64(version[2]), 16)
}
