package objects

import (
	"bytes"
	"debug/elf"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/conformance/internal/llvm"
)

// checkLoadable holds an object to what AMD's loader does with it (ROCR-Runtime: loader/executable.cpp,
// libamdhsacode/amd_hsa_code.cpp and amd_elf_image.cpp). It reads with debug/elf, not with our reader, and lld's objects
// pass through it too, so that it asks for nothing that real objects lack.
func checkLoadable(t *testing.T, name string, object []byte) {
	t.Helper()
	f := must(elf.NewFile(bytes.NewReader(object)))
	require := func(ok bool, what string, args ...any) {
		t.Helper()
		if !ok {
			t.Errorf(name+": "+what, args...)
		}
	}
	require(f.Type == elf.ET_DYN && f.Machine == elf.EM_AMDGPU && f.OSABI == 64, "the header is %+v", f.FileHeader)
	loads := checkSegments(f, require)
	checkSymbols(f, loads, require)
	checkDynamic(f, loads, require)

	// llvm-readelf warns of a malformed dynamic table or hash table, and lists the symbols that each hash table reaches.
	listing := string(must(llvm.Run(object, "sh", "-c", llvm.Readelf+" --all --hash-symbols - 2>&1")))
	require(!strings.Contains(listing, "warning") && !strings.Contains(listing, "error"), "llvm-readelf complains:\n%s", listing)
}

type requirement func(ok bool, what string, args ...any)

type segments []*elf.Prog

func (loads segments) holding(address, size uint64) *elf.Prog {
	for _, p := range loads {
		if address >= p.Vaddr && address+size <= p.Vaddr+p.Memsz {
			return p
		}
	}
	return nil
}

// The loader allocates from the first segment's address to the last one's end, and copies each segment from the file.
func checkSegments(f *elf.File, require requirement) (loads segments) {
	end := uint64(0)
	for _, p := range f.Progs {
		if p.Type == elf.PT_LOAD {
			require(p.Vaddr >= end && (len(loads) > 0 || p.Vaddr == 0), "segments are out of order at %#x", p.Vaddr)
			require(p.Filesz <= p.Memsz && (p.Vaddr-p.Off)%p.Align == 0, "segment %+v is malformed", p.ProgHeader)
			loads, end = append(loads, p), p.Vaddr+p.Memsz
		}
	}
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		p := loads.holding(s.Addr, s.Size)
		require(p != nil && s.Addr%s.Addralign == 0, "%s is not loaded, or misaligned", s.Name)
		if p != nil && s.Type != elf.SHT_NOBITS {
			require(s.Addr-p.Vaddr == s.Offset-p.Off && s.Offset+s.Size <= p.Off+p.Filesz, "%s is not where its segment has it", s.Name)
			require((s.Flags&elf.SHF_EXECINSTR != 0) == (p.Flags&elf.PF_X != 0), "%s has the wrong permissions", s.Name)
		}
	}
	// The runtime's metadata reader looks in PT_NOTE.
	require(slices.ContainsFunc(f.Progs, func(p *elf.Prog) bool {
		return p.Type == elf.PT_NOTE && p.Off == f.Section(".note").Offset && p.Filesz == f.Section(".note").Size
	}), "no segment covers the note")
	return loads
}

// The loader reads .symtab, or .dynsym if LOADER_USE_DYNSYM is set. It skips local symbols, refuses a name twice or an
// undefined variable, and takes an STT_OBJECT whose name ends in .kd for a kernel.
func checkSymbols(f *elf.File, loads segments, require requirement) {
	var exported [2][]string
	for i, table := range [][]elf.Symbol{must(f.Symbols()), must(f.DynamicSymbols())} {
		for _, s := range table {
			if elf.ST_BIND(s.Info) == elf.STB_LOCAL {
				continue
			}
			require(!slices.Contains(exported[i], s.Name), "%q is defined twice", s.Name)
			require(s.Section != elf.SHN_UNDEF && loads.holding(s.Value, s.Size) != nil, "%q is not in a segment", s.Name)
			exported[i] = append(exported[i], s.Name)
			if strings.HasSuffix(s.Name, ".kd") {
				home := f.Sections[s.Section]
				entry := s.Value + le.Uint64(must(home.Data())[s.Value-home.Addr+16:])
				code := loads.holding(entry, 4)
				require(elf.ST_TYPE(s.Info) == elf.STT_OBJECT && s.Size == 64 && s.Value%64 == 0, "%q is no descriptor", s.Name)
				require(code != nil && code.Flags&elf.PF_X != 0 && entry%256 == 0, "%q has a bad entry point", s.Name)
			}
		}
		slices.Sort(exported[i])
	}
	require(len(exported[0]) > 0 && slices.Equal(exported[0], exported[1]), "the two tables export %q and %q", exported[0], exported[1])
	for i, s := range must(f.DynamicSymbols()) {
		require(inSysVHash(must(f.Section(".hash").Data()), s.Name, uint32(i+1)), ".hash does not lead to %q", s.Name)
		require(inGNUHash(must(f.Section(".gnu.hash").Data()), s.Name, uint32(i+1)), ".gnu.hash does not lead to %q", s.Name)
	}
}

// The loader applies each SHT_RELA section that has no target section, and knows five types.
func checkDynamic(f *elf.File, loads segments, require requirement) {
	tags := map[elf.DynTag]string{elf.DT_SYMTAB: ".dynsym", elf.DT_STRTAB: ".dynstr", elf.DT_HASH: ".hash", elf.DT_GNU_HASH: ".gnu.hash"}
	for _, s := range f.Sections {
		if s.Type != elf.SHT_RELA {
			continue
		}
		tags[elf.DT_RELA] = s.Name
		require(s.Info == 0 && f.Sections[s.Link].Type == elf.SHT_DYNSYM, "%s is not dynamic", s.Name)
		for entry := range slices.Chunk(must(s.Data()), 24) {
			require(slices.Contains([]uint32{1, 2, 3, 6, 13}, le.Uint32(entry[8:])), "relocation %x is of a static type", entry)
			require(loads.holding(le.Uint64(entry), 8) != nil, "relocation %x is not in a segment", entry)
		}
	}
	for tag, section := range tags {
		require(slices.Equal(must(f.DynValue(tag)), []uint64{f.Section(section).Addr}), "%v does not point to %s", tag, section)
	}
}

func inSysVHash(table []byte, name string, index uint32) bool {
	var h uint32
	for _, c := range []byte(name) {
		h = h<<4 + uint32(c)
		high := h & 0xf0000000
		h = (h ^ high>>24) &^ high
	}
	buckets := le.Uint32(table)
	i := le.Uint32(table[8+4*(h%buckets):])
	for i != 0 && i != index {
		i = le.Uint32(table[8+4*buckets+4*i:])
	}
	return i == index
}

func inGNUHash(table []byte, name string, index uint32) bool {
	h := uint32(5381)
	for _, c := range []byte(name) {
		h += h<<5 + uint32(c)
	}
	buckets, first, words, shift := le.Uint32(table), le.Uint32(table[4:]), le.Uint32(table[8:]), le.Uint32(table[12:])
	bloom := le.Uint64(table[16+8*(h/64&(words-1)):])
	if bloom>>(h%64)&(bloom>>(h>>shift%64))&1 == 0 {
		return false
	}
	table = table[16+8*words:]
	for i := le.Uint32(table[4*(h%buckets):]); i != 0; i++ {
		link := le.Uint32(table[4*buckets+4*(i-first):])
		if i == index || link&1 != 0 {
			return i == index && link|1 == h|1
		}
	}
	return false
}
