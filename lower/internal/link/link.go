// Package link adds to a module the definitions that it needs from libraries.
//
// It starts from the module's declarations and copies what they lead to, giving
// the copies the module's numbers for symbols, types and texts. The module's own
// definitions always stand. Among libraries the first strong definition wins, or
// else the first weak one. What is copied becomes internal, so that it vanishes
// once it has been inlined.
package link

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/wavec/wavec/internal/ssa"
)

// Loader completes the symbols of a module on demand.
type Loader interface {
	Defines(ssa.Symbol) bool
	Load(ssa.Symbol) error
}

// Library is a module to take definitions from. It is safe for concurrent use.
type Library struct {
	exports map[string]export

	mutex  sync.Mutex // guards the rest, as loading adds to the module
	module *ssa.Module
	loader Loader // nil if the module is complete
	err    error  // of the load that failed
}

type export struct {
	symbol ssa.Symbol
	strong bool
}

// NewLibrary indexes a module. loader may be nil.
func NewLibrary(m *ssa.Module, loader Loader) *Library {
	l := &Library{module: m, loader: loader, exports: make(map[string]export, len(m.Symbols))}
	add := func(g *ssa.Global, s ssa.Symbol) {
		if g.Linkage != ssa.Internal && (isDefined(&m.Symbols[s]) || loader != nil && loader.Defines(s)) {
			l.exports[g.Name] = export{s, g.Linkage == ssa.External}
		}
	}
	for s := range m.Symbols {
		add(&m.Symbols[s], ssa.Symbol(s))
	}
	for i := range m.Aliases {
		add(&m.Aliases[i].Global, m.Aliases[i].Target)
	}
	return l
}

func isDefined(g *ssa.Global) bool {
	return g.Func != nil && len(g.Func.Blocks) > 0 || g.Var != nil && g.Var.Value != 0
}

// origin is a symbol of a library.
type origin struct {
	library *Library
	symbol  ssa.Symbol
}

type typeOrigin struct {
	library *Library
	t       ssa.Type
}

// job is a symbol of the result that waits for its contents.
type job struct {
	from origin
	to   ssa.Symbol
}

type linker struct {
	out       *ssa.Module
	libraries []*Library
	names     map[string]ssa.Symbol // all that the result has
	copies    map[origin]ssa.Symbol
	types     map[typeOrigin]ssa.Type
	shapes    map[string]ssa.Type
	attrs     map[*ssa.Attrs]*ssa.Attrs
	model     *ssa.Attrs          // of the module's own code
	private   map[ssa.Symbol]bool // the symbols whose names mean nothing to a library
	work      []job
	pos       ssa.Pos // the last one in use
}

// Link returns a module that shares m's definitions and has those that they need.
func Link(m *ssa.Module, libraries []*Library) (*ssa.Module, error) {
	out := *m
	out.Symbols, out.Aggregates = slices.Clone(m.Symbols), slices.Clip(m.Aggregates)
	out.Texts, out.Marks = slices.Clip(m.Texts), slices.Clip(m.Marks)
	l := &linker{
		out: &out, libraries: libraries, names: map[string]ssa.Symbol{}, copies: map[origin]ssa.Symbol{},
		types: map[typeOrigin]ssa.Type{}, shapes: map[string]ssa.Type{}, attrs: map[*ssa.Attrs]*ssa.Attrs{},
		private: map[ssa.Symbol]bool{}, pos: m.LastPos,
	}
	for i := len(m.Aggregates) - 1; i >= 0; i-- {
		l.shapes[shapeOf(&m.Aggregates[i])] = ssa.AggregateType(i)
	}
	for _, a := range m.Aliases {
		l.names[a.Name] = a.Target
	}
	for s := range m.Symbols {
		g := &m.Symbols[s]
		l.names[g.Name], l.private[ssa.Symbol(s)] = ssa.Symbol(s), g.Linkage == ssa.Internal
		if l.model == nil && g.Func != nil && isDefined(g) {
			l.model = g.Func.Attrs
		}
		if from, ok := l.find(g.Name); ok && (!isDefined(g) || g.Linkage == ssa.AvailableExternally) {
			l.copies[from], l.work = ssa.Symbol(s), append(l.work, job{from, ssa.Symbol(s)})
		}
	}
	for ; len(l.work) > 0; l.work = l.work[1:] {
		if err := l.copy(l.work[0]); err != nil {
			return nil, err
		}
	}
	out.LastPos = l.pos
	return &out, nil
}

func shapeOf(a *ssa.Aggregate) string {
	return fmt.Sprintf("%d %d %t %t %t", a.Fields, a.Length, a.Array, a.Packed, a.Opaque)
}

// find returns the definition that a name has in the libraries.
func (l *linker) find(name string) (best origin, found bool) {
	for _, library := range l.libraries {
		e, ok := library.exports[name]
		if ok && (e.strong || !found) {
			best, found = origin{library, e.symbol}, true
		}
		if e.strong {
			break
		}
	}
	return best, found
}

// symbol returns what a library's symbol is in the result. The library is locked.
func (l *linker) symbol(from origin) ssa.Symbol {
	g := from.library.module.Symbols[from.symbol]
	if g.Linkage != ssa.Internal {
		if s, ok := l.names[g.Name]; ok && !l.private[s] {
			return s
		}
		if definition, ok := l.find(g.Name); ok {
			from = definition
		}
	}
	s, ok := l.copies[from]
	if !ok {
		s = ssa.Symbol(len(l.out.Symbols))
		name := g.Name
		for _, taken := l.names[name]; taken; _, taken = l.names[name] {
			name += "." + strconv.Itoa(int(s))
		}
		// Until it is copied, the symbol says only what its users expect of it.
		l.out.Symbols = append(l.out.Symbols, ssa.Global{Name: name, Space: g.Space, Func: g.Func, Var: g.Var})
		l.names[name], l.copies[from], l.work = s, s, append(l.work, job{from, s})
		l.private[s] = g.Linkage == ssa.Internal
	}
	return s
}

func (l *linker) copy(j job) error {
	library := j.from.library
	library.mutex.Lock()
	defer library.mutex.Unlock()
	if library.err == nil && library.loader != nil {
		library.err = library.loader.Load(j.from.symbol)
	}
	if library.err != nil {
		return library.err
	}
	g, wanted := library.module.Symbols[j.from.symbol], l.out.Symbols[j.to]
	if (g.Func == nil) != (wanted.Func == nil) || g.Space != wanted.Space {
		return l.out.Errorf(wanted.Pos, "%s has @%s as another kind of symbol, or in another address space", library.module.Name, wanted.Name)
	}
	l.pos++
	g.Name, g.Pos, g.End, g.Used = wanted.Name, l.pos, 0, false
	l.out.Marks = append(l.out.Marks, ssa.Mark{First: g.Pos, File: library.module.Name, Global: g.Name, IsFunc: g.Func != nil})
	if isDefined(&g) {
		g.Linkage, g.Visibility = ssa.Internal, ssa.DefaultVisibility
	}
	if g.Var != nil {
		v := *g.Var
		v.Type, v.Init = l.typ(library, v.Type), l.body(library, &v.Init, g.Pos)
		g.Var = &v
	} else {
		f := *g.Func
		f.Body, f.Attrs = l.body(library, &f.Body, g.Pos), l.adopt(f.Attrs)
		f.Params, f.Result = l.parameters(library, f.Params), l.parameter(library, f.Result)
		g.Func = &f
	}
	l.out.Symbols[j.to] = g
	return nil
}

// adopt gives a library's function the chip and the denormal modes of the code that calls it.
func (l *linker) adopt(a *ssa.Attrs) *ssa.Attrs {
	if l.model == nil {
		return a
	}
	if l.attrs[a] == nil {
		adopted := *a
		adopted.Processor, adopted.Features = l.model.Processor, l.model.Features
		adopted.FlushF32, adopted.FlushF64 = l.model.FlushF32, l.model.FlushF64
		l.attrs[a] = &adopted
	}
	return l.attrs[a]
}

func (l *linker) typ(library *Library, t ssa.Type) ssa.Type {
	if t.Kind() != ssa.KindAggregate {
		return t
	}
	mapped, ok := l.types[typeOrigin{library, t}]
	if ok {
		return mapped
	}
	a := library.module.Aggregates[t.Index()]
	a.Fields = slices.Clone(a.Fields)
	for i, field := range a.Fields {
		a.Fields[i] = l.typ(library, field)
	}
	if mapped, ok = l.shapes[shapeOf(&a)]; !ok {
		mapped = ssa.AggregateType(len(l.out.Aggregates))
		l.out.Aggregates, l.shapes[shapeOf(&a)] = append(l.out.Aggregates, a), mapped
	}
	l.types[typeOrigin{library, t}] = mapped
	return mapped
}

func (l *linker) parameter(library *Library, p ssa.Parameter) ssa.Parameter {
	p.Type, p.Pointee = l.typ(library, p.Type), l.typ(library, p.Pointee)
	return p
}

func (l *linker) parameters(library *Library, list []ssa.Parameter) []ssa.Parameter {
	list = slices.Clone(list)
	for i := range list {
		list[i] = l.parameter(library, list[i])
	}
	return list
}

// body copies the instructions, and shares what needs no change.
func (l *linker) body(library *Library, from *ssa.Body, pos ssa.Pos) ssa.Body {
	b := *from
	b.Insts, b.Calls = slices.Clone(b.Insts), slices.Clone(b.Calls)
	for i := range b.Insts {
		in := &b.Insts[i]
		switch in.Type, in.Pos = l.typ(library, in.Type), pos; in.Op {
		case ssa.Addr:
			in.Aux = uint64(l.symbol(origin{library, ssa.Symbol(in.Aux)}))
		case ssa.GEP, ssa.Alloca:
			in.Aux = in.Aux>>32<<32 | uint64(l.typ(library, ssa.Type(in.Aux)))
		case ssa.String, ssa.Unsupported:
			l.out.Texts = append(l.out.Texts, library.module.Texts[in.Aux])
			in.Aux = uint64(len(l.out.Texts) - 1)
		}
	}
	for i := range b.Calls {
		site := &b.Calls[i]
		site.Args, site.Result = l.parameters(library, site.Args), l.parameter(library, site.Result)
	}
	return b
}
