package codeobj

import (
	"cmp"
	"debug/elf"
	"slices"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/r600/config"
)

const (
	configSection = ".AMDGPU.config"
	settingSize   = 8
)

// A Program is a kernel, a shader or a callable function.
type Program struct {
	Name         string
	Offset, Size uint64     // of its symbol
	Config       abi.Config // its block of .AMDGPU.config; amdhsa has none
}

// Programs returns what has been defined in Text, by offset.
func (b *Builder) Programs() []Program { return programs(b.Symbols, b.Config, b.chip() == nil) }

// programs gives the blocks of .AMDGPU.config to the functions, in the order of their addresses.
func programs(symbols []Symbol, config []byte, r600 bool) (list []Program) {
	for i := range symbols {
		if s := &symbols[i]; s.Section == Text && (s.Type == elf.STT_FUNC || s.Type == KernelSymbol) {
			list = append(list, Program{Name: s.Name, Offset: s.Offset, Size: s.Size})
		}
	}
	slices.SortStableFunc(list, func(a, b Program) int { return cmp.Compare(a.Offset, b.Offset) })
	list = slices.CompactFunc(list, func(a, b Program) bool { return a.Offset == b.Offset }) // aliases
	for i := 0; i < len(list) && len(config) >= settingSize; {
		p := &list[i]
		p.Config = append(p.Config, abi.Setting{Register: abi.ConfigRegister(le.Uint32(config)), Value: le.Uint32(config[4:])})
		if config = config[settingSize:]; endsBlock(p.Config, config, r600) {
			i++
		}
	}
	return list
}

// endsBlock reports whether a block is complete. Every function has the same last register on GCN, and on R600 the same
// second one, which a compute program follows with its LDS size.
func endsBlock(block abi.Config, rest []byte, r600 bool) bool {
	if r600 {
		return len(block) >= 2 && (len(rest) < settingSize || le.Uint32(rest) != uint32(config.LDSAlloc))
	}
	return block[len(block)-1].Register == abi.SpilledVGPRs
}
