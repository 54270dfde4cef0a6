package texture

import (
	"math"

	"github.com/wavec/wavec/sim/internal/memory"
)

// The values of Sampler.Wrap. An odd one mirrors.
const (
	Repeat = 0
	Mirror = 1
	Edge   = 2
	Border = 6
)

// Unit samples one image with one sampler. Its weights are exact, where the hardware's have 8 bits.
type Unit struct {
	Image
	Sampler
	// Read returns the dwords of the element at an address.
	Read func(address uint64) Texel
}

// Request is one lane's sample.
type Request struct {
	At     [3]float64
	Slice  float64
	Offset [3]int
	LOD    float64
	// Reference is what each texel is compared with, if Compares.
	Reference float64
	Compares  bool
}

func (u *Unit) scale(axis, level int) float64 {
	if u.Unnormalized {
		return 1
	}
	return float64(u.LevelSize(u.FirstLevel + level)[axis])
}

// LOD returns the level of detail for the derivatives of the coordinates across and down the screen.
func (u *Unit) LOD(derivatives [2][3]float64) float64 {
	var longest float64
	for _, d := range derivatives {
		var squares float64
		for axis := range u.Kind.Axes() {
			squares += math.Pow(d[axis]*u.scale(axis, 0), 2)
		}
		longest = max(longest, squares)
	}
	return math.Log2(longest) / 2
}

// Clamp limits a level of detail to what the sampler allows and the image has.
func (u *Unit) Clamp(lod float64) float64 {
	if lod != lod {
		lod = 0
	}
	return min(max(lod, u.MinLOD), u.MaxLOD, float64(u.LastLevel-u.FirstLevel))
}

// wrap brings a texel's coordinate into range, or returns -1 for the border.
func wrap(x, size int, mode uint8) int {
	switch {
	case mode == Repeat:
		return (x%size + size) % size
	case mode == Mirror:
		x = wrap(x, 2*size, Repeat)
		return min(x, 2*size-1-x)
	case mode&1 != 0 && x < 0:
		x = -1 - x
	}
	if mode&^1 == Edge {
		return min(max(x, 0), size-1)
	}
	if x >= size {
		return -1
	}
	return x
}

func toInt(x float64) int {
	if x != x {
		return 0
	}
	return int(min(max(math.Floor(x), -1<<28), 1<<28))
}

// texel returns the channels at a position, which may lie outside the image.
func (u *Unit) texel(r *Request, at [3]int, level int) Texel {
	size := u.LevelSize(u.FirstLevel + level)
	for axis := range u.Kind.Axes() {
		mode := u.Wrap[axis]
		if u.Kind == Cube { // filtering does not cross faces
			mode = Edge
		}
		at[axis] = wrap(at[axis]+r.Offset[axis], size[axis], mode)
	}
	if slice := toInt(r.Slice + 0.5); u.Kind.Layered() {
		if u.Kind == Cube { // eight numbers for each cube's six faces
			slice = slice/8*6 + slice%8
		}
		at[2] = min(max(slice, 0), size[2]-u.FirstSlice-1)
	}
	var t Texel
	if address, inside := u.Address(Position{At: at, Level: level}); inside {
		t = u.Format.Unpack(u.Read(address))
	} else if one := u.Format.one(); u.Border == 1 {
		t[3] = one
	} else if u.Border == 2 {
		t = Texel{one, one, one, one}
	}
	if r.Compares {
		x := floatOf(t[0])
		passes := u.Compare&1 != 0 && r.Reference < x || u.Compare&2 != 0 && r.Reference == x || u.Compare&4 != 0 && r.Reference > x
		if t[0] = converted(0, t[0]); passes {
			t[0].Bits = floatWord(1).Bits
		}
	}
	return t
}

// corner returns the first of the texels around a point, and how far the point lies towards the others.
func (u *Unit) corner(r *Request, level int, linear bool) (at [3]int, fraction [3]float64) {
	for axis := range u.Kind.Axes() {
		x := r.At[axis]
		if u.Kind == Cube { // v_cubesc and v_cubetc lead to coordinates from 1 to 2
			x--
		}
		if x *= u.scale(axis, level); linear {
			x -= 0.5
			fraction[axis] = x - math.Floor(x)
		}
		at[axis] = toInt(x)
	}
	return at, fraction
}

// blend is a weighted sum of texels.
type blend struct {
	sum       [4]float64
	undefined [4]memory.Word
}

func (b *blend) add(t Texel, weight float64) {
	for i, x := range t {
		b.sum[i] += weight * floatOf(x)
		b.undefined[i].Poison |= x.Poison
	}
}

func (u *Unit) addLevel(b *blend, r *Request, level int, linear bool, weight float64) {
	first, fraction := u.corner(r, level, linear)
	for neighbour := range 1 << u.Kind.Axes() {
		at, share := first, weight
		for axis := range u.Kind.Axes() {
			step := neighbour >> axis & 1
			at[axis] += step
			share *= math.Abs(float64(1-step) - fraction[axis])
		}
		if share > 0 {
			b.add(u.texel(r, at, level), share)
		}
	}
}

// levels returns the mip level to read, and the weight of the next one.
func (u *Unit) levels(lod float64) (level int, next float64) {
	switch lod = u.Clamp(lod); u.Mip {
	case 0:
		return 0, 0
	case 1:
		return toInt(lod + 0.5), 0
	}
	return toInt(lod), lod - math.Floor(lod)
}

// Sample returns the filtered channels.
func (u *Unit) Sample(r *Request) (t Texel) {
	level, next := u.levels(r.LOD)
	linear := u.MagLinear
	if min(max(r.LOD, u.MinLOD), u.MaxLOD) > 0 {
		linear = u.MinLinear
	}
	if u.Format.Integer() || !linear && next == 0 {
		at, _ := u.corner(r, level, false)
		return u.Format.Select(u.Selectors, u.texel(r, at, level))
	}
	var b blend
	u.addLevel(&b, r, level, linear, 1-next)
	u.addLevel(&b, r, level+1, linear, next)
	for i := range t {
		t[i] = converted(uint64(floatWord(b.sum[i]).Bits), b.undefined[i])
	}
	return u.Format.Select(u.Selectors, t)
}

// Gather returns one channel of the four texels that a linear filter would read, counter-clockwise from the lower left.
func (u *Unit) Gather(r *Request, channel int) (t Texel) {
	level, _ := u.levels(r.LOD)
	first, _ := u.corner(r, level, true)
	for i, step := range [4][2]int{{0, 1}, {1, 1}, {1, 0}, {0, 0}} {
		t[i] = u.Format.Select(u.Selectors, u.texel(r, [3]int{first[0] + step[0], first[1] + step[1]}, level))[channel]
	}
	return t
}
