package emit_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/emit"
)

var update = flag.Bool("update", false, "rewrite the expected outputs")

// Beside each NAME.ll, NAME.CHIP.PASS holds the code that is expected after that pass.
func TestPasses(t *testing.T) {
	files, err := filepath.Glob("testdata/passes/*.*.*")
	if err != nil || len(files) == 0 {
		t.Fatalf("no expected outputs: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			parts := strings.Split(file, ".")
			input, err := os.ReadFile(parts[0] + ".ll")
			if err != nil {
				t.Fatal(err)
			}
			got, b := "", build{chip: parts[1]}
			b.Observe = func(s emit.Step) {
				if s.Pass == parts[2] {
					got += s.Text()
				}
			}
			if b.compile(t, string(input)); *update {
				err = os.WriteFile(file, []byte(got), 0o644)
			}
			want, readErr := os.ReadFile(file)
			if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); err != nil || readErr != nil || got == "" || diff != "" {
				t.Errorf("%v, %v (-want +got):\n%s", err, readErr, diff)
			}
		})
	}
}
