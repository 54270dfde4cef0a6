package directive

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/chip"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOperandsAndData(t *testing.T) {
	reloc := func(name string, typ codeobj.RelocType, addend int64) []byte {
		return AppendReloc(nil, []codeobj.Symbol{{Name: name}}, codeobj.Reloc{Type: typ, Addend: addend})
	}
	for want, got := range map[string][]byte{
		`table.1@rel32@lo+4`: reloc("table.1", codeobj.Rel32Lo, 4),
		`"v0"@gotpcrel32@hi`: reloc("v0", codeobj.GOTPCRel32Hi, 0),
		`"a \"b\"\n\\"-1`:    reloc("a \"b\"\n\\", codeobj.Abs64, -1),
		`"exec_lo"`:          AppendName(nil, "exec_lo"),
		`".5"`:               AppendName(nil, ".5"),
		"\t.zero 3\n":        AppendBytes(nil, make([]byte, 3)),
		"\t.zero 16\n\t.long 0x63626100\n\t.byte 0x64\n": AppendBytes(nil, append(make([]byte, 17), "abcd"...)),
	} {
		if string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// parseBlock reads pairs of a setting, without its prefix, and a number.
func parseBlock(c *chip.GCN, text string) (abi.Descriptor, error) {
	block := NewKernelBlock(c)
	for fields := strings.Fields(text); len(fields) > 1; fields = fields[2:] {
		if value, err := strconv.ParseInt(fields[1], 0, 64); err == nil {
			if err := block.Set(settingPrefix+strings.TrimPrefix(fields[0], settingPrefix), value); err != nil {
				return abi.Descriptor{}, err
			}
		}
	}
	return block.Descriptor()
}

func TestKernelBlockRoundTrip(t *testing.T) {
	for _, p := range chip.Processors() {
		if !p.IsGCN() {
			continue
		}
		c := chip.MustGCN(p.Name, "")
		st, extra := (*amdgpu.GCNSubtarget)(c), c.ExtraSGPRs(true, c.Has(chip.FlatAddressSpace))
		for sgprs := c.MaxSGPRs(1, extra) + extra; sgprs > 0; sgprs -= 7 {
			k := &abi.Kernel{Name: "k", SGPRs: sgprs, VGPRs: 2 * sgprs, Scratch: sgprs &^ 3, CodeSize: 100 * sgprs,
				Preloads: abi.Preloads(sgprs*514).With(abi.KernargPtr) &^ abi.Preloads(0).With(abi.FlatScratchInit)}
			check(t, k.Fit(st, abi.V6))
			want, err := k.Descriptor(st)
			check(t, err)
			for _, counts := range []*abi.Kernel{k, {Name: "k"}} { // with the exact counts, and with the descriptor's
				text := AppendKernel(nil, c, counts, &want)
				if got, err := parseBlock(c, string(text)); err != nil || got != want {
					t.Fatalf("%s: got\n%x, %v; want\n%x from\n%s", p.Name, got, err, want, text)
				}
			}
		}
	}
}

func TestBadKernelBlocks(t *testing.T) {
	const counts = " next_free_vgpr 8 next_free_sgpr 8 "
	for _, c := range [][3]string{
		{"gfx900", "next_free_vgpr 1", "next_free_sgpr is missing"},
		{"gfx90a", counts, "accum_offset is missing"},
		{"gfx90a", counts + "accum_offset 12", "lies within"},
		{"gfx900", counts + "next_free_vgpr 1", "given twice"},
		{"gfx900", "colour 1", "no setting"},
		{"gfx900", "wavefront_size32 1", "gfx900 does not have"},
		{"gfx900", "ieee_mode 2", "from 0 to 1"},
		{"gfx900", "next_free_vgpr 257", "from 0 to 256"},
		{"gfx900", "reserve_xnack_mask 0", "from 1 to 1"},
		{"bonaire", "next_free_vgpr 1 next_free_sgpr 101", "105 SGPRs"},
		{"gfx900", counts + "user_sgpr_count 1 user_sgpr_queue_ptr 1", "less than the 2"},
		{"gfx1030", counts + "shared_vgpr_count 1", "64 lanes"},
		{"gfx942", counts + "accum_offset 4 kernarg_size 4 user_sgpr_kernarg_preload_length 2", "reach past"},
	} {
		if _, err := parseBlock(chip.MustGCN(c[0], ""), c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s, %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestStringsSurviveYAML(t *testing.T) {
	for _, s := range []string{"", "plain", "true", "y", "12", "0x1", "-1", "~", "null", "a: b", "# c", "; d", "'", `"`, `\`,
		"two\nlines", " padded ", "größe", "\x01\u2028", "&a", "---", ".end_amdgpu_metadata", strings.Repeat("word ", 100)} {
		note := msgp.AppendString(msgp.AppendString(msgp.AppendMapHeader(nil, 1), "key"), s)
		text, err := AppendMetadata(nil, note)
		check(t, err)
		lines := bytes.Split(text, []byte("\n"))
		if got, err := ParseMetadata(lines[2]); err != nil || len(lines) != 6 || !bytes.Equal(got, note) {
			t.Errorf("%q: got %q, %v from\n%s", s, got, err, text)
		}
	}
}

func TestBadMetadata(t *testing.T) {
	for text, want := range map[string]string{
		"": "must be a YAML mapping", "- 1": "must be a YAML mapping", "a: [": "line 1", "a: 1\na: 2": "given twice",
		"a: &x [1]\nb: *x": "aliases", "a: " + strings.Repeat("[", 50) + strings.Repeat("]", 50): "too deeply",
	} {
		if _, err := ParseMetadata([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	for _, note := range []string{"", "\xdf\xff\xff\xff\xff", "\x81\xa1a\xc4\x00", strings.Repeat("\x91", 100)} {
		if _, err := AppendMetadata(nil, []byte(note)); err == nil {
			t.Errorf("%q was printed", note)
		}
	}
}
