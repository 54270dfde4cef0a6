package main

import (
	"context"
	"fmt"
)

func Example() {
	for _, processor := range []string{"gfx900", "gfx942", "gfx1100"} {
		if err := saxpy(context.Background(), processor, false); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// saxpy on gfx900: y = [1 3.5 6 8.5] ... 2498.5, all 1000 correct
	// saxpy on gfx942: y = [1 3.5 6 8.5] ... 2498.5, all 1000 correct
	// saxpy on gfx1100: y = [1 3.5 6 8.5] ... 2498.5, all 1000 correct
}
