package scan_test

import (
	"testing"

	"github.com/wavec/wavec/internal/gcn/scan"
)

// The values are those of llvm-mc 22, whose precedences are not C's.
func TestInt(t *testing.T) {
	for text, want := range map[string]int64{
		"1 + 2 << 3": 17, "6 - 2 & 3": 4, "-7 / 2": -3, "-1 >> 60": 15, "2 <= 2": -1, "1 && 2": 1, "!5": 0, "~0x0f & 0xff": 0xf0,
		"0xffffffffffffffff": -1, "'A' + 010": 73, "1 == 2 || 3 <> 4": 1,
	} {
		c := scan.Cursor{Text: text}
		if got := c.Int(); got != want || !c.AtEnd() || c.Failed() {
			t.Errorf("%s is %d (%v), want %d", text, got, c.Err(), want)
		}
	}
}

func TestFloat(t *testing.T) {
	for text, want := range map[string]float64{"1.5": 1.5, "- .5": -0.5, "1e-2": 0.01, "0x1p+4": 16, "0x1e+4": 0, "15": 0, ".L1": 0} {
		c := scan.Cursor{Text: text}
		if got, ok := c.Float(); got != want || ok != (want != 0) || ok != c.AtEnd() {
			t.Errorf("%s is %v, %v; want %v", text, got, ok, want)
		}
	}
}
