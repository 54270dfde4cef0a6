package gaps

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/wavec/wavec/internal/gcn/code"
	"github.com/wavec/wavec/internal/gcn/isa"
)

var counterLimit = regexp.MustCompile(`(vm|exp|lgkm)cnt\((\d+)\)`)

// limits returns what an s_waitcnt asks of each counter.
func limits(set isa.Set, in *isa.Inst) map[string]int {
	all := map[string]int{}
	if in.Op == isa.SWaitcnt {
		for _, m := range counterLimit.FindAllStringSubmatch(string(set.AppendText(nil, in)), -1) {
			all[m[1]], _ = strconv.Atoi(m[2])
		}
	}
	return all
}

func mayRaise(counter string, in *isa.Inst) bool {
	info := in.Op.Info()
	f := info.Format
	switch counter {
	case "vm":
		return f.IsVMEM()
	case "exp":
		return f == isa.EXP || in.Flags&isa.GDS != 0 || f.IsVMEM() && (info.Has(isa.Store) || info.Has(isa.Atomic))
	}
	return f == isa.SMEM || f == isa.DS || f == isa.FLAT || in.Op == isa.SSendmsg
}

// waitsSooner reports whether other waits already do, on every path, what wait would at p.Insts[at].
// The passes wait to 0 for flat accesses and for expcnt, and before a loop for what it only reads.
func waitsSooner(p *code.Program, set isa.Set, at int, wait *isa.Inst) bool {
	asked, home := limits(set, wait), 0
	for p.Blocks[home].End <= uint32(at) {
		home++
	}
	for at++; at < int(p.Blocks[home].End) && p.Insts[at].Op == isa.SWaitcnt; {
		at++
	}
	for counter, limit := range asked {
		w := walk{p: p, set: set, counter: counter, visited: map[[2]int]bool{}}
		if w.holds(home, at, limit) {
			continue
		}
		if at == int(p.Blocks[home].End) || counter == "exp" {
			return false
		}
		// Later accesses may have raised the counter again, once those that matter had ended.
		clear(w.visited)
		if w.user = &p.Insts[at]; !w.holds(home, at, 0) {
			return false
		}
	}
	return len(asked) > 0
}

// A walk goes back along every path, counting what raises one counter.
type walk struct {
	p       *code.Program
	set     isa.Set
	counter string
	user    *isa.Inst // if set, only what loads its operands counts
	visited map[[2]int]bool
}

func (w *walk) counts(in *isa.Inst) bool {
	return mayRaise(w.counter, in) &&
		(w.user == nil || slices.ContainsFunc(slices.Concat(w.user.Dst[:], w.user.Src[:]), in.Dst[0].Overlaps))
}

// holds reports whether the count is at most room before instruction end of block b.
func (w *walk) holds(b, end, room int) bool {
	for i := end - 1; i >= int(w.p.Blocks[b].First); i-- {
		in := &w.p.Insts[i]
		if n, ok := limits(w.set, in)[w.counter]; ok && n <= room {
			return true
		}
		if w.counts(in) {
			room--
		}
		if room < 0 || in.Op.Info().Has(isa.Call) {
			return false
		}
	}
	if w.visited[[2]int{b, room}] {
		return true
	}
	w.visited[[2]int{b, room}] = true
	for from, block := range w.p.Blocks {
		leadsHere := block.Branch != 0 && (int(block.Taken) == b || int(block.Next) == b && block.Branch != isa.SBranch)
		if leadsHere && !w.holds(from, int(block.End), room) {
			return false
		}
	}
	return b > 0 || w.p.Kernel
}

// gapsSooner reports whether the passes have put an s_nop just before the memory instruction that precedes p.Insts[at].
// They end a clause before a load that overwrites a store's data, and part any access from v_accvgpr_read.
func gapsSooner(p *code.Program, at int, gap *isa.Inst) bool {
	return gap.Imm == 0 && at >= 2 && p.Insts[at-1].Op.Info().Format.IsVMEM() && p.Insts[at-2].Op == isa.SNop
}
