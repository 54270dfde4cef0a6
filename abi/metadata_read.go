package abi

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
)

// Decode adds the kernels and printf records of a note in m.Version to m; a linked code object has a note for each of
// its parts. A kernel takes its name from its descriptor's symbol, by which runtimes look it up. Unknown keys are skipped.
func (m *Metadata) Decode(note []byte, st *amdgpu.GCNSubtarget) error {
	if m.Version == V2 {
		return m.decodeV2(note)
	}
	r := metadataReader{b: note}
	r.eachEntry(func(key string) {
		switch key {
		case "amdhsa.kernels":
			r.eachItem(func(int) { m.Kernels = append(m.Kernels, r.kernel((*chip.GCN)(st))) })
		case "amdhsa.printf":
			r.eachItem(func(int) { m.Printf = append(m.Printf, r.str()) })
		default:
			r.skip()
		}
	})
	if r.err != nil {
		return fmt.Errorf("metadata, at key %.64q: %w", r.key, r.err)
	}
	return nil
}

// A metadataReader stops at its first error, and then reads zeros. It never allocates by a length that the note claims.
type metadataReader struct {
	b   []byte
	key string // the last one read
	err error
}

func (r *metadataReader) kernel(c *chip.GCN) *Kernel {
	k := new(Kernel)
	ints := map[string]*int{
		".kernarg_segment_size": &k.KernargSize, ".kernarg_segment_align": &k.KernargAlign,
		".group_segment_fixed_size": &k.LDS, ".private_segment_fixed_size": &k.Scratch,
		".sgpr_count": &k.SGPRs, ".vgpr_count": &k.VGPRs, ".agpr_count": &k.AGPRs,
		".sgpr_spill_count": &k.SGPRSpills, ".vgpr_spill_count": &k.VGPRSpills,
		".wavefront_size": &k.WaveSize, ".max_flat_workgroup_size": &k.MaxGroupSize,
		maxGroupsKeys[0]: &k.MaxGroups[0], maxGroupsKeys[1]: &k.MaxGroups[1], maxGroupsKeys[2]: &k.MaxGroups[2],
	}
	r.eachEntry(func(key string) {
		if field := ints[key]; field != nil {
			*field = r.int()
		} else {
			r.kernelEntry(k, key)
		}
	})
	if c.Has(chip.GFX90AInsts) {
		k.VGPRs = max(k.VGPRs-k.AGPRs, 0)
	}
	return k
}

func (r *metadataReader) kernelEntry(k *Kernel, key string) {
	switch key {
	case ".symbol":
		k.Name = strings.TrimSuffix(r.str(), DescriptorSuffix)
	case ".args":
		r.eachItem(func(int) { k.Args = append(k.Args, r.arg()) })
	case ".reqd_workgroup_size":
		r.ints(k.RequiredGroupSize[:])
	case ".uniform_work_group_size":
		k.UniformGroups = r.flag()
	case ".uses_dynamic_stack":
		k.DynamicStack = r.flag()
	case ".workgroup_processor_mode":
		k.WGPMode = r.flag()
	case ".language":
		k.Source.Language = r.str()
	case ".language_version":
		r.ints(k.Source.LanguageVersion[:])
	case ".workgroup_size_hint":
		r.ints(k.Source.GroupSizeHint[:])
	case ".vec_type_hint":
		k.Source.VecTypeHint = r.str()
	case ".device_enqueue_symbol":
		k.Source.EnqueueSymbol = r.str()
	case ".kind":
		k.Source.Kind = r.str()
	default:
		r.skip()
	}
}

func (r *metadataReader) arg() (a Arg) {
	hasKind := false
	r.eachEntry(func(key string) {
		switch key {
		case ".value_kind":
			a.Kind, hasKind = argKindNamed(r.str())
		case ".name":
			a.Name = r.str()
		case ".type_name":
			a.TypeName = r.str()
		case ".offset":
			a.Offset = r.int()
		case ".size":
			a.Size = r.int()
		case ".pointee_align":
			a.PointeeAlign = r.int()
		case ".address_space":
			a.AddressSpace = r.addressSpace()
		case ".access":
			a.Access = r.access()
		case ".actual_access":
			a.ActualAccess = r.access()
		case ".is_const":
			a.Const = r.flag()
		case ".is_restrict":
			a.Restrict = r.flag()
		case ".is_volatile":
			a.Volatile = r.flag()
		case ".is_pipe":
			a.Pipe = r.flag()
		default:
			r.skip()
		}
	})
	if !hasKind {
		r.fail("an argument has no known .value_kind")
	}
	return a
}

func (r *metadataReader) addressSpace() amdgpu.AddressSpace {
	name := r.str()
	for as := amdgpu.Flat; as <= amdgpu.Private; as++ {
		if as.String() == name {
			return as
		}
	}
	r.fail("no address space is called %.64q", name)
	return 0
}

func (r *metadataReader) access() Access {
	return Access(max(slices.Index(accessNames[:], r.str()), 0))
}

func (r *metadataReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// read runs one of msgp's Read functions.
func read[T any](r *metadataReader, f func([]byte) (T, []byte, error)) (value T) {
	if r.err == nil {
		value, r.b, r.err = f(r.b)
	}
	return value
}

func (r *metadataReader) eachEntry(value func(key string)) {
	for n := read(r, msgp.ReadMapHeaderBytes); n > 0 && r.err == nil; n-- {
		r.key = r.str()
		value(r.key)
	}
}

func (r *metadataReader) eachItem(item func(i int)) {
	n := read(r, msgp.ReadArrayHeaderBytes)
	for i := uint32(0); i < n && r.err == nil; i++ {
		item(int(i))
	}
}

func (r *metadataReader) skip() {
	if r.err == nil {
		r.b, r.err = msgp.Skip(r.b)
	}
}

func (r *metadataReader) str() string { return read(r, msgp.ReadStringBytes) }

func (r *metadataReader) int() int {
	return int(min(uint64(read(r, msgp.ReadUint32Bytes)), math.MaxInt))
}

func (r *metadataReader) flag() bool {
	if msgp.NextType(r.b) == msgp.BoolType {
		return read(r, msgp.ReadBoolBytes)
	}
	return r.int() != 0
}

func (r *metadataReader) ints(list []int) {
	r.eachItem(func(i int) {
		if i >= len(list) {
			r.fail("the list has more than %d numbers", len(list))
			return
		}
		list[i] = r.int()
	})
}
