// Package legal rewrites general ssa into the form that instruction selection takes.
package legal

import "github.com/wavec/wavec/internal/ssa"

// Pass keeps its storage between runs.
type Pass struct{}

// Run returns in as legal code. The result is valid until the next run.
func (p *Pass) Run(in *ssa.Body, cfg *Config) (ssa.Legal, error) {
	return ssa.Legal{}, &Error{Msg: "legalisation is not built yet"}
}
