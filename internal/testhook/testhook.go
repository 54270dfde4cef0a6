// Package testhook carries the switches with which tests force the compiler's
// rare paths. They travel in the context, so that the public options stay few.
package testhook

import (
	"context"
	"io"
)

// Switches change how a compile runs. The zero value changes nothing.
type Switches struct {
	Verify       bool      // run the verifiers between passes, and the allocation checker
	MinRegisters bool      // allocate within the least budget that the code can do with
	NoInline     bool      // inline only what must be inlined
	BranchRange  int       // treat branches of over this many bytes as out of reach
	Dump         io.Writer // receives the code after each pass
}

type key struct{}

// With returns a context that carries s.
func With(ctx context.Context, s Switches) context.Context { return context.WithValue(ctx, key{}, s) }

// From returns the switches that ctx carries.
func From(ctx context.Context) Switches {
	s, _ := ctx.Value(key{}).(Switches)
	return s
}
