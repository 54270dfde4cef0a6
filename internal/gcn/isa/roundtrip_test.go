package isa_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/internal/gcn/isa/isatest"
	"github.com/wavec/wavec/internal/gcn/scan"
)

func eachSet(t *testing.T, test func(*testing.T, isa.Set)) {
	for _, c := range isatest.Chips {
		t.Run(c.Name+c.Features, func(t *testing.T) { test(t, isa.For(chip.MustGCN(c.Name, c.Features))) })
	}
}

// Every operation, in every form, comes back from its bytes and from its text.
func TestRoundTrip(t *testing.T) {
	eachSet(t, func(t *testing.T, set isa.Set) {
		isatest.New(set, 7).Each(1, func(in isa.Inst) {
			code, err := set.Append(nil, &in)
			if err != nil {
				t.Fatalf("form %d: %v", in.Form, err)
			}
			var decoded isa.Inst
			size, err := set.Decode(code, &decoded)
			if err != nil || size != len(code) || set.Size(&in) != size {
				t.Fatalf("%s has %d bytes, but Size says %d and Decode %d, %v", set.AppendText(nil, &in), len(code), set.Size(&in), size, err)
			}
			if _, err := set.Decode(code[:size-1], new(isa.Inst)); err != isa.ErrTruncated {
				t.Errorf("%s without its last byte gives %v", set.AppendText(nil, &in), err)
			}
			checkText(t, set, &in, code)
			checkText(t, set, &decoded, code)
		})
	})
}

func checkText(t *testing.T, set isa.Set, in *isa.Inst, code []byte) {
	t.Helper()
	c := scan.Cursor{Text: string(set.AppendText(nil, in))}
	parsed, _ := set.Parse(&c)
	direct, _ := set.Append(nil, in)
	if got, _ := set.Append(nil, &parsed); !bytes.Equal(got, code) || !bytes.Equal(direct, code) {
		t.Errorf("text differs: %s: want %x, got %x and from the text %x (%v)", c.Text, code, direct, got, c.Err())
	}
}

// Whatever the bytes, decoding ends in an error or in an instruction that prints. If that encodes, so does its text.
func TestArbitraryBytes(t *testing.T) {
	eachSet(t, func(t *testing.T, set isa.Set) {
		rng := rand.New(rand.NewPCG(1, 2))
		for range 10000 {
			var code []byte
			for i := range isa.MaxSize / 4 {
				code = binary.LittleEndian.AppendUint32(code, rng.Uint32()&(rng.Uint32()|0xffff0000>>(16*i)&0xffff0000))
			}
			var in isa.Inst
			if _, err := set.Decode(code, &in); err != nil {
				continue
			}
			if again, err := set.Append(nil, &in); err == nil {
				checkText(t, set, &in, again)
			} else if len(set.AppendText(nil, &in)) == 0 {
				t.Errorf("%x has no text", code)
			}
		}
	})
}

// Shrink gives an instruction that encodes and is no longer, or leaves it as it was.
func TestShrinkKeepsEncodable(t *testing.T) {
	eachSet(t, func(t *testing.T, set isa.Set) {
		isatest.New(set, 3).Each(1, func(long isa.Inst) {
			short := long
			if !set.Shrink(&short) {
				if short != long {
					t.Errorf("changed: %s", set.AppendText(nil, &long))
				}
			} else if _, err := set.Append(nil, &short); err != nil || set.Size(&short) >= set.Size(&long) {
				t.Errorf("shrunk: %s became %s: %v", set.AppendText(nil, &long), set.AppendText(nil, &short), err)
			}
		})
	})
}
