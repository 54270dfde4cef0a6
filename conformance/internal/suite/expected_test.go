package suite

import (
	"math"
	"testing"
)

func TestCheck(t *testing.T) {
	f32, f16, i8, u64 := Scalar{Float, 4}, Scalar{Float, 2}, Scalar{Signed, 1}, Scalar{Unsigned, 8}
	for _, test := range []struct {
		name      string
		expected  Expected
		want, got uint64
		ok        bool
	}{
		{"one ulp is not exact", Expected{Type: f32}, 0x3f800000, 0x3f800001, false},
		{"two ulp", Expected{Type: f32, ULP: 2}, 0x3f800000, 0x3f7ffffe, true},
		{"three ulp", Expected{Type: f32, ULP: 2}, 0x3f800000, 0x3f800003, false},
		{"ulp across zero", Expected{Type: f32, ULP: 2}, 0x80000001, 1, true},
		{"wrong sign", Expected{Type: f32, ULP: 16}, 0x3f800000, 0xbf800000, false},
		{"zeros", Expected{Type: f16}, 0, 0x8000, true},
		{"any NaN", Expected{Type: f16}, 0x7e00, 0xfe01, true},
		{"NaN for a number", Expected{Type: f32, ULP: math.MaxUint32}, 0, 0x7fc00000, false},
		{"infinity for the largest", Expected{Type: f32, ULP: 4}, 0x7f7fffff, 0x7f800000, false},
		{"absolute", Expected{Type: f32, Absolute: 0.5}, f32.FloatBits(1), f32.FloatBits(1.5), true},
		{"past absolute", Expected{Type: f32, Absolute: 0.5}, f32.FloatBits(1), f32.FloatBits(1.6), false},
		{"signed across zero", Expected{Type: i8, ULP: 1}, 0xff, 0, true},
		{"signed extremes", Expected{Type: i8, ULP: 1}, 0x7f, 0x80, false},
		{"high bits", Expected{Type: u64}, 1 << 63, 0, false},
	} {
		e := test.expected
		e.Data = e.Type.Append(nil, test.want)
		if err := e.Check(e.Type.Append(nil, test.got)); (err == nil) != test.ok {
			t.Errorf("%s: got %v", test.name, err)
		}
	}
}

func TestCheckSkipsOnlyPadding(t *testing.T) {
	e := Expected{Type: Scalar{Unsigned, 1}, Data: []byte{1, 2, 3, 0}, Padded: true}
	if err := e.Check([]byte{1, 2, 3, 9}); err != nil {
		t.Error(err)
	}
	if e.Check([]byte{1, 2, 9, 0}) == nil {
		t.Error("a wrong third lane passed")
	}
}

func TestGroupSizeDividesTheGrid(t *testing.T) {
	c := Case{Grid: [3]int{6, 1000, 7}}
	if got, want := c.GroupSize(), [3]int{6, 40, 1}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
