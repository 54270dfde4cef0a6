package hazards

import (
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/code/codetest"
)

func TestCases(t *testing.T) {
	var pass Pass
	codetest.Run(t, "testdata/cases.txt", func(p *code.Program, c *chip.GCN) {
		pass.Prepare(p, c)
		pass.Run(p, c)
	})
}
