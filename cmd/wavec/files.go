package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// stdio is the file name of standard input and standard output.
const stdio = "-"

const maxInputSize = 1 << 30

// streams are the process's standard streams, through which all files are read and written.
type streams struct {
	in       io.Reader
	out, err io.Writer
	inUsed   bool
}

// notef prints a line on standard error. If that fails, there is nowhere left to say so.
func (std *streams) notef(format string, args ...any) {
	_, _ = fmt.Fprintf(std.err, "wavec: "+format+"\n", args...)
}

// displayName returns what messages call an input file.
func displayName(name string) string {
	if name == stdio {
		return "<stdin>"
	}
	return name
}

func (std *streams) read(name string) ([]byte, error) {
	tooLarge := fmt.Errorf("%s: it is larger than the limit of %d bytes", displayName(name), maxInputSize)
	if name == stdio {
		if std.inUsed {
			return nil, usagef("standard input can be read only once")
		}
		std.inUsed = true
		return readUpToLimit(std.in, tooLarge)
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // nothing was written
	if info, err := f.Stat(); err == nil && info.Size() > maxInputSize {
		return nil, tooLarge
	}
	return readUpToLimit(f, tooLarge)
}

func readUpToLimit(r io.Reader, tooLarge error) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxInputSize+1))
	if len(data) > maxInputSize {
		return nil, tooLarge
	}
	return data, err
}

// write replaces a file in one step, so that it is never seen half-written. It writes through a symbolic link, and
// straight into a device or a pipe.
func (std *streams) write(name string, data []byte) error {
	if name == stdio {
		_, err := std.out.Write(data)
		return err
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(name, data, 0o666)
	}
	path := name
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		path = resolved
	}
	if err := maybe.WriteFile(path, data, 0o666); err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err // its path is that of a temporary file
		}
		return fmt.Errorf("write %s: %w", name, err)
	}
	return nil
}

// writeResult writes what was made of some input files.
func (std *streams) writeResult(name string, data []byte, inputs ...string) error {
	if err := checkOutput(name, inputs...); err != nil {
		return err
	}
	return std.write(name, data)
}

// checkOutput finds, before any file is changed, an output that cannot be written or that would
// destroy one of the inputs.
func checkOutput(name string, inputs ...string) error {
	if name == stdio {
		return nil
	}
	if dir, err := os.Stat(filepath.Dir(name)); err != nil || !dir.IsDir() {
		return fmt.Errorf("write %s: there is no directory %s", name, filepath.Dir(name))
	}
	out, err := os.Stat(name)
	if err != nil {
		return nil // it is new
	}
	if out.IsDir() {
		return fmt.Errorf("write %s: it is a directory", name)
	}
	for _, input := range inputs {
		if in, err := os.Stat(input); err == nil && input != stdio && out.Mode().IsRegular() && os.SameFile(in, out) {
			return fmt.Errorf("write %s: it would replace the input %s", name, input)
		}
	}
	return nil
}
