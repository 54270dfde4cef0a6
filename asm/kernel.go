package asm

import (
	"debug/elf"
	"regexp"
	"strconv"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/directive"
	"github.com/wavec/wavec/internal/gcn/scan"
	"github.com/wavec/wavec/internal/kd"
)

const (
	descriptorSuffix = ".kd"
	descriptorSize   = int64(len(abi.Descriptor{}))
	entryAlign       = 256
)

// A kernel is an .amdhsa_kernel block. Its values may depend on later lines, so it is encoded at the end.
type kernel struct {
	name     string
	place    scan.Place
	section  *section
	offset   int64
	settings []setting
}

type setting struct {
	name  string
	value *scan.Expr
	place scan.Place
}

func (a *assembler) needsHSA() {
	if a.hasTarget() && a.out.Target.OS() != amdgpu.AMDHSA {
		a.failf("the block needs the triple amdgcn-amd-amdhsa, not %s", a.out.Target.Triple())
	}
}

func (a *assembler) kernel(c *scan.Cursor) {
	if a.needsHSA(); a.section.kind == codeobj.BSS || a.section.kind == codeobj.Undefined {
		a.failf("a kernel descriptor cannot be in section %.60q: put it in .rodata", a.section.name)
	}
	a.pad(descriptorSize, nil)
	k := kernel{name: c.Name(), place: a.place, section: a.section, offset: a.section.size}
	a.Fail(a.Define(k.name+descriptorSuffix, a.here(), a.place))
	a.emit([]byte{0}, descriptorSize)
	for c = a.Next(); c != nil; c = a.Next() {
		place, name := c.Place(c.Pos()), c.Word()
		if name == ".end_amdhsa_kernel" {
			a.kernels = append(a.kernels, k)
			return
		}
		k.settings = append(k.settings, setting{name, c.Expr(), place})
	}
	if a.Err() == nil {
		a.failf("the block has no .end_amdhsa_kernel")
	}
}

// encodeKernel writes a descriptor and gives its symbol the attributes of the kernel's code.
func (a *assembler) encodeKernel(k *kernel) {
	block := directive.NewKernelBlock(a.chip)
	for _, s := range k.settings {
		n, failure := a.Int(s.value)
		a.Fail(failure)
		if err := block.Set(s.name, n); err != nil {
			a.Fail(s.place.Errorf("%v", err))
		}
	}
	descriptor, err := block.Descriptor()
	if err != nil {
		a.Fail(k.place.Errorf("%v", err))
	}
	copy(k.section.bytes[k.offset:], descriptor[:])

	entry := a.attributesOf(k.name)
	*a.attributesOf(k.name + descriptorSuffix) = attributes{
		binding: entry.binding, bound: entry.bound, visibility: entry.visibility,
		typ: elf.STT_OBJECT, size: &scan.Expr{Number: descriptorSize},
	}
	if entry.visibility == elf.STV_DEFAULT { // so that a linker can fix the distance to it
		entry.visibility = elf.STV_PROTECTED
	}
	if at := a.Lookup(k.name).Address; at.Section != 0 {
		s := a.sections[at.Section-1]
		if s.align = max(s.align, entryAlign); at.Offset%entryAlign != 0 {
			a.Fail(k.place.Errorf("the code of kernel %.60q must start at a multiple of %d bytes: put .p2align 8 before it", k.name, entryAlign))
		}
	}
	distance := &scan.Expr{Kind: scan.Operator, Name: "+", Place: k.place, Args: []*scan.Expr{
		{Kind: scan.Symbol, Name: k.name, Spec: "rel64"}, {Number: kd.EntryOffset},
	}}
	a.fixups = append(a.fixups, fixup{k.section, k.offset + kd.EntryOffset, 8, datum, distance})
}

var yamlLine = regexp.MustCompile(`line (\d+): `)

func (a *assembler) metadata() {
	if a.needsHSA(); a.out.RawMetadata != nil {
		a.failf("there can be only one .amdgpu_metadata block")
	}
	note, err := directive.ParseMetadata([]byte(a.Block(a.place, ".end_amdgpu_metadata")))
	if a.out.RawMetadata = note; err == nil || a.Err() != nil {
		return
	}
	// YAML counts lines from the start of the block.
	reason := err.Error()
	if m := yamlLine.FindStringSubmatch(reason); m != nil {
		n, _ := strconv.Atoi(m[1])
		a.place, reason = scan.Place{Line: a.place.Line + n, Column: 1}, yamlLine.ReplaceAllString(reason, "")
	}
	a.failf("in the metadata: %s", reason)
}
