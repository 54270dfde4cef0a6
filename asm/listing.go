package asm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/directive"
	"github.com/wavec/wavec/internal/gcn/isa"
)

// DisassembleCode returns text that assembles to code, which holds bare instructions for target.
// Branches get labels. Words that are no instruction, or that no text would give back, become .long.
func DisassembleCode(target *amdgpu.Target, code []byte) ([]byte, error) {
	if st, ok := target.Subtarget().(*amdgpu.R600Subtarget); ok {
		return appendR600Code(nil, (*chip.R600)(st), code, nil), nil
	}
	c, err := gcnOf(target)
	if err != nil {
		return nil, err
	}
	l := listing{set: isa.For(c), labels: map[uint64][]string{}, exprs: map[uint64]string{}}
	l.nameTargets(l.split(code, 0))
	l.appendCode(l.split(code, 0))
	l.appendLabels(uint64(len(code)))
	return l.out, nil
}

// A listing is text being made from machine code.
type listing struct {
	set      isa.Set
	locals   int    // labels made so far
	origin   uint64 // from which the addresses in comments count
	annotate bool   // with addresses and encodings
	out      []byte
	labels   map[uint64][]string // the lines that define each address's names
	exprs    map[uint64]string   // the text of the literal or the branch at each address
}

// A piece is an instruction, or else bytes that are none.
type piece struct {
	at      uint64
	code    []byte
	in      isa.Inst
	decoded bool // in has been read, though perhaps not exactly
}

func (p *piece) end() uint64 { return p.at + uint64(len(p.code)) }

// exact reports whether p is an instruction that encodes to its own bytes.
func (l *listing) exact(p *piece) bool {
	if !p.decoded {
		return false
	}
	var buf [isa.MaxSize]byte
	encoded, _ := l.set.Append(buf[:0], &p.in)
	return bytes.Equal(encoded, p.code)
}

// split decodes code, which lies at address at. No instruction spans a label.
func (l *listing) split(code []byte, at uint64) iter.Seq[*piece] {
	return func(yield func(*piece) bool) {
		set, stops := l.set, slices.Sorted(maps.Keys(l.labels))
		var p piece
		for offset := 0; offset < len(code); {
			p = piece{at: at + uint64(offset)}
			rest := code[offset:]
			for len(stops) > 0 && stops[0] <= p.at {
				stops = stops[1:]
			}
			if len(stops) > 0 {
				rest = rest[:min(uint64(len(rest)), stops[0]-p.at)]
			}
			size, err := set.Decode(rest, &p.in)
			if p.decoded = err == nil && p.at%4 == 0; !p.decoded {
				size = min(4-int(p.at%4), len(rest))
			}
			p.code, offset = rest[:size], offset+size
			if !yield(&p) {
				return
			}
		}
	}
}

// label returns the name of a local label at an address, which it adds.
func (l *listing) label(at uint64) string {
	lines := l.labels[at]
	if n := len(lines); n > 0 && strings.HasPrefix(lines[n-1], ".L") {
		return strings.TrimSuffix(lines[n-1], ":")
	}
	l.locals++
	name := fmt.Sprint(".L", l.locals)
	l.labels[at] = append(lines, name+":")
	return name
}

// nameTargets gives a label to each branch that goes to the start of one of the pieces.
func (l *listing) nameTargets(pieces iter.Seq[*piece]) {
	type branch struct{ at, target uint64 }
	var branches []branch
	var starts []uint64
	for p := range pieces {
		starts = append(starts[:max(len(starts)-1, 0)], p.at, p.end())
		if p.in.Op.Info().Has(isa.Branch) && l.exact(p) && l.exprs[p.at] == "" {
			branches = append(branches, branch{p.at, p.end() + uint64(4*int64(p.in.Imm))})
		}
	}
	slices.SortFunc(branches, func(a, b branch) int { return cmp.Compare(a.target, b.target) })
	for _, b := range branches {
		if _, found := slices.BinarySearch(starts, b.target); found {
			l.exprs[b.at] = l.label(b.target)
		}
	}
}

func (l *listing) printf(format string, args ...any) { l.out = fmt.Appendf(l.out, format, args...) }

func (l *listing) appendLabels(at uint64) {
	for _, line := range l.labels[at] {
		l.printf("%s\n", line)
	}
	delete(l.labels, at)
}

// minRun is how many equal words make a .fill, as in the padding between kernels.
const minRun = 8

func (l *listing) appendCode(pieces iter.Seq[*piece]) {
	var run []piece
	flush := func() {
		if len(run) >= minRun {
			l.printf("\t.fill %d, 4, %#x ; ", len(run), binary.LittleEndian.Uint32(run[0].code))
			l.out = append(l.set.AppendText(l.out, &run[0].in), '\n')
		} else {
			for i := range run {
				l.appendPiece(&run[i])
			}
		}
		run = run[:0]
	}
	for p := range pieces {
		if len(run) > 0 && (!bytes.Equal(p.code, run[0].code) || l.labels[p.at] != nil) {
			flush()
		}
		l.appendLabels(p.at)
		if p.decoded && (p.in.Op == isa.SNop || p.in.Op == isa.SCodeEnd) {
			run = append(run, *p)
		} else {
			l.appendPiece(p)
		}
	}
	flush()
}

// blanks reaches the column of the comments.
const blanks = "                                                                "

func appendHex(out []byte, word uint32) []byte {
	var bytes [4]byte
	binary.BigEndian.PutUint32(bytes[:], word)
	return hex.AppendEncode(out, bytes[:])
}

func (l *listing) appendPiece(p *piece) {
	expr := l.exprs[p.end()-4]
	if !l.exact(p) || expr != "" && !p.in.Op.Info().Has(isa.Branch) && !l.markLiteral(p) {
		l.appendWords(p)
		return
	}
	start := len(l.out)
	l.out = l.set.AppendTextWith(append(l.out, '\t'), &p.in, expr)
	if l.annotate {
		l.out = append(l.out, blanks[:max(len(blanks)-(len(l.out)-start), 1)]...)
		l.out = append(appendHex(append(l.out, "; "...), uint32(p.at-l.origin)), ':')
		for i := 0; i < len(p.code); i += 4 {
			l.out = appendHex(append(l.out, ' '), binary.LittleEndian.Uint32(p.code[i:]))
		}
	}
	l.out = append(l.out, '\n')
}

// markLiteral marks the one source that is the literal, so that an expression can stand for it.
func (l *listing) markLiteral(p *piece) bool {
	slots, found := l.set.Slots(p.in.Op), 0
	for i := range p.in.Src {
		if o := &p.in.Src[i]; o.IsConst() && (o.Mods&isa.Literal != 0 || !l.set.IsInline(slots[isa.Src0+i].Type, o.Bits)) {
			*o = o.With(isa.Literal)
			found++
		}
	}
	return found == 1 && p.in.Form != isa.VOPD
}

// appendWords writes a piece as numbers, with what it seems to mean.
func (l *listing) appendWords(p *piece) {
	if len(p.code) < 4 {
		l.out = directive.AppendBytes(l.out, p.code)
		return
	}
	separator := "\t.long "
	for i := 0; i < len(p.code); i += 4 {
		l.printf("%s%s", separator, cmp.Or(l.exprs[p.at+uint64(i)], fmt.Sprintf("0x%08x", binary.LittleEndian.Uint32(p.code[i:]))))
		separator = ", "
	}
	if p.decoded {
		l.out = l.set.AppendText(append(l.out, " ; reads as "...), &p.in)
	}
	l.printf("\n")
}
