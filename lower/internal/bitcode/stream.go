package bitcode

import (
	"encoding/binary"

	"github.com/wavec/wavec/lower/internal/front"
)

// stream reads LLVM's bitstream container: nested blocks of records, each a code
// and a list of numbers, which abbreviations may pack more tightly.
type stream struct {
	*front.Builder
	data string
	at   uint64 // in bits

	shared map[uint64][]abbreviation // by block ID, from the BLOCKINFO block

	// The latest record.
	code uint64
	ops  []uint64
	blob string
}

// block is the state of one block being read.
type block struct {
	id            uint64
	width         uint64 // of its abbreviation IDs
	end           uint64 // in bits
	abbreviations []abbreviation
}

type abbreviation []field

type field struct {
	encoding encoding
	value    uint64 // the literal, or the width
}

type encoding uint8

const (
	literal encoding = iota
	fixed
	variable
	array
	char6
	blob
)

// The abbreviation IDs that every block has.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	unabbreviated
	firstAbbreviation
)

const (
	blockInfoBlock = 0
	setBlockID     = 1
	topWidth       = 2
	widestField    = 32
)

func (s *stream) malformed(what string) { s.Fail("malformed bitcode at byte %d: %s", s.at/8, what) }

func (s *stream) left() uint64 { return uint64(len(s.data))*8 - s.at }

// bits reads at most 32 bits.
func (s *stream) bits(n uint64) uint64 {
	var word uint64
	if rest := s.data[s.at/8:]; len(rest) >= 8 {
		word = binary.LittleEndian.Uint64([]byte(rest[:8]))
	} else {
		word = s.lastWord(n)
	}
	word >>= s.at % 8
	s.at += n
	return word & (1<<n - 1)
}

func (s *stream) lastWord(n uint64) uint64 {
	if n > s.left() {
		s.malformed("it ends too soon")
	}
	var padded [8]byte
	copy(padded[:], s.data[s.at/8:])
	return binary.LittleEndian.Uint64(padded[:])
}

// vbr reads a number in pieces, the top bit of each saying that another follows.
func (s *stream) vbr(width uint64) (x uint64) {
	more := uint64(1) << (width - 1)
	for shift := uint64(0); shift < 64; shift += width - 1 {
		piece := s.bits(width)
		if x |= piece & (more - 1) << shift; piece&more == 0 {
			return x
		}
	}
	s.malformed("a number is too long")
	return 0
}

func (s *stream) align() { s.bits(-s.at % 32) }

// length reads how many items follow, each of at least one bit.
func (s *stream) length() uint64 {
	n := s.vbr(6)
	if n > s.left() {
		s.malformed("a list is longer than the file")
	}
	return n
}

// open reads the head of a block.
func (s *stream) open() block {
	b := block{id: s.vbr(8), width: s.vbr(4)}
	s.align()
	size := s.bits(32) * 32
	if size > s.left() || b.width < topWidth || b.width > widestField {
		s.malformed("a block is cut short or has a bad head")
	}
	shared := s.shared[b.id]
	s.Spend(len(shared))
	b.end, b.abbreviations = s.at+size, shared[:len(shared):len(shared)]
	return b
}

// next reads b's next record, and reports false at its end. It gives inner
// blocks to enter, which need not read them; if enter is nil they are skipped.
func (s *stream) next(b *block, enter func(inner block)) bool {
	for s.at < b.end {
		switch id := s.bits(b.width); id {
		case endBlock:
			s.at = b.end
			return false
		case enterBlock:
			inner := s.open()
			if inner.id == blockInfoBlock {
				s.blockInfo(inner)
			} else if enter != nil {
				enter(inner)
			}
			s.at = inner.end
		case defineAbbreviation:
			b.abbreviations = append(b.abbreviations, s.abbreviation())
		default:
			s.record(b, id)
			return true
		}
	}
	s.malformed("a block does not end")
	return false
}

func (s *stream) blockInfo(b block) {
	var target uint64
	for id := s.bits(b.width); id != endBlock; id = s.bits(b.width) {
		if id == defineAbbreviation {
			s.shared[target] = append(s.shared[target], s.abbreviation())
		} else if s.record(&b, id); s.code == setBlockID {
			target = s.op(0)
		}
	}
}

func (s *stream) abbreviation() abbreviation {
	const mostFields = 1 << 10
	a := make(abbreviation, min(s.vbr(5), mostFields+1))
	for i := range a {
		if s.bits(1) == 1 {
			a[i] = field{literal, s.vbr(8)}
			continue
		}
		f := field{encoding: encoding(s.bits(3))}
		if f.encoding == fixed || f.encoding == variable {
			f.value = s.vbr(5)
		}
		last, inArray := i == len(a)-1, i > 0 && a[i-1].encoding == array
		if f.encoding == literal || f.encoding > blob || f.value > widestField || f == (field{variable, 1}) ||
			f.encoding == array && (i == 0 || i != len(a)-2) || f.encoding == blob && (i == 0 || !last || inArray) {
			s.malformed("a bad abbreviation")
		}
		if f.value == 0 && f.encoding <= variable {
			f.encoding = literal
		}
		a[i] = f
	}
	if len(a) == 0 || len(a) > mostFields {
		s.malformed("a bad abbreviation")
	}
	return a
}

func (s *stream) scalar(f field) uint64 {
	switch f.encoding {
	case literal:
		return f.value
	case fixed:
		return s.bits(f.value)
	case variable:
		return s.vbr(f.value)
	}
	return uint64("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"[s.bits(6)])
}

func (s *stream) list(f field) {
	n := s.length()
	s.Spend(8 * int(min(n, 1<<27)))
	for range n {
		s.ops = append(s.ops, s.scalar(f))
	}
}

func (s *stream) record(b *block, id uint64) {
	s.ops, s.blob = s.ops[:0], ""
	if id == unabbreviated {
		s.code = s.vbr(6)
		s.list(field{variable, 6})
		return
	}
	if id-firstAbbreviation >= uint64(len(b.abbreviations)) {
		s.malformed("an abbreviation is not defined")
	}
	a := b.abbreviations[id-firstAbbreviation]
	s.Spend(8 * len(a))
	s.code = s.scalar(a[0])
	for _, f := range a[1:] {
		switch f.encoding {
		case array:
			s.list(a[len(a)-1])
			return
		case blob:
			n := s.length()
			if s.align(); n > s.left()/8 {
				s.malformed("a blob is longer than the file")
			}
			s.blob = s.data[s.at/8:][:n]
			s.at += n * 8
			s.align()
		default:
			s.ops = append(s.ops, s.scalar(f))
		}
	}
}

// item returns an element of a table that the input indexes.
func item[T any](s *stream, table []T, i uint64) *T {
	if i >= uint64(len(table)) {
		s.malformed("a record is too short, or an index is out of range")
	}
	return &table[i]
}

func (s *stream) op(i int) uint64 { return *item(s, s.ops, uint64(i)) }

// optional returns an operand that older versions leave out, or 0.
func (s *stream) optional(i int) uint64 {
	if i < len(s.ops) {
		return s.ops[i]
	}
	return 0
}

func textOf(chars []uint64) string {
	text := make([]byte, len(chars))
	for i, c := range chars {
		text[i] = byte(c)
	}
	return string(text)
}

// signed undoes the encoding that keeps the sign in the lowest bit.
func signed(x uint64) int64 {
	switch {
	case x&1 == 0:
		return int64(x >> 1)
	case x == 1:
		return -1 << 63
	}
	return -int64(x >> 1)
}
