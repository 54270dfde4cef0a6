package emit

import (
	"strings"

	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/gcn/assemble"
)

// noteLines turns the marks in a function's code, which starts at an offset, into the rows of its line table.
func (w *workspace) noteLines(marks []assemble.Line, start uint32) {
	file := ""
	for i, mark := range marks {
		if i+1 < len(marks) && marks[i+1].Offset == mark.Offset {
			continue // that line has no code left
		}
		line, _ := w.unit.module.SourceLine(mark.Pos)
		if line.File != file {
			file = strings.Clone(line.File)
		}
		// A name in DWARF ends at a zero byte, and an empty one ends the list.
		name := strings.ReplaceAll(file, "\x00", "")
		if name == "" {
			name = "<unknown>"
		}
		w.lines = append(w.lines, codeobj.LineRow{File: name, Offset: start + mark.Offset, Line: line.Line, Column: line.Column})
	}
	if len(w.lines) > 0 {
		w.lines[0].Offset = 0 // the prologue goes with the first line
	}
}
