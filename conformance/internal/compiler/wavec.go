package compiler

import (
	"context"
	"fmt"
	"strings"

	"github.com/llir/llvm/asm"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/internal/testhook"
	"github.com/wavec/wavec/lower"
)

// Target returns wavec's target for a chip.
func Target(chip llvm.Chip) (*amdgpu.Target, error) {
	return amdgpu.NewTarget(chip.Triple(), chip.Processor, chip.Features())
}

// Settings are one way to run wavec. The verifiers are always on.
type Settings struct {
	Options  emit.Options
	Switches testhook.Switches
	ViaLLIR  bool // llir parses the text, and wavec imports its module
}

// Compile is Emit, for the object's bytes.
func (s Settings) Compile(ctx context.Context, chip llvm.Chip, ir []byte) ([]byte, error) {
	object, err := s.Emit(ctx, chip, ir)
	if err != nil {
		return nil, err
	}
	return object.Bytes(), nil
}

// Emit compiles a module's text.
func (s Settings) Emit(ctx context.Context, chip llvm.Chip, ir []byte) (*emit.Object, error) {
	target, err := Target(chip)
	if err != nil {
		return nil, err
	}
	m, err := s.read(ir)
	if err != nil {
		return nil, err
	}
	s.Switches.Verify = true
	if chip.OtherTriple != "" { // as llvm.CodeObject does
		s.Options.Format = emit.Relocatable
	}
	return emit.Emit(testhook.With(ctx, s.Switches), target, m, s.Options)
}

func (s Settings) read(ir []byte) (*lower.Module, error) {
	if !s.ViaLLIR {
		return lower.Parse("", ir)
	}
	m, err := asm.ParseBytes("", ir)
	if err != nil {
		return nil, fmt.Errorf("llir: %w", err)
	}
	return lower.Import(m)
}

// BuildCommand builds the wavec command from the repository that the working directory is in.
func BuildCommand(path string) error {
	const module = "github.com/wavec/wavec"
	root, err := llvm.Run(nil, "go", "list", "-m", "-f", "{{.Dir}}", module)
	if err == nil {
		_, err = llvm.Run(nil, "go", "build", "-C", strings.TrimSpace(string(root)), "-o", path, "./cmd/wavec")
	}
	return err
}
