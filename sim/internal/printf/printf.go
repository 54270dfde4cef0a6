// Package printf turns the records that OpenCL's printf leaves in its buffer into text.
//
// The buffer starts with two dwords: the bytes used, and its size. Each record is the ID of
// a format, followed by the arguments in the sizes that the object's metadata gives.
package printf

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/wavec/wavec/sim/internal/fp"
)

const headerSize = 8

// NewBuffer returns an empty buffer.
func NewBuffer(size uint32) []byte {
	buffer := make([]byte, size)
	binary.LittleEndian.PutUint32(buffer[4:], size)
	return buffer
}

type format struct {
	sizes []int
	text  string
}

// parseFormat reads "ID:COUNT:SIZE:...:TEXT".
func parseFormat(entry string) (id int, f format, err error) {
	number := func() (n int) {
		field, rest, _ := strings.Cut(entry, ":")
		n, fieldErr := strconv.Atoi(field)
		if entry = rest; fieldErr != nil || n < 0 {
			err = fmt.Errorf("a printf format in the metadata has %q for a number", field)
		}
		return n
	}
	id = number()
	for count := number(); count > 0 && err == nil; count-- {
		f.sizes = append(f.sizes, number())
	}
	f.text = strings.NewReplacer(`\72`, ":", `\a`, "\a", `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\v`, "\v").Replace(entry)
	return id, f, err
}

// Text returns what the records say. entries are the formats in the metadata.
func Text(buffer []byte, entries []string) (string, error) {
	formats := map[int]format{}
	for _, entry := range entries {
		id, f, err := parseFormat(entry)
		if err != nil {
			return "", err
		}
		formats[id] = f
	}
	var text strings.Builder
	records := buffer[headerSize:]
	records = records[:min(int(binary.LittleEndian.Uint32(buffer)), len(records))]
	for len(records) >= 4 {
		id := int(binary.LittleEndian.Uint32(records))
		f, known := formats[id]
		args, rest := make([][]byte, len(f.sizes)), records[4:]
		for i, size := range f.sizes {
			if known = known && size <= len(rest); known {
				args[i], rest = rest[:size], rest[size:]
			}
		}
		if !known {
			return text.String(), fmt.Errorf("the printf buffer has a record that matches no format: its ID is %d", id)
		}
		text.WriteString(f.apply(args))
		records = rest
	}
	return text.String(), nil
}

// conversion matches the flags and width, the precision, the vector's length, the length modifier and the letter.
var conversion = regexp.MustCompile(`%([-+ #0]*\d{0,4})(\.\d{0,4})?(?:v(\d{1,2}))?(hh|hl|h|ll|l)?([diouxXfFeEgGaAcsp%])`)

func (f format) apply(args [][]byte) string {
	return conversion.ReplaceAllStringFunc(f.text, func(spec string) string {
		if spec == "%%" {
			return "%"
		}
		if len(args) == 0 {
			return spec
		}
		m, arg := conversion.FindStringSubmatch(spec), args[0]
		args = args[1:]
		count, _ := strconv.Atoi(m[3])
		count = max(count, 1)
		size, elements := len(arg)/(count+count%2*min(count/3, 1)), make([]string, count) // three take the room of four
		for i := range elements {
			elements[i] = element(m[1], m[2], m[4], m[5][0], arg[i*size:][:size])
		}
		return strings.Join(elements, ",")
	})
}

// element formats one value as C does, where Go's verbs differ.
func element(flags, precision, length string, letter byte, data []byte) string {
	var padded [8]byte
	copy(padded[:], data)
	bits := binary.LittleEndian.Uint64(padded[:])
	unused := 64 - 8*min(len(data), 8)
	if width, short := map[string]int{"hh": 8, "h": 16}[length]; short {
		unused = 64 - width
	}
	switch letter {
	case 's':
		text, _, _ := strings.Cut(string(data), "\x00")
		return fmt.Sprintf("%"+flags+precision+"s", text)
	case 'c':
		return fmt.Sprintf("%"+flags+"s", padded[:1])
	case 'p':
		return fmt.Sprintf("%#"+flags+"x", bits)
	case 'd', 'i':
		return fmt.Sprintf("%"+flags+precision+"d", int64(bits<<unused)>>unused)
	case 'u', 'o', 'x', 'X':
		return fmt.Sprintf("%"+strings.TrimLeft(flags, "+ ")+precision+strings.Replace(string(letter), "u", "d", 1), bits<<unused>>unused)
	}
	f, known := map[int]fp.Format{2: fp.Half, 4: fp.Single}[len(data)]
	if !known {
		f = fp.Double
	}
	return float(flags, precision, letter, f.Decode(bits))
}

var paddedExponent = regexp.MustCompile(`([pP][-+])0(\d)$`)

func float(flags, precision string, letter byte, x float64) string {
	switch {
	case math.IsInf(x, 0) || x != x:
		text := strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))
		if letter < 'a' {
			text = strings.ToUpper(text)
		}
		return fmt.Sprintf("%"+strings.TrimLeft(flags, "0")+"s", text)
	case letter == 'a' || letter == 'A':
		return paddedExponent.ReplaceAllString(fmt.Sprintf("%"+flags+precision+string(letter+'x'-'a'), x), "$1$2")
	case precision == "":
		precision = ".6"
	}
	return fmt.Sprintf("%"+flags+precision+string(letter), x)
}
