package directive

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tinylib/msgp/msgp"
	"go.yaml.in/yaml/v3"
)

// An .amdgpu_metadata block is the note's MessagePack written as YAML. LLVM reads it in two unusual ways. It takes a
// scalar for a number or a boolean if it can, quoted or not, unless the tag !str says otherwise. And the assembler's
// lexer sees the text first, and drops what looks like a comment outside double quotes.

const (
	stringTag = "!str"
	maxDepth  = 32
)

var errTooDeep = errors.New("the metadata is nested too deeply")

// AppendMetadata appends the .amdgpu_metadata block that assembles to a MessagePack note.
func AppendMetadata(dst, note []byte) ([]byte, error) {
	node, _, err := toYAML(note, 0)
	if err != nil {
		return dst, err
	}
	out := bytes.NewBuffer(append(dst, "\t.amdgpu_metadata\n---\n"...))
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(node), encoder.Close()); err != nil {
		return dst, err
	}
	return append(out.Bytes(), "...\n\t.end_amdgpu_metadata\n"...), nil
}

func toYAML(b []byte, depth int) (node *yaml.Node, rest []byte, err error) {
	if depth > maxDepth {
		return nil, nil, errTooDeep
	}
	var children uint32
	switch msgp.NextType(b) {
	case msgp.MapType:
		children, b, err = msgp.ReadMapHeaderBytes(b)
		node, children = &yaml.Node{Kind: yaml.MappingNode}, 2*children
	case msgp.ArrayType:
		children, b, err = msgp.ReadArrayHeaderBytes(b)
		node = &yaml.Node{Kind: yaml.SequenceNode}
	case msgp.StrType:
		s, b, err := msgp.ReadStringBytes(b)
		return stringNode(s), b, err
	case msgp.IntType, msgp.UintType, msgp.BoolType, msgp.Float32Type, msgp.Float64Type:
		value, b, err := msgp.ReadIntfBytes(b)
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}, b, err
	default:
		return nil, nil, fmt.Errorf("the metadata holds a value of type %v", msgp.NextType(b))
	}
	for ; children > 0 && err == nil; children-- {
		var child *yaml.Node
		child, b, err = toYAML(b, depth+1)
		node.Content = append(node.Content, child)
	}
	return node, b, err
}

func stringNode(s string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: strings.ToValidUTF8(s, string(unicode.ReplacementChar))}
	if !isIdentifier(s) || strings.HasPrefix(s, ".end_") {
		node.Style = yaml.DoubleQuotedStyle
	}
	// To C's strtod, which LLVM asks, more is a number than to Go: "", " 1", "0x1" and "nan(x)".
	lower := strings.ToLower(strings.TrimSpace(s))
	number := strings.TrimLeft(lower, "+-.")
	if _, isBool := boolWords[lower]; isBool || number == "" || number[0] >= '0' && number[0] <= '9' || lower == "null" ||
		strings.HasPrefix(number, "nan(") || slices.Contains([]string{"nan", "inf", "infinity"}, number) {
		node.Tag = stringTag
	}
	return node
}

// boolWords are the booleans of YAML 1.1, in lower case.
var boolWords = map[string]bool{
	"true": true, "y": true, "yes": true, "on": true, "false": false, "n": false, "no": false, "off": false,
}

// ParseMetadata turns the lines between .amdgpu_metadata and .end_amdgpu_metadata into MessagePack, with keys sorted as
// LLVM sorts them. Line numbers in its errors count from the first of those lines.
func ParseMetadata(text []byte) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	if len(document.Content) != 1 || document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("the metadata must be a YAML mapping")
	}
	return appendNode(nil, document.Content[0], 0)
}

func appendNode(b []byte, node *yaml.Node, depth int) (_ []byte, err error) {
	children := node.Content
	switch {
	case depth > maxDepth:
		return nil, errTooDeep
	case node.Kind == yaml.ScalarNode:
		return appendScalar(b, node), nil
	case node.Kind == yaml.SequenceNode:
		b = msgp.AppendArrayHeader(b, uint32(len(children)))
	case node.Kind == yaml.MappingNode:
		pairs := slices.Collect(slices.Chunk(children, 2))
		slices.SortStableFunc(pairs, func(x, y []*yaml.Node) int { return strings.Compare(x[0].Value, y[0].Value) })
		for i := 1; i < len(pairs); i++ {
			if key := pairs[i][0]; key.Value == pairs[i-1][0].Value {
				return nil, fmt.Errorf("line %d: the key %q is given twice", key.Line, key.Value)
			}
		}
		b, children = msgp.AppendMapHeader(b, uint32(len(pairs))), slices.Concat(pairs...)
	default:
		return nil, fmt.Errorf("line %d: the metadata cannot use aliases", node.Line)
	}
	for _, child := range children {
		if b, err = appendNode(b, child, depth+1); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func appendScalar(b []byte, node *yaml.Node) []byte {
	s := node.Value
	if node.Style != 0 && node.Tag != "!int" && node.Tag != "!bool" { // quoted or tagged
		return msgp.AppendString(b, s)
	}
	if n, err := strconv.ParseUint(s, 0, 64); err == nil {
		return msgp.AppendUint64(b, n)
	}
	if n, err := strconv.ParseInt(s, 0, 64); err == nil {
		return msgp.AppendInt64(b, n)
	}
	if s == "true" || s == "false" {
		return msgp.AppendBool(b, s == "true")
	}
	return msgp.AppendString(b, s)
}
