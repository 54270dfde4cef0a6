package chip

import "testing"

func TestTableHasNoDuplicates(t *testing.T) {
	for i := range processors {
		p := &processors[i]
		if LookupMach(p.Mach) != p {
			t.Errorf("%s shares machine number %#x", p.Name, p.Mach)
		}
		for _, name := range append([]string{p.Name}, p.Aliases...) {
			if Lookup(name) != p {
				t.Errorf("%s is in the table twice", name)
			}
		}
	}
	for f := range NumFeatures {
		if named, ok := FeatureNamed(f.String()); ok != (f.String() != "") || ok && named != f {
			t.Errorf("feature %d does not own the name %q", f, f)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		what      string
		got, want int
	}{
		{"gfx803: SGPRs of one wave", MustGCN("gfx803", "").MaxSGPRs(1, 6), 102},
		{"tonga: SGPRs of one wave", MustGCN("tonga", "").MaxSGPRs(1, 6), 90},
		{"bonaire: SGPRs of one wave", MustGCN("bonaire", "").MaxSGPRs(1, 4), 100},
		{"gfx900: SGPRs of eight waves", MustGCN("gfx900", "").MaxSGPRs(8, 4), 76},
		{"gfx1030: SGPRs of sixteen waves", MustGCN("gfx1030", "").MaxSGPRs(16, 2), 106},
		{"tahiti: extra SGPRs", MustGCN("tahiti", "").ExtraSGPRs(true, true), 2},
		{"gfx900: extra SGPRs", MustGCN("gfx900", "").ExtraSGPRs(false, false), 4},
		{"gfx900 without XNACK: extra SGPRs", MustGCN("gfx900", "-xnack").ExtraSGPRs(true, false), 2},
		{"gfx942: extra SGPRs", MustGCN("gfx942", "-xnack").ExtraSGPRs(false, false), 6},
		{"gfx803: VGPRs of 1024 items", MustGCN("gfx803", "").MaxVGPRs(MustGCN("gfx803", "").MinWaves(1024)), 64},
		{"gfx1100: VGPRs of sixteen waves", MustGCN("gfx1100", "").MaxVGPRs(16), 96},
		{"gfx1102: VGPRs of sixteen waves", MustGCN("gfx1102", "").MaxVGPRs(16), 64},
		{"gfx1030 in CU mode: waves of 1024 items", MustGCN("gfx1030", "+cumode").MinWaves(1024), 16},
		{"gfx90a: 5 VGPRs and 3 AGPRs", MustGCN("gfx90a", "").TotalVGPRs(5, 3), 11},
		{"gfx908: 5 VGPRs and 3 AGPRs", MustGCN("gfx908", "").TotalVGPRs(5, 3), 5},
		{"gfx900: waves with 32 KiB of LDS", MustGCN("gfx900", "").WavesForGroup(32<<10, 256), 2},
		{"gfx900: waves in groups of 128", MustGCN("gfx900", "").WavesForGroup(0, 128), 8},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %d, want %d", c.what, c.got, c.want)
		}
	}
}

// A budget for so many waves must give at least that occupancy, and one more VGPR must not.
func TestBudgetsAgreeWithOccupancy(t *testing.T) {
	for _, p := range Processors() {
		if !p.IsGCN() {
			continue
		}
		for _, lanes := range []int{32, 64} {
			c := MustGCN(p.Name, "").WithWaveSize(lanes)
			extra := c.ExtraSGPRs(true, true)
			for waves := 2; waves <= c.MaxWaves(); waves++ {
				if got := c.WavesForSGPRs(c.MaxSGPRs(waves, extra) + extra); got < waves && !c.Has(SGPRInitBug) {
					t.Errorf("%s: the SGPRs for %d waves allow %d", p.Name, waves, got)
				}
				most := c.MaxVGPRs(waves)
				if c.WavesForVGPRs(most) < waves || most < MaxArchVGPRs && c.WavesForVGPRs(most+1) >= waves {
					t.Errorf("%s, %d lanes: %d VGPRs are not the most for %d waves", p.Name, lanes, most, waves)
				}
			}
		}
	}
}

func TestOffsets(t *testing.T) {
	for _, c := range []struct {
		chip     string
		offsets  func(*GCN) Offsets
		min, max int64
	}{
		{"tahiti", (*GCN).SMEMOffsets, 0, 1020}, {"gfx900", (*GCN).SMEMOffsets, 0, 1<<20 - 1},
		{"gfx803", (*GCN).FlatOffsets, 0, 0}, {"gfx900", (*GCN).FlatOffsets, 0, 4095}, {"gfx1010", (*GCN).FlatOffsets, 0, 0},
		{"gfx1030", (*GCN).GlobalOffsets, -2048, 2047}, {"gfx1201", (*GCN).FlatOffsets, -1 << 23, 1<<23 - 1},
		{"gfx942", (*GCN).ScratchOffsets, 0, 4095}, {"gfx1100", (*GCN).ScratchOffsets, -4096, 4095},
		{"gfx900", (*GCN).BufferOffsets, 0, 4095},
	} {
		r := c.offsets(MustGCN(c.chip, ""))
		if !r.Fits(c.min) || !r.Fits(c.max) || r.Fits(c.min-1) || r.Fits(c.max+int64(r.Align)) {
			t.Errorf("%s: got %+v, want %d to %d", c.chip, r, c.min, c.max)
		}
	}
	if MustGCN("bonaire", "").SMEMOffsets().Fits(2) {
		t.Error("bonaire's scalar loads count dwords, and took an offset of 2")
	}
}
