package alu

import (
	"fmt"
	"strings"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/sim/internal/fp"
)

// Shape is what a matrix operation's mnemonic says: D = A×B + C, for Blocks of M×K by K×N.
type Shape struct {
	M, N, K, Blocks int
	// D, A and B name the types of the elements.
	D, A, B      string
	WMMA, Sparse bool
}

// ShapeOf returns the shape of the operation with this mnemonic, whose result has so many dwords.
func ShapeOf(name string, resultDwords int) Shape {
	words := strings.SplitN(strings.TrimSuffix(name, "_1k"), "_", 4)
	s := Shape{D: words[2], Blocks: 1, WMMA: strings.Contains(words[1], "wmma"), Sparse: words[1][0] == 's'}
	var types string
	_, _ = fmt.Sscanf(strings.Replace(words[3], "_", " ", 1), "%dx%dx%d%s", &s.M, &s.N, &s.K, &types) // the table's names are regular
	elements := strings.Split(types, "_")
	s.A, s.B = elements[0], elements[len(elements)-1]
	if !s.WMMA {
		s.Blocks = resultDwords * MaxLanes * 32 / (s.M * s.N * int(typeBits(s.D)))
	}
	return s
}

// Tile is a matrix in consecutive registers. Poison has the undefined bits of Bits.
type Tile struct{ Bits, Poison []Lanes }

// cell is the place of an element: the how-manieth of its size in which lane.
type cell struct{ lane, item int }

func (t Tile) get(c cell, width int) (bits uint64, undefined bool) {
	reg, shift, mask := c.item*width/32, c.item*width%32, uint64(1)<<width-1
	next := min(reg+1, len(t.Bits)-1)
	bits = Wide{&t.Bits[reg], &t.Bits[next]}.at(c.lane) >> shift & mask
	return bits, Wide{&t.Poison[reg], &t.Poison[next]}.at(c.lane)>>shift&mask != 0
}

func (t Tile) set(c cell, width int, bits uint64, undefined bool) {
	for at := 0; at < width; at += 32 {
		reg, shift := (c.item*width+at)/32, c.item*width%32
		mask := uint32(uint64(1)<<min(width, 32)-1) << shift
		t.Bits[reg][c.lane] = t.Bits[reg][c.lane]&^mask | uint32(bits>>at)<<shift&mask
		t.Poison[reg][c.lane] = t.Poison[reg][c.lane]&^mask | mask*uint32(bit(undefined))
	}
}

// Matrix is a matrix multiply-add with its modifiers.
type Matrix struct {
	Shape
	Variant
	// CBSZ, ABID and BLGP are MFMA's broadcast controls.
	CBSZ, ABID, BLGP int
	// Negate holds, for the even and the odd items of A, B and C, whether to change their sign.
	Negate [3][2]bool
	AbsC   bool
	// UpperHalf says where gfx11 keeps a 16-bit C and D.
	UpperHalf bool
	// IndexSet chooses among the sets of indices of a sparse A that a register holds.
	IndexSet int
}

// Supported reports whether Run knows the operation.
func (m *Matrix) Supported() bool {
	halfEmpty := m.Sparse && m.M*m.K*int(typeBits(m.A))/2 < 32*m.Chip.WaveSize() // A then lies in other lanes than B
	// The manual does not say in words how an 8-bit matrix lines up with one of smaller elements.
	return !halfEmpty && (typeBits(m.A) == 8) == (typeBits(m.B) == 8)
}

// replicated reports whether each 16 lanes hold all of A and B, as on gfx11.
func (m *Matrix) replicated() bool { return m.WMMA && m.Chip.Gen() == chip.GFX11 }

// input returns the place of A[block, row, k] or of B[block, k, row].
func (m *Matrix) input(block, row, k, width int) cell {
	if m.replicated() {
		return cell{row, k}
	}
	// gfx12 orders k differently, but alike in A and B, which leaves the sum as it is.
	perLane := max(m.K*m.M*m.Blocks/m.Chip.WaveSize(), 32/width)
	return cell{row + m.M*(block+m.Blocks*(k/perLane)), k % perLane}
}

// output returns the place of C[block, i, j] and D[block, i, j].
func (m *Matrix) output(block, i, j int) cell {
	rows := m.Chip.WaveSize() / 16
	switch {
	case m.replicated() && typeBits(m.D) == 16:
		return cell{j + 16*(i%rows), i/rows*2 + int(bit(m.UpperHalf))}
	case m.replicated():
		return cell{j + 16*(i%rows), i / rows}
	case m.WMMA && rows == 2:
		return cell{j + 16*(i/8), i % 8}
	case m.WMMA:
		return cell{j + 16*(i/8) + 32*(i/4%2), i % 4}
	case m.D == "f64" && m.M == 4:
		return cell{j + 4*block + 16*i, 0}
	}
	height := 4
	if m.D == "f64" {
		height = 1
	}
	blocksAcross := max(MaxLanes*height/(m.M*m.N), 1)
	rows = MaxLanes / blocksAcross / m.N
	groups := m.M / (height * rows)
	return cell{j + m.N*(i/height%rows+rows*(block%blocksAcross)), i%height + height*(i/(height*rows)+groups*(block/blocksAcross))}
}

func (m *Matrix) broadcast(source, lane int) int {
	switch size := MaxLanes >> m.CBSZ; {
	case source == 0:
		return (lane%size + size*m.ABID) % MaxLanes
	case m.BLGP >= 4:
		return lane%16 + 16*(m.BLGP-4)
	case m.BLGP == 3:
		return (lane + 16) % MaxLanes
	case m.BLGP >= 1:
		return lane%32 + 32*(m.BLGP-1)
	}
	return lane
}

// number is an element's value.
type number struct {
	value     float64
	undefined bool
}

func (m *Matrix) read(t Tile, source int, typeName string, c cell) number {
	if typeName == "xf32" {
		bits, undefined := t.get(c, 32)
		return number{fp.Single.Decode(bits &^ (1<<13 - 1)), undefined}
	}
	bits, undefined := t.get(c, int(typeBits(typeName)))
	f := m.FormatNamed(typeName)
	if f == fp.None {
		return number{float64(m.element(typeName, source%2).extend(bits)), undefined}
	}
	if source == 2 && m.AbsC {
		bits = f.Abs(bits)
	}
	if m.Negate[source][c.item%2] {
		bits ^= f.Sign()
	}
	return number{f.Decode(bits), undefined}
}

// expand returns the element that a dense A would have in a cell. Of each four, a lane keeps two, and two bits for each that say which.
func (m *Matrix) expand(a, indices Tile, dense cell) number {
	kept := m.K * m.M / m.Chip.WaveSize() / 2
	for item := dense.item / 4 * 2; item < dense.item/4*2+2; item++ {
		index, undefined := indices.get(cell{dense.lane, (m.IndexSet*kept + item) % 16}, 2)
		if undefined {
			return number{undefined: true}
		}
		if int(index) == dense.item%4 {
			return m.read(a, 0, m.A, cell{dense.lane, item})
		}
	}
	return number{}
}

// factor returns A or B, indexed by block, row and k. An element whose copies differ is undefined.
func (m *Matrix) factor(t, indices Tile, source int, typeName string) []number {
	width := int(typeBits(strings.TrimPrefix(typeName, "x")))
	elements := make([]number, 0, m.Blocks*m.M*m.K)
	for n := range cap(elements) {
		block, row, k := n/m.K/m.M, n/m.K%m.M, n%m.K
		c := m.input(block, row, k, width)
		if m.Sparse && source == 0 {
			elements = append(elements, m.expand(t, indices, c))
			continue
		}
		if perLane := m.K * m.M / MaxLanes; m.Sparse && !m.WMMA && perLane*width > 128 { // gfx950 has B as two of half the depth
			c = cell{row + m.M*(k%(m.K/2)/(perLane/2)), k%(perLane/2) + k/(m.K/2)*perLane/2}
		}
		c.lane = m.broadcast(source, c.lane)
		x := m.read(t, source, typeName, c)
		first, _ := t.get(c, width)
		for c.lane += 16; m.replicated() && c.lane < m.Chip.WaveSize(); c.lane += 16 {
			if other, _ := t.get(c, width); other != first {
				x.undefined = true
			}
		}
		elements = append(elements, x)
	}
	return elements
}

// Run computes d, which must not share storage with the sources. Only a sparse A has indices.
func (m *Matrix) Run(d, a, b, c, indices Tile) {
	rows, columns := m.factor(a, indices, 0, m.A), m.factor(b, indices, 1, m.B)
	f := m.FormatNamed(m.D)
	for n := range m.Blocks * m.M * m.N {
		block, i, j := n/m.N/m.M, n/m.N%m.M, n%m.N
		at := m.output(block, i, j)
		sum := m.read(c, 2, m.D, at)
		for k := range m.K {
			x, y := rows[(block*m.M+i)*m.K+k], columns[(block*m.N+j)*m.K+k]
			sum.undefined = sum.undefined || x.undefined || y.undefined
			if m.A == m.D && f != fp.Half && f != fp.BFloat { // a chain of FMAs
				sum.value = f.Decode(f.FMA(x.value, y.value, sum.value, 0, fp.Nearest))
			} else {
				sum.value += x.value * y.value
			}
		}
		bits := uint64(int64(sum.value))
		if f != fp.None {
			bits = f.Encode(sum.value, fp.Nearest)
		} else if m.Saturate {
			bits = intNamed(m.D).fromFloat(sum.value)
		}
		d.set(at, int(typeBits(m.D)), bits, sum.undefined)
	}
}
