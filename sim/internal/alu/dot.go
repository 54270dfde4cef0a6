package alu

import (
	"strings"

	"github.com/wavec/wavec/sim/internal/fp"
)

// dot returns the dot products, whose mnemonics name the result's type and then the elements'.
func dot(name string, v Variant) Kernel {
	words := strings.Split(name, "_")
	if !strings.HasPrefix(name, "dot") || len(words) < 3 {
		return nil
	}
	typeA, typeB := words[2], words[len(words)-1]
	if result := v.FormatNamed(words[1]); result != fp.None {
		return dotFloats(result, v.FormatNamed(typeA), v.FormatNamed(typeB), typeBits(typeA))
	}
	result, ta, tb := intNamed(words[1]), v.element(typeA, 0), v.element(typeB, 1)
	return dwords(func(a, b, c uint32) uint32 {
		sum := result.extend(uint64(c))
		for at := uint8(0); at < 32; at += ta.bits {
			sum += ta.extend(uint64(a>>at)) * tb.extend(uint64(b>>at))
		}
		if v.Saturate {
			sum = result.saturate(sum)
		}
		return uint32(sum)
	})
}

// element returns the integer type of a source's elements. "iu" leaves the sign to a modifier.
func (v Variant) element(name string, source int) intType {
	return intType{typeBits(name), name[0] == 'i' && (name[1] != 'u' || v.Signed[source])}
}

// dotFloats rounds once. The manuals leave the order and the precision of the sum open.
func dotFloats(result, fa, fb fp.Format, width uint8) Kernel {
	mask := uint64(1)<<width - 1
	return values(func(a, b, c uint64, _ Mode) uint64 {
		sum := result.Decode(c)
		for at := uint8(0); at < 32; at += width {
			sum += fa.Decode(a>>at&mask) * fb.Decode(b>>at&mask)
		}
		return result.Encode(sum, fp.Nearest)
	})
}
