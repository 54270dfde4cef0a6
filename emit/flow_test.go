package emit_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/sim"
)

// A maze is a random control flow graph over a few integers and flags. Integer
// 0 and flag 0 depend on nothing but each other, so they are uniform wherever
// control is. Every edge that leads backwards burns fuel, so a walk ends.
type maze struct{ rooms []room }

const (
	mazeInts, mazeFlags = 4, 3
	mazeFuel            = 9
)

type room struct {
	steps   []step
	flag    int   // that chooses between two exits; with three, an integer does
	exits   []int // none for a room that returns
	refuels bool
	// discard names the intrinsic with which a pixel shader ends the lanes whose last flag is set, if any.
	discard string
}

// A step sets an integer to a*k + b, to a or b by a flag, or sets a flag.
type step struct {
	kind, to, a, b, flag int
	k                    uint32
}

func newMaze(r *rand.Rand) maze {
	m := maze{rooms: make([]room, 2+r.IntN(12))}
	for i := range m.rooms {
		room := &m.rooms[i]
		for range r.IntN(4) {
			s := step{kind: r.IntN(4), to: r.IntN(mazeInts), a: r.IntN(mazeInts), b: r.IntN(mazeInts), flag: r.IntN(mazeFlags), k: r.Uint32N(14) | 1}
			if s.kind >= 2 {
				s.to = r.IntN(mazeFlags)
			}
			if s.to == 0 {
				s.a, s.b, s.flag = 0, 0, 0
			}
			room.steps = append(room.steps, s)
		}
		room.flag = r.IntN(mazeFlags)
		for range []int{0, 1, 1, 2, 2, 2, 2, 2, 2, 3}[r.IntN(10)] {
			to := min(i+1+r.IntN(3), len(m.rooms))
			if r.IntN(4) == 0 {
				to, room.refuels = r.IntN(i+1), true
			}
			room.exits = append(room.exits, to)
		}
	}
	return m
}

// walk returns what one work-item computes, or 0 if it is discarded.
func (m maze) walk(id, seed uint32) uint32 {
	ints, flags := [mazeInts]uint32{seed, id, id * id, seed ^ 5}, [mazeFlags]bool{}
	at := 0
	for fuel := mazeFuel; at < len(m.rooms); {
		room := &m.rooms[at]
		for _, s := range room.steps {
			switch {
			case s.kind == 0:
				ints[s.to] = ints[s.a]*s.k + ints[s.b] + 1
			case s.kind == 1 && flags[s.flag]:
				ints[s.to] = ints[s.a]
			case s.kind == 1:
				ints[s.to] = ints[s.b]
			case s.kind == 2:
				flags[s.to] = ints[s.a]&s.k > s.k/2
			default:
				flags[s.to] = !flags[s.flag]
			}
		}
		if room.discard != "" && flags[mazeFlags-1] {
			return 0
		}
		if room.refuels {
			fuel--
		}
		switch {
		case len(room.exits) == 0 || fuel == 0:
			return m.result(ints, flags) + uint32(at)
		case len(room.exits) == 3:
			at = room.exits[min(ints[room.flag]&3, 2)]
		case len(room.exits) == 2 && !flags[room.flag]:
			at = room.exits[1]
		default:
			at = room.exits[0]
		}
	}
	return m.result(ints, flags) + uint32(at)
}

func (maze) result(ints [mazeInts]uint32, flags [mazeFlags]bool) (sum uint32) {
	for _, n := range ints {
		sum = sum*31 + n
	}
	for _, set := range flags {
		if sum *= 2; set {
			sum++
		}
	}
	return sum
}

// irWriter writes instructions, and names their results.
type irWriter struct {
	strings.Builder
	values int
	quads  bool // the result is computed in whole quads
}

func (w *irWriter) line(format string, args ...any) {
	w.WriteString(fmt.Sprintf(format, args...) + "\n")
}

func (w *irWriter) value(format string, args ...any) string {
	w.values++
	name := fmt.Sprintf("%%t%d", w.values)
	w.line("  "+strings.ReplaceAll(name, "%", "%%")+" = "+format, args...)
	return name
}

func (w *irWriter) integer(n int) string { return w.value("load i32, ptr addrspace(5) %%i%d", n) }
func (w *irWriter) flag(n int) string    { return w.value("load i1, ptr addrspace(5) %%f%d", n) }

func (w *irWriter) step(s step) {
	var v string
	switch s.kind {
	case 0:
		v = w.value("add i32 %s, 1", w.value("add i32 %s, %s", w.value("mul i32 %s, %d", w.integer(s.a), s.k), w.integer(s.b)))
	case 1:
		v = w.value("select i1 %s, i32 %s, i32 %s", w.flag(s.flag), w.integer(s.a), w.integer(s.b))
	case 2:
		v = w.value("icmp ugt i32 %s, %d", w.value("and i32 %s, %d", w.integer(s.a), s.k), s.k/2)
	default:
		v = w.value("xor i1 %s, true", w.flag(s.flag))
	}
	if s.kind < 2 {
		w.line("  store i32 %s, ptr addrspace(5) %%i%d", v, s.to)
	} else {
		w.line("  store i1 %s, ptr addrspace(5) %%f%d", v, s.to)
	}
}

func (w *irWriter) leave(at int) {
	sum := "0"
	for n := range mazeInts {
		sum = w.value("add i32 %s, %s", w.value("mul i32 %s, 31", sum), w.integer(n))
	}
	for n := range mazeFlags {
		sum = w.value("add i32 %s, %s", w.value("shl i32 %s, 1", sum), w.value("zext i1 %s to i32", w.flag(n)))
	}
	if w.quads && at%3 != 0 {
		sum = w.value("call i32 @llvm.amdgcn.wqm.i32(i32 %s)", sum)
	}
	w.line("  store i32 %s, ptr addrspace(1) %%at\n  ret void", w.value("add i32 %s, %d", sum, at))
}

// The starts of a maze's function. Each defines %out, %seed and %id.
const (
	mazeKernel = `declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %seed) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()`
	mazeCallee = `declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %seed) {
  call void @maze(ptr addrspace(1) %out, i32 %seed)
  ret void
}
define internal void @maze(ptr addrspace(1) %out, i32 %seed) noinline {
  %id = call i32 @llvm.amdgcn.workitem.id.x()`
	mazeShader = `declare void @llvm.amdgcn.kill(i1)
declare void @llvm.amdgcn.wqm.demote(i1)
declare i32 @llvm.amdgcn.wqm.i32(i32)
define amdgpu_ps void @k(ptr addrspace(1) inreg %out, i32 inreg %seed, i32 %id) {`
)

// ir returns the maze as a function with the given start.
func (m maze) ir(start string) string {
	w := irWriter{quads: start == mazeShader}
	w.line("%s\n  %%at = getelementptr i32, ptr addrspace(1) %%out, i32 %%id", start)
	w.line("  %%fuel = alloca i32, addrspace(5)\n  store i32 %d, ptr addrspace(5) %%fuel", mazeFuel)
	for n, v := range []string{"%seed", "%id", w.value("mul i32 %%id, %%id"), w.value("xor i32 %%seed, 5")} {
		w.line("  %%i%d = alloca i32, addrspace(5)\n  store i32 %s, ptr addrspace(5) %%i%d", n, v, n)
	}
	for n := range mazeFlags {
		w.line("  %%f%d = alloca i1, addrspace(5)\n  store i1 false, ptr addrspace(5) %%f%d", n, n)
	}
	w.line("  br label %%room0")
	for i, room := range m.rooms {
		w.line("room%d:", i)
		for _, s := range room.steps {
			w.step(s)
		}
		if room.discard != "" {
			w.line("  call void @llvm.amdgcn.%s(i1 %s)", room.discard, w.value("xor i1 %s, true", w.flag(mazeFlags-1)))
		}
		if room.refuels {
			fuel := w.value("sub i32 %s, 1", w.value("load i32, ptr addrspace(5) %%fuel"))
			w.line("  store i32 %s, ptr addrspace(5) %%fuel", fuel)
			w.line("  br i1 %s, label %%empty%d, label %%on%d\nempty%d:", w.value("icmp eq i32 %s, 0", fuel), i, i, i)
			w.leave(i)
			w.line("on%d:", i)
		}
		switch e := room.exits; len(e) {
		case 0:
			w.leave(i)
		case 1:
			w.line("  br label %%room%d", e[0])
		case 2:
			w.line("  br i1 %s, label %%room%d, label %%room%d", w.flag(room.flag), e[0], e[1])
		default:
			w.line("  switch i32 %s, label %%room%d [i32 0, label %%room%d i32 1, label %%room%d]", w.value("and i32 %s, 3", w.integer(room.flag)), e[2], e[0], e[1])
		}
	}
	w.line("room%d:", len(m.rooms))
	w.leave(len(m.rooms))
	w.line("}")
	return w.String()
}

func TestRandomControlFlow(t *testing.T) {
	const items = 70
	for seed := range uint32(1500) {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		m, b := newMaze(r), build{chip: chips[r.IntN(len(chips))]}
		b.NoOptimize, b.MinRegisters = r.IntN(12) == 0, r.IntN(4) == 0
		if r.IntN(8) == 0 {
			b.BranchRange = 32
		}
		if len(b.chip) == len("gfx1100") && b.chip[0] == 'g' && r.IntN(2) == 0 {
			b.features = "+wavefrontsize64"
		}
		text := m.ir([]string{mazeKernel, mazeKernel, mazeKernel, mazeCallee}[r.IntN(4)])
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			got, want := make([]uint32, items), make([]uint32, items)
			launch(t, b.compile(t, text), items, items, sim.Slice(got), sim.Value(seed))
			for id := range want {
				want[id] = m.walk(uint32(id), seed)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%+v: (-want +got)\n%s\n%s", b, diff, text)
			}
		})
	}
}
