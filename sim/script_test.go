package sim_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim"
)

// A script is a short kernel and what it must do. It starts with a line
//
//	== TITLE | CHIPS OPTION...
//
// and runs on each test chip that matches the pattern CHIPS and has all its operations. The options are
// wave32, items=N (one wave by default), scratch=N, lds=N, sgprs=N, vgprs=N and features=LIST. Its lines are:
//
//	INSTRUCTION; ...       as program.assemble takes them
//	want REGISTER I:N ...  the value in work-item I's register at the end, or ? for undefined; N alone is for item 0
//	want memory I:N ...    dword I of the buffer, which starts as 0x100 + I
//	fault KIND             the run ends in that fault
//	guard KIND INSTRUCTION without this instruction, or with one wait state less of s_nop, it does
type script struct {
	title, chips string
	options      map[string]string
	lines        []string
}

var faultKinds = map[string]sim.FaultKind{
	"instruction": sim.FaultInstruction, "wait": sim.FaultWait, "hazard": sim.FaultHazard, "replay": sim.FaultReplay, "limit": sim.FaultLimit,
	"address": sim.FaultAddress, "poison": sim.FaultPoison, "barrier": sim.FaultBarrier, "steps": sim.FaultSteps, "trap": sim.FaultTrap,
}

func readScripts(file string) (scripts []script) {
	for _, text := range strings.Split("\n"+string(must(os.ReadFile(file))), "\n== ")[1:] {
		lines := slices.DeleteFunc(strings.Split(text, "\n"), func(l string) bool { return l == "" || l[0] == '#' })
		title, settings, _ := strings.Cut(lines[0], " |")
		values, options := splitOptions(strings.Replace(settings, "wave32", "wave32=1", 1))
		scripts = append(scripts, script{title, strings.Join(values, ""), options, lines[1:]})
	}
	return scripts
}

func (s *script) number(option string, byDefault int) int {
	return must(strconv.Atoi(cmp.Or(s.options[option], strconv.Itoa(byDefault))))
}

// A trial is a script made for one chip, with one guard weakened or none.
type trial struct {
	*program
	items int
	fault sim.FaultKind
	wants map[int]string // by dword of the buffer
	names map[int]string
}

const inputDwords = 1024

// build returns nil if the chip lacks an operation.
func (s *script) build(name string, weakened int) *trial {
	features := s.options["features"]
	if chip.Lookup(name).Gen >= chip.GFX10 && s.options["wave32"] == "" {
		features = strings.TrimPrefix(features+",+wavefrontsize64", ",")
	}
	p := newProgramWithScratch(name+","+features, s.number("scratch", 0))
	p.kernel.LDS, p.kernel.SGPRs, p.kernel.VGPRs = s.number("lds", p.kernel.LDS), s.number("sgprs", p.kernel.SGPRs), s.number("vgprs", p.kernel.VGPRs)
	tr := &trial{program: p, items: s.number("items", p.chip.WaveSize()), wants: map[int]string{}, names: map[int]string{}}
	var wants []string
	for i, line := range s.lines {
		switch words := strings.SplitN(line, " ", 3); words[0] {
		case "want":
			wants, line = append(wants, line), ""
		case "fault":
			tr.fault, line = faultKinds[words[1]], ""
		case "guard":
			if line = words[2]; i == weakened {
				tr.fault, line = faultKinds[words[1]], oneWaitStateLess(line)
			}
		}
		if !p.assemble(line) {
			return nil
		}
	}
	for i, line := range wants {
		tr.want(strings.Fields(line)[1:], inputDwords+i*tr.items)
	}
	return tr
}

func oneWaitStateLess(text string) string {
	var count int
	if _, err := fmt.Sscanf(text, "s_nop %d", &count); err == nil && count > 0 {
		return fmt.Sprintf("s_nop %d", count-1)
	}
	return ""
}

// want notes the values of a line, and emits the code that stores its register from a dword on.
func (tr *trial) want(words []string, first int) {
	if words[0] == "memory" {
		first = 0
	} else {
		file := map[byte]isa.Reg{'s': isa.SGPR0, 'v': isa.VGPR0, 'a': isa.AGPR0}[words[0][0]]
		tr.settle()
		tr.move(isa.R(isa.Exec, tr.set.MaskSize()), 1<<min(tr.items, 64)-1)
		tr.output(isa.R(file+isa.Reg(must(strconv.Atoi(words[0][1:]))), 1), first, tr.items)
	}
	for _, word := range words[1:] {
		index, value, ok := strings.Cut(word, ":")
		if !ok {
			index, value = "0", word
		}
		dword := first + must(strconv.Atoi(index))
		tr.wants[dword], tr.names[dword] = value, words[0]+" at "+index
	}
}

func (tr *trial) check(t *testing.T) error {
	device := must(sim.Load(tr.object()))
	data := make([]byte, 4*(inputDwords+16*tr.items))
	for i := range inputDwords {
		binary.LittleEndian.PutUint32(data[4*i:], uint32(0x100+i))
	}
	buffer, size := device.Upload(data), sim.Dim{uint32(tr.items)}
	_, err := device.Launch(t.Context(), "", sim.Dispatch{Grid: size, Group: size, StepLimit: 100_000}, buffer)
	if tr.fault != "" && faultOf(err) != tr.fault {
		return fmt.Errorf("got %v, want a fault: %s", err, tr.fault)
	}
	if tr.fault != "" {
		return nil
	}
	got, _ := sim.Read[uint32](buffer) // undefined values are checked one by one
	for dword, want := range tr.wants {
		if defined := buffer.Defined(4*dword, 4); err == nil && (defined == (want == "?") || defined && uint64(got[dword]) != encode(want, isa.F32, 32)) {
			return fmt.Errorf("%s is %#x (defined: %v), want %s", tr.names[dword], got[dword], defined, want)
		}
	}
	return err
}

func runScripts(t *testing.T, file string) witness {
	seen := witness{}
	for _, s := range readScripts(file) {
		ran := false
		for _, name := range testChips {
			if !regexp.MustCompile("^(" + s.chips + ")").MatchString(name) {
				continue
			}
			for weakened := -1; weakened < len(s.lines); weakened++ {
				if weakened >= 0 && !strings.HasPrefix(s.lines[weakened], "guard") {
					continue
				}
				tr := s.build(name, weakened)
				if tr == nil {
					break
				}
				if err := tr.check(t); err != nil {
					t.Errorf("%s: %s, weakening line %d: %v", name, s.title, weakened+1, err)
				}
				for _, op := range tr.assembled {
					seen.add(tr.program, op)
				}
				ran = true
			}
		}
		if !ran {
			t.Errorf("%s: it runs on no chip", s.title)
		}
	}
	return seen
}

func TestManualLanesAndModifiers(t *testing.T) { runScripts(t, "testdata/lanes.txt").log(t) }
func TestManualControl(t *testing.T)           { runScripts(t, "testdata/control.txt").log(t) }
func TestManualAddressing(t *testing.T)        { runScripts(t, "testdata/addressing.txt").log(t) }
func TestManualMatrixLayouts(t *testing.T)     { runScripts(t, "testdata/matrix.txt").log(t) }
func TestManualWaits(t *testing.T)             { runScripts(t, "testdata/waits.txt").log(t) }
func TestManualHazards(t *testing.T)           { runScripts(t, "testdata/hazards.txt").log(t) }
func TestUndefinedValues(t *testing.T)         { runScripts(t, "testdata/poison.txt") }
func TestLimits(t *testing.T)                  { runScripts(t, "testdata/limits.txt") }

// The emulator has no caches and no clock of its own, so these leave registers and memory as they are.
func TestManualHints(t *testing.T) {
	seen := witness{}
	defer seen.log(t)
	const caches = "{buffer_{wbinvl1,wbinvl1_vol,invl2,wbl2,inv,gl0_inv,gl1_inv},global_{inv,wb,wbinv},s_dcache_{inv,inv_vol,wb,wb_vol},s_gl1_inv}"
	for _, hint := range append(expand(caches), "s_sleep_var 1", "s_ttracedata_imm 1", "s_wait_event 0", "s_inst_prefetch 1", "s_delay_alu 0", "s_wakeup") {
		s := script{lines: []string{"buffer_store_dword v0, off, s[4:7], ZERO; settle", hint, "buffer_load_dword v1, off, s[4:7], ZERO", "want v1 63"}}
		for _, name := range testChips {
			if tr := s.build(name, -1); tr != nil {
				if err := tr.check(t); err != nil {
					t.Errorf("%s, %s: %v", name, hint, err)
				}
				seen.add(tr.program, opsByName()[strings.Fields(hint)[0]])
			}
		}
	}
}
