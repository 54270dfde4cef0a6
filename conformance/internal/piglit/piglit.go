// Package piglit reads the OpenCL program tests of Debian's piglit package.
//
// A test is a .program_test file, or a .cl file with the same syntax in a /*! ... !*/ comment: a [config] section,
// then a [test] section for each launch. Tolerances are read more strictly than piglit does: "N ulp" means units in
// the last place, where piglit accepts a difference of N.
package piglit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wavec/wavec/conformance/internal/suite"
)

// maxGroupSize is the device limit. As in piglit, a section that asks for a larger workgroup does not apply.
const maxGroupSize = 1024

const executeDir, generatedDir = "tests/cl/program/execute", "generated_tests/cl"

var errImages = errors.New("needs images")

// Programs returns the installed tests, apart from those with images, which libclc lacks.
func Programs() ([]suite.Program, error) {
	programs, err := readAll(executeDir, generatedDir)
	if err != nil {
		return nil, err
	}
	return programs, amend(programs)
}

// Execute returns the tests that people wrote, without the generated ones.
func Execute() ([]suite.Program, error) {
	all, err := Programs()
	if err != nil {
		return nil, err
	}
	written, err := readAll(executeDir)
	return all[:len(written)], err
}

func readAll(dirs ...string) ([]suite.Program, error) {
	roots, err := filepath.Glob("/usr/lib/*/piglit")
	if err != nil || len(roots) == 0 {
		return nil, errors.New("piglit's tests are not installed: install Debian's piglit package")
	}
	files := os.DirFS(roots[0])
	var programs []suite.Program
	for _, dir := range dirs {
		err := fs.WalkDir(files, dir, func(name string, _ fs.DirEntry, err error) error {
			if ext := path.Ext(name); err != nil || ext != ".cl" && ext != ".program_test" {
				return err
			}
			program, err := Read(files, name)
			if err == nil {
				programs = append(programs, program)
			} else if !errors.Is(err, errImages) {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return programs, nil
}

// Read reads one test.
func Read(files fs.FS, name string) (suite.Program, error) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return suite.Program{}, err
	}
	base := strings.TrimSuffix(path.Base(name), path.Ext(name))
	r := reader{files: files, dir: path.Dir(name)}
	r.program = suite.Program{Name: strings.TrimSuffix(base, ".generated"), Source: text}
	r.defaults = suite.Case{Dimensions: 1, Grid: [3]int{1, 1, 1}}
	r.current = &r.defaults
	if path.Ext(name) == ".cl" {
		_, text, _ = bytes.Cut(text, []byte("/*!"))
		text, _, _ = bytes.Cut(text, []byte("!*/"))
	}
	if err := r.sections(string(text)); err != nil {
		return suite.Program{}, err
	}
	r.program.Cases = applicable(r.program.Cases)
	return r.program, nil
}

type reader struct {
	files    fs.FS
	dir      string
	program  suite.Program
	defaults suite.Case  // from [config]
	current  *suite.Case // the section being read
}

func (r *reader) sections(text string) error {
	var pending string // lines that ended in a backslash
	for line := range strings.Lines(text) {
		text = text[len(line):]
		line, _, _ = strings.Cut(line, "#")
		line, continued := strings.CutSuffix(strings.TrimSpace(line), `\`)
		if pending += " " + line; continued {
			continue
		}
		line, pending = strings.TrimSpace(pending), ""
		switch line {
		case "", "[config]":
		case "[test]":
			r.program.Cases = append(r.program.Cases, r.defaults)
			r.current = &r.program.Cases[len(r.program.Cases)-1]
		case "[program source]":
			r.program.Source = []byte(text)
			return nil
		default:
			key, value, _ := strings.Cut(line, ":")
			if err := r.set(strings.TrimSpace(key), strings.TrimSpace(value)); err != nil {
				return fmt.Errorf("%.60q: %w", line, err)
			}
		}
	}
	return nil
}

func (r *reader) set(key, value string) (err error) {
	c := r.current
	switch key {
	case "name":
		c.Name = value
	case "kernel_name":
		c.Kernel = value
	case "dimensions":
		c.Dimensions, err = strconv.Atoi(value)
	case "global_size":
		c.Grid, err = triple(value)
	case "local_size":
		c.Group, err = triple(value)
	case "global_offset":
		c.Offset, err = triple(value)
	case "arg_in", "arg_out":
		err = addArg(c, strings.Fields(value), key == "arg_out")
	case "program_source_file":
		r.program.Source, err = fs.ReadFile(r.files, path.Join(r.dir, value))
	case "build_options":
		r.program.Flags = append(r.program.Flags, strings.Fields(value)...)
	case "clc_version_min":
		if value == "20" {
			r.program.Flags = append(r.program.Flags, "-cl-std=CL2.0")
		}
	case "need_image_support":
		err = errImages
	case "require_device_extensions", "device_regex": // every chip meets them
	default:
		err = errors.New("unknown key")
	}
	return err
}

func triple(text string) (t [3]int, err error) {
	if text != "NULL" {
		_, err = fmt.Sscan(text, &t[0], &t[1], &t[2])
	}
	return t, err
}

// applicable gives the unused dimensions their neutral values, and drops the cases that no device can launch.
func applicable(cases []suite.Case) (kept []suite.Case) {
	for _, c := range cases {
		for axis := c.Dimensions; axis < 3; axis++ {
			c.Grid[axis], c.Group[axis], c.Offset[axis] = 1, min(c.Group[0], 1), 0
		}
		if c.Group[0]*c.Group[1]*c.Group[2] <= maxGroupSize {
			kept = append(kept, c)
		}
	}
	return kept
}
