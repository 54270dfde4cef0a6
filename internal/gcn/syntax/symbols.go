package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/gcn/scan"
)

// An Address is a place in the output. Sections count from 1.
type Address struct {
	Section int
	Offset  int64
}

// A Symbol is a label, a name for an expression, or a name that is not defined.
type Symbol struct {
	Name    string
	Address Address    // of a label
	Expr    *scan.Expr // if it was assigned
	Place   scan.Place // of its definition

	value *Value // of Expr, once known
	busy  bool   // is being evaluated
}

// Defined reports whether the symbol is a label or has been assigned.
func (s *Symbol) Defined() bool { return s.Address.Section != 0 || s.Expr != nil }

// Temporary reports whether the symbol stays out of an object's symbol table.
func (s *Symbol) Temporary() bool { return strings.HasPrefix(s.Name, ".L") }

// Written returns the name as the text has it, for a message.
func (s *Symbol) Written() string {
	if parts := strings.Split(s.Name, "\x00"); len(parts) == 3 {
		return parts[1]
	}
	return s.Name
}

// A Value is a number, or a symbol's address plus a number.
type Value struct {
	Symbol *Symbol // a label or an undefined symbol; nil for a number
	Number int64
	Spec   string  // such as "rel32@lo"
	From   *Symbol // a label in another section whose address is subtracted, or nil
	Alias  *Symbol // the assigned symbol through which the text named the address, or nil
}

// Symbols is a table of symbols.
type Symbols struct {
	// Functions evaluates a call of a function other than max and or. It may be nil.
	Functions func(name string, args []int64) (int64, bool)

	all     []*Symbol
	byName  map[string]*Symbol
	numbers map[string]int // how often each numbered label has been defined
	depth   int
}

// All returns the symbols in the order of their first mention.
func (t *Symbols) All() []*Symbol { return t.all }

// Lookup returns the symbol with a name, which it adds if it is new.
func (t *Symbols) Lookup(name string) *Symbol {
	s := t.byName[name]
	if s == nil {
		if t.byName == nil {
			t.byName = map[string]*Symbol{}
		}
		s = &Symbol{Name: name}
		t.byName[name], t.all = s, append(t.all, s)
	}
	return s
}

// Defined reports whether a name has been defined so far.
func (t *Symbols) Defined(name string) bool { return t.byName[name] != nil && t.byName[name].Defined() }

// Define makes name a label.
func (t *Symbols) Define(name string, at Address, place scan.Place) *scan.Error {
	s := t.Lookup(name)
	if s.Defined() {
		return place.Errorf("%.60q is already defined, on line %d", name, s.Place.Line)
	}
	s.Address, s.Place = at, place
	return nil
}

// Assign makes name stand for an expression from here on.
func (t *Symbols) Assign(name string, e *scan.Expr, place scan.Place) *scan.Error {
	s := t.Lookup(name)
	switch {
	case name == ".":
		return place.Errorf("the current address cannot be assigned: use .zero or .p2align")
	case s.Address.Section != 0:
		return place.Errorf("%.60q is already a label, on line %d", name, s.Place.Line)
	case s.Expr != nil && t.current(name) == nil:
		return place.Errorf("%.60q cannot change, because its value from line %d is not known yet", name, s.Place.Line)
	}
	s.Expr, s.Place, s.value = e, place, nil
	return nil
}

// current returns the number that name stands for, if that is known by now.
func (t *Symbols) current(name string) *scan.Expr {
	s := t.byName[name]
	if s == nil || s.Expr == nil {
		return nil
	}
	if s.Expr.Kind != scan.Number {
		v, err := t.Eval(s.Expr)
		if err != nil || v.Symbol != nil {
			return nil
		}
		s.Expr = &scan.Expr{Number: v.Number}
	}
	return s.Expr
}

// numbered returns the name of the latest definition of a numbered label, after adding more to their count.
func (t *Symbols) numbered(number string, more int) string {
	if t.numbers == nil {
		t.numbers = map[string]int{}
	}
	t.numbers[number] += more
	return ".L\x00" + number + "\x00" + strconv.Itoa(t.numbers[number])
}

// Int evaluates an expression that must be a number.
func (t *Symbols) Int(e *scan.Expr) (int64, *scan.Error) {
	v, err := t.Eval(e)
	switch {
	case err != nil || v.Symbol == nil:
	case v.Symbol.Defined():
		err = e.Place.Errorf("the address of %.60q cannot stand where a number is needed", v.Symbol.Written())
	default:
		err = e.Place.Errorf("%.60q is not defined", v.Symbol.Written())
	}
	return v.Number, err
}

const maxEvalDepth = 100000

// Eval evaluates an expression with the symbols as they are now.
func (t *Symbols) Eval(e *scan.Expr) (Value, *scan.Error) {
	if t.depth++; t.depth > maxEvalDepth {
		t.depth--
		return Value{}, e.Place.Errorf("the expression is nested too deeply")
	}
	defer func() { t.depth-- }()
	switch e.Kind {
	case scan.Symbol:
		s := t.Lookup(e.Name)
		v, err := t.ValueOf(s)
		if s.Expr != nil && v.Symbol != nil {
			v.Alias = s
		}
		if e.Spec != "" {
			v.Spec = e.Spec
		}
		return v, err
	case scan.Operator:
		return t.operator(e)
	case scan.Function:
		return t.call(e)
	}
	return Value{Number: e.Number}, nil
}

// ValueOf returns what a symbol stands for.
func (t *Symbols) ValueOf(s *Symbol) (Value, *scan.Error) {
	switch {
	case s.Expr == nil:
		return Value{Symbol: s}, nil
	case s.value != nil:
		return *s.value, nil
	case s.busy:
		return Value{}, s.Place.Errorf("%.60q is defined in terms of itself", s.Name)
	}
	s.busy = true
	v, err := t.Eval(s.Expr)
	if s.busy = false; err == nil && (v.Symbol == nil || v.Symbol.Defined()) {
		s.value = &v
	}
	return v, err
}

func (t *Symbols) operator(e *scan.Expr) (Value, *scan.Error) {
	x, err := t.Eval(e.Args[0])
	if err != nil {
		return x, err
	}
	y, err := t.Eval(e.Args[1])
	if err != nil {
		return y, err
	}
	if x.Symbol == nil && e.Name == "+" {
		x, y = y, x
	}
	n, ok := scan.Compute(e.Name, x.Number, y.Number)
	switch {
	case y.Symbol == nil && (x.Symbol == nil || e.Name == "+" || e.Name == "-"):
		if x.Number = n; !ok {
			return x, e.Place.Errorf("division by zero")
		}
		return x, nil
	case y.Symbol != nil && !y.Symbol.Defined():
		return x, e.Place.Errorf("%.60q is not defined", y.Symbol.Written())
	case e.Name != "-" || x.Symbol == nil || x.Spec+y.Spec != "" || x.From != nil || y.From != nil:
		if x.Symbol != nil && !x.Symbol.Defined() {
			return x, e.Place.Errorf("%.60q is not defined", x.Symbol.Written())
		}
	case x.Symbol.Address.Section == y.Symbol.Address.Section:
		return Value{Number: n + x.Symbol.Address.Offset - y.Symbol.Address.Offset}, nil
	default:
		return Value{Symbol: x.Symbol, Number: n, From: y.Symbol}, nil
	}
	return x, e.Place.Errorf("an address can only have a number added, or another address subtracted")
}

func (t *Symbols) call(e *scan.Expr) (Value, *scan.Error) {
	args := make([]int64, len(e.Args))
	var union int64
	for i, arg := range e.Args {
		var err *scan.Error
		if args[i], err = t.Int(arg); err != nil {
			return Value{}, err
		}
		union |= args[i]
	}
	switch {
	case e.Name == "max":
		return Value{Number: slices.Max(args)}, nil
	case e.Name == "or":
		return Value{Number: union}, nil
	case t.Functions != nil:
		if n, ok := t.Functions(e.Name, args); ok {
			return Value{Number: n}, nil
		}
	}
	return Value{}, e.Place.Errorf("there is no function %.60q that takes these %d arguments", e.Name, len(args))
}
