package main

import (
	"io"
	"testing"
)

func TestALargeTileWins(t *testing.T) {
	if tile, err := tune(t.Context(), io.Discard); err != nil || tile < 8 {
		t.Errorf("got %d, %v", tile, err)
	}
}
