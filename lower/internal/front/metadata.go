package front

import (
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// Field is an operand of a metadata node, if it is a string or a number.
type Field struct {
	Text   string
	Number float64
}

// AttachedFlags returns what an instruction's metadata says by being there, for AddFlags.
func AttachedFlags(kind string) ssa.Flags {
	switch kind {
	case "invariant.load", "amdgpu.noclobber":
		return ssa.Invariant
	case "nontemporal":
		return ssa.NonTemporal
	case "amdgpu.no.fine.grained.memory":
		return ssa.NoFineGrained
	case "amdgpu.no.remote.memory":
		return ssa.NoRemoteMemory
	case "amdgpu.ignore.denormal.mode":
		return ssa.IgnoreDenormal
	}
	return 0
}

// Accuracy returns the flags for the node of an !fpmath.
func Accuracy(node []Field) ssa.Flags {
	switch {
	case len(node) == 0 || !(node[0].Number >= 1):
		return 0
	case node[0].Number < 2:
		return ssa.Within1ULP
	case node[0].Number < 2.5:
		return ssa.Within1ULP | ssa.Within2ULP
	}
	return ssa.Within1ULP | ssa.Within2ULP | ssa.Within3ULP
}

// WantsFuncMetadata reports whether FuncMetadata has a use for a kind of attachment.
func WantsFuncMetadata(kind string) bool {
	return kind == "reqd_work_group_size" || strings.HasPrefix(kind, "kernel_arg_") && kind != "kernel_arg_addr_space"
}

// FuncMetadata applies metadata that is attached to a function.
func (b *Builder) FuncMetadata(f *ssa.Func, kind string, node []Field) {
	if kind == "reqd_work_group_size" {
		if len(node) != len(f.RequiredGroupSize) {
			b.Fail("!reqd_work_group_size needs three sizes")
		}
		for i, field := range node {
			if !(field.Number >= 1 && field.Number < 1<<32) {
				b.Fail("!reqd_work_group_size cannot have the size %v", field.Number)
			}
			f.RequiredGroupSize[i] = uint32(field.Number)
		}
		return
	}
	if f.KernelArgs == nil {
		f.KernelArgs = make([]ssa.KernelArg, len(f.Params))
	}
	for i, field := range node[:min(len(node), len(f.Params))] {
		switch arg := &f.KernelArgs[i]; kind {
		case "kernel_arg_name":
			arg.Name = field.Text
		case "kernel_arg_type":
			arg.Type = field.Text
		case "kernel_arg_base_type":
			arg.BaseType = field.Text
		case "kernel_arg_access_qual":
			arg.Access = field.Text
		case "kernel_arg_type_qual":
			arg.Qualifiers = field.Text
		}
	}
}

// WantsNamedMetadata reports whether NamedMetadata has a use for a list.
func WantsNamedMetadata(name string) bool {
	return name == "llvm.module.flags" || name == "opencl.ocl.version"
}

// NamedMetadata applies one node of a module's list.
func (b *Builder) NamedMetadata(name string, node []Field) {
	m := b.Module
	switch {
	case name == "opencl.ocl.version":
		if len(node) >= 2 && m.OpenCLVersion == [2]uint32{} {
			m.OpenCLVersion = [2]uint32{uint32(node[0].Number), uint32(node[1].Number)}
		}
	case len(node) == 3 && (node[1].Text == "amdhsa_code_object_version" || node[1].Text == "amdgpu_code_object_version"):
		version := node[2].Number
		if version != 400 && version != 500 && version != 600 {
			b.Refuse("the module asks for a code object version other than 4, 5 or 6", "set its flag to 400, 500 or 600")
		}
		m.CodeObjectVersion = int(version) / 100
	}
}
