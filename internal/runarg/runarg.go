// Package runarg parses the kernel arguments and launch sizes of the command "wavec run".
package runarg

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/x448/float16"
)

// MaxBufferSize is the most bytes that a buffer can have.
const MaxBufferSize = 1 << 30

// A Kind says how an argument is passed.
type Kind uint8

// The kinds of argument.
const (
	Value Kind = iota // Bytes, by value
	Null              // a null pointer
	Local             // a pointer to Size bytes of LDS
	In                // a pointer to the contents of File
	Out               // a pointer to Size zero bytes, which are then written to File
	InOut             // a pointer to the contents of File, which are then written back
)

// An Arg is a parsed argument.
type Arg struct {
	Kind  Kind
	Bytes []byte
	File  string
	Size  uint32

	Aggregate bool // Bytes is a vector or struct, so its size does not give its alignment
}

// Reads reports whether the argument's buffer comes from its file.
func (a Arg) Reads() bool { return a.Kind == In || a.Kind == InOut }

// Writes reports whether the argument's buffer goes to its file.
func (a Arg) Writes() bool { return a.Kind == Out || a.Kind == InOut }

// Parse reads an argument such as "u32=37" or "out=y.bin:4096".
func Parse(text string) (Arg, error) {
	a, err := parse(text)
	if err != nil {
		return Arg{}, fmt.Errorf("argument %.80q: %w", text, err)
	}
	return a, nil
}

func parse(text string) (a Arg, err error) {
	if text == "null" {
		return Arg{Kind: Null}, nil
	}
	kind, value, _ := strings.Cut(text, "=")
	switch kind {
	case "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64":
		a.Bytes, err = parseNumber(kind, value)
	case "bytes":
		a.Aggregate = true
		if a.Bytes, err = hex.DecodeString(value); err != nil {
			err = errors.New("each byte takes two hexadecimal digits")
		}
	case "local":
		a.Kind = Local
		a.Size, err = parseSize(value)
	case "in":
		a = Arg{Kind: In, File: value}
	case "inout":
		a = Arg{Kind: InOut, File: value}
	case "out":
		colon := strings.LastIndexByte(value, ':')
		if colon < 0 {
			return a, errors.New("it needs a size: out=FILE:BYTES")
		}
		a = Arg{Kind: Out, File: value[:colon]}
		a.Size, err = parseSize(value[colon+1:])
	default:
		err = errors.New("write i8..i64=N, u8..u64=N, f16..f64=X, bytes=HEX, null, local=BYTES, in=FILE, out=FILE:BYTES or inout=FILE")
	}
	if err == nil && a.File == "" && (a.Reads() || a.Writes()) {
		err = errors.New("it names no file")
	}
	return a, err
}

func parseSize(text string) (uint32, error) {
	n, err := strconv.ParseUint(text, base(text), 64)
	if err != nil || n > MaxBufferSize {
		return 0, fmt.Errorf("the size must be a number of bytes up to %d", MaxBufferSize)
	}
	return uint32(n), nil
}

// base returns the base for strconv: a prefix may choose one, but a leading zero alone does not mean octal.
func base(number string) int {
	if strings.ContainsAny(number, "xXbB") {
		return 0
	}
	return 10
}

func parseNumber(kind, text string) ([]byte, error) {
	width, _ := strconv.Atoi(kind[1:])
	var bits uint64
	var err error
	switch {
	case kind[0] == 'f':
		bits, err = parseFloat(text, width)
	case kind[0] == 'u' || base(text) == 0 && text[0] != '-': // in hexadecimal, i32=0xffffffff is a bit pattern
		bits, err = strconv.ParseUint(strings.TrimPrefix(text, "+"), base(text), width)
	default:
		var n int64
		n, err = strconv.ParseInt(text, base(text), width)
		bits = uint64(n)
	}
	if errors.Is(err, strconv.ErrRange) {
		return nil, fmt.Errorf("the number does not fit %s", kind)
	} else if err != nil {
		return nil, fmt.Errorf("%.40q is no %s", text, kind)
	}
	return binary.LittleEndian.AppendUint64(nil, bits)[:width/8], nil
}

func parseFloat(text string, width int) (uint64, error) {
	if width == 32 {
		x, err := strconv.ParseFloat(text, 32)
		return uint64(math.Float32bits(float32(x))), err
	}
	x, err := strconv.ParseFloat(text, 64)
	if math.IsNaN(x) {
		x = math.Float64frombits(0x7ff8 << 48) // Go's own NaN has a payload
	}
	if width == 64 {
		return math.Float64bits(x), err
	}
	// Going through float32 would round twice. Cutting the low bits off, and keeping only whether any was set, does not.
	const lowBits = 1<<(52-23) - 1
	bits := math.Float64bits(x)
	if bits&lowBits != 0 {
		bits = bits&^lowBits | (lowBits + 1)
	}
	half := float16.Fromfloat32(float32(math.Float64frombits(bits)))
	if half.IsInf(0) && !math.IsInf(x, 0) {
		err = strconv.ErrRange
	}
	return uint64(half.Bits()), err
}

// ParseDims reads "X", "X,Y" or "X,Y,Z". Each number is at least least, and the ones left out are zero.
func ParseDims(text string, least uint32) (dims [3]uint32, err error) {
	parts := strings.Split(text, ",")
	if len(parts) > len(dims) {
		return dims, errors.New("there are at most three dimensions")
	}
	for i, part := range parts {
		n, err := strconv.ParseUint(strings.TrimSpace(part), base(part), 32)
		if err != nil || uint32(n) < least {
			return dims, fmt.Errorf("write X, X,Y or X,Y,Z, with numbers from %d to %d", least, uint32(math.MaxUint32))
		}
		dims[i] = uint32(n)
	}
	return dims, nil
}
