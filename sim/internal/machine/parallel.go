package machine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/wavec/wavec/sim/internal/memory"
)

// Workgroups run in parallel only where that cannot be told from running them in order.
//
// The first few run in order, and show which regions the kernel writes. The rest then run
// at once, and each claims every dword of those regions that it touches. At the first conflict,
// or fault, or anything else that depends on their order, memory is put back as it was and they
// run in order after all. So a result never depends on the host's scheduler.

// warmUp is how many instructions run before a launch counts as long enough to share out.
const warmUp = 100_000

// errOrderMatters ends an attempt to run in parallel.
var errOrderMatters = errors.New("the order of the workgroups matters")

// A dword's claim is 0, or a workgroup's mark, with wrote added if it has written, or else readByMany.
const (
	wrote      = 1
	readByMany = ^uint32(wrote)
	maxGroups  = 1<<31 - 2
)

// claims has one for each dword of the regions that may be written.
type claims map[*memory.Region][]atomic.Uint32

// claim ends the attempt unless the workgroup can have these bytes to itself, or share them for reading.
func (d *dispatch) claim(r *memory.Region, offset, size int, writes bool) {
	dwords := d.claims[r]
	if dwords == nil && writes {
		panic(stopError{errOrderMatters})
	}
	for i := offset / 4; i <= (offset+size-1)/4 && i < len(dwords); i++ {
		for {
			old, claim := dwords[i].Load(), d.mark|uint32(bit(writes))
			switch {
			case old&^wrote == d.mark:
				claim |= old
			case old != 0 && (writes || old&wrote != 0):
				panic(stopError{errOrderMatters})
			case old != 0:
				claim = readByMany
			}
			if claim == old || dwords[i].CompareAndSwap(old, claim) {
				break
			}
		}
	}
}

// needOrder ends an attempt to run in parallel, if there is one.
func (d *dispatch) needOrder() {
	if d.claims != nil {
		panic(stopError{errOrderMatters})
	}
}

// unclaimed returns the region that holds a range, unless its dwords need claims.
func (d *dispatch) unclaimed(address uint64, size int) *memory.Region {
	if r := d.space.Find(address, size); d.claims[r] == nil {
		return r
	}
	return nil
}

// tryParallel runs the workgroups from first on, and reports false if it has had no effect.
func (d *dispatch) tryParallel(ctx context.Context, first, total uint64) bool {
	shared := claims{}
	var undo []func()
	for r := range d.stores.stamps {
		shared[r], undo = make([]atomic.Uint32, len(r.Data)/4+1), append(undo, r.Snapshot())
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var next atomic.Uint64
	next.Store(first)
	var running sync.WaitGroup
	workers := make([]*dispatch, min(uint64(d.Workers), total-first))
	for i := range workers {
		launch := d.Launch
		launch.StepLimit -= d.counts.Steps
		worker := d.twin().newDispatch(launch)
		workers[i], worker.claims = worker, shared
		running.Go(func() {
			for n := next.Add(1) - 1; n < total && ctx.Err() == nil; n = next.Add(1) - 1 {
				if worker.mark = uint32(n+1) << 1; worker.tryGroup(ctx, n) != nil {
					stop()
				}
			}
		})
	}
	running.Wait()
	steps := d.counts.Steps
	for _, worker := range workers {
		steps += worker.counts.Steps
	}
	if ctx.Err() != nil || steps > d.StepLimit {
		for _, restore := range undo {
			restore()
		}
		return false
	}
	d.counts.Steps = steps
	for _, worker := range workers {
		d.counts.Waves += worker.counts.Waves
		worker.takeOpcodeCounts(d.counts.Opcodes)
	}
	return true
}

// twin returns the same kernel with no instructions decoded, for another goroutine.
func (k *Kernel) twin() *Kernel {
	twin := *k
	twin.steps = map[uint64]*step{}
	return &twin
}
