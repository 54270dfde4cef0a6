package opt

import (
	"slices"

	"github.com/wavec/wavec/internal/ssa"
)

// A tree of masks, shifts and ors that only moves whole bytes of one or two
// values is one Perm. The tree is read in the source, where uses are counted,
// and its leaves are taken from the new code.

// byteSource names a byte of a new value. With no value, it is zero.
type byteSource struct {
	value ssa.Value
	index uint8
}

// shuffle says where each byte of an i32 comes from, and how many operations bring them there.
type shuffle struct {
	bytes [4]byteSource
	ops   int
}

const (
	// minShuffleOps is where Perm starts to pay: its selector may take a move, and
	// selection makes two instructions of most trees of three.
	minShuffleOps   = 4
	maxShuffleDepth = 5
	zeroSelector    = 12
)

// permute returns the Perm that equals the source Or v, or 0.
func (s *simplifier) permute(v ssa.Value) ssa.Value {
	if !s.sole(v, 0) && !s.sole(v, 1) {
		return 0
	}
	tree, ok := s.shuffleOf(v, maxShuffleDepth)
	if !ok || tree.ops < minShuffleOps {
		return 0
	}
	var sources [2]ssa.Value
	count, selector := 0, uint64(0)
	for i, b := range tree.bytes {
		pick := zeroSelector
		if b.value != 0 {
			at := slices.Index(sources[:count], b.value)
			if at < 0 {
				if count == len(sources) {
					return 0
				}
				at, sources[count], count = count, b.value, count+1
			}
			pick = 4*at + int(b.index)
		}
		selector |= uint64(pick) << (8 * i)
	}
	// The scalar unit has no such instruction.
	if count == 0 || s.SeemsUniform(sources[0]) && s.SeemsUniform(sources[count-1]) {
		return 0
	}
	return s.Op(ssa.Perm, ssa.I32, sources[count-1], sources[0], s.Const(ssa.I32, selector))
}

// shuffleOf describes the source instruction v, if it only moves bytes.
func (s *simplifier) shuffleOf(v ssa.Value, depth int) (tree shuffle, ok bool) {
	op := s.Src.Insts[v].Op
	if op != ssa.Or && op != ssa.And && op != ssa.Shl && op != ssa.LShr {
		return tree, false
	}
	c, isConst := s.Src.Const(s.Src.Arg(v, 1))
	if isConst == (op == ssa.Or) || (op == ssa.Shl || op == ssa.LShr) && c&^24 != 0 {
		return tree, false
	}
	x, y := s.operandShuffle(v, 0, depth), shuffle{}
	switch op {
	case ssa.Shl:
		copy(tree.bytes[c/8:], x.bytes[:])
	case ssa.LShr:
		copy(tree.bytes[:], x.bytes[c/8:])
	case ssa.And:
		for i, b := range x.bytes {
			if mask := uint8(c >> (8 * i)); mask == 0xff {
				tree.bytes[i] = b
			} else if mask != 0 {
				return tree, false
			}
		}
	default:
		y, tree.bytes = s.operandShuffle(v, 1, depth), x.bytes
		for i, b := range y.bytes {
			if x.bytes[i].value == 0 {
				tree.bytes[i] = b
			} else if b.value != 0 {
				return tree, false
			}
		}
	}
	tree.ops = x.ops + y.ops + 1
	return tree, true
}

// operandShuffle describes operand i of v. What must be computed anyway, or has left the loop, is a leaf.
func (s *simplifier) operandShuffle(v ssa.Value, i, depth int) (leaf shuffle) {
	a := s.Src.Arg(v, i)
	if depth > 0 && s.sole(v, i) && (len(s.all) == 1 || s.home[a] == s.home[v]) {
		if tree, ok := s.shuffleOf(a, depth-1); ok {
			return tree
		}
	}
	value := s.Get(a)
	for index := range uint8(4) {
		if uint8(s.Known(value).Max()>>(8*index)) != 0 {
			leaf.bytes[index] = byteSource{value, index}
		}
	}
	return leaf
}
