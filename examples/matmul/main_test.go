package main

import (
	"io"
	"testing"
)

func TestLargestTileWins(t *testing.T) {
	if tile, err := tune(t.Context(), io.Discard); err != nil || tile != 16 {
		t.Errorf("got %d, %v", tile, err)
	}
}
