package mgpusim

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/sarchlab/mgpusim/v4/amd/insts"
)

// load reads a kernel of a loadable code object, with none of wavec's code. MGPUSim's own loader misreads descriptors.
func (g GPU) load(object []byte, name string) (*insts.KernelCodeObject, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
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
		return nil, errors.Join(fmt.Errorf("no descriptor for %s", name), err)
	}
	le, address := binary.LittleEndian, symbols[at].Value
	descriptor := image[address:]
	rsrc1, properties := le.Uint32(descriptor[48:]), le.Uint16(descriptor[56:])
	const queuePtr, privateSegmentSize, dynamicStack = 1 << 2, 1 << 6, 1 << 11
	if le.Uint32(descriptor[4:]) != 0 || properties&(queuePtr|privateSegmentSize|dynamicStack) != 0 {
		return nil, errors.New("MGPUSim has no scratch memory and no queue pointer")
	}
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
	}, nil
}
