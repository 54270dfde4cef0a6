package bitcode

import (
	"math"
	"slices"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

// The records of metadata. All others are nodes of debugging information that only take up an ID.
const (
	mdValue            = 2
	mdTuple            = 3
	mdName             = 4
	mdDistinctTuple    = 5
	mdKind             = 6
	mdNamedList        = 10
	mdFile             = 16
	mdSubprogram       = 21
	mdLexicalBlock     = 22
	mdLexicalBlockFile = 23
	mdStrings          = 35
	mdGlobalAttachment = 36
	mdIndexOffset      = 38
	mdIndex            = 39
)

type node struct {
	code   uint64
	record span
	text   string // of a string
	path   string // of a file, once it has been asked for
}

type namedList struct {
	name  string
	nodes span
}

func (f *File) metadata(b block) {
	name := ""
	for f.next(&b, nil) {
		switch f.code {
		case mdName:
			name = textOf(f.ops)
		case mdNamedList:
			if front.WantsNamedMetadata(name) {
				f.lists = append(f.lists, namedList{name, f.keep()})
			}
		case mdKind:
			id := f.op(0)
			f.kinds[id] = textOf(f.ops[1:])
		case mdStrings:
			f.strings(f.op(0), f.op(1))
		case mdValue, mdTuple, mdDistinctTuple, mdFile, mdSubprogram, mdLexicalBlock, mdLexicalBlockFile:
			f.nodes = append(f.nodes, node{code: f.code, record: f.keep()})
		case mdGlobalAttachment, mdIndexOffset, mdIndex:
		default:
			f.nodes = append(f.nodes, node{})
		}
	}
}

// strings reads a blob that holds the strings' lengths, and from an offset their characters.
func (f *File) strings(count, offset uint64) {
	if offset > uint64(len(f.blob)) {
		f.malformed("the strings of the metadata are cut short")
	}
	lengths, chars := stream{Builder: f.Builder, data: f.blob[:offset]}, f.blob[offset:]
	for range count {
		n := lengths.vbr(6)
		if n > uint64(len(chars)) {
			f.malformed("the strings of the metadata are cut short")
		}
		f.nodes, chars = append(f.nodes, node{code: mdStrings, text: chars[:n]}), chars[n:]
	}
}

// fields returns the fields of a node, if it is a tuple.
func (f *File) fields(id uint64) []front.Field {
	n := item(&f.stream, f.nodes, id)
	if n.code != mdTuple && n.code != mdDistinctTuple {
		return nil
	}
	ids := f.recall(n.record).ops
	fields := make([]front.Field, len(ids))
	for i, id := range ids {
		if id != 0 {
			fields[i] = f.field(id - 1)
		}
	}
	return fields
}

func (f *File) field(id uint64) front.Field {
	n := item(&f.stream, f.nodes, id)
	if n.code != mdValue {
		return front.Field{Text: n.text, Node: int(id) + 1}
	}
	v := item(&f.stream, f.values, f.recall(n.record).op(1))
	if v.kind == globalValue {
		return front.Field{Global: f.globals[v.index].name}
	}
	if v.kind != constantValue {
		return front.Field{}
	}
	field, r := front.Field{Type: f.typ(uint64(v.index))}, f.recall(v.record)
	switch {
	case v.code == constInteger:
		field.Number = float64(signed(r.op(0)))
	case v.code == constFloat && field.Type == ssa.F32:
		field.Number = float64(math.Float32frombits(uint32(r.op(0))))
	}
	return field
}

func (f *File) leadingString(id uint64) string {
	if id >= uint64(len(f.nodes)) { // an instruction, in a call that describes it to a debugger
		return ""
	}
	if fields := f.fields(id); len(fields) > 0 {
		return fields[0].Text
	}
	return f.nodes[id].text
}

func (f *File) namedMetadata() {
	f.Pos = 0
	for _, list := range f.lists {
		for _, id := range f.recall(list.nodes).ops {
			f.NamedMetadata(list.name, slices.Clone(f.fields(id)), func(node int) []front.Field { return f.fields(uint64(node - 1)) })
		}
	}
}

// attachments reads pairs of a kind and a node. An instruction's number comes before its own.
func (f *File) attachments(b block, decl *ssa.Func) {
	for f.next(&b, nil) {
		onInstruction := len(f.ops) % 2
		for i := onInstruction; i < len(f.ops); i += 2 {
			kind, id := f.kinds[f.ops[i]], f.ops[i+1]
			if onInstruction == 1 {
				built := item(&f.stream, f.fn.built, f.ops[0])
				f.AddFlags(built[0], built[1], f.attachedFlags(kind, id))
			} else if front.WantsFuncMetadata(kind) {
				f.FuncMetadata(decl, kind, f.fields(id))
			}
		}
	}
}

func (f *File) attachedFlags(kind string, id uint64) ssa.Flags {
	if !front.ReadsNode(kind) {
		return front.AttachedFlags(kind)
	}
	return front.NodeFlags(kind, f.fields(id), func(node int) []front.Field { return f.fields(uint64(node - 1)) })
}

// reference returns the node that an operand names by its ID plus one, or an empty one for 0.
func (f *File) reference(id uint64) *node {
	if id == 0 {
		return new(node)
	}
	return item(&f.stream, f.nodes, id-1)
}

// fileOf returns the path of a debugging scope's file.
func (f *File) fileOf(id uint64) string {
	scope := f.reference(id)
	file := new(node)
	switch r := f.recall(scope.record); scope.code {
	case mdSubprogram:
		file = f.reference(r.op(4))
	case mdLexicalBlock, mdLexicalBlockFile:
		file = f.reference(r.op(2))
	}
	if r := f.recall(file.record); file.code == mdFile && file.path == "" {
		file.path = front.FilePath(f.reference(r.op(2)).text, f.reference(r.op(1)).text)
	}
	return file.path
}
