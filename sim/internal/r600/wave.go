package r600

import (
	"fmt"
	"iter"
	"math/bits"

	"github.com/wavec/wavec/internal/r600/isa"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/machine"
	"github.com/wavec/wavec/sim/internal/memory"
)

const maxLanes = 64

type word = memory.Word

var undefined = word{Bits: 0xcdcdcdcd, Poison: ^uint32(0)}

// vector is a dword for each lane.
type vector [maxLanes]word

func (v *vector) fill(x word, lanes laneMask) {
	for lane := range lanes.all() {
		v[lane] = x
	}
}

type laneMask uint64

func lanesBelow(n int) laneMask { return 1<<n - 1 }

func (m laneMask) has(lane int) bool { return m>>lane&1 != 0 }

func (m laneMask) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := m; rest != 0 && yield(bits.TrailingZeros64(uint64(rest))); rest &= rest - 1 {
		}
	}
}

// quads returns all the lanes of each quad that has one in m.
func (m laneMask) quads() laneMask { return (m | m>>1 | m>>2 | m>>3) & 0x1111111111111111 * 15 }

// wave is the state of one wave.
type wave struct {
	*run
	first int // its first work-item
	gprs  [][4]vector

	pc     int  // in Flow
	bundle int  // the index in its clause of the next bundle, where a barrier may leave the wave
	ended  bool // at the end of the program
	// current is the instruction that is running, for a fault's text, if it is not the control flow instruction.
	current struct {
		bundle *isa.Bundle
		slot   int
		fetch  *isa.Fetch
	}

	valid             laneMask // the lanes that exist and were not killed
	active            laneMask
	broken, continued laneMask // out of the innermost loop, or of its turn
	stack             []frame
	depth             isa.Depth

	clause
	unacknowledged []uint32 // the elements of the return buffer that are on their way
}

func (r *run) newWave(first int) *wave {
	return &wave{run: r, first: first, gprs: make([][4]vector, r.needs.GPRs)}
}

func (w *wave) start(lanes laneMask) {
	w.waves++
	w.pc, w.bundle, w.ended, w.valid, w.active, w.broken, w.continued = 0, 0, false, lanes, lanes, 0, 0
	w.stack, w.depth, w.unacknowledged = w.stack[:0], isa.Depth{}, w.unacknowledged[:0]
	for i := range w.gprs {
		for c := range w.gprs[i] {
			w.gprs[i][c].fill(undefined, lanes.quads())
		}
	}
}

// startKernel puts the work-item's ID in T0 and the workgroup's in T1, if the kernel declares them.
func (w *wave) startKernel(lanes int) {
	w.start(lanesBelow(lanes))
	for lane := range lanes {
		for gpr, id := range [...][3]uint32{w.item(lane), w.group} {
			for axis := 0; axis < len(id) && gpr < len(w.gprs); axis++ {
				w.gprs[gpr][axis][lane] = word{Bits: id[axis]}
			}
		}
	}
}

func (w *wave) item(lane int) [3]uint32 {
	n := uint32(w.first + lane)
	return [3]uint32{n % w.size[0], n / w.size[0] % w.size[1], n / w.size[0] / w.size[1]}
}

func (w *wave) newFault(kind fault.Kind, lane int, format string, args ...any) *machine.Fault {
	f := &machine.Fault{Kind: kind, Group: w.group, Item: w.item(lane), PC: w.address(w.pc), Detail: fmt.Sprintf(format, args...)}
	switch {
	case w.current.bundle != nil:
		f.Instruction = w.current.bundle.Text(w.current.slot)
	case w.current.fetch != nil:
		f.Instruction = w.current.fetch.String()
	case w.pc < len(w.Flow):
		f.Instruction = w.Flow[w.pc].String()
	}
	return f
}

func (w *wave) failf(kind fault.Kind, lane int, format string, args ...any) {
	panic(stop{w.newFault(kind, lane, format, args...)})
}

// step counts an instruction.
func (w *wave) step() {
	const checkEvery = 1 << 14
	if w.steps++; w.steps > w.stepLimit {
		w.failf(fault.Steps, 0, "the program is still running after %d wave instructions", w.stepLimit)
	}
	if w.steps%checkEvery == 1 && w.ctx.Err() != nil {
		panic(stop{w.ctx.Err()})
	}
}

// gpr returns a register, which the program must have declared.
func (w *wave) gpr(n, lane int) *[4]vector {
	if uint(n) >= uint(len(w.gprs)) {
		w.failf(fault.Limit, lane, "it uses T%d, and declares %d registers", n, len(w.gprs))
	}
	return &w.gprs[n]
}

// defined returns x, which steers an access or a branch.
func (w *wave) defined(x word, lane int, what string) uint32 {
	if x.Poison != 0 {
		w.failf(fault.Poison, lane, "%s is undefined", what)
	}
	return x.Bits
}
