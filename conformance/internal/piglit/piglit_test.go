package piglit

import (
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/conformance/internal/suite"
)

const example = `
[config]
program_source_file: body.inc
build_options: -D T=char
kernel_name: k # for every section
dimensions: 2
global_size: 4 2 0

[test]
name: first
global_offset: 5 6 7
arg_out: 0 buffer char3[2] 1 -2 0x7f \
                           4 5 6 tolerance 1
arg_in:  0 buffer char3[2] repeat 9 8
arg_in:  2 buffer int[3] NULL
arg_in:  1 half2 -nan 0x1.8p1

[test]
name: too large for any device
local_size: 64 64 0

[test]
name: second
local_size: 2 1 0
arg_out: 0 buffer float[1] -inf tolerance 0.25
arg_out: 1 buffer float[1] 0x10 tolerance 3 ulp
`

func TestRead(t *testing.T) {
	got, err := Read(fstest.MapFS{"d/a.program_test": {Data: []byte(example)}, "d/body.inc": {Data: []byte("body")}}, "d/a.program_test")
	if err != nil {
		t.Fatal(err)
	}
	want := suite.Program{Name: "a", Source: []byte("body"), Flags: []string{"-D", "T=char"}, Cases: []suite.Case{
		{Name: "first", Kernel: "k", Dimensions: 2, Grid: [3]int{4, 2, 1}, Offset: [3]int{5, 6, 0}, Args: []suite.Arg{
			{Kind: suite.Buffer, Size: 8, Data: []byte{9, 8, 9, 0, 8, 9, 8, 0}, Want: &suite.Expected{
				Type: scalars["char"], Data: []byte{1, 0xfe, 0x7f, 0, 4, 5, 6, 0}, Padded: true, ULP: 1}},
			{Kind: suite.Value, Size: 4, Data: []byte{0, 0xfe, 0, 0x42}},
			{Kind: suite.Local, Size: 12},
		}},
		{Name: "second", Kernel: "k", Dimensions: 2, Grid: [3]int{4, 2, 1}, Group: [3]int{2, 1, 1}, Args: []suite.Arg{
			{Kind: suite.Buffer, Size: 4, Want: &suite.Expected{Type: scalars["float"], Data: []byte{0, 0, 0x80, 0xff}, Absolute: 0.25}},
			{Kind: suite.Buffer, Size: 4, Want: &suite.Expected{Type: scalars["float"], Data: []byte{0, 0, 0x80, 0x41}, ULP: 3}},
		}},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadRefusesWhatItDoesNotKnow(t *testing.T) {
	for _, line := range []string{"expect_test_fail: true", "arg_in: 0 bool 1", "arg_in: 0 int2 1", "arg_in: 0 int one", "arg_in: 0"} {
		if _, err := Read(fstest.MapFS{"a.cl": {Data: []byte("/*!\n[test]\n" + line + "\n!*/")}}, "a.cl"); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}

// Of piglit's 4,070 sections without images, one asks for a workgroup that no device has, to test that it is skipped.
func TestEveryInstalledSectionIsRead(t *testing.T) {
	programs, err := Programs()
	if err != nil {
		t.Fatal(err)
	}
	sections := 0
	for _, p := range programs {
		sections += len(p.Cases)
	}
	if len(programs) != 635 || sections != 4069 {
		t.Errorf("read %d files with %d sections, want 635 with 4069", len(programs), sections)
	}
}
