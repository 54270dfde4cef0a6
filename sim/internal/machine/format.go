package machine

import (
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/inflight"
	"github.com/wavec/wavec/sim/internal/texture"
)

// channels says how the channels of a texel lie in registers.
type channels struct {
	mask uint32 // those that are there
	// narrow channels have 16 bits. If packed, two share a register, and the first starts at half firstHalf.
	narrow, packed bool
	firstHalf      int
	status         bool // a dword follows, which says whether the memory was resident
}

func (k *Kernel) newChannels(in *isa.Inst, mask uint32, narrow bool) channels {
	return channels{mask: mask, narrow: narrow, packed: narrow && !k.chip.Has(chip.UnpackedD16VMEM), status: in.Flags&(isa.TFE|isa.LWE) != 0}
}

func (c channels) write(regs []vector, lane int, f texture.Format, t texture.Texel) {
	n := c.firstHalf
	for i, x := range t {
		if c.mask>>i&1 == 0 {
			continue
		}
		if c.narrow {
			x = f.Narrow(x)
		}
		reg := &regs[n>>bit(c.packed)]
		if old := reg.at(lane); c.packed {
			old.Insert(uint8(n%2*16), 16, x)
			x = old
		}
		reg.set(lane, x)
		n++
	}
	if next := (n + int(bit(c.packed))) >> bit(c.packed); c.status && next < len(regs) {
		regs[next].set(lane, word{})
	}
}

func (c channels) read(regs []vector, lane int, f texture.Format) (t texture.Texel) {
	n := c.firstHalf
	for i := range t {
		if c.mask>>i&1 == 0 {
			continue
		}
		if t[i] = regs[n>>bit(c.packed)].at(lane); c.narrow {
			t[i] = f.Widen(t[i].Extract(uint8(n%2*16)*uint8(bit(c.packed)), 16, false))
		}
		n++
	}
	return t
}

func (p place) loadElement(size int) (raw texture.Texel) {
	for i := 0; i < size; i += 4 {
		raw[i/4] = p.load(i, min(size, 4))
	}
	return raw
}

func (w *wave) storeElement(at place, size int, raw texture.Texel) {
	for i := 0; i < size && at.Region != nil; i += 4 {
		at.Store(at.offset+i, min(size, 4), raw[i/4])
	}
	w.noteStore(at, size)
}

// bindFormatted returns a buffer load or store that converts, such as tbuffer_load_format_d16_xy.
func (k *Kernel) bindFormatted(in *isa.Inst) action {
	info := in.Op.Info()
	_, suffix, _ := strings.Cut(info.Name, "_x")
	c := k.newChannels(in, 2<<len(suffix)-1, strings.Contains(info.Name, "d16"))
	c.firstHalf = int(bit(strings.Contains(info.Name, "_hi")))
	v := &vectorAccess{in: in, stream: inflight.Load, access: &access{writes: info.Has(isa.Store), dst: in.Dst[0], data: in.Src[1]}}
	if v.writes {
		v.stream = inflight.Store
	}
	if in.Flags&isa.LDS != 0 {
		return nil
	}
	return func(w *wave) {
		if w.exec != 0 {
			v.formatted(w, c)
		}
		v.count(w)
	}
}

func (v *vectorAccess) formatted(w *wave, c channels) {
	r, regs := w.resource(v.in.Src[2]), w.addressLanes(v.in.Src[0])
	if v.in.Op.Info().Format == isa.MTBUF {
		r.format, r.selectors = v.in.Control.Get(isa.BufferFormat), texture.Identity
	}
	f, known := texture.FormatCoded(r.format, w.chip.Gen())
	if !known && r.records != 0 {
		w.fail(fault.Instruction, "%d is no buffer format of this chip", r.format)
	} else if !known {
		f = texture.Format{}
	}
	for lanes := w.exec; lanes != 0; lanes &= lanes - 1 {
		lane := lowest(lanes)
		var at place
		if known {
			at = v.bufferPlace(w, &r, regs, lane, 0, f.Size())
		}
		if v.writes {
			w.storeElement(at, f.Size(), f.Pack(r.selectors.Unselect(c.read(w.vectorsOf(v.data), lane, f))))
			continue
		}
		var t texture.Texel
		if at.Region != nil {
			t = f.Unpack(at.loadElement(f.Size()))
		}
		c.write(w.vectorsOf(v.dst), lane, f, f.Select(r.selectors, t))
	}
}
