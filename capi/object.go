//go:build cgo

package main

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/emit"
)

// An arena hands out the C memory that follows an object's handle. With no memory yet, it only adds up the sizes.
type arena struct {
	base unsafe.Pointer
	used int
}

func take[T any](a *arena, count int) []T {
	const align = 8
	at := a.used
	a.used += (count*int(unsafe.Sizeof(*new(T))) + align - 1) &^ (align - 1)
	if a.base == nil || count == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Add(a.base, at)), count)
}

// array copies a list into the arena, converting each element.
func array[From, To any](a *arena, list []From, convert func(*From) To) (*To, C.size_t) {
	out := take[To](a, len(list))
	for i := range list {
		if converted := convert(&list[i]); out != nil {
			out[i] = converted
		}
	}
	return unsafe.SliceData(out), C.size_t(len(list))
}

func (a *arena) bytes(b []byte) (*C.uint8_t, C.size_t) {
	out := take[byte](a, len(b))
	copy(out, b)
	return (*C.uint8_t)(unsafe.SliceData(out)), C.size_t(len(b))
}

func (a *arena) text(s string) *C.char {
	out := take[byte](a, len(s)+1)
	copy(out, s)
	return (*C.char)(unsafe.Pointer(unsafe.SliceData(out)))
}

// newObject puts the handle and everything that it describes into one allocation.
func newObject(object *emit.Object) (unsafe.Pointer, error) {
	programs := object.Programs()
	fill := func(a *arena) (c C.wavec_contents) {
		c.elf, c.elf_size = a.bytes(object.Bytes())
		c.programs, c.program_count = array(a, programs, a.program)
		return c
	}
	var measure arena
	fill(&measure)
	p, err := newHandle(object, measure.used)
	if err == nil {
		(*C.handle)(p).contents = fill(&arena{base: unsafe.Add(p, C.sizeof_handle)})
	}
	return p, err
}

func u32(n int) C.uint32_t { return C.uint32_t(n) }

func (a *arena) program(p *emit.Program) (out C.wavec_program) {
	out.name = a.text(p.Name)
	out.code, out.code_size = a.bytes(p.Code)
	out.settings, out.setting_count = array(a, p.Config, func(s *abi.Setting) C.wavec_setting {
		return C.wavec_setting{address: C.uint32_t(s.Register), value: C.uint32_t(s.Value)}
	})
	out.relocations, out.relocation_count = array(a, p.Relocations, func(r *emit.Relocation) C.wavec_relocation {
		return C.wavec_relocation{symbol: a.text(r.Symbol), _type: C.uint32_t(r.Type), offset: u32(r.Offset), addend: C.int64_t(r.Addend)}
	})
	if k := p.Kernel; k != nil {
		a.kernel(&out, k)
	} else if s := p.Shader; s != nil {
		a.kernel(&out, &abi.Kernel{
			SGPRs: s.SGPRs, VGPRs: s.VGPRs, AGPRs: s.AGPRs, SGPRSpills: s.SGPRSpills, VGPRSpills: s.VGPRSpills,
			LDS: s.LDS, Scratch: s.Scratch, WaveSize: s.WaveSize, Occupancy: s.Occupancy, Preloads: s.Preloads,
		})
		out.stage = C.WAVEC_STAGE_CS + C.wavec_stage(s.Stage)
		out.ps_input_ena, out.ps_input_addr = C.uint32_t(s.PSInputEna), C.uint32_t(s.PSInputAddr)
	}
	return out
}

func (a *arena) kernel(out *C.wavec_program, k *abi.Kernel) {
	out.stage, out.preloads = C.WAVEC_STAGE_KERNEL, C.uint32_t(k.Preloads)
	out.sgprs, out.vgprs, out.agprs = u32(k.SGPRs), u32(k.VGPRs), u32(k.AGPRs)
	out.sgpr_spills, out.vgpr_spills = u32(k.SGPRSpills), u32(k.VGPRSpills)
	out.lds_bytes, out.scratch_bytes, out.wave_size, out.occupancy = u32(k.LDS), u32(k.Scratch), u32(k.WaveSize), u32(k.Occupancy)
	out.kernarg_bytes, out.kernarg_align, out.max_group_size = u32(k.KernargSize), u32(k.KernargAlign), u32(k.MaxGroupSize)
	if k.DynamicStack {
		out.dynamic_stack = 1
	}
	out.arguments, out.argument_count = array(a, k.Args, func(arg *abi.Arg) C.wavec_argument {
		return C.wavec_argument{name: a.text(arg.Name), kind: a.text(arg.Kind.String()), offset: u32(arg.Offset), size: u32(arg.Size)}
	})
}

//export wavec_object_contents
func wavec_object_contents(object *C.const_object) *C.const_contents {
	if object == nil {
		return nil
	}
	return (*C.const_contents)(&(*C.handle)(unsafe.Pointer(object)).contents)
}

//export wavec_object_assembly
func wavec_object_assembly(object *C.const_object, text, message **C.char) C.wavec_status {
	return create(text, message, func() (unsafe.Pointer, error) {
		o := valueOf[emit.Object](object)
		if o == nil {
			return nil, argumentError("the object is NULL, or a handle of another kind")
		}
		if s := newString(o.Assembly()); s != nil {
			return unsafe.Pointer(s), nil
		}
		return nil, errNoMemory
	})
}

//export wavec_object_destroy
func wavec_object_destroy(object *C.wavec_object) { destroy(object) }
