package abi

import (
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
)

// DescriptorSuffix turns a kernel's name into the name of its descriptor's symbol.
const DescriptorSuffix = ".kd"

// Metadata is what an HSA code object's note tells the runtime.
type Metadata struct {
	Version Version
	Kernels []*Kernel
	Printf  []string // a record for each printf call: its ID, its arguments' sizes and its format
}

// Append appends the metadata as MessagePack, with keys in sorted order as LLVM writes them, or for V2 as YAML.
func (m *Metadata) Append(b []byte, t *amdgpu.Target) []byte {
	st, ok := t.Subtarget().(*amdgpu.GCNSubtarget)
	if !ok {
		return b
	}
	if m.Version == V2 {
		return m.appendV2(b, (*chip.GCN)(st))
	}
	w := beginMap(b)
	w.key("amdhsa.kernels")
	w.b = msgp.AppendArrayHeader(w.b, uint32(len(m.Kernels)))
	for _, k := range m.Kernels {
		w.b = appendKernel(w.b, k, (*chip.GCN)(st), m.Version)
	}
	if len(m.Printf) > 0 {
		w.key("amdhsa.printf")
		w.b = msgp.AppendArrayHeader(w.b, uint32(len(m.Printf)))
		for _, record := range m.Printf {
			w.b = msgp.AppendString(w.b, record)
		}
	}
	w.str("amdhsa.target", t.String())
	w.ints("amdhsa.version", 1, min(int(m.Version), int(V5))-3)
	return w.end()
}

func appendKernel(b []byte, k *Kernel, c *chip.GCN, v Version) []byte {
	w := beginMap(b)
	if c.Has(chip.MAI) {
		w.int(".agpr_count", k.AGPRs)
	}
	w.key(".args")
	w.b = msgp.AppendArrayHeader(w.b, uint32(len(k.Args)))
	for i := range k.Args {
		w.b = appendArg(w.b, &k.Args[i])
	}
	w.str(".device_enqueue_symbol", k.Source.EnqueueSymbol)
	w.int(".group_segment_fixed_size", k.LDS)
	w.int(".kernarg_segment_align", k.KernargAlign)
	w.int(".kernarg_segment_size", k.KernargSize)
	w.str(".kind", k.Source.Kind)
	w.str(".language", k.Source.Language)
	w.ints(".language_version", k.Source.LanguageVersion[:]...)
	w.int(".max_flat_workgroup_size", k.MaxGroupSize)
	for dim, key := range maxGroupsKeys {
		if k.MaxGroups[dim] != 0 {
			w.int(key, k.MaxGroups[dim])
		}
	}
	w.key(".name")
	w.b = msgp.AppendString(w.b, k.Name)
	w.int(".private_segment_fixed_size", k.Scratch)
	w.ints(".reqd_workgroup_size", k.RequiredGroupSize[:]...)
	w.int(".sgpr_count", k.SGPRs)
	w.int(".sgpr_spill_count", k.SGPRSpills)
	w.str(".symbol", k.Name+DescriptorSuffix)
	if v >= V5 {
		if k.UniformGroups {
			w.int(".uniform_work_group_size", 1)
		}
		w.key(".uses_dynamic_stack")
		w.b = msgp.AppendBool(w.b, k.DynamicStack)
	}
	w.str(".vec_type_hint", k.Source.VecTypeHint)
	w.int(".vgpr_count", c.TotalVGPRs(k.VGPRs, k.AGPRs))
	w.int(".vgpr_spill_count", k.VGPRSpills)
	w.int(".wavefront_size", k.WaveSize)
	if v >= V5 && c.Gen() >= chip.GFX10 {
		mode := 0 // documented as a boolean, but LLVM writes and checks an integer
		if k.WGPMode {
			mode = 1
		}
		w.int(".workgroup_processor_mode", mode)
	}
	w.ints(".workgroup_size_hint", k.Source.GroupSizeHint[:]...)
	return w.end()
}

var maxGroupsKeys = [3]string{".max_num_workgroups_x", ".max_num_workgroups_y", ".max_num_workgroups_z"}

func appendArg(b []byte, a *Arg) []byte {
	w := beginMap(b)
	w.str(".access", a.Access.String())
	w.str(".actual_access", a.ActualAccess.String())
	if a.hasAddressSpace() {
		w.str(".address_space", a.AddressSpace.String())
	}
	w.flag(".is_const", a.Const)
	w.flag(".is_pipe", a.Pipe)
	w.flag(".is_restrict", a.Restrict)
	w.flag(".is_volatile", a.Volatile)
	w.str(".name", a.Name)
	w.int(".offset", a.Offset)
	if a.Kind == DynamicSharedPointer {
		w.int(".pointee_align", max(a.PointeeAlign, 1))
	}
	w.int(".size", a.Size)
	w.str(".type_name", a.TypeName)
	w.str(".value_kind", a.Kind.String())
	return w.end()
}

// A mapWriter appends a map whose number of entries is known only at its end.
type mapWriter struct {
	b       []byte
	header  int
	entries uint32
}

func beginMap(b []byte) mapWriter { return mapWriter{b: append(b, 0), header: len(b)} }

// end puts the header into the byte that was kept for it, moving the entries if the header needs more.
func (w *mapWriter) end() []byte {
	var room [5]byte
	return slices.Replace(w.b, w.header, w.header+1, msgp.AppendMapHeader(room[:0], w.entries)...)
}

func (w *mapWriter) key(key string) {
	w.entries++
	w.b = msgp.AppendString(w.b, key)
}

func (w *mapWriter) int(key string, n int) {
	w.key(key)
	w.b = msgp.AppendUint64(w.b, uint64(n))
}

// str leaves an empty string out.
func (w *mapWriter) str(key, s string) {
	if s != "" {
		w.key(key)
		w.b = msgp.AppendString(w.b, s)
	}
}

// flag leaves false out.
func (w *mapWriter) flag(key string, on bool) {
	if on {
		w.key(key)
		w.b = msgp.AppendBool(w.b, true)
	}
}

// ints leaves out a list that starts with zero.
func (w *mapWriter) ints(key string, list ...int) {
	if list[0] == 0 {
		return
	}
	w.key(key)
	w.b = msgp.AppendArrayHeader(w.b, uint32(len(list)))
	for _, n := range list {
		w.b = msgp.AppendUint64(w.b, uint64(n))
	}
}
