package codeobj

import (
	"cmp"
	"slices"
)

// Tools find a dynamic symbol by name through .gnu.hash, or else through the older .hash. A loadable object has both.

const (
	gnuHeaderSize = 16
	bloomShift    = 26 // picks a name's second bit in the Bloom filter
)

func gnuHash(name string) uint32 {
	h := uint32(5381)
	for i := range len(name) {
		h = h*33 + uint32(name[i])
	}
	return h
}

func sysvHash(name string) uint32 {
	var h uint32
	for i := range len(name) {
		h = h<<4 + uint32(name[i])
		h = (h ^ h>>24&0xf0) & 0x0fffffff
	}
	return h
}

// hashShape returns the number of buckets in both tables, and of 64-bit words in the Bloom filter: a power of two.
func hashShape(symbols int) (buckets, bloomWords uint32) {
	bloomWords = 1
	for int(bloomWords)*8 < symbols {
		bloomWords *= 2
	}
	return uint32(symbols/2 + 1), bloomWords
}

// measureHashTables also sorts the exported symbols by bucket, as .gnu.hash requires.
func (w *writer) measureHashTables() {
	n := uint64(len(w.exported))
	buckets, bloomWords := hashShape(len(w.exported))
	slices.SortFunc(w.exported, func(a, b SymbolID) int {
		return cmp.Or(cmp.Compare(gnuHash(w.Symbols[a].Name)%buckets, gnuHash(w.Symbols[b].Name)%buckets), cmp.Compare(a, b))
	})
	w.grow(partGNUHash, gnuHeaderSize+8*uint64(bloomWords)+4*uint64(buckets)+4*n)
	w.grow(partHash, 8+4*uint64(buckets)+4*(n+1))
}

func (w *writer) writeHashTables() {
	buckets, bloomWords := hashShape(len(w.exported))
	bloom := w.bytes(partGNUHash).u32(buckets).u32(1).u32(bloomWords).u32(bloomShift)
	gnuBuckets := bloom[8*bloomWords:]
	gnuChain := gnuBuckets[4*buckets:]
	sysvBuckets := w.bytes(partHash).u32(buckets).u32(uint32(len(w.exported) + 1))
	sysvChain := sysvBuckets[4*buckets:]

	// Going backwards, the first symbol met in a bucket ends its chain, and the last one met heads it.
	for i, id := range slices.Backward(w.exported) {
		name, index := w.Symbols[id].Name, uint32(i+1)
		h := gnuHash(name)
		word, head := bloom[8*(h/64%bloomWords):], gnuBuckets[4*(h%buckets):]
		word.u64(le.Uint64(word) | 1<<(h%64) | 1<<(h>>bloomShift%64))
		if le.Uint32(head) == 0 {
			gnuChain[4*i:].u32(h | 1)
		} else {
			gnuChain[4*i:].u32(h &^ 1)
		}
		head.u32(index)

		head = sysvBuckets[4*(sysvHash(name)%buckets):]
		sysvChain[4*index:].u32(le.Uint32(head))
		head.u32(index)
	}
}
