package piglit

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavec/wavec/conformance/internal/suite"
)

var (
	typeSyntax = regexp.MustCompile(`^([a-z]+)(\d*)(?:\[(\d+)\])?$`)
	scalars    = map[string]suite.Scalar{
		"char": {Class: suite.Signed, Size: 1}, "uchar": {Class: suite.Unsigned, Size: 1},
		"short": {Class: suite.Signed, Size: 2}, "ushort": {Class: suite.Unsigned, Size: 2},
		"int": {Class: suite.Signed, Size: 4}, "uint": {Class: suite.Unsigned, Size: 4},
		"long": {Class: suite.Signed, Size: 8}, "ulong": {Class: suite.Unsigned, Size: 8},
		"half": {Class: suite.Float, Size: 2}, "float": {Class: suite.Float, Size: 4}, "double": {Class: suite.Float, Size: 8},
	}
)

// An array is a type such as float3[7]. A value is an array of one.
type array struct {
	scalar        suite.Scalar
	lanes, length int
}

// addArg reads "INDEX [buffer] TYPE (NULL | [repeat] VALUE...) [tolerance X [ulp]]".
// One index may be given as an input and as an output.
func addArg(c *suite.Case, words []string, output bool) error {
	if len(words) < 3 {
		return errors.New("an argument needs an index, a type and a value")
	}
	index, err := strconv.ParseUint(words[0], 10, 8)
	if err != nil {
		return err
	}
	for len(c.Args) <= int(index) {
		c.Args = append(c.Args, suite.Arg{})
	}
	arg := &c.Args[index]
	if words = words[1:]; words[0] == "buffer" {
		arg.Kind, words = suite.Buffer, words[1:]
	}
	typ, err := parseArray(words[0])
	if err != nil {
		return err
	}
	arg.Size = typ.size()
	values, tolerance := words[1:], []string(nil)
	if at := slices.Index(values, "tolerance"); at >= 0 {
		values, tolerance = values[:at], values[at+1:]
	}
	if slices.Equal(values, []string{"NULL"}) {
		arg.Kind = suite.Local
		return nil
	}
	data, err := typ.encode(values)
	if err != nil || !output {
		arg.Data = data
		return err
	}
	arg.Want = &suite.Expected{Type: typ.scalar, Data: data, Padded: typ.lanes == 3}
	return setTolerance(arg.Want, tolerance)
}

func setTolerance(want *suite.Expected, words []string) (err error) {
	switch {
	case len(words) == 0:
	case want.Type.Class == suite.Float && !slices.Contains(words, "ulp"):
		want.Absolute, err = strconv.ParseFloat(words[0], 64)
	default:
		want.ULP, err = strconv.ParseUint(words[0], 0, 64)
	}
	return err
}

func parseArray(text string) (array, error) {
	match := typeSyntax.FindStringSubmatch(text)
	if match == nil || scalars[match[1]].Size == 0 {
		return array{}, fmt.Errorf("unknown type %q", text)
	}
	lanes, _ := strconv.Atoi(match[2]) // zero if absent
	length, _ := strconv.Atoi(match[3])
	return array{scalars[match[1]], max(lanes, 1), max(length, 1)}, nil
}

func (a array) size() int {
	if a.lanes == 3 {
		return 4 * a.scalar.Size * a.length
	}
	return a.lanes * a.scalar.Size * a.length
}

func (a array) encode(values []string) ([]byte, error) {
	count := a.lanes * a.length
	if len(values) > 1 && values[0] == "repeat" {
		values = values[1:]
	} else if len(values) != count {
		return nil, fmt.Errorf("%d values for %d elements", len(values), count)
	}
	data := make([]byte, 0, a.size()+8)
	for i := range count {
		bits, err := parseNumber(a.scalar, values[i%len(values)])
		if err != nil {
			return nil, err
		}
		if data = a.scalar.Append(data, bits); a.lanes == 3 && i%3 == 2 {
			data = a.scalar.Append(data, 0)
		}
	}
	return data, nil
}

// parseNumber reads a number as C's strtod and strtoull do.
func parseNumber(typ suite.Scalar, text string) (uint64, error) {
	text, negative := strings.CutPrefix(strings.TrimPrefix(strings.ToLower(text), "+"), "-")
	if typ.Class != suite.Float {
		n, err := strconv.ParseUint(text, 0, 64)
		if negative {
			n = -n
		}
		return n, err
	}
	if strings.HasPrefix(text, "0x") && !strings.Contains(text, "p") {
		text += "p0"
	}
	x, err := strconv.ParseFloat(text, 64)
	if math.IsNaN(x) {
		x = math.Float64frombits(0x7ff8 << 48) // Go's NaN has a payload, C's has none
	}
	if negative {
		x = math.Copysign(x, -1)
	}
	return typ.FloatBits(x), err
}
