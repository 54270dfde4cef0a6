package emit_test

import (
	"cmp"
	"context"
	"testing"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/testhook"
	"github.com/wavec/wavec/lower"
	"github.com/wavec/wavec/sim"
)

// chips has a processor of each kind that code generation tells apart.
var chips = []string{"tahiti", "bonaire", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"}

// failer is the part of testing.T that rapid.T has too.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// build says how to compile. The verifiers are always on.
type build struct {
	chip, features string
	triple         string // amdhsa's if empty
	emit.Options
	testhook.Switches
}

func (b build) try(text string) (*emit.Object, error) {
	target, err := amdgpu.NewTarget(cmp.Or(b.triple, "amdgcn-amd-amdhsa"), b.chip, b.features)
	if err != nil {
		return nil, err
	}
	m, err := lower.Parse("test.ll", []byte(text))
	if err != nil {
		return nil, err
	}
	b.Verify = true
	return emit.Emit(testhook.With(context.Background(), b.Switches), target, m, b.Options)
}

func (b build) compile(t failer, text string) *emit.Object {
	t.Helper()
	obj, err := b.try(text)
	if err != nil {
		t.Fatalf("%s: %v\n%s", b.chip, err, text)
	}
	return obj
}

// launch runs the kernel named k on one row of work-items.
func launch(t failer, obj *emit.Object, items, group uint32, args ...sim.Arg) {
	t.Helper()
	device, err := sim.Load(obj.Bytes())
	if err == nil {
		_, err = device.Launch(context.Background(), "k", sim.Dispatch{Grid: sim.Dim{items}, Group: sim.Dim{group}}, args...)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, obj.Assembly())
	}
}

func eachChip(t *testing.T, test func(t *testing.T, b build)) {
	for _, chip := range chips {
		t.Run(chip, func(t *testing.T) { test(t, build{chip: chip}) })
	}
}
