package isa

import "math/bits"

// An image operation's addresses are one tuple or, from gfx10 on, a List of registers that need not be
// adjacent. The List operand has the first register in Reg and the count in Size; the numbers of the
// others lie a byte each in the Bits of Src[0] and then of Src[2], which a register does not use.

const maxAddresses = 13

// SetAddresses makes the VGPRs in list the addresses of an image operation, after its resource is set.
// There is one operand for each field of the encoding, as in assembly text.
func (in *Inst) SetAddresses(list []Operand) {
	if len(list) == 1 {
		in.Src[0] = list[0]
		return
	}
	in.Src[0], in.Src[2].Bits = Operand{Kind: List, Reg: list[0].Reg, Size: uint8(len(list))}, 0
	for i, o := range list[1:min(len(list), maxAddresses)] {
		in.Src[i/8*2].Bits |= uint64(o.Reg&255) << (i % 8 * 8)
	}
}

// AppendAddresses appends the address registers of the image operation in to list, in order.
func (s Set) AppendAddresses(list []Operand, in *Inst) []Operand {
	v := view{in: in}
	if in.Src[0].Kind != List && s.family < GFX12 || !v.look(s, in.Op, Short) {
		return append(list, in.Src[0])
	}
	sizes, n := v.addressFields()
	reg := in.Src[0].Reg
	for i, size := range sizes[:n] {
		if i > 0 && in.Src[0].Kind == List {
			reg = VGPR(int(uint8(in.Src[(i-1)/8*2].Bits >> ((i - 1) % 8 * 8))))
		}
		list = append(list, R(reg, int(size)))
		reg += Reg(size)
	}
	return list
}

// The values of Dim, with the coordinates and gradients of each.
var dims = [8]struct {
	name              string
	coords, gradients int
}{
	{"1D", 1, 2}, {"2D", 2, 4}, {"3D", 3, 6}, {"CUBE", 3, 4},
	{"1D_ARRAY", 2, 2}, {"2D_ARRAY", 3, 4}, {"2D_MSAA", 3, 4}, {"2D_MSAA_ARRAY", 4, 4},
}

const dimMSAA = 6

// addressDwords returns how many dwords of address an image operation reads. Before gfx10 the resource
// decides, and this is the least.
func (v *view) addressDwords() int {
	sh, a16 := v.shape, v.in.Flags&A16 != 0
	if sh.has(imageRay) {
		sizes := v.rayFields()
		return int(sizes[0] + sizes[1] + sizes[2] + sizes[3] + sizes[4])
	}
	dim := dims[v.in.Control.Get(Dim)]
	coords := dim.coords*count(!sh.has(imageNoCoords)) + count(sh.has(imageLevel))
	if a16 || v.family < GFX10 {
		coords = (coords + 1) / 2
	}
	gradients := dim.gradients * count(sh.has(imageGradients))
	if sh.has(imageG16) {
		gradients = (gradients/2 + 1) &^ 1
	}
	return count(sh.has(imageOffset)) + count(sh.has(imageBias)) + count(sh.has(imageCompare)) + gradients + coords
}

// rayFields returns the sizes of a node, extent, origin, direction and inverse direction, or on the
// instructions for wide nodes, of what stands in their places.
func (v *view) rayFields() [maxAddresses]uint8 {
	node := uint8(1 + count(v.in.Op != ImageBvhIntersectRay))
	switch {
	case v.in.Op == ImageBvh8IntersectRay:
		return [maxAddresses]uint8{2, 2, 3, 3, 1}
	case v.in.Op == ImageBvhDualIntersectRay:
		return [maxAddresses]uint8{2, 2, 3, 3, 2}
	case v.in.Flags&A16 != 0:
		return [maxAddresses]uint8{node, 1, 3, 3}
	}
	return [maxAddresses]uint8{node, 1, 3, 3, 3}
}

// addressSize returns the size of the addresses as one tuple. No tuple has 13 to 15 registers.
func (v *view) addressSize() int {
	n, given := v.addressDwords(), int(v.in.Src[0].Size)
	switch {
	case v.family < GFX10 && given > 0, given == 8 && n > 4 && n < 8 && v.family < GFX12:
		return given
	case n > 12:
		return 16
	}
	return n
}

// addressFields returns the size of each operand of a List.
func (v *view) addressFields() (sizes [maxAddresses]uint8, n int) {
	if v.shape.has(imageRay) && v.family >= GFX11 {
		sizes = v.rayFields()
		return sizes, 4 + count(sizes[4] > 0)
	}
	total, limit := v.addressDwords(), maxAddresses
	if v.family >= GFX11 {
		limit = 5 - count(v.enc == EncVSAMPLE)
	}
	n = min(total, limit)
	for i := range n {
		sizes[i] = 1
	}
	sizes[n-1] += uint8(total - n)
	return sizes, n
}

// gathers reports whether the operation returns one channel of four texels or samples.
func (v *view) gathers() bool {
	return v.info.Has(Gather) && (v.in.Op != ImageMsaaLoad || v.family >= GFX11)
}

func (v *view) imageDataSize() int {
	switch {
	case v.shape.has(imageRay) && v.info.Has(WritesSrc):
		return 10
	case v.shape.has(imageRay):
		return 4
	}
	n := max(bits.OnesCount32(v.in.Control.Get(DMask)), 1)
	if v.gathers() {
		n = 4
	}
	if v.in.Flags&D16 != 0 && !v.is(g803) {
		n = (n + 1) / 2
	}
	return n + count(v.in.Flags&TFE != 0)
}

func (e *encoder) checkChannels() {
	switch op, dmask := e.in.Op, e.in.Control.Get(DMask); {
	case op == ImageAtomicCmpswap || op == ImageAtomicFcmpswap:
		e.require(dmask == 3 || dmask == 15, NoSlot, "dmask must be 0x3 or 0xf")
	case e.info.Has(Atomic):
		e.require(dmask == 1 || dmask == 3, NoSlot, "dmask must be 0x1 or 0x3")
	case e.gathers():
		e.require(bits.OnesCount32(dmask) == 1, NoSlot, "dmask must choose one channel")
		e.require(e.in.Flags&(D16|TFE) != D16|TFE, NoSlot, "a gather cannot have both d16 and tfe")
	}
	if e.in.Control.Get(Dim) >= dimMSAA {
		e.require(!e.info.Has(Sampler) && !e.shape.has(imageLevel) || e.in.Op == ImageGetResinfo, NoSlot, "a multisampled image has no levels and cannot be sampled")
	} else {
		e.require(e.in.Op != ImageMsaaLoad, NoSlot, "dim must be a multisampled one")
	}
}

// nsaField returns the field that counts the dwords of further addresses on gfx10 and gfx11.
func (v *view) nsaField() Bits {
	if v.family == GFX10 {
		return Bits{1, 2}
	}
	return Bits{0, 1}
}

// addressField returns where gfx12 keeps address i.
func addressField(i int) Bits { return Bits{[5]uint8{64, 72, 80, 88, 56}[i], 8} }

func (e *encoder) image(control Control) Control {
	in := e.in
	if e.shape.has(imageRay) {
		control = control.With(DMask, 15)
	}
	e.checkChannels()
	e.data(Src1)
	e.putAll(Src2, Src3)
	if in.Src[0].Kind != List && e.family < GFX12 {
		e.putAll(Src0)
		return control
	}
	sizes, n := e.addressFields()
	var buf [maxAddresses]Operand
	list := e.AppendAddresses(buf[:0], in)
	if o := in.Src[0]; o.Kind == List {
		e.require(e.family >= GFX10, Src0, "the addresses must be one tuple on this chip")
		e.require(int(o.Size) == n && n > 1, Src0, "the number of addresses does not suit the instruction, dim and a16")
		e.require(e.family != GFX10 || sizes[n-1] == 1 && (n <= 5 || e.is(g1030) || e.shape.has(imageRay)), Src0, "too many separate addresses for this chip")
	} else {
		e.operand(Src0, false)
	}
	for i := range list {
		e.require(list[i].IsVGPR(), Src0, expected[InVGPR])
		switch number := e.vectorNumber(Src0, &list[i]); {
		case e.family == GFX12:
			e.w.Put(addressField(i), number)
		case i == 0:
			e.w.Put(e.layout.Slots[Src0], number)
		default:
			e.extra[(i-1)/4] |= number << ((i - 1) % 4 * 8)
			e.extras = (i + 3) / 4
		}
	}
	e.w.Put(e.nsaField(), uint32(e.extras))
	return control
}

func (d *decoder) image() {
	in := d.in
	d.data(Src1)
	d.getAll(Src2, Src3)
	words := 0
	if d.family == GFX10 || d.family == GFX11 {
		words = int(d.w.Get(d.nsaField()))
	}
	if words == 0 && d.family < GFX12 {
		d.getAll(Src0)
		return
	}
	sizes, n := d.addressFields()
	var list [maxAddresses]Operand
	if d.family < GFX12 && (n+2)/4 != words {
		d.bad = true
		return
	}
	var word uint32
	for i := range n {
		number := d.w.Get(d.layout.Slots[Src0])
		if d.family == GFX12 {
			number = d.w.Get(addressField(i))
		} else if i > 0 {
			if i%4 == 1 {
				word = d.next()
			}
			number, word = word&255, word>>8
		}
		list[i] = R(VGPR(int(number)), int(sizes[i]))
	}
	in.SetAddresses(list[:n])
}
