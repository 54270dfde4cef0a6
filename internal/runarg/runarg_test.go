package runarg

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"u8=255": "ff", "i8=-128": "80", "i16=-2": "feff", "u32=37": "25000000", "u32=010": "0a000000", "u16=+0x1ff": "ff01",
		"i32=0xffffffff": "ffffffff", "i32=-0x10": "f0ffffff", "u8=0b101": "05", "u64=18446744073709551615": "ffffffffffffffff",
		"i64=-9223372036854775808": "0000000000000080", "bytes=00aBff": "00abff", "bytes=": "",
		"f32=1.5": "0000c03f", "f32=-0": "00000080", "f32=0x1p-149": "01000000", "f32=nan": "0000c07f", "f32=-inf": "000080ff",
		"f64=0.1": "9a9999999999b93f", "f64=nan": "000000000000f87f",
		"f16=1": "003c", "f16=65504": "ff7b", "f16=0x1p-24": "0100", "f16=inf": "007c", "f16=nan": "007e",
		"f16=0x1.002p0": "003c", "f16=0x1.00200000001p0": "013c", // a tie, and just above one
	} {
		a, err := Parse(text)
		if got := hex.EncodeToString(a.Bytes); err != nil || a.Kind != Value || got != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestPointers(t *testing.T) {
	for text, want := range map[string]Arg{
		"null":              {Kind: Null},
		"local=0x100":       {Kind: Local, Size: 256},
		"in=a=b:3":          {Kind: In, File: "a=b:3"},
		"inout=größe.bin":   {Kind: InOut, File: "größe.bin"},
		`out=C:\y.bin:4096`: {Kind: Out, File: `C:\y.bin`, Size: 4096},
	} {
		if got, err := Parse(text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestBadArguments(t *testing.T) {
	for text, want := range map[string]string{
		"": "write i8", "37": "write i8", "u24=1": "write i8", "null=0": "write i8", "u32": "is no u32", "u32=-1": "is no u32",
		"i32=1.5": "is no i32", "f32=x": "is no f32", "u8=256": "does not fit", "i8=128": "does not fit",
		"f32=1e39": "does not fit", "f16=65520": "does not fit", "bytes=abc": "two hexadecimal", "in=": "no file",
		"out=y": "needs a size", "out=:4": "no file", "out=y:-1": "the size", "out=y:99999999999": "the size", "local=": "the size",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestDims(t *testing.T) {
	if got, err := ParseDims("64, 2", 1); err != nil || got != [3]uint32{64, 2} {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"", "0", "1,,1", "1,1,1,1", "-1", "4294967296", "8x8"} {
		if _, err := ParseDims(text, 1); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
