// Package config writes and reads the block of .AMDGPU.config that describes an R600 program.
package config

import (
	"fmt"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
)

// MaxGroupSize is the most work-items in a workgroup.
const MaxGroupSize = 256

// Stage is the kind of a program.
type Stage uint8

// The stages.
const (
	Compute Stage = iota
	Vertex
	Geometry
	Pixel
)

// The registers besides SQ_PGM_RESOURCES.
const (
	shaderControl abi.ConfigRegister = 0x2880c
	LDSAlloc      abi.ConfigRegister = 0x288e8

	killsPixels = 1 << 6
)

// resources has SQ_PGM_RESOURCES by stage, before Evergreen and from it on.
var resources = [2][Pixel + 1]abi.ConfigRegister{{0x28868, 0x28868, 0x28868, 0x28850}, {0x288d4, 0x28860, 0x28878, 0x28844}}

// Program is what a driver must know to start a program.
type Program struct {
	Stage Stage // before Evergreen, a block does not tell Geometry from Vertex
	GPRs  int
	Stack int // entries
	LDS   int // bytes, of a Compute program
	Kills bool
}

func (p Program) String() string {
	text := fmt.Sprintf("%s, %d GPRs, stack size %d", [...]string{"compute", "vertex", "geometry", "pixel"}[p.Stage], p.GPRs, p.Stack)
	if p.Stage == Compute {
		text += fmt.Sprintf(", %d bytes of LDS", p.LDS)
	}
	if p.Kills {
		text += ", kills pixels"
	}
	return text
}

// Encode returns the block for c.
func (p Program) Encode(c *chip.R600) abi.Config {
	register := resources[0][p.Stage]
	if c.Gen() >= chip.Evergreen {
		register = resources[1][p.Stage]
	}
	block := abi.Config{{Register: register, Value: uint32(p.GPRs | p.Stack<<8)}, {Register: shaderControl}}
	if p.Kills {
		block[1].Value = killsPixels
	}
	if p.Stage == Compute {
		block = append(block, abi.Setting{Register: LDSAlloc, Value: uint32(p.LDS+3) / 4})
	}
	return block
}

// Decode is the inverse of Encode.
func Decode(block abi.Config) Program {
	p := Program{Stage: Vertex}
	for _, byStage := range resources {
		for _, stage := range [...]Stage{Pixel, Geometry, Vertex, Compute} {
			if value, ok := block.Lookup(byStage[stage]); ok {
				p.Stage, p.GPRs, p.Stack = max(stage, Vertex), int(value&0xff), int(value>>8&0xff)
			}
		}
	}
	control, _ := block.Lookup(shaderControl)
	p.Kills = control&killsPixels != 0
	if dwords, ok := block.Lookup(LDSAlloc); ok {
		p.Stage, p.LDS = Compute, 4*int(dwords&0x3fff)
	}
	return p
}
