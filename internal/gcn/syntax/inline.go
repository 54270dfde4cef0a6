package syntax

import (
	"slices"

	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/scan"
)

// A Block is a piece of inline assembly.
type Block struct {
	Insts []isa.Inst
	// Targets has, for each instruction that branches, the index of the one it goes to, len(Insts) for the
	// end of the block; and -1 for the others. A branch's Imm is right only while nothing is put between.
	Targets []int
}

// Inline reads inline assembly whose operands have been filled in. It may have labels, symbols and macros
// of its own, and .long for instructions given as numbers, but cannot refer to anything outside itself.
// Every instruction of the result can be encoded. An error is a *scan.Error.
func Inline(set isa.Set, text string) (Block, error) {
	b := inliner{set: set, offsets: []int64{0}}
	r := NewReader(text, func() Address { return Address{1, b.offsets[len(b.Insts)] + int64(len(b.raw))} })
	for c := r.Next(); c != nil; c = r.Next() {
		b.place = c.Place(c.Pos())
		switch {
		case c.AcceptWord(".long") || c.AcceptWord(".int"):
			b.words(c)
		case c.Sees("."):
			c.Fail(c.Pos(), "inline assembly cannot have the directive %.60s", c.PeekWord())
		case len(b.raw) > 0:
			c.Fail(c.Pos(), "%s", unfinished)
		default:
			b.add(set.Parse(c))
		}
	}
	if len(b.raw) > 0 {
		r.Fail(b.place.Errorf(unfinished))
	}
	for i := 0; i < len(b.Insts) && r.Err() == nil; i++ {
		r.Fail(b.resolve(r, i))
	}
	if err := r.Err(); err != nil {
		return Block{}, err
	}
	return b.Block, nil
}

const unfinished = "the numbers before this point do not make whole instructions of this chip"

type inliner struct {
	Block
	set     isa.Set
	offsets []int64 // of each instruction, and of the end
	exprs   []*scan.Expr
	places  []scan.Place
	place   scan.Place
	raw     []byte // of .long, not yet a whole instruction
}

func (b *inliner) add(in isa.Inst, expr *scan.Expr) {
	b.offsets = append(b.offsets, b.offsets[len(b.Insts)]+int64(b.set.Size(&in)))
	b.Insts, b.Targets = append(b.Insts, in), append(b.Targets, -1)
	b.exprs, b.places = append(b.exprs, expr), append(b.places, b.place)
}

func (b *inliner) words(c *scan.Cursor) {
	for more := true; more; more = c.Accept(",") {
		n := c.IntIn(-1<<31, 1<<32-1)
		b.raw = append(b.raw, byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
		var in isa.Inst
		if _, err := b.set.Decode(b.raw, &in); err == nil && b.set.Encodable(&in) {
			b.add(in, nil)
			b.raw = b.raw[:0]
		}
	}
}

// resolve gives instruction i its branch target or its literal.
func (b *inliner) resolve(r *Reader, i int) *scan.Error {
	in, e, end := &b.Insts[i], b.exprs[i], b.offsets[i+1]
	branches := in.Op.Info().Has(isa.Branch)
	if e != nil {
		field, err := r.Field(e, branches, Address{1, end})
		if err != nil {
			return err
		}
		code, _ := b.set.Append(nil, in)
		Patch(code, branches, field)
		if _, err := b.set.Decode(code, in); err != nil {
			return e.Place.Errorf("%v", err)
		}
	}
	if branches {
		target, found := slices.BinarySearch(b.offsets, end+4*int64(in.Imm))
		if b.Targets[i] = target; !found {
			return b.places[i].Errorf("the branch does not go to an instruction of this inline assembly")
		}
	}
	return nil
}
