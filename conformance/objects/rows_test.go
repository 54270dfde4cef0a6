package objects

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/lower"
)

// A row is one of LLVM's tests, on one target.
type row struct {
	path string
	chip llvm.Chip
}

func (r row) String() string {
	return filepath.Join(filepath.Base(filepath.Dir(r.path)), filepath.Base(r.path)) + ":" + r.chip.Triple() + ":" + r.chip.Processor
}

// rowsOfLLVMsTests returns a fixed sample of the amdgcn rows, or with WAVEC_ALL_ROWS=1 all of them.
func rowsOfLLVMsTests(t *testing.T) (rows []row) {
	every := 25
	if os.Getenv("WAVEC_ALL_ROWS") != "" {
		every = 1
	}
	tables := must(filepath.Glob(filepath.Join(os.Getenv("WAVEC_LLVM_TESTS"), "*", "cases.tsv")))
	if len(tables) == 0 {
		t.Fatal("WAVEC_LLVM_TESTS must name the folder of LLVM's tests")
	}
	for _, table := range tables {
		for i, line := range slices.Collect(strings.Lines(string(must(os.ReadFile(table))))) {
			if fields := strings.Fields(line); i%every == 0 && strings.HasPrefix(fields[1], "amdgcn") {
				rows = append(rows, row{filepath.Join(filepath.Dir(table), fields[0]), llvm.Chip{OtherTriple: fields[1], Processor: fields[2]}})
			}
		}
	}
	return rows
}

func compile(t *testing.T, c llvm.Chip, source []byte) (*emit.Object, error) {
	target, err := amdgpu.NewTarget(c.Triple(), c.Processor, "")
	if err != nil {
		return nil, err
	}
	module, err := lower.Parse("test.ll", source)
	if err != nil {
		return nil, err
	}
	return emit.Emit(t.Context(), target, module, emit.Options{Format: emit.Relocatable})
}

// An entry is the signature of a kernel or shader. It is read from the text, so that it owes nothing to our parser.
// Its types have opaque pointers and no names.
type entry struct {
	name, convention, result string
	params                   []param
	attributes               string // those that move inputs
	imageIntrinsic           string // the first that it calls
}

type param struct {
	typ, attributes string
	byRef           string // the type that lies in the kernarg segment
	used            bool
}

var (
	comment        = regexp.MustCompile(`(?m);[^"\n]*$|^\s*;.*$`)
	definition     = regexp.MustCompile(`(?s)\ndefine [^@\n]*?\b(amdgpu_(?:kernel|[vpgchel]s))\s([^@]*)@("[^"]*"|[-\w.$]+)\s*\(`)
	typeDefinition = regexp.MustCompile(`(?m)^(%\S+) = type (.*)$`)
	localName      = regexp.MustCompile(`%(?:"[^"]*"|[-\w.$]+)`)
	typeStart      = regexp.MustCompile(`^(?:ptr(?: addrspace\(\d+\))?|%"[^"]*"|[-%\w.$]+)`)
	pointerSuffix  = regexp.MustCompile(`^\s*(addrspace\(\d+\))?\s*\*`)
	extension      = regexp.MustCompile(`\b(?:inreg|zeroext|signext)\b`)
	alignment      = regexp.MustCompile(`\balign[ (](\d+)`)
	imageIntrinsic = regexp.MustCompile(`@llvm\.amdgcn\.image\.[\w.]+`)
	groupName      = regexp.MustCompile(`#\d+`)
	inputAttribute = regexp.MustCompile(`"InitialPSInputAddr"="\w+"`)
)

func entriesOf(source []byte) (entries []entry) {
	text, types := "\n"+comment.ReplaceAllString(string(source), ""), namedTypes{}
	for _, m := range typeDefinition.FindAllStringSubmatch(text, -1) {
		types[m[1]] = m[2]
	}
	for _, at := range definition.FindAllStringSubmatchIndex(text, -1) {
		e := entry{convention: text[at[2]:at[3]], name: strings.Trim(text[at[6]:at[7]], `"`)}
		e.result, _ = types.cut(extension.ReplaceAllString(text[at[4]:at[5]], ""))
		params, rest := splitList(text[at[1]-1:])
		attributes, body, _ := strings.Cut(rest, "{")
		body, _, _ = strings.Cut(body, "\n}")
		if group := groupName.FindString(attributes); group != "" {
			_, contents, _ := strings.Cut(text, "\nattributes "+group+" ")
			contents, _, _ = strings.Cut(contents, "}")
			attributes += contents
		}
		e.attributes, e.imageIntrinsic = inputAttribute.FindString(attributes), imageIntrinsic.FindString(body)
		names, unnamed := localName.FindAllString(body, -1), 0
		for _, text := range params {
			p, name := types.param(text)
			if name == "" || name == "%"+strconv.Itoa(unnamed) {
				name = "%" + strconv.Itoa(unnamed)
				unnamed++
			}
			p.used = slices.Contains(names, name)
			e.params = append(e.params, p)
		}
		entries = append(entries, e)
	}
	return entries
}

// splitList takes text that starts with a bracket, and returns the items up to its match, and what follows.
func splitList(text string) (items []string, rest string) {
	depth, start := 0, 1
	for i, c := range text {
		if strings.ContainsRune("([{<", c) {
			depth++
		} else if strings.ContainsRune(")]}>", c) {
			depth--
		}
		if depth == 0 || depth == 1 && c == ',' {
			if item := strings.TrimSpace(text[start:i]); item != "" {
				items = append(items, item)
			}
			start = i + 1
		}
		if depth == 0 {
			break
		}
	}
	return items, text[start:]
}

type namedTypes map[string]string

func (n namedTypes) param(text string) (p param, name string) {
	p.typ, text = n.cut(text)
	p.attributes = strings.Join(extension.FindAllString(text, -1), " ")
	if _, inner, ok := strings.Cut(text, "byref("); ok {
		align := alignment.FindStringSubmatch(text)
		p.byRef, text = n.cut(inner)
		if p.attributes += " byref(" + p.byRef + ")"; align != nil {
			p.attributes += " align " + align[1]
		}
	}
	return p, localName.FindString(text)
}

// cut returns the type that starts the text, and what follows it.
func (n namedTypes) cut(text string) (typ, rest string) {
	text = strings.TrimSpace(text)
	var items []string
	if typ = typeStart.FindString(text); typ != "" {
		rest = text[len(typ):]
	} else {
		items, rest = splitList(text)
	}
	if pointerSuffix.MatchString(rest) {
		for m := pointerSuffix.FindStringSubmatch(rest); m != nil; m = pointerSuffix.FindStringSubmatch(rest) {
			typ, rest = strings.TrimSpace("ptr "+m[1]), rest[len(m[0]):]
		}
		return typ, rest
	}
	if typ != "" {
		if body, ok := n[typ]; ok {
			typ, _ = n.cut(body)
		}
		return typ, rest
	}
	for i, item := range items {
		count := repeat.FindString(item)
		element, _ := n.cut(item[len(count):])
		items[i] = count + element
	}
	return text[:1] + strings.Join(items, ", ") + text[len(text)-len(rest)-1:][:1], rest
}

var repeat = regexp.MustCompile(`^(\d+) x `)

// scalarsOf flattens a type. If packed, each pair of 16-bit elements of a vector becomes one of 32 bits.
func scalarsOf(typ string, packed bool) (scalars []string) {
	if typeStart.MatchString(typ) {
		return []string{typ}
	}
	items, _ := splitList(typ)
	for _, item := range items {
		count := 1
		if m := repeat.FindStringSubmatch(item); m != nil {
			count, item = must(strconv.Atoi(m[1])), item[len(m[0]):]
		}
		if pair := map[string]string{"half": "float", "bfloat": "float", "i16": "i32"}[item]; pair != "" && packed && typ[0] == '<' {
			scalars, count = append(scalars, slices.Repeat([]string{pair}, count/2)...), count%2
		}
		scalars = append(scalars, slices.Repeat(scalarsOf(item, packed), count)...)
	}
	return scalars
}

// masksOf returns the bits that a scalar takes in each of its registers.
func masksOf(scalar string) []uint32 {
	bits := 64
	switch scalar {
	case "void":
		return nil
	case "half", "bfloat":
		bits = 16
	case "float", "ptr addrspace(2)", "ptr addrspace(3)", "ptr addrspace(5)", "ptr addrspace(6)":
		bits = 32
	case "ptr addrspace(7)":
		bits = 160
	case "ptr addrspace(8)":
		bits = 128
	case "ptr addrspace(9)":
		bits = 192
	default:
		if scalar[0] == 'i' {
			bits = must(strconv.Atoi(scalar[1:]))
		}
	}
	var masks []uint32
	for ; bits > 0; bits -= 32 {
		masks = append(masks, 1<<min(bits, 32)-1)
	}
	return masks
}
