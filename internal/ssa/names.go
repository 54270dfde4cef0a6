package ssa

import (
	"fmt"
	"strconv"
	"strings"
)

// The words for flags, predicates and the parts of an Access are LLVM's, so that the text reader can share them.
var (
	flagNames = [...]string{
		"nuw", "nsw", "exact", "disjoint", "nneg", "inbounds",
		"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "1ulp", "2ulp", "3ulp",
		"volatile", "nontemporal", "invariant", "weak", "tail", "nofinegrained", "noremote", "ignoredenormal", "unroll", "nounroll",
		"by2", "by4",
	}
	predNames = [...]string{
		"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
		EQ: "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
	}
	orderingNames = [...]string{"notatomic", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}
	scopeNames    = [...]string{"singlethread", "wavefront", "workgroup", "agent", "system"}
	rmwNames      = [...]string{
		"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
		"fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat",
	}
)

func nameIn(names []string, i int) string {
	if i < len(names) && names[i] != "" {
		return names[i]
	}
	return "?" + strconv.Itoa(i)
}

func (p Pred) String() string     { return nameIn(predNames[:], int(p)) }
func (o Ordering) String() string { return nameIn(orderingNames[:], int(o)) }
func (s Scope) String() string    { return nameIn(scopeNames[:], int(s)) }
func (r RMW) String() string      { return nameIn(rmwNames[:], int(r)) }

func (s Slot) String() string {
	return nameIn([]string{"vgpr", "sgpr", "stack"}, int(s.Kind())) + strconv.Itoa(s.N())
}

func (f Flags) String() string {
	var words []string
	if f&FastMath == FastMath {
		words, f = append(words, "fast"), f&^FastMath
	}
	for i := range 32 {
		if f>>i&1 != 0 {
			words = append(words, nameIn(flagNames[:], i))
		}
	}
	return strings.Join(words, " ")
}

func (t Type) String() string {
	switch {
	case t.IsVector():
		return fmt.Sprintf("<%d x %v>", t.Lanes(), t.Elem())
	case t.Kind() == KindInt:
		return "i" + strconv.Itoa(t.Bits())
	case t.Kind() == KindFloat:
		return "f" + strconv.Itoa(t.Bits())
	case t.Kind() == KindBFloat:
		return "bf16"
	case t.Kind() == KindPointer:
		return "ptr" + strconv.Itoa(int(t.Space()))
	case t.Kind() == KindAggregate:
		return "aggregate" + strconv.Itoa(t.Index())
	}
	return "void"
}

// TypeName is t.String with aggregates spelled out, as far as a line allows. m may be nil.
func (m *Module) TypeName(t Type) string {
	var b strings.Builder
	m.writeType(&b, t)
	return b.String()
}

func (m *Module) writeType(b *strings.Builder, t Type) {
	const longest = 120
	if m == nil || t.Kind() != KindAggregate || t.Index() >= len(m.Aggregates) {
		b.WriteString(t.String())
		return
	}
	a := &m.Aggregates[t.Index()]
	open, end := "{", "}"
	switch {
	case a.Opaque:
		open, end = "opaque", ""
	case a.Array:
		open, end = fmt.Sprintf("[%d x ", a.Length), "]"
	case a.Packed:
		open, end = "<{", "}>"
	}
	b.WriteString(open)
	for i, field := range a.Fields {
		if i > 0 {
			b.WriteString(", ")
		}
		if b.Len() > longest {
			b.WriteString("...")
			break
		}
		m.writeType(b, field)
	}
	b.WriteString(end)
}
