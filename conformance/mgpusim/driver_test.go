package mgpusim

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sarchlab/akita/v4/simulation"
	"github.com/sarchlab/mgpusim/v4/amd/arch"
	"github.com/sarchlab/mgpusim/v4/amd/driver"
	"github.com/sarchlab/mgpusim/v4/amd/insts"
	"github.com/sarchlab/mgpusim/v4/amd/samples/runner/emusystem"
)

// A gpu is one of the two that MGPUSim models.
type gpu struct {
	processor   string
	isa         arch.Type
	version     insts.CodeObjectVersion // MGPUSim packs the work-item IDs into v0 for V5 alone
	vgprGranule uint32
}

var gpus = []gpu{{"gfx803", arch.GCN3, insts.CodeObjectV3, 4}, {"gfx942", arch.CDNA3, insts.CodeObjectV5, 8}}

// start returns the driver of a running emulation.
func (g gpu) start(t *testing.T) *driver.Driver {
	// The monitor, a web server, is on by default.
	s := simulation.MakeBuilder().WithoutMonitoring().WithOutputFileName(filepath.Join(t.TempDir(), "trace")).Build()
	emusystem.MakeBuilder().WithSimulation(s).WithNumGPUs(1).WithArchitecture(g.isa).Build()
	d := s.GetComponentByName("Driver").(*driver.Driver)
	d.Run()
	t.Cleanup(s.Terminate)
	t.Cleanup(d.Terminate)
	return d
}

// load reads a kernel of a loadable code object, with none of wavec's code. MGPUSim's own loader misreads descriptors.
func (g gpu) load(t *testing.T, object []byte, name string) *insts.KernelCodeObject {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	var image []byte
	for _, p := range file.Progs {
		if p.Type == elf.PT_LOAD {
			image = append(image, make([]byte, int(p.Vaddr+p.Memsz)-len(image))...)
			copy(image[p.Vaddr:], object[p.Off:p.Off+p.Filesz])
		}
	}
	image = append(image, make([]byte, 256)...) // instruction fetch reads ahead

	symbols, err := file.DynamicSymbols()
	at := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name+".kd" })
	if at < 0 {
		t.Fatalf("no descriptor for %s: %v", name, err)
	}
	le, address := binary.LittleEndian, symbols[at].Value
	descriptor := image[address:]
	rsrc1, properties := le.Uint32(descriptor[48:]), le.Uint16(descriptor[56:])
	return &insts.KernelCodeObject{
		Data: image, Version: g.version, Symbol: &elf.Symbol{Name: name, Size: uint64(len(image))},
		KernelCodeObjectMeta: &insts.KernelCodeObjectMeta{
			GroupSegmentByteSize:      le.Uint32(descriptor),
			KernargSegmentByteSize:    uint64(le.Uint32(descriptor[8:])) + 64, // for loads that reach into padding
			KernelCodeEntryByteOffset: address + le.Uint64(descriptor[16:]),
			ComputePgmRsrc1:           rsrc1,
			ComputePgmRsrc2:           le.Uint32(descriptor[52:]),
			WIVgprCount:               uint16((rsrc1&63 + 1) * g.vgprGranule),
			WFSgprCount:               uint16((rsrc1>>6&15 + 1) * 8),

			EnableSgprPrivateSegmentBuffer: properties&1 != 0,
			EnableSgprDispatchPtr:          properties&2 != 0,
			EnableSgprKernargSegmentPtr:    properties&8 != 0,
			EnableSgprDispatchID:           properties&16 != 0,
			EnableSgprFlatScratchInit:      properties&32 != 0,
		},
	}
}
