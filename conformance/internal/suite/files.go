package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wavec/wavec/conformance/internal/llvm"
)

// Glob returns a program for each IR file that matches a pattern, and for each row of a .tsv file that does.
// A row names an IR file in the same folder, a triple and a processor.
func Glob(pattern string) (programs []Program, err error) {
	files, err := filepath.Glob(pattern)
	if len(files) == 0 {
		return nil, fmt.Errorf("no set or file is named %s", pattern)
	}
	for _, file := range files {
		if filepath.Ext(file) != ".tsv" {
			programs = append(programs, fromFile(file))
			continue
		}
		rows, err := readRows(file)
		if err != nil {
			return nil, err
		}
		programs = append(programs, rows...)
	}
	return programs, err
}

func fromFile(file string) Program {
	return Program{Name: strings.TrimSuffix(filepath.Base(file), ".ll"), Module: func() ([]byte, error) { return os.ReadFile(file) }}
}

func readRows(file string) (programs []Program, err error) {
	text, err := os.ReadFile(file)
	dir := filepath.Dir(file)
	for line := range strings.Lines(string(text)) {
		row := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if len(row) != 3 {
			return nil, fmt.Errorf("%s: the row %q is not a file, a triple and a processor", file, line)
		}
		p := fromFile(filepath.Join(dir, row[0]))
		p.Name = fmt.Sprintf("%s/%s:%s:%s", filepath.Base(dir), row[0], row[1], row[2])
		p.Target = &llvm.Chip{OtherTriple: row[1], Processor: row[2]}
		programs = append(programs, p)
	}
	return programs, err
}
