// Package apps is the application set: the OpenCL kernels that ship in Debian's darktable, hashcat, silx and pyFAI
// packages. They are real code to compile and measure on. They come with no inputs, so they are not run.
package apps

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavec/wavec/conformance/internal/cache"
	"github.com/wavec/wavec/conformance/internal/debian"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
)

const (
	silx    = "usr/lib/python3/dist-packages/silx/resources/opencl"
	pyFAI   = "usr/lib/python3/dist-packages/pyFAI/resources/openCL"
	hashcat = "usr/share/hashcat/OpenCL"
	sizes   = "-DNIMAGE=1048576 -DWORKGROUP_SIZE=256 "
)

// An application names source files in one folder of the unpacked packages.
type application struct {
	name, dir, patterns string
	flags               []string
}

func applications(root string) []application {
	var imageLibraries []string // libclc has no image functions
	for library := range strings.FieldsSeq("opencl ocml ockl oclc_isa_version_900 oclc_daz_opt_off oclc_finite_only_off oclc_unsafe_math_off") {
		imageLibraries = append(imageLibraries, llvm.LinkBitcode("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode/"+library+".bc")...)
	}
	return []application{
		{"silx", silx, "*.cl */*.cl", strings.Fields(sizes)},
		{"pyfai", pyFAI, "[^b]*.cl", append(strings.Fields(sizes+"-DNBINS=1024 -DBINS=1024 -DNLUT=64 -DNN=1048576 -DON_CPU=0"),
			"-include", filepath.Join(root, silx, "doubleword.cl"))},
		{"hashcat", hashcat, `m00000_a3-optimized.cl m00[19]00_a3-optimized.cl m01[47]00_a3-optimized.cl m00000_a3-pure.cl
			m01500_a3-pure.cl m00[45]00-pure.cl m03200-pure.cl m10900-pure.cl markov_le.cl shared.cl amp_a1.cl`,
			strings.Fields(`-DKERNEL_STATIC -DINCLUDE_PATH=. -DXM2S(x)=#x -DM2S(x)=XM2S(x) -DVECT_SIZE=1 -DDEVICE_TYPE=4
				-DLOCAL_MEM_TYPE=1 -DDGST_R0=0 -DDGST_R1=3 -DDGST_R2=2 -DDGST_R3=1 -DDGST_ELEM=4 -DFIXED_LOCAL_SIZE=8`)},
		{"darktable", "usr/share/darktable/kernels", "*.cl", imageLibraries},
	}
}

// Programs returns the modules of the set that use no images, downloading the packages on first use.
func Programs() ([]suite.Program, error) { return load(false) }

// WithImages returns the rest of the set.
func WithImages() ([]suite.Program, error) { return load(true) }

func usesImages(p suite.Program) bool {
	return strings.HasPrefix(p.Name, "darktable-") && p.Name != "darktable-dwt"
}

func load(images bool) ([]suite.Program, error) {
	root, err := unpacked()
	if err != nil {
		return nil, err
	}
	all, err := sources(root)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(p suite.Program) bool { return usesImages(p) != images })
	names, err := cache.Bytes("apps", []string{fmt.Sprint(all)}, func() ([]byte, error) { return usable(all) })
	wanted := strings.Fields(string(names))
	return slices.DeleteFunc(all, func(p suite.Program) bool { return !slices.Contains(wanted, p.Name) }), err
}

func sources(root string) (programs []suite.Program, err error) {
	for _, app := range applications(root) {
		for pattern := range strings.FieldsSeq(app.patterns) {
			files, err := filepath.Glob(filepath.Join(root, app.dir, pattern))
			if err != nil {
				return nil, err
			}
			for _, file := range files {
				source, err := os.ReadFile(file)
				if err != nil {
					return nil, err
				}
				programs = append(programs, suite.Program{
					Name:   app.name + "-" + strings.TrimSuffix(filepath.Base(file), ".cl"),
					Source: source,
					Flags:  append([]string{"-I" + root, "-I" + filepath.Dir(file)}, app.flags...),
				})
			}
		}
	}
	return programs, nil
}

// usable lists the programs that compile to kernels. The rest are headers, or need other flags.
func usable(programs []suite.Program) (names []byte, err error) {
	for _, p := range programs {
		ir, err := p.IR(llvm.CoreChips()[0])
		if errors.Is(err, exec.ErrNotFound) {
			return nil, err
		}
		if bytes.Contains(ir, []byte("amdgpu_kernel")) {
			names = fmt.Appendln(names, p.Name)
		}
	}
	return names, nil
}

// unpacked returns a folder with the packages' files.
func unpacked() (string, error) {
	root, err := debian.Unpack("darktable", "hashcat-data", "python3-silx", "python3-pyfai")
	if err != nil {
		return "", err
	}
	// silx and pyFAI include this header, which only serves editors, but do not ship it.
	return root, os.WriteFile(filepath.Join(root, "for_eclipse.h"), nil, 0o666)
}
