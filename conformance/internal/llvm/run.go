// Package llvm runs LLVM's tools, and keeps what they print in the on-disk cache.
// A missing tool is an error: no check skips for want of one.
package llvm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wavec/wavec/conformance/internal/cache"
)

// The tools that the checks use, as Debian names them.
const (
	Clang   = "clang-22"
	LLC     = "llc-22"
	LLI     = "lli-22"
	LLD     = "ld.lld-22"
	MC      = "llvm-mc-22"
	Objdump = "llvm-objdump-22"
	Opt     = "opt-22"
	Readelf = "llvm-readelf-22"
)

// timeLimit ends a tool that hangs, as llc does on a few inputs.
const timeLimit = 10 * time.Minute

// Run runs a tool on the given standard input and returns its standard output.
// If the tool fails, the error holds its standard error.
func Run(stdin []byte, tool string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1") // a crash's stack trace takes seconds
	cmd.Stdin = bytes.NewReader(stdin)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("%s: %w: %s", tool, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// Cached is Run through the cache. The output must depend only on the tool, its arguments and its standard input.
func Cached(stdin []byte, tool string, args ...string) ([]byte, error) {
	build, err := Identity(tool)
	if err != nil {
		return nil, err
	}
	return cache.Bytes(filepath.Base(tool), slices.Concat([]string{build, string(stdin)}, args), func() ([]byte, error) {
		return Run(stdin, tool, args...)
	})
}

// Identity returns a string that changes when a tool is upgraded, for cache keys.
func Identity(tool string) (string, error) {
	path, err := exec.LookPath(tool)
	if err != nil {
		return "", fmt.Errorf("%w (docs/conformance.md lists the packages to install)", err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(tool, " ", info.Size(), " ", info.ModTime().Unix()), nil
}

// Compile returns llc's relocatable object for a module, at -O2.
func Compile(chip Chip, ir []byte, flags ...string) ([]byte, error) {
	return Cached(ir, LLC, slices.Concat(chip.llcFlags(), flags, []string{"-filetype=obj"})...)
}

// Assembly returns llc's assembly text for a module, at -O2.
func Assembly(chip Chip, ir []byte, flags ...string) ([]byte, error) {
	return Cached(ir, LLC, slices.Concat(chip.llcFlags(), flags)...)
}

// Assemble returns llvm-mc's relocatable object for assembly text.
func Assemble(chip Chip, text []byte) ([]byte, error) {
	return Cached(text, MC, "-triple="+chip.Triple(), "-mcpu="+chip.Processor, "-mattr="+chip.Features(), "-filetype=obj")
}

// CodeObject returns what a runtime loads for a module: Compile's object, which for amdhsa is then linked.
func CodeObject(chip Chip, ir []byte, flags ...string) ([]byte, error) {
	object, err := Compile(chip, ir, flags...)
	if err != nil || chip.OtherTriple != "" {
		return object, err
	}
	return Link(object)
}

// Link makes one loadable code object of relocatable ones, with lld.
func Link(objects ...[]byte) ([]byte, error) {
	build, err := Identity(LLD)
	if err != nil {
		return nil, err
	}
	key := []string{build}
	for _, object := range objects {
		key = append(key, string(object))
	}
	return cache.Bytes(LLD, key, func() ([]byte, error) { return link(objects) })
}

func link(objects [][]byte) ([]byte, error) {
	return runOnFiles(nil, LLD, strings.Fields("-shared --no-undefined --threads=1 -o -"), objects...)
}

// Interpret runs a module's main function on the CPU, and returns what it writes.
func Interpret(ir, stdin []byte) ([]byte, error) {
	build, err := Identity(LLI)
	if err != nil {
		return nil, err
	}
	return cache.Bytes(LLI, []string{build, string(ir), string(stdin)}, func() ([]byte, error) {
		return runOnFiles(stdin, LLI, []string{"-O0", "-jit-kind=mcjit"}, ir)
	})
}

// runOnFiles is Run, with the names of temporary files as the last arguments.
func runOnFiles(stdin []byte, tool string, args []string, files ...[]byte) (out []byte, err error) {
	dir, err := os.MkdirTemp("", tool)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	for i, contents := range files {
		path := filepath.Join(dir, fmt.Sprint(i))
		if err := os.WriteFile(path, contents, 0o666); err != nil {
			return nil, err
		}
		args = append(args, path)
	}
	return Run(stdin, tool, args...)
}
