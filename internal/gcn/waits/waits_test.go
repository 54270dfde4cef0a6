package waits

import (
	"testing"

	"github.com/wavec/wavec/internal/gcn/code/codetest"
)

func TestCases(t *testing.T) {
	var pass Pass
	codetest.Run(t, "testdata/cases.txt", pass.Run)
}
