package regalloc

import (
	"bufio"
	"fmt"
	"io"

	"github.com/wavec/wavec/internal/gcn/regset"
)

// dump writes the machine IR with the moves that were added, and the first register of each virtual operand.
func (a *Allocator) dump(out io.Writer) error {
	f, r, w := a.f, &a.assigner.Result, bufio.NewWriter(out)
	printf := func(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) } // Flush reports errors
	printf("; allocation: pressure %v, spills %v, %d moves\n", a.live.Peak, r.Spills, len(r.Moves))
	moves := r.Moves
	for b, block := range f.Blocks {
		printf("b%d:\n", b)
		for pos := block.First; pos < block.End; pos++ {
			for ; len(moves) > 0 && moves[0].Before == pos; moves = moves[1:] {
				printf("\t\t%v\n", moves[0])
			}
			in := &f.Insts[pos]
			printf("\t%s", f.InstString(in))
			separator := " ; "
			for _, reg := range r.Regs[in.First:][:uint32(in.NumDefs)+in.NumUses] {
				if reg != regset.None {
					printf("%s%v", separator, reg)
					separator = " "
				}
			}
			printf("\n")
		}
	}
	return w.Flush()
}
