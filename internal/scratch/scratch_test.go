package scratch

import (
	"slices"
	"testing"
)

func TestRoomKeepsElementsAndStorage(t *testing.T) {
	s := Room([]int{1, 2, 3}, 10)
	if !slices.Equal(s, []int{1, 2, 3}) || cap(s) < 13 {
		t.Fatalf("got %v with capacity %d", s, cap(s))
	}
	if again := Room(s, 10); &again[0] != &s[0] {
		t.Error("a slice with room was copied")
	}
}

func TestPushCopiesLittle(t *testing.T) {
	var s []int
	copied := 0
	for i := range 100_000 {
		if len(s) == cap(s) {
			copied += len(s)
		}
		s = Push(s, i)
	}
	if copied > 2*len(s) || s[len(s)-1] != len(s)-1 {
		t.Errorf("%d elements were copied for %d, of which the last is %d", copied, len(s), s[len(s)-1])
	}
}
