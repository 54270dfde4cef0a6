package legal

import "github.com/wavec/wavec/internal/ssa"

// A shader takes its inreg parameters in SGPRs and the others in VGPRs, in
// order. It returns integers in SGPRs and floats in VGPRs.

const (
	shaderSGPRs = 44
	shaderVGPRs = 136
)

// ShaderInputs says how a shader's input registers depart from that order.
type ShaderInputs struct {
	FirstSGPR, FirstVGPR int
	// Skipped has bit n set if the nth parameter that is not inreg gets no registers.
	Skipped uint16
}

type shaderSlots struct{ sgpr, vgpr int }

func (p *Pass) nextShaderSlot(c *shaderSlots, scalar bool) ssa.Slot {
	if scalar {
		c.sgpr++
	} else {
		c.vgpr++
	}
	if c.sgpr > shaderSGPRs || c.vgpr > shaderVGPRs {
		p.refuse("a shader's inputs, and its results, must fit in %d SGPRs and %d VGPRs", shaderSGPRs, shaderVGPRs)
	}
	return pick(scalar, ssa.NewSlot(ssa.InSGPR, c.sgpr-1), ssa.NewSlot(ssa.InVGPR, c.vgpr-1))
}

func (p *Pass) receiveShaderInputs() []val {
	f, inputs := p.cfg.Func, p.cfg.Shader
	c := shaderSlots{inputs.FirstSGPR, inputs.FirstVGPR}
	params := p.temp(len(f.Params))
	for i := range f.Params {
		t, scalar := p.plain(f.Params[i].Type), f.Params[i].Flags&ssa.InReg != 0
		if !scalar {
			skipped := inputs.Skipped&1 != 0
			if inputs.Skipped >>= 1; skipped {
				params[i] = p.blank(t, true)
				continue
			}
		}
		params[i] = p.collect(t, func(int) val {
			return p.emit(ssa.Inst{Op: ssa.Param, Type: ssa.I32, Aux: uint64(p.nextShaderSlot(&c, scalar))})
		})
	}
	p.result.InputSGPRs, p.result.InputVGPRs = c.sgpr, c.vgpr
	return params
}

// returnToEpilog lists the dwords of a result in p.leafBuf, and their slots in the legal form.
func (p *Pass) returnToEpilog(result val) {
	var c shaderSlots
	first := len(p.slots)
	var place func(x val)
	place = func(x val) {
		if x.t.Kind() == ssa.KindAggregate {
			for _, m := range p.members(x) {
				place(m)
			}
			return
		}
		// A double travels as two integers.
		scalar := !x.t.IsFloat() || x.t.Bits() == 64
		p.send(x, p.cfg.Func.Result.Flags, func(w val) {
			p.leafBuf, p.slots = append(p.leafBuf, w.v), append(p.slots, p.nextShaderSlot(&c, scalar))
		})
	}
	place(result)
	p.result.ResultSlots = p.slots[first:len(p.slots):len(p.slots)]
}
