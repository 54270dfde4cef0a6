package front

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// Field is an operand of a metadata node, if it is a string or a constant.
type Field struct {
	Text   string
	Number float64
	Type   ssa.Type // of a constant
	Global string   // the name of a function or a variable
	Node   int      // not 0 for another node; only the reader knows what it means
}

// AttachedFlags returns what an instruction's metadata says by being there, for AddFlags.
func AttachedFlags(kind string) ssa.Flags {
	switch kind {
	case "invariant.load", "amdgpu.noclobber":
		return ssa.Invariant
	case "nontemporal":
		return ssa.NonTemporal
	case "amdgpu.no.fine.grained.memory", "amdgpu.no.fine.grained.host.memory": // the second as LLVM upgrades unsafe-fp-atomics
		return ssa.NoFineGrained
	case "amdgpu.no.remote.memory", "amdgpu.no.remote.memory.access":
		return ssa.NoRemoteMemory
	case "amdgpu.ignore.denormal.mode":
		return ssa.IgnoreDenormal
	}
	return 0
}

// ReadsNode reports whether an instruction's metadata is for NodeFlags, not AttachedFlags.
func ReadsNode(kind string) bool { return kind == "fpmath" || kind == "llvm.loop" }

// NodeFlags returns what an attached node says. inner gives the fields of a Field's Node.
func NodeFlags(kind string, node []Field, inner func(int) []Field) (flags ssa.Flags) {
	if kind == "fpmath" {
		return accuracy(node)
	}
	for _, field := range node {
		if field.Node != 0 {
			flags |= loopHint(inner(field.Node))
		}
	}
	return flags
}

func loopHint(node []Field) ssa.Flags {
	switch {
	case len(node) == 0:
	case node[0].Text == "llvm.loop.unroll.disable", node[0].Text == "llvm.loop.unroll.count" && node[len(node)-1].Number == 1:
		return ssa.NoUnroll
	case node[0].Text == "llvm.loop.unroll.count":
		// The count is rounded down to a power of two, and to at most eight.
		return ssa.Unroll | ssa.UnrollBy2*ssa.Flags(min(bits.Len64(uint64(max(node[len(node)-1].Number, 0))>>1), 3))
	case node[0].Text == "llvm.loop.unroll.enable":
		return ssa.Unroll | ssa.UnrollBy4
	case node[0].Text == "llvm.loop.unroll.full":
		return ssa.Unroll
	}
	return 0
}

func accuracy(node []Field) ssa.Flags {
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
	return kind == "reqd_work_group_size" || kind == "work_group_size_hint" || kind == "vec_type_hint" ||
		strings.HasPrefix(kind, "kernel_arg_") && kind != "kernel_arg_addr_space"
}

// FuncMetadata applies metadata that is attached to a function.
func (b *Builder) FuncMetadata(f *ssa.Func, kind string, node []Field) {
	switch kind {
	case "reqd_work_group_size":
		f.RequiredGroupSize = b.groupSize(kind, node)
	case "work_group_size_hint":
		f.GroupSizeHint = b.groupSize(kind, node)
	case "vec_type_hint":
		if len(node) == 2 {
			f.VecTypeHint = openCLName(node[0].Type, node[1].Number != 0)
		}
	default:
		describeArgs(&f.KernelArgs, len(f.Params), kind, node)
	}
}

func (b *Builder) groupSize(kind string, node []Field) (size [3]uint32) {
	if len(node) != len(size) {
		b.Fail("!%s needs three sizes", kind)
	}
	for i, field := range node {
		if !(field.Number >= 1 && field.Number < 1<<32) {
			b.Fail("!%s cannot have the size %v", kind, field.Number)
		}
		size[i] = uint32(field.Number)
	}
	return size
}

func openCLName(t ssa.Type, signed bool) string {
	name, ok := map[ssa.Type]string{
		ssa.I8: "char", ssa.I16: "short", ssa.I32: "int", ssa.I64: "long", ssa.F16: "half", ssa.F32: "float", ssa.F64: "double",
	}[t.Elem()]
	switch {
	case !ok && t.Kind() != ssa.KindInt:
		return "unknown"
	case !ok:
		name = t.Elem().String()
	}
	if t.Kind() == ssa.KindInt && !signed {
		name = "u" + name
	}
	if t.IsVector() {
		name += strconv.Itoa(t.Lanes())
	}
	return name
}

func describeArgs(args *[]ssa.KernelArg, count int, kind string, node []Field) {
	if *args == nil {
		*args = make([]ssa.KernelArg, count)
	}
	for i, field := range node[:min(len(node), count)] {
		switch arg := &(*args)[i]; kind {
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
	return name == "llvm.module.flags" || name == "opencl.ocl.version" || name == "llvm.printf.fmts" || name == "opencl.kernels"
}

// NamedMetadata applies one node of a module's list. inner gives the fields of a Field's Node.
func (b *Builder) NamedMetadata(name string, node []Field, inner func(int) []Field) {
	m := b.Module
	switch {
	case name == "opencl.kernels":
		b.listKernel(node, inner)
	case name == "llvm.printf.fmts":
		if len(node) > 0 {
			m.Printf = append(m.Printf, node[0].Text)
		}
	case name == "opencl.ocl.version":
		if len(node) >= 2 && m.OpenCLVersion == [2]uint32{} {
			m.OpenCLVersion = [2]uint32{uint32(node[0].Number), uint32(node[1].Number)}
		}
	case len(node) == 3 && (node[1].Text == "amdhsa_code_object_version" || node[1].Text == "amdgpu_code_object_version"):
		version := node[2].Number
		if version != 200 && version != 400 && version != 500 && version != 600 {
			b.Refuse("the module asks for a code object version other than 2, 4, 5 or 6", "set its flag to 200, 400, 500 or 600")
		}
		m.CodeObjectVersion = int(version) / 100
	}
}

// listKernel reads a node of !opencl.kernels: a function, and then exactly five lists that describe its arguments.
func (b *Builder) listKernel(node []Field, inner func(int) []Field) {
	kinds := [...]string{"kernel_arg_addr_space", "kernel_arg_access_qual", "kernel_arg_type", "kernel_arg_base_type", "kernel_arg_type_qual"}
	if len(node) != 1+len(kinds) || b.names[node[0].Global].kind != symbolName {
		return
	}
	name, ok := b.names[node[0].Global]
	if !ok || b.Module.Symbols[name.index].Func == nil {
		return
	}
	f := b.Module.Symbols[name.index].Func
	var args []ssa.KernelArg
	for i, kind := range kinds {
		if node[1+i].Node == 0 {
			return
		}
		list := inner(node[1+i].Node)
		if len(list) != 1+len(f.Params) || list[0].Text != kind {
			return
		}
		describeArgs(&args, len(f.Params), kind, list[1:])
	}
	f.ListedArgs = args
}

// SetLine gives the current instruction its place in the program's source. Line 0 means that it has none.
func (b *Builder) SetLine(file string, line, column uint64) {
	m := b.Module
	if line == 0 || line > math.MaxUint32 || len(m.Lines) > 0 && m.Lines[len(m.Lines)-1].Pos == b.Pos {
		return
	}
	if column > math.MaxUint16 { // as in LLVM
		column = 0
	}
	m.HasLines, m.Lines = true, append(m.Lines, ssa.LineEntry{Pos: b.Pos, SourceLine: ssa.SourceLine{File: file, Line: uint32(line), Column: uint32(column)}})
}

// FilePath joins the two parts of a DIFile.
func FilePath(directory, name string) string {
	if directory == "" || strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`) || len(name) > 1 && name[1] == ':' {
		return name
	}
	return strings.TrimSuffix(directory, "/") + "/" + name
}
