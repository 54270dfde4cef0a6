// Package llir reads a module that was built with github.com/llir/llvm.
//
// It reads fields only: llir's Type and String methods write to the module,
// which may be shared. Nor does it trust the types that llir's constructors
// cache, as they are stale once an AddrSpace has been set. The type of every
// result is worked out from its operands.
package llir

import (
	"slices"
	"strconv"
	"sync"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

type importer struct {
	front.Builder
	depth   int
	types   map[types.Type]ssa.Type // aggregates
	files   map[*metadata.DIFile]string
	unnamed map[*ir.GlobalIdent]string

	body
	stack []ssa.Value // operands being read
	args  []ssa.Parameter

	definitions   []func()
	fields, inner []front.Field // of the metadata node being read, and of one inside it
}

var importers = sync.Pool{New: func() any {
	return &importer{
		types: map[types.Type]ssa.Type{}, files: map[*metadata.DIFile]string{}, unnamed: map[*ir.GlobalIdent]string{},
		body: body{values: map[value.Value]ssa.Value{}, index: map[*ir.Block]int{}},
	}
}}

// Import reads m and leaves it as it is. Errors are of type *ssa.Error.
func Import(name string, m *ir.Module, era front.Era) (*ssa.Module, error) {
	out := &ssa.Module{Name: name}
	if m == nil {
		return nil, out.Errorf(0, "the module is nil")
	}
	r := importers.Get().(*importer)
	if err := r.Run(out, era, sizeOf(m), func() { r.module(m) }); err != nil {
		return nil, err
	}
	clear(r.types)
	clear(r.files)
	clear(r.unnamed)
	clear(r.definitions)
	clear(r.fields[:cap(r.fields)])
	clear(r.inner[:cap(r.inner)])
	if r.Reusable() {
		importers.Put(r)
	}
	return out, nil
}

// sizeOf estimates how many bytes the module's instructions and initialisers would take as text.
func sizeOf(m *ir.Module) (size int) {
	for _, f := range m.Funcs {
		for i := 0; f != nil && i < len(f.Blocks); i++ {
			if b := f.Blocks[i]; b != nil {
				size += 16 * (len(b.Insts) + 1)
			}
		}
	}
	for _, g := range m.Globals {
		if g == nil {
			continue
		}
		if array, ok := g.Init.(*constant.Array); ok && array != nil {
			size += 4 * len(array.Elems)
		} else if text, ok := g.Init.(*constant.CharArray); ok && text != nil {
			size += len(text.X)
		}
	}
	return size
}

func (r *importer) module(m *ir.Module) {
	if slices.Contains(m.Globals, nil) || slices.Contains(m.Funcs, nil) || slices.Contains(m.Aliases, nil) {
		r.Fail("the module lists a global, a function or an alias that is nil")
	}
	if len(m.IFuncs) > 0 {
		r.Fail("ifuncs are not supported")
	}
	r.Module.Triple = m.TargetTriple
	r.SetDataLayout(m.DataLayout)
	for _, text := range m.ModuleAsms {
		r.Module.Asm += text + "\n"
	}
	r.namedMetadata(m)
	// Every symbol is declared before any is defined.
	r.definitions = r.definitions[:0]
	r.Module.Marks = make([]ssa.Mark, 0, countMarks(m))
	for _, a := range m.Aliases {
		r.definitions = append(r.definitions, r.alias(a))
	}
	for _, g := range m.Globals {
		r.definitions = append(r.definitions, r.variable(g))
	}
	for _, f := range m.Funcs {
		r.definitions = append(r.definitions, r.function(f))
	}
	for _, define := range r.definitions {
		define()
	}
}

// countMarks returns the number of globals and blocks.
func countMarks(m *ir.Module) int {
	n := len(m.Aliases) + len(m.Globals) + len(m.Funcs)
	for _, f := range m.Funcs {
		n += len(f.Blocks)
	}
	return n
}

func (r *importer) name(id *ir.GlobalIdent) string {
	if id.GlobalName != "" {
		return id.GlobalName
	}
	if _, ok := r.unnamed[id]; !ok {
		r.unnamed[id] = "__unnamed_" + strconv.Itoa(len(r.unnamed)+1)
	}
	return r.unnamed[id]
}

func (r *importer) global(id *ir.GlobalIdent, isFunc bool, l enum.Linkage, p enum.Preemption, v enum.Visibility) ssa.Global {
	g := ssa.Global{Name: r.name(id)}
	g.Pos = r.Positions(ssa.Mark{Global: g.Name, IsFunc: isFunc}, 1)
	for _, word := range [...]string{l.String(), p.String(), v.String()} {
		r.GlobalWord(&g, word)
	}
	return g
}

func (r *importer) alias(a *ir.Alias) (define func()) {
	g := r.global(&a.GlobalIdent, false, a.Linkage, a.Preemption, a.Visibility)
	index := r.DeclareAlias(g)
	return func() {
		r.Pos = g.Pos
		r.BeginInitialiser()
		r.ResolveAlias(index, r.value(a.Aliasee))
	}
}

func (r *importer) variable(v *ir.Global) (define func()) {
	g := r.global(&v.GlobalIdent, false, v.Linkage, v.Preemption, v.Visibility)
	if v.TLSModel != enum.TLSModelNone {
		r.GlobalWord(&g, "thread_local")
	}
	g.Space, g.Align, g.Section = r.Space(uint64(v.AddrSpace)), r.Alignment(uint64(v.Align)), v.Section
	g.Var = &ssa.Var{Type: r.typ(v.ContentType), Constant: v.Immutable && !v.ExternallyInitialized}
	symbol, ordinary := r.Declare(g)
	return func() {
		if r.Pos = g.Pos; v.Init == nil {
			return
		}
		r.BeginInitialiser()
		init := r.value(v.Init)
		if v.ContentType == cachedType(v.Init) {
			g.Var.Type = r.Type(init)
		}
		if ordinary {
			r.EndInitialiser(symbol, init)
		} else {
			r.EndSpecial(g.Name, init)
		}
	}
}

// cachedType returns the type that NewGlobalDef took from an initialiser, where that may have gone stale.
func cachedType(c constant.Constant) types.Type {
	switch c := c.(type) {
	case *ir.Global:
		return c.Typ
	case *constant.ExprGetElementPtr:
		return c.Typ
	case *constant.Array:
		return c.Typ
	case *constant.Struct:
		return c.Typ
	case *constant.Vector:
		return c.Typ
	}
	return nil
}

func (r *importer) function(source *ir.Func) (define func()) {
	g := r.global(&source.GlobalIdent, true, source.Linkage, source.Preemption, source.Visibility)
	if source.Sig == nil || slices.Contains(source.Params, nil) {
		r.Fail("the function's signature or one of its parameters is nil")
	}
	conv := r.callConv(source.CallingConv)
	g.Align, g.Section = r.Alignment(uint64(source.Align)), source.Section
	if source.AddrSpace != 0 {
		g.Space = r.Space(uint64(source.AddrSpace))
	}
	if front.IsReserved(g.Name) {
		if len(source.Blocks) > 0 {
			r.Fail("an intrinsic cannot be defined")
		}
		return func() {}
	}
	f := &ssa.Func{Attrs: new(ssa.Attrs), Conv: conv, Variadic: source.Sig.Variadic}
	g.Func = f
	symbol, _ := r.Declare(g)
	f.Result = parameter(r, r.typ(source.Sig.RetType), nil, source.ReturnAttrs)
	f.Params = make([]ssa.Parameter, len(source.Params))
	for i, p := range source.Params {
		f.Params[i] = parameter(r, r.typ(p.Typ), p.Typ, p.Attrs)
		f.Params[i].Name = p.LocalName
	}
	r.funcAttrs(f.Attrs, source.FuncAttrs)
	r.ApplyStrings(f.Attrs)
	for _, a := range source.Metadata {
		if r.need(a, "an attachment"); front.WantsFuncMetadata(a.Name) {
			r.FuncMetadata(f, a.Name, r.fieldsOf(a.Node))
		}
	}
	return func() {
		g := r.Module.Symbols[symbol]
		if r.Pos = g.Pos; len(source.Blocks) > 0 {
			r.define(&g, source)
		}
	}
}

func (r *importer) callConv(c enum.CallingConv) ssa.CallConv {
	if c == enum.CallingConvNone {
		return ssa.Callable
	}
	conv, ok := r.CallConv(c.String())
	if !ok {
		r.Fail("the calling convention %v is not supported", c)
	}
	return conv
}

// parameter applies the attributes of a parameter, an argument or a result. stated is its llir type, if it has one.
func parameter[A any](r *importer, t ssa.Type, stated types.Type, attrs []A) ssa.Parameter {
	p := ssa.Parameter{Type: t}
	pointsTo := func(flag ssa.ParamFlags, pointee types.Type) {
		if pointer, ok := stated.(*types.PointerType); ok && pointee == nil {
			pointee = pointer.ElemType
		}
		p.Flags, p.Pointee = p.Flags|flag, r.typ(pointee)
	}
	for _, attr := range attrs {
		var flags ssa.ParamFlags
		switch a := any(attr).(type) {
		case enum.ParamAttr:
			flags, _ = front.ParamFlag(a.String())
		case enum.ReturnAttr:
			flags, _ = front.ParamFlag(a.String())
		case ir.Align:
			p.Align = r.Alignment(uint64(a))
		case ir.Byval:
			pointsTo(ssa.ByVal, a.Typ)
		case ir.ByRef:
			pointsTo(ssa.ByRef, a.Typ)
		case ir.SRet:
			pointsTo(ssa.SRet, a.Typ)
		}
		p.Flags |= flags
	}
	return p
}

func (r *importer) enter() {
	if r.depth++; r.depth > front.MaxDepth {
		r.Fail("a type, a constant or an attribute group contains itself, or nests too deeply")
	}
}

func (r *importer) funcAttrs(to *ssa.Attrs, attrs []ir.FuncAttribute) {
	r.enter()
	r.Spend(front.EntryBytes * len(attrs))
	for i, attr := range attrs {
		switch a := attr.(type) {
		case enum.FuncAttr:
			front.FuncWord(to, a.String())
		case ir.AttrString:
			to.Strings = append(slices.Grow(to.Strings, len(attrs)-i), ssa.StringAttr{Key: string(a)})
		case ir.AttrPair:
			to.Strings = append(slices.Grow(to.Strings, len(attrs)-i), ssa.StringAttr(a))
		case *ir.AttrGroupDef:
			r.need(a, "an attribute group")
			r.funcAttrs(to, a.FuncAttrs)
		}
	}
	r.depth--
}

func (r *importer) namedMetadata(m *ir.Module) {
	for name, list := range m.NamedMetadataDefs {
		if front.WantsNamedMetadata(name) && list != nil {
			for _, node := range list.Nodes {
				r.NamedMetadata(name, r.fieldsOf(node), func(n int) []front.Field { return r.innerFields(node.(*metadata.Tuple), n) })
			}
		}
	}
}

// fieldsOf returns the fields of a metadata node, if it is a tuple. They are valid until the next call.
func (r *importer) fieldsOf(node any) []front.Field {
	r.fields = r.readFields(r.fields, node)
	return r.fields
}

// innerFields is like fieldsOf for a Field's Node, and leaves the outer fields valid.
func (r *importer) innerFields(outer *metadata.Tuple, node int) []front.Field {
	r.inner = r.readFields(r.inner, outer.Fields[node-1])
	return r.inner
}

func (r *importer) readFields(fields []front.Field, node any) []front.Field {
	tuple, ok := node.(*metadata.Tuple)
	if !ok || tuple == nil {
		return fields[:0]
	}
	fields = scratch.Zeroed(fields, len(tuple.Fields))
	for i, field := range tuple.Fields {
		r.need(field, "a field of metadata")
		var content any = field
		if wrapped, ok := field.(*metadata.Value); ok {
			content = wrapped.Value
			r.need(content, "a field of metadata")
		}
		switch f := content.(type) {
		case *metadata.Tuple:
			fields[i].Node = i + 1
		case *ir.Func:
			fields[i].Global = f.GlobalName
		case *metadata.String:
			fields[i].Text = f.Value
		case *constant.Undef:
			fields[i].Type = r.typ(f.Typ)
		case *constant.Poison:
			fields[i].Type = r.typ(f.Typ)
		case *constant.Int:
			r.need(f.X, "a number in metadata")
			fields[i].Number, _ = f.X.Float64()
		case *constant.Float:
			r.need(f.X, "a number in metadata")
			fields[i].Number, _ = f.X.Float64()
		}
	}
	return fields
}

func (r *importer) typ(t types.Type) ssa.Type {
	r.need(t, "a type")
	switch t := t.(type) {
	case *types.VoidType:
		return ssa.Void
	case *types.IntType:
		return r.Int(t.BitSize)
	case *types.PointerType:
		if _, isCode := t.ElemType.(*types.FuncType); isCode && t.AddrSpace == 0 {
			return ssa.Pointer(ssa.Flat)
		}
		return ssa.Pointer(r.Space(uint64(t.AddrSpace)))
	case *types.FloatType:
		switch t.Kind.String() {
		case "half":
			return ssa.F16
		case "bfloat":
			return ssa.BF16
		case "float":
			return ssa.F32
		case "double":
			return ssa.F64
		}
		r.Fail("the type %v is not supported", t.Kind)
	}
	known, ok := r.types[t]
	if !ok {
		r.enter()
		known = r.compound(t)
		r.types[t] = known
		r.depth--
	}
	return known
}

func (r *importer) compound(t types.Type) ssa.Type {
	switch t := t.(type) {
	case *types.VectorType:
		if t.Scalable {
			r.Fail("scalable vectors are not supported")
		}
		return r.Vector(t.Len, r.typ(t.ElemType))
	case *types.ArrayType:
		return r.Array(t.Len, r.typ(t.ElemType))
	case *types.StructType:
		if t.Opaque {
			return r.NamedStruct()
		}
		fields := make([]ssa.Type, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = r.typ(field)
		}
		return r.Struct(fields, t.Packed)
	}
	r.Fail("no value can have a type of the kind %T", t)
	return ssa.Void
}
