package dual_test

import (
	"testing"

	"github.com/wavec/wavec/internal/gcn/code/codetest"
	"github.com/wavec/wavec/internal/gcn/dual"
)

func TestCases(t *testing.T) {
	var pass dual.Pass
	codetest.Run(t, "testdata/cases.txt", pass.Run)
}
