package vir

import (
	"testing"

	"github.com/wavec/wavec/internal/r600/isa"
)

func TestSource(t *testing.T) {
	far := Operand{Where: Cached, Bank: 2, N: 4*70 + 3}
	locks := [2]isa.Lock{{Lines: 2}, LockOf(far)}
	if want := (isa.Lock{Buffer: 2, Line: 4, Lines: 2}); locks[1] != want {
		t.Errorf("constant 70 takes the lock %+v, want %+v", locks[1], want)
	}
	for o, want := range map[Operand]isa.Src{
		far:                                     {Sel: isa.KC1 + 6, Chan: isa.W},
		{Where: Cached, N: 9}:                   {Sel: isa.KC0 + 2, Chan: isa.Y},
		Bits(1<<32 - 1):                         {Sel: isa.MinusOne},
		{Where: Literal, N: 7, Neg: true}:       {Sel: isa.Literal, Neg: true},
		{Where: Indexed, N: 2}:                  {Chan: isa.Z, Rel: true},
		{Where: Previous, N: 1}:                 {Sel: isa.PV, Chan: isa.Y},
		{Where: Previous, N: uint32(TransSlot)}: {Sel: isa.PS},
	} {
		if got := new(Func).Source(o, &locks); got != want {
			t.Errorf("%+v is %+v, want %+v", o, got, want)
		}
	}
}
