package scan

import (
	"strconv"
	"strings"
)

// An Expr is an integer expression. Parts that are known when it is read are already numbers.
type Expr struct {
	Kind   Kind
	Number int64
	Name   string // of the symbol, operator or function
	Spec   string // after a symbol, such as "rel32@lo"
	Args   []*Expr
	Place  Place
}

// Kind says what an expression is.
type Kind uint8

// The kinds of expression.
const (
	Number Kind = iota
	Symbol
	Operator
	Function
)

// Bounds on the recursion over one expression.
const (
	maxNesting   = 200
	maxOperators = 10000
)

// operators is ordered so that each comes before those that it starts with. The precedences are the GNU
// assembler's, not C's.
var operators = [...]struct {
	text       string
	precedence int
}{
	{"||", 1}, {"&&", 2}, {"<<", 6}, {">>", 6}, {"==", 3}, {"!=", 3}, {"<>", 3}, {"<=", 3}, {">=", 3}, {"<", 3}, {">", 3},
	{"+", 4}, {"-", 4}, {"|", 5}, {"^", 5}, {"&", 5}, {"*", 6}, {"/", 6}, {"%", 6},
}

// Expr reads an expression.
func (c *Cursor) Expr() *Expr { return c.binary(1) }

// Int reads an expression whose value must be known here.
func (c *Cursor) Int() int64 {
	start := c.Pos()
	e := c.Expr()
	if e.Kind != Number {
		c.Fail(start, "the value must be a number that is known at this point")
	}
	return e.Number
}

// IntIn is Int for a value from lo to hi. After a fault it returns lo.
func (c *Cursor) IntIn(lo, hi int64) int64 {
	start := c.Pos()
	n := c.Int()
	if n < lo || n > hi {
		c.Fail(start, "%d is out of range: it must be from %d to %d", n, lo, hi)
		return lo
	}
	return n
}

func (c *Cursor) binary(least int) *Expr {
	x := c.Primary()
	for count := 0; ; count++ {
		start, i := c.Pos(), 0
		if c.AtEnd() || c.Sees(",") {
			return x
		}
		for i < len(operators) && !c.Sees(operators[i].text) {
			i++
		}
		if i == len(operators) || operators[i].precedence < least {
			return x
		}
		if c.Accept(operators[i].text); count > maxOperators {
			c.Fail(start, "the expression is too long")
		}
		x = c.apply(start, operators[i].text, x, c.binary(operators[i].precedence+1))
	}
}

func (c *Cursor) apply(pos int, operator string, x, y *Expr) *Expr {
	if x.Kind != Number || y.Kind != Number {
		return &Expr{Kind: Operator, Name: operator, Args: []*Expr{x, y}, Place: c.Place(pos)}
	}
	n, ok := Compute(operator, x.Number, y.Number)
	if !ok {
		c.Fail(pos, "division by zero")
	}
	return &Expr{Number: n}
}

// Primary reads an expression that has no binary operator outside parentheses.
func (c *Cursor) Primary() *Expr {
	start := c.Pos()
	c.depth++
	defer func() { c.depth-- }()
	switch word := c.PeekWord(); {
	case c.depth > maxNesting:
		c.Fail(start, "the expression is nested too deeply")
	case c.Accept("("):
		e := c.Expr()
		c.Expect(")")
		return e
	case c.Accept("+"):
		return c.Primary()
	case c.Accept("-"):
		return c.apply(start, "-", &Expr{}, c.Primary())
	case c.Accept("~"):
		return c.apply(start, "^", &Expr{Number: -1}, c.Primary())
	case c.Accept("!"):
		return c.apply(start, "&", &Expr{Number: 1}, c.apply(start, "==", &Expr{}, c.Primary()))
	case len(c.Rest()) > 2 && c.Sees("'") && c.Rest()[2] == '\'':
		c.Skip(3)
		return &Expr{Number: int64(c.Text[start+1])}
	case word != "" && isDigit(word[0]) && !IsLocalReference(word):
		n, err := strconv.ParseUint(c.Word(), 0, 64)
		if err != nil {
			c.Fail(start, "%.40s is not an integer of at most 64 bits", word)
		}
		return &Expr{Number: int64(n)}
	case word != "":
		return c.named(start, c.Word())
	case c.Sees(`"`):
		return c.named(start, c.Name())
	default:
		c.Unexpected("an expression")
	}
	return &Expr{}
}

// IsLocalReference reports whether word refers to a numbered label, as 1b and 2f do.
func IsLocalReference(word string) bool {
	rest := strings.TrimLeft(word, "0123456789")
	return len(word) > 1 && (rest == "b" || rest == "f")
}

func (c *Cursor) named(start int, name string) *Expr {
	e := &Expr{Kind: Symbol, Name: name, Place: c.Place(start)}
	if c.Accept("(") {
		e.Kind = Function
		for more := true; more; more = c.Accept(",") {
			e.Args = append(e.Args, c.Expr())
		}
		c.Expect(")")
		return e
	}
	for c.Accept("@") {
		e.Spec = strings.TrimPrefix(e.Spec+"@"+c.Word(), "@")
	}
	if c.Symbol != nil {
		switch known := c.Symbol(name); {
		case known == nil:
		case known.Kind == Number && e.Spec == "":
			return known
		case known.Kind == Symbol:
			e.Name = known.Name
		}
	}
	return e
}

// Compute applies a binary operator, and reports false for a division by zero. A true comparison is -1.
func Compute(operator string, x, y int64) (int64, bool) {
	truth := func(b bool, value int64) (int64, bool) {
		if b {
			return value, true
		}
		return 0, true
	}
	switch operator {
	case "+":
		return x + y, true
	case "-":
		return x - y, true
	case "*":
		return x * y, true
	case "/", "%":
		if y == 0 {
			return 0, false
		} else if operator == "/" {
			return x / y, true
		}
		return x % y, true
	case "&":
		return x & y, true
	case "|":
		return x | y, true
	case "^":
		return x ^ y, true
	case "<<":
		return x << uint64(y), true
	case ">>":
		return int64(uint64(x) >> uint64(y)), true
	case "&&":
		return truth(x != 0 && y != 0, 1)
	case "||":
		return truth(x != 0 || y != 0, 1)
	case "!=", "<>":
		return truth(x != y, -1)
	}
	return truth(x < y && operator[0] == '<' || x > y && operator[0] == '>' || x == y && strings.HasSuffix(operator, "="), -1)
}
