// Package machine runs the waves of a GCN kernel.
//
// An instruction is decoded when a wave first reaches it, and bound to a closure that knows its
// operands; what can be checked once, such as register limits, is checked then. Each step asks
// packages inflight and hazard whether the instruction may run now, and then runs it for the whole wave.
//
// Every bit of every register and of memory has a poison bit. The ALU finds the poison of a
// result by computing it again with the undefined bits of each source all clear and all set:
// the bits that change are undefined. So masks, selects and shifts clear poison as they should,
// with no rule for each opcode, and code without poison pays only for the test of a lane mask.
package machine

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/gcn/isa"
	"github.com/wavec/wavec/sim/internal/alu"
	"github.com/wavec/wavec/sim/internal/fault"
	"github.com/wavec/wavec/sim/internal/hazard"
	"github.com/wavec/wavec/sim/internal/inflight"
	"github.com/wavec/wavec/sim/internal/memory"
)

// Kernel is a kernel in memory, with the instructions that its waves have reached so far.
type Kernel struct {
	chip   *chip.GCN
	set    isa.Set
	space  *memory.Space
	fields abi.DescriptorFields
	entry  uint64 // the address of the first instruction

	counters *inflight.Layout
	hazards  *hazard.Rules
	steps    map[uint64]*step
	limits   registerLimits
}

// NewKernel returns the kernel whose descriptor lies at the given address.
func NewKernel(c *chip.GCN, space *memory.Space, fields abi.DescriptorFields, descriptor uint64) *Kernel {
	c = c.WithWaveSize(fields.WaveSize).WithWGPMode(fields.WGPMode)
	k := &Kernel{
		chip: c, set: isa.For(c), space: space, fields: fields, entry: descriptor + uint64(fields.EntryOffset),
		counters: inflight.NewLayout(c.Gen()), hazards: hazard.NewRules(c), steps: map[uint64]*step{},
		limits: newRegisterLimits(c, &fields),
	}
	if fields.PreloadedKernarg.Length > 0 {
		k.entry += 256 // past the prologue for firmware that cannot preload
	}
	return k
}

// Launch is a dispatch whose packet, arguments and queue are in memory.
type Launch struct {
	abi.Packet
	Address, Queue, ID uint64 // of the packet
	StepLimit          uint64
	Workers            int
	DetectRaces        bool
	Trace              *Trace

	shader *Shader
}

// Counts is what a launch executed.
type Counts struct {
	Waves, Steps uint64
	Opcodes      map[string]uint64
}

// Fault is a broken rule.
type Fault struct {
	Kind                fault.Kind
	Group, Item         [3]uint32
	PC, Address         uint64
	Instruction, Detail string
}

func (f *Fault) Error() string { return fmt.Sprintf("%s: %s", f.Kind, f.Detail) }

// dispatch runs workgroups of a launch, one after another.
type dispatch struct {
	*Kernel
	Launch
	counts Counts
	groups [3]uint64
	// While workgroups run in parallel, these are their claims on memory, and the mark of this one.
	claims claims
	mark   uint32

	waves      []*wave
	group      [3]uint32
	shape      [3]uint32 // of this group, which may be partial
	lds        *memory.Region
	gds        *globalShare
	ldsHistory []byteHistory // only to detect races
	barrier    barrier
	stores     storeLog
	lastRegion *memory.Region

	temporaries
}

// quantum is how many instructions a wave runs before the next gets its turn.
const quantum = 4096

func (k *Kernel) newDispatch(l Launch) *dispatch {
	d := &dispatch{Kernel: k, Launch: l, lds: memory.NewRegion("LDS", int(l.LDS))}
	for dim, size := range l.Group {
		d.groups[dim] = uint64(l.Grid[dim]-1)/uint64(size) + 1
	}
	if l.DetectRaces {
		d.ldsHistory = make([]byteHistory, l.LDS)
	}
	return d
}

// Run runs a launch to its end. Its error is a *Fault, that of ctx, or that of the trace's output.
func (k *Kernel) Run(ctx context.Context, l Launch) (counts Counts, err error) {
	d := k.newDispatch(l)
	d.counts.Opcodes = map[string]uint64{}
	overflow, total := bits.Mul64(d.groups[0]*d.groups[1], d.groups[2])
	if overflow != 0 { // the step limit comes long before
		total = math.MaxUint64
	}
	mayShare := l.Workers > 1 && l.Trace == nil && total <= maxGroups
	for n := uint64(0); n < total && err == nil; n++ {
		// The rest must be worth decoding the code again for.
		if mayShare && d.counts.Steps >= warmUp && total-n > max(n, 1) {
			if mayShare = false; d.tryParallel(ctx, n, total) {
				break
			}
		}
		err = d.tryGroup(ctx, n)
	}
	k.takeOpcodeCounts(d.counts.Opcodes)
	return d.counts, err
}

// stopError carries an error that is no fault of the kernel's up to tryGroup.
type stopError struct{ error }

// tryGroup runs the nth workgroup, and turns the panics by which its waves stop into an error.
func (d *dispatch) tryGroup(ctx context.Context, n uint64) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *Fault:
			err = p
		case stopError:
			err = p.error
		default:
			err = fmt.Errorf("internal error in the emulator: %v", p)
		}
	}()
	return d.runGroup(ctx, [3]uint32{uint32(n % d.groups[0]), uint32(n / d.groups[0] % d.groups[1]), uint32(n / d.groups[0] / d.groups[1])})
}

func (k *Kernel) takeOpcodeCounts(counts map[string]uint64) {
	for _, s := range k.steps {
		if s.count == 0 {
			continue
		}
		counts[s.Info.Name] += s.count
		if s.Second != nil {
			counts[s.Second.Op.String()] += s.count
		}
		s.count = 0
	}
}

func (d *dispatch) runGroup(ctx context.Context, id [3]uint32) error {
	waves := d.startGroup(id)
	for d.barrier.members > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		var blocked *wave
		progress := false
		for _, w := range waves {
			switch {
			case w.ended:
			case w.awaits > d.barrier.completed, w.released != nil && !w.released():
				blocked = w
			default:
				w.released = nil
				w.run()
				progress = true
			}
		}
		if !progress && blocked.released != nil {
			blocked.fail(fault.Barrier, "it waits for a wave that is not running")
		}
		if !progress {
			blocked.fail(fault.Barrier, "it waits for a barrier that only %d of %d waves have signaled", d.barrier.arrived, d.barrier.members)
		}
	}
	return nil
}

// run executes until the wave ends, blocks or has had its turn.
func (w *wave) run() {
	w.yields = false
	for n := 0; n < quantum && !w.yields; n++ {
		if w.next == nil {
			w.next = w.fetch(w.current.address + w.current.Size)
			w.current.next = w.next
		}
		s := w.next
		w.current, w.next = s, s.next
		if w.counts.Steps == w.StepLimit {
			w.fail(fault.Steps, "the kernel is still running after %d wave instructions", w.StepLimit)
		}
		w.counts.Steps++
		s.count++
		if w.board.Touches(&s.registers) {
			w.checkWaits(s)
		}
		if v := w.recent.Check(&s.Step); v != nil {
			w.fail(v.Kind, "%s", v.Detail)
		}
		if w.traced != noLane {
			w.runTraced(s)
		} else {
			s.run(w)
		}
	}
}

// block holds the wave until released reports true.
func (w *wave) block(released func() bool) { w.released, w.yields = released, true }

func (w *wave) checkWaits(s *step) {
	if s.Info.Format == isa.VINTRP && w.chip.Gen() >= chip.GFX11 {
		w.board.Wait(inflight.Wait{Counter: inflight.ExportCount, Count: s.Control.Get(isa.WaitExp)})
	}
	for _, r := range s.Reads {
		w.await(r, inflight.Use{})
	}
	for _, r := range s.Writes {
		w.await(r, inflight.Use{Writes: true, After: s.follows})
	}
}

func (w *wave) await(regs isa.Operand, use inflight.Use) {
	if err := w.board.Check(regs, use); err != nil {
		w.fail(fault.Wait, "%v", err)
	}
}

// fail stops the launch at the wave's current instruction.
func (w *wave) fail(kind fault.Kind, format string, args ...any) {
	w.failAt(0, 0, kind, format, args...)
}

func (w *wave) failAt(lane int, address uint64, kind fault.Kind, format string, args ...any) {
	f := &Fault{Kind: kind, Group: w.group, Item: w.itemID(lane), Address: address, Detail: fmt.Sprintf(format, args...)}
	if w.current != nil {
		f.PC, f.Instruction = w.current.PC, w.current.Text()
	}
	panic(f)
}

func (k *Kernel) variant() alu.Variant { return alu.Variant{Chip: k.chip} }
