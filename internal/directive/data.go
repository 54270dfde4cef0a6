// Package directive prints and parses what surrounds the instructions of an assembly file in LLVM's syntax: names,
// relocations, data, .amdhsa_kernel blocks and .amdgpu_metadata blocks.
package directive

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// AppendBytes appends .long, .byte and .zero lines that assemble to data.
func AppendBytes(dst, data []byte) []byte {
	const perLine = 16
	for len(data) > 0 {
		n := slices.IndexFunc(data, func(b byte) bool { return b != 0 })
		switch {
		case n < 0:
			return fmt.Appendf(dst, "\t.zero %d\n", len(data))
		case n >= perLine:
			n -= n % 4
			dst = fmt.Appendf(dst, "\t.zero %d\n", n)
		case len(data) < 4:
			n = 1
			dst = fmt.Appendf(dst, "\t.byte %#02x\n", data[0])
		default:
			n = min(len(data)/4*4, perLine)
			separator := "\t.long "
			for word := range slices.Chunk(data[:n], 4) {
				dst, separator = fmt.Appendf(dst, "%s%#08x", separator, binary.LittleEndian.Uint32(word)), ", "
			}
			dst = append(dst, '\n')
		}
		data = data[n:]
	}
	return dst
}
