package bitcode

import (
	"slices"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

// The records of the type table.
const (
	typeCount         = 1
	typeVoid          = 2
	typeFloat         = 3
	typeDouble        = 4
	typeOpaque        = 6
	typeInteger       = 7
	typeTypedPointer  = 8
	typeHalf          = 10
	typeArray         = 11
	typeVector        = 12
	typeMetadata      = 16
	typeLiteralStruct = 18
	typeName          = 19
	typeNamedStruct   = 20
	typeFunction      = 21
	typeBFloat        = 23
	typePointer       = 25
)

type typeEntry struct {
	code   uint64
	record span
	made   ssa.Type // or Void, until it is first used
}

func (f *File) typeTable(b block) {
	for f.next(&b, nil) {
		if f.code != typeCount && f.code != typeName {
			f.types = append(f.types, typeEntry{code: f.code, record: f.keep()})
		}
	}
}

func (f *File) enter() {
	if f.depth++; f.depth > front.MaxDepth {
		f.Fail("a type or a constant contains itself, or nests too deeply")
	}
}

func (f *File) typ(id uint64) ssa.Type {
	e := item(&f.stream, f.types, id)
	if e.made == ssa.Void && e.code != typeVoid {
		f.enter()
		e.made = f.makeType(e.code, f.recall(e.record))
		f.depth--
	}
	return e.made
}

func (f *File) makeType(code uint64, r kept) ssa.Type {
	switch code {
	case typeFloat:
		return ssa.F32
	case typeDouble:
		return ssa.F64
	case typeHalf:
		return ssa.F16
	case typeBFloat:
		return ssa.BF16
	case typeMetadata:
		return front.Metadata
	case typeInteger:
		return f.Int(r.op(0))
	case typePointer:
		return ssa.Pointer(f.Space(r.op(0)))
	case typeTypedPointer:
		if item(&f.stream, f.types, r.op(0)).code == typeFunction && r.op(1) == 0 {
			return ssa.Pointer(ssa.Flat)
		}
		return ssa.Pointer(f.Space(r.op(1)))
	case typeArray:
		return f.Array(r.op(0), f.typ(r.op(1)))
	case typeVector:
		if len(r.ops) > 2 && r.op(2) != 0 {
			f.Fail("scalable vectors are not supported")
		}
		return f.Vector(r.op(0), f.typ(r.op(1)))
	case typeOpaque:
		return f.NamedStruct()
	case typeLiteralStruct, typeNamedStruct:
		var fields []ssa.Type
		for _, id := range r.from(1) {
			fields = append(fields, f.typ(id))
		}
		return f.Struct(fields, r.op(0) != 0)
	}
	f.Fail("a value has a type that is not supported, such as fp128 or token (type code %d)", code)
	return ssa.Void
}

// signature is a function type, by the IDs of its parts.
type signature struct {
	variadic bool
	result   uint64
	params   []uint64
}

func (f *File) signature(id uint64) signature {
	e := item(&f.stream, f.types, id)
	if e.code != typeFunction {
		f.malformed("a function has another type")
	}
	r := f.recall(e.record)
	return signature{r.op(0) != 0, r.op(1), r.from(2)}
}

// attrList is the attributes of a function or a call.
type attrList struct {
	groups span
	attrs  *ssa.Attrs      // nil until it is first used
	params []ssa.Parameter // the result, and then as many parameters as have attributes
}

// The forms of an attribute.
const (
	attrEnum      = 0
	attrInteger   = 1
	attrKey       = 3
	attrKeyValue  = 4
	attrNoType    = 5
	attrType      = 6
	attrRange     = 7
	attrRangeList = 8
)

const (
	attrAlign     = 1
	wholeFunction = 1<<32 - 1
	mostParams    = 1 << 16
)

func attrWord(key uint64) string {
	switch key {
	case 2:
		return "alwaysinline"
	case 3:
		return "byval"
	case 5:
		return "inreg"
	case 9:
		return "noalias"
	case 14:
		return "noinline"
	case 20, 21:
		return "readonly"
	case 24:
		return "signext"
	case 29:
		return "sret"
	case 34:
		return "zeroext"
	case 52:
		return "writeonly"
	case 69:
		return "byref"
	}
	return ""
}

// attributes returns the list with a number, 0 being the empty one.
func (f *File) attributes(number uint64) *attrList {
	list := &f.fn.noAttrs
	if number != 0 {
		list = item(&f.stream, f.attrLists, number-1)
	}
	if list.attrs == nil {
		list.attrs = new(ssa.Attrs)
		for _, id := range f.recall(list.groups).ops {
			f.attrGroup(list, f.recall(f.attrGroups[id]))
		}
		f.ApplyStrings(list.attrs)
	}
	return list
}

// parameter returns the description of parameter i, or of the result for -1.
func (l *attrList) parameter(i int, t ssa.Type) (p ssa.Parameter) {
	if i+1 < len(l.params) {
		p = l.params[i+1]
	}
	p.Type = t
	return p
}

func (f *File) attrGroup(list *attrList, r kept) {
	param, attrs := new(ssa.Parameter), list.attrs
	if place := r.op(1); place < mostParams {
		f.Spend(front.EntryBytes * int(place))
		list.params = append(list.params, make([]ssa.Parameter, max(0, int(place)+1-len(list.params)))...)
		param, attrs = &list.params[place], new(ssa.Attrs)
	} else if place != wholeFunction {
		f.Fail("a function has more than the limit of %d parameters", mostParams)
	}
	i := 2
	next := func() uint64 { i++; return r.op(i - 1) }
	text := func() string {
		n := slices.Index(r.from(i), 0)
		if i += n + 1; n < 0 {
			f.malformed("an attribute does not end")
		}
		return textOf(r.ops[i-n-1 : i-1])
	}
	for i < len(r.ops) {
		form := next()
		if form == attrKey || form == attrKeyValue {
			s := ssa.StringAttr{Key: text()}
			if form == attrKeyValue {
				s.Value = text()
			}
			attrs.Strings = append(attrs.Strings, s)
			continue
		}
		key := next()
		flags, _ := front.ParamFlag(attrWord(key))
		param.Flags |= flags
		front.FuncWord(attrs, attrWord(key))
		switch form {
		case attrEnum, attrNoType:
		case attrInteger:
			if n := next(); key == attrAlign {
				param.Align = f.Alignment(n)
			}
		case attrType:
			if id := next(); flags != 0 {
				param.Pointee = f.typ(id)
			}
		case attrRange:
			width := next()
			i = afterRange(r, i, width)
		case attrRangeList:
			for count, width := next(), next(); count > 0; count-- {
				i = afterRange(r, i, width)
			}
		default:
			f.malformed("an attribute has an unknown form")
		}
	}
}

// afterRange returns the place after a range of integers that starts at i.
func afterRange(r kept, i int, width uint64) int {
	if words := r.op(i); width > 64 {
		return i + 1 + int(uint16(words)) + int(uint16(words>>32))
	}
	return i + 2
}
