package asm

import (
	"bytes"
	"debug/elf"
	"fmt"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/directive"
	"github.com/wavec/wavec/internal/gcn/scan"
)

// This file has the directives of the conventions before code object v3: Mesa's, the unknown OS's, and code object v2.

const (
	configSection = ".AMDGPU.config"
	headerSize    = int64(len(abi.Header{}))
)

func (a *assembler) mesaDirective(c *scan.Cursor, name string) bool {
	switch name {
	case ".amdgpu_hsa_kernel":
		a.attributesOf(c.Name()).typ = codeobj.KernelSymbol
	case ".amdgpu_lds":
		s := a.attributesOf(c.Name())
		c.Expect(",")
		if s.typ, s.size, s.ldsAlign = elf.STT_OBJECT, c.Expr(), 4; c.Accept(",") {
			s.ldsAlign = a.alignment(c, true)
		}
	case ".amd_kernel_code_t":
		a.header()
	case ".hsa_code_object_version":
		c.IntIn(1, 2)
		c.Expect(",")
		c.IntIn(0, 1)
		a.out.Version = abi.V2
	case ".hsa_code_object_isa":
		a.isaVersion(c)
	case ".amd_amdgpu_isa": // the note follows from the target
		c.Quoted()
	case ".hsatext":
		a.enter(codeobj.Text.String(), codeobj.Text)
	case ".amd_amdgpu_hsa_metadata", ".amdgpu_code_object_metadata", ".hsa_code_object_metadata":
		a.metadataV2(name)
	default:
		return false
	}
	return true
}

// isaVersion reads the numbers that name a processor in code object v2, which are the target if there is none yet.
func (a *assembler) isaVersion(c *scan.Cursor) {
	if a.out.Version = abi.V2; c.AtEnd() {
		return
	}
	var version [3]int
	for i := range version {
		version[i] = int(c.IntIn(0, 15))
		c.Expect(",")
	}
	c.Quoted()
	c.Expect(",")
	c.Quoted()
	if a.chip != nil {
		return
	}
	processor, features := fmt.Sprintf("gfx%d%d%x", version[0], version[1], version[2]), ""
	if version[0] == 9 && version[2] != 9 {
		processor, features = fmt.Sprintf("gfx9%d%x", version[1], version[2]&^1), [...]string{"-xnack", ""}[version[2]&1]
	}
	if target, err := amdgpu.NewTarget("amdgcn-amd-amdhsa", processor, features); err != nil {
		a.failf("%v", err)
	} else {
		a.setTarget(target, a.place)
	}
}

// header reads an .amd_kernel_code_t block. Its values may depend on later lines, so it is encoded at the end.
func (a *assembler) header() {
	if !a.hasTarget() {
		return
	} else if a.section.kind != codeobj.Text {
		a.failf("a kernel's header belongs before its code, not in section %.60q", a.section.name)
	}
	k := kernel{place: a.place, section: a.section, offset: a.section.size}
	a.section.align = max(a.section.align, entryAlign)
	a.emit([]byte{0}, headerSize)
	a.InSettings = true
	defer func() { a.InSettings = false }()
	for c := a.Next(); c != nil; c = a.Next() {
		place, name := c.Place(c.Pos()), c.Word()
		if name == ".end_amd_kernel_code_t" {
			a.headers = append(a.headers, k)
			return
		}
		c.Expect("=")
		k.settings = append(k.settings, setting{name, c.Expr(), place})
	}
	if a.Err() == nil {
		a.failf("the block has no .end_amd_kernel_code_t")
	}
}

func (a *assembler) metadataV2(name string) {
	if a.needsHSA(); a.out.RawMetadata != nil {
		a.failf("there can be only one block of metadata")
	}
	text := []byte(strings.ReplaceAll(a.Block(a.place, ".end_"+name[1:]), "\r\n", "\n"))
	if a.Err() != nil {
		return
	}
	m := abi.Metadata{Version: abi.V2}
	if err := m.Decode(text, (*amdgpu.GCNSubtarget)(a.chip)); err != nil {
		a.failf("%v", err)
	}
	a.out.Version, a.out.RawMetadata = abi.V2, append(bytes.TrimSpace(text), '\n')
}

func (a *assembler) finishMesa() {
	for _, k := range a.headers {
		h := directive.NewHeader(a.chip)
		for _, s := range k.settings {
			n, failure := a.Int(s.value)
			a.Fail(failure)
			if err := directive.SetHeader(&h, s.name, n); err != nil {
				a.Fail(s.place.Errorf("%v", err))
			}
		}
		copy(k.section.bytes[k.offset:], h[:])
	}
	if len(a.headers) > 0 && a.out.Version == 0 && len(a.kernels) == 0 {
		a.out.Version = abi.V2
	}
	for _, s := range a.sections {
		if s.name == configSection {
			a.out.Config = s.bytes
		}
	}
}

// nameTargetV2 prints what takes the place of .amdgcn_target.
func (d *disassembler) nameTargetV2() {
	v, name := codeobj.ISAVersionV2(d.Target)
	d.printf("\t.hsa_code_object_version 2,1\n\t.hsa_code_object_isa %d,%d,%d,\"AMD\",\"AMDGPU\"\n", v[0], v[1], v[2])
	d.printf("\t.amd_amdgpu_isa %q\n", name)
}

func (d *disassembler) appendMetadataV2(note []byte) {
	d.printf("\n\t.amd_amdgpu_hsa_metadata\n%s\n\t.end_amd_amdgpu_hsa_metadata\n", bytes.TrimRight(note, "\x00\n"))
}

func (d *disassembler) appendConfig() {
	if d.Target.OS() == amdgpu.AMDHSA {
		return
	}
	d.printf("\n\t.section %s,\"\",@progbits\n", configSection)
	rest := d.RawConfig
	for _, p := range d.Programs {
		d.printf("\t; %q\n", p.Name)
		for _, s := range p.Config {
			d.printf("\t.long %#x, %#x\n", uint32(s.Register), s.Value)
			rest = rest[8:]
		}
	}
	d.out = directive.AppendBytes(d.out, rest)
	d.printf("\t.amd_amdgpu_isa %q\n", d.Target.String())
}

// appendCodeWithHeaders prints a region of code, in which a header may precede each kernel.
func (d *disassembler) appendCodeWithHeaders(r codeobj.Region) {
	for code, header := range d.stretches(r) {
		d.appendCode(d.split(code.Bytes, code.Offset))
		if header != nil {
			d.appendLabels(code.Offset + code.Size)
			d.out = directive.AppendHeader(d.out, d.chip, header)
		}
	}
}

// stretches yields the parts of a region that hold instructions, each with the header that follows it, or nil.
func (d *disassembler) stretches(r codeobj.Region) func(func(codeobj.Region, *abi.Header) bool) {
	return func(yield func(codeobj.Region, *abi.Header) bool) {
		at, end := r.Offset, r.Offset+r.Size
		upTo := func(stop uint64) codeobj.Region {
			return codeobj.Region{Offset: at, Size: stop - at, Bytes: r.Bytes[at-r.Offset : stop-r.Offset]}
		}
		for _, k := range d.headers {
			if k.DescriptorOffset < at || k.DescriptorOffset+uint64(headerSize) > end {
				continue
			} else if !yield(upTo(k.DescriptorOffset), k.RawHeader) {
				return
			}
			at = k.DescriptorOffset + uint64(headerSize)
		}
		yield(upTo(end), nil)
	}
}
