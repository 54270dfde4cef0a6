package emit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower"
)

// Key returns a name for the object that Emit would give, for a host's cache.
// It covers the module, the target, the options and the version of wavec, and is
// the same in every process. A build of wavec from a directory has no version,
// so clear the cache after changing such a copy.
func Key(target *amdgpu.Target, m *lower.Module, opts Options) ([sha256.Size]byte, error) {
	switch {
	case target == nil || m == nil:
		return [sha256.Size]byte{}, errors.New("emit: the target or the module is nil")
	case opts.Lowering != nil && opts.LoweringKey == "":
		return [sha256.Size]byte{}, errors.New("emit: a key cannot cover Options.Lowering; describe it in Options.LoweringKey")
	}
	text := fmt.Appendf(nil, "%q %q %x", compilerVersion(), target, (*ssa.Module)(m).Digest())
	if st, ok := target.Subtarget().(*amdgpu.GCNSubtarget); ok {
		text = (*chip.GCN)(st).AppendState(text)
	}
	// fmt prints a map in the order of its keys.
	text = fmt.Appendf(text, " %d %d %t %q %#v %q", opts.Format, opts.Version, opts.NoOptimize,
		slices.Sorted(slices.Values(opts.Kernels)), opts.Constants, opts.LoweringKey)
	return sha256.Sum256(text), nil
}

// compilerVersion returns what the program's build records of this module.
func compilerVersion() string {
	const path = "github.com/wavec/wavec"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == path && m.Replace != nil {
				m = m.Replace
			} else if m.Path != path {
				continue
			}
			return m.Version + " " + m.Sum
		}
	}
	return ""
}
