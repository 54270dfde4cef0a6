package text

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

func (p *parser) typedValue() ssa.Value { return p.value(p.valueType()) }

// nextValue reads a comma and a typed value.
func (p *parser) nextValue() ssa.Value {
	p.expect(',')
	return p.typedValue()
}

// push adds to the stack of operands. Reading v may itself have used the stack.
func (p *parser) push(v ssa.Value) { p.values = append(p.values, v) }

// pop returns the operands above base. They last until the next value is read.
func (p *parser) pop(base int) []ssa.Value {
	values := p.values[base:]
	p.values = p.values[:base]
	return values
}

func (p *parser) value(t ssa.Type) (v ssa.Value) {
	start := p.tok.start
	switch p.tok.kind {
	case local:
		v = p.use(t)
		p.next()
	case global:
		v = p.Address(p.Lookup(p.tok.text))
		p.next()
	case integer:
		v = p.integer(t)
		p.next()
	case float:
		v = p.float(t)
		p.next()
	case word:
		v = p.keywordValue(t)
	case '[', '{', '<':
		v = p.members(t)
	default:
		p.expected("a value")
	}
	if p.Type(v) != t {
		p.Pos = ssa.Pos(start + 1)
		p.Expect(v, t)
	}
	return v
}

// maxDigits is more than the widest integer has.
const maxDigits = ssa.MaxIntBits/3 + 2

func (p *parser) integer(t ssa.Type) ssa.Value {
	digits, negative := strings.CutPrefix(p.tok.text, "-")
	n, ok := decimal(digits)
	if !ok || n > math.MaxInt64 {
		return p.BigInteger(t, p.big(p.tok.text, 10))
	}
	if negative {
		n = -n
	}
	return p.Integer(t, int64(n))
}

func (p *parser) big(digits string, base int) *big.Int {
	if len(digits) > maxDigits {
		p.fail("this number is too long")
	}
	x, ok := new(big.Int).SetString(digits, base)
	if !ok {
		p.expected("a number")
	}
	return x
}

// double returns the bits of a number in decimal, or in 16 hexadecimal digits.
func (p *parser) double() uint64 {
	if digits, ok := strings.CutPrefix(p.tok.text, "0x"); ok {
		return p.hex(digits, 64)
	}
	x, err := strconv.ParseFloat(p.tok.text, 64)
	if err != nil && !math.IsInf(x, 0) || !strings.Contains(p.tok.text, ".") {
		p.expected("a number")
	}
	return math.Float64bits(x)
}

func (p *parser) hex(digits string, width int) uint64 {
	bits, err := strconv.ParseUint(digits, 16, width)
	if err != nil {
		p.expected("a number")
	}
	return bits
}

func (p *parser) float(t ssa.Type) ssa.Value {
	if digits, ok := strings.CutPrefix(p.tok.text, "0xH"); ok {
		return p.FloatBits(ssa.F16, p.hex(digits, 16))
	}
	if digits, ok := strings.CutPrefix(p.tok.text, "0xR"); ok {
		return p.FloatBits(ssa.BF16, p.hex(digits, 16))
	}
	v, exact := p.Float(t, p.double())
	if !exact {
		p.fail(p.spelling() + " is not exactly a value of type " + t.String())
	}
	return v
}

func (p *parser) keywordValue(t ssa.Type) (v ssa.Value) {
	switch keyword := p.tok.text; keyword {
	case "true":
		v = p.Integer(ssa.I1, 1)
	case "false":
		v = p.Integer(ssa.I1, 0)
	case "null":
		v = p.Null(t)
	case "undef", "poison":
		v = p.Undef(t)
	case "zeroinitializer":
		v = p.Zero(t)
	case "c":
		p.next()
		return p.String(p.str())
	case "splat":
		p.enter()
		p.next()
		p.expect('(')
		v = p.Splat(t, p.constant())
		p.expect(')')
		p.depth--
		return v
	default:
		if !strings.HasPrefix(keyword, "u0x") && !strings.HasPrefix(keyword, "s0x") {
			return p.expression()
		}
		x := p.big(keyword[3:], 16)
		if keyword[0] == 's' && x.Sign() != 0 { // its highest set bit is the sign
			x.Sub(x, new(big.Int).Lsh(big.NewInt(1), uint(x.BitLen())))
		}
		v = p.BigInteger(t, x)
	}
	p.next()
	return v
}

// constant reads a typed member of a constant.
func (p *parser) constant() ssa.Value {
	t := p.valueType()
	if p.tok.kind == local {
		p.expected("a constant")
	}
	return p.value(t)
}

// members reads a constant vector, array or struct.
func (p *parser) members(t ssa.Type) ssa.Value {
	p.enter()
	open := p.tok.kind
	p.next()
	closer := open + 2 // as in ASCII for all three
	packed := open == '<' && p.accept('{')
	if packed {
		closer = '}'
	}
	if isVector := closer == '>'; isVector != t.IsVector() ||
		!isVector && (p.Aggregate(t).Array != (open == '[') || p.Aggregate(t).Packed != packed) {
		p.fail("the brackets of this constant do not suit " + p.TypeName(t))
	}
	base := len(p.values)
	for p.more(len(p.values)-base, closer) {
		p.push(p.constant())
	}
	if packed {
		p.expect('>')
	}
	p.depth--
	return p.Members(t, p.pop(base))
}

// expression reads a constant expression.
func (p *parser) expression() (v ssa.Value) {
	op, form := opcode(p.tok.text)
	if form == other || p.tok.kind != word {
		p.expected("a value")
	}
	p.enter()
	p.next()
	flags := p.flags()
	if p.acceptWord("inrange") {
		p.skipArguments()
	}
	var pred ssa.Pred
	if form == comparison {
		pred = p.predicate(op)
	}
	p.expect('(')
	switch form {
	case binary:
		x := p.constant()
		p.expect(',')
		v = p.Emit(op, p.Type(x), flags, 0, x, p.constant())
	case comparison:
		x := p.constant()
		p.expect(',')
		v = p.Compare(op, flags, pred, x, p.constant())
	default:
		v = p.operation(op, form, flags)
	}
	p.expect(')')
	p.depth--
	return v
}
