package isel_test

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/testhook"
	"github.com/wavec/wavec/lower"
)

var update = flag.Bool("update", false, "rewrite the expected assembly")

// Each testdata/NAME.CHIP.ll has its assembly beside it.
func TestAssembly(t *testing.T) {
	files, err := filepath.Glob("testdata/*.ll")
	if err != nil || len(files) == 0 {
		t.Fatal("no inputs: ", err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(file, ".ll")
		t.Run(filepath.Base(name), func(t *testing.T) {
			got := compile(t, file, filepath.Ext(name)[1:])
			if *update {
				check(t, os.WriteFile(name+".s", []byte(got), 0o666))
			}
			want, err := os.ReadFile(name + ".s")
			check(t, err)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func compile(t *testing.T, file, chip string) string {
	text, err := os.ReadFile(file)
	check(t, err)
	m, err := lower.Parse(file, text)
	check(t, err)
	target, err := amdgpu.NewTarget("r600--", chip, "")
	check(t, err)
	obj, err := emit.Emit(testhook.With(context.Background(), testhook.Switches{Verify: true}), target, m, emit.Options{})
	check(t, err)
	return obj.Assembly()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
