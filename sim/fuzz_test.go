package sim_test

import (
	"strings"
	"testing"

	"github.com/wavec/wavec/sim"
)

const fuzzSeed = `v_lshlrev_b32 v1, 2, v0; v_cvt_f32_u32 v2, v0; v_fma_f32 v2, v2, v2, 1.0; ds_write_b32 v1, v2; settle
	; s_barrier; s_cmp_eq_u32 s2, 0; s_cbranch_scc1 2; buffer_store_dword v2, v1, s[4:7], ZERO offen`

// launchAnyhow accepts any outcome but a failure of the emulator itself.
func launchAnyhow(t *testing.T, d *sim.Device) {
	dispatch := sim.Dispatch{Grid: sim.Dim{130}, Group: sim.Dim{65}, StepLimit: 2000, DetectRaces: true}
	_, launchErr := d.Launch(t.Context(), "", dispatch, sim.Slice(make([]uint32, 64)))
	_, shaderErr := d.RunShader(t.Context(), "", sim.Wave{SGPRs: make([]uint32, 16), StepLimit: dispatch.StepLimit})
	for _, err := range []error{launchErr, shaderErr} {
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
	}
}

// FuzzCode runs any bytes as the body of a sound kernel.
func FuzzCode(f *testing.F) {
	var programs []*program
	for i, name := range testChips {
		p, seed := newProgramWithScratch(name, 16), newProgram(name)
		p.kernel.VGPRs, p.kernel.SGPRs, seed.code = 256, 100, nil
		seed.assemble(fuzzSeed)
		programs = append(programs, p)
		f.Add(uint8(i), seed.code)
	}
	f.Fuzz(func(t *testing.T, chip uint8, code []byte) {
		p := *programs[int(chip)%len(programs)]
		p.code = append(p.code[:len(p.code):len(p.code)], code[:len(code)&^3]...)
		launchAnyhow(t, must(sim.Load(p.object())))
	})
}

// FuzzLoad runs any bytes as a code object.
func FuzzLoad(f *testing.F) {
	for _, name := range graphicsChips {
		p := newProgramWithScratch(name, 16)
		p.assemble(fuzzSeed)
		f.Add(p.object())
		f.Add(shaderObject(name, fuzzSeed, witness{}))
	}
	f.Fuzz(func(t *testing.T, object []byte) {
		if d, err := sim.Load(object); err == nil {
			launchAnyhow(t, d)
		}
	})
}
