package isa

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Decode reads the function that fills code. It returns an *Error for what it does not know.
func (s Set) Decode(code []byte) (*Program, error) {
	d := decoder{Set: s, code: code, end: uint32(len(code) / wordSize)}
	for i := uint32(0); i < d.end; i++ {
		if err := d.flow(i); err != nil {
			return nil, &Error{Flow: int(i), Reason: err.Error()}
		}
	}
	return &d.p, nil
}

type decoder struct {
	Set
	code    []byte
	end     uint32 // of the control flow instructions, which is where the first clause starts
	decoded int    // words of clauses
	p       Program
}

// read returns n words, which must exist, from word at on.
func (d *decoder) read(at, n uint32) words {
	c := words{decoding: true}
	for i := range 2 * n {
		c.w[i] = binary.LittleEndian.Uint32(d.code[at*wordSize+4*i:])
	}
	return c
}

func unknown(c *words, what string) error {
	return fmt.Errorf("%08x %08x is no known %s", c.w[0], c.w[1], what)
}

func (d *decoder) flow(i uint32) (err error) {
	c := d.read(i, 1)
	var code uint8
	alu := c.w[1]>>29&1 != 0
	d.cfOpcode(&c, &code, alu)
	var cf CF
	for cf.Op < numCFOps && (cfInfos[cf.Op].codes[d.family] != code || (cf.Op.Kind() == ALUClause) != alu) {
		cf.Op++
	}
	if cf.Op == numCFOps {
		return unknown(&c, "control flow instruction")
	}
	var addr, count uint32
	if d.cfFields(&c, &cf, &addr, &count); c.hasUnknownBits() {
		return unknown(&c, "form of "+cf.Op.String())
	}
	switch cf.Op.Kind() {
	case FetchClause:
		cf.First, cf.Count = uint32(len(d.p.Fetches)), count+1
		if err = d.claim(i, addr, 2*cf.Count); err == nil {
			err = d.fetches(addr, cf.Count)
		}
	case ALUClause:
		cf.First = uint32(len(d.p.Bundles))
		if err = d.claim(i, addr, count+1); err == nil {
			err = d.bundles(addr, addr+count+1)
		}
		cf.Count = uint32(len(d.p.Bundles)) - cf.First
	default:
		cf.Target = addr
	}
	d.p.Flow = append(d.p.Flow, cf)
	return err
}

// claim checks the place of the clause of instruction i. Clauses may not add up to more than the code, which bounds the work.
func (d *decoder) claim(i, addr, size uint32) error {
	total := len(d.code) / wordSize
	if d.decoded += int(size); addr <= i || int(addr+size) > total || d.decoded > total {
		return fmt.Errorf("its clause, of %d words at %d, lies outside the function or overlaps another", size, addr)
	}
	d.end = min(d.end, addr)
	return nil
}

func (d *decoder) fetches(addr, count uint32) error {
	if addr%2 != 0 {
		return errors.New("its fetch clause is not aligned to 16 bytes")
	}
	for i := range count {
		c := d.read(addr+2*i, 2)
		var f Fetch
		if d.fetchFields(&c, &f); c.hasUnknownBits() || fetchNames[f.Op] == "" {
			return unknown(&c, "fetch")
		}
		d.p.Fetches = append(d.p.Fetches, f)
	}
	return nil
}

func (d *decoder) bundles(at, end uint32) error {
	for at < end {
		var b Bundle
		for next, last := 0, false; !last; at++ {
			if at == end {
				return errors.New("its clause ends within a bundle")
			}
			in, err := d.alu(at, &last)
			if err != nil {
				return err
			}
			slot := d.slotOf(&b, &in, next)
			if slot < next {
				return fmt.Errorf("the bundle has no unit left for %v at word %d", in.Op, at)
			}
			b.Slots[slot], next = in, slot+1
		}
		n := uint32(b.NumLiterals()+1) / 2
		if at+n > end {
			return errors.New("its clause ends before a literal")
		}
		b.Literals, b.LiteralsAt = d.read(at, n).w, at*wordSize
		d.p.Bundles, at = append(d.p.Bundles, b), at+n
	}
	return nil
}

func (d *decoder) alu(at uint32, last *bool) (in ALU, err error) {
	c, form := d.read(at, 1), twoSources
	switch opcode := c.w[1] >> 13 & 31; {
	case opcode == ldsOpcode && d.family >= Evergreen:
		form = ldsForm
	case opcode >= 4:
		form = threeSources
	}
	var code uint16
	d.aluFields(&c, &in, form, &code, last)
	for op := Op(1); op < NumOps && !c.hasUnknownBits(); op++ {
		if info := &infos[op]; uint16(d.aluCode(info)) == code && info.form() == form && d.Has(op) {
			in.Op = op
			return in, nil
		}
	}
	return in, unknown(&c, "ALU instruction of "+d.chip.Name())
}
