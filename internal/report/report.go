// Package report formats what the command line tells of processors, code objects and runs.
package report

import (
	"bytes"
	"debug/elf"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
)

// A table is text whose tab-separated columns are to be aligned.
type table struct{ text []byte }

func (t *table) printf(format string, args ...any) { t.text = fmt.Appendf(t.text, format, args...) }

func (t *table) aligned() []byte {
	var padded bytes.Buffer
	w := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	_, _ = w.Write(t.text) // a bytes.Buffer does not fail
	_ = w.Flush()
	var out []byte
	for line := range bytes.Lines(padded.Bytes()) {
		out = append(append(out, bytes.TrimRight(line, " \n")...), '\n')
	}
	return out
}

// printable quotes a name that could disturb a terminal or a table.
func printable(name string) string {
	if quoted := strconv.Quote(name); len(quoted) != len(name)+2 {
		return quoted
	}
	return name
}

// Targets lists the processors.
func Targets() []byte {
	var t table
	t.printf("PROCESSOR\tARCH\tGENERATION\tALIASES\n")
	for _, p := range amdgpu.Processors() {
		t.printf("%s\t%s\t%s\t%s\n", p.Name, p.Arch, p.Generation, strings.Join(p.Aliases, " "))
	}
	return t.aligned()
}

// Info describes a code object: its target, its kernels and its other symbols.
func Info(f *codeobj.File) []byte {
	var t table
	format := "relocatable"
	if f.Loadable {
		format = "loadable"
	}
	if f.Version != 0 {
		format += fmt.Sprintf(", code object v%d", f.Version)
	}
	t.printf("target\t%v\nformat\t%s\n", f.Target, format)
	described := map[string]bool{"": true}
	for _, k := range f.Kernels {
		t.kernel(f.Target, &k.Kernel)
		described[k.Name], described[k.Name+abi.DescriptorSuffix] = true, true
	}
	for _, p := range f.Programs {
		if len(p.Config) > 0 {
			t.printf("\nregisters to set for %s\n", printable(p.Name))
		}
		for _, s := range p.Config {
			t.printf("  %#05x\t%#08x\n", uint32(s.Register), s.Value)
		}
	}
	heading := "\nsymbols\n"
	for _, s := range f.Symbols {
		if described[s.Name] || s.Binding == elf.STB_LOCAL && s.Type != elf.STT_FUNC && s.Type != elf.STT_OBJECT {
			continue
		}
		binding := strings.ToLower(strings.TrimPrefix(s.Binding.String(), "STB_"))
		t.printf("%s  %s\t%v\t%s\t%d bytes\n", heading, printable(s.Name), s.Section, binding, s.Size)
		described[s.Name], heading = true, ""
	}
	return t.aligned()
}

func (t *table) kernel(target *amdgpu.Target, k *abi.Kernel) {
	stack := ""
	if k.DynamicStack {
		stack = ", and a dynamic stack"
	}
	group := fmt.Sprint("up to ", k.MaxGroupSize, " work-items")
	if size := k.RequiredGroupSize; size[0] != 0 {
		group = fmt.Sprintf("exactly %d,%d,%d", size[0], size[1], size[2])
	}
	t.printf("\nkernel %s\n  code\t%d bytes\n", printable(k.Name), k.CodeSize)
	if _, r600 := target.Subtarget().(*amdgpu.R600Subtarget); r600 {
		t.printf("  registers\t%d GPRs\n  LDS\t%d bytes\n  workgroup\t%s\n", k.VGPRs, k.LDS, group)
		return
	}
	t.printf("  registers\t%d SGPRs, %d VGPRs, %d AGPRs\n", k.SGPRs, k.VGPRs, k.AGPRs)
	t.printf("  spills\t%d SGPRs, %d VGPRs\n", k.SGPRSpills, k.VGPRSpills)
	t.printf("  LDS\t%d bytes\n  scratch\t%d bytes%s\n", k.LDS, k.Scratch, stack)
	t.printf("  occupancy\t%d waves of %d lanes, limited by %s\n  workgroup\t%s\n", k.Occupancy, k.WaveSize, limit(target, k), group)
	t.printf("  preloads\t%v\n  arguments\t%d bytes, aligned to %d\n", k.Preloads, k.KernargSize, k.KernargAlign)
	if k.ArgsUnknown {
		t.printf("    (the object does not list them)\n")
	} else if len(k.Args) > 0 {
		t.printf("\n    OFFSET\tSIZE\tKIND\tTYPE\tNAME\n")
	}
	for _, a := range k.Args {
		t.printf("    %d\t%d\t%v\t%s\t%s\n", a.Offset, a.Size, a.Kind, printable(a.TypeName), printable(a.Name))
	}
}
