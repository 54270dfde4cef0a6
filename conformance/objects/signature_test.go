package objects

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/emit"
	"github.com/wavec/wavec/sim"
)

// For each signature in the rows, these tests make a function that copies its arguments to memory, and run LLVM's code
// and ours from the same random registers or kernarg segment. They can agree only by reading the same places.

const (
	copySize   = 1 << 16 // the buffer: the arguments' copies, then from resultAt what a shader returns
	resultAt   = copySize - 1024
	slotSize   = 16 // for each scalar
	withoutHSA = `"amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id"`
)

func TestShaderSignaturesOnLLVMsTests(t *testing.T) {
	compareSignatures(t, func(e entry) bool { return e.convention != "amdgpu_kernel" }, func(c *copier) []byte {
		r, wave := rand.New(rand.NewPCG(1, 2)), sim.Wave{Lanes: 1}
		for i := range 256 {
			if wave.VGPRs = append(wave.VGPRs, []uint32{ordinaryBits(r)}); i < 100 {
				wave.SGPRs = append(wave.SGPRs, ordinaryBits(r))
			}
		}
		var returned []byte
		for _, register := range resultsOf(must(c.device.RunShader(t.Context(), c.name, wave)), c.entry, c.chip) {
			returned = fmt.Appendf(returned, "%08x ", register.Values[0])
		}
		return returned
	})
}

func TestKernelSignaturesOnLLVMsTests(t *testing.T) {
	compareSignatures(t, func(e entry) bool { return e.convention == "amdgpu_kernel" }, func(c *copier) []byte {
		k, segment := c.compiled.Kernel(c.name), randomBytes(3, 1<<14)
		must(c.device.Launch(t.Context(), c.name, sim.Dispatch{Grid: sim.Dim{1}, Group: sim.Dim{1}}, sim.Bytes(segment)))
		// What the object tells a driver must be where the code reads. A first byte stands for each argument.
		copied, _ := c.buffer.Bytes()
		slot, prefix := 1, 36
		if strings.Contains(c.chip.Triple(), "mesa3d") {
			prefix = 0
		}
		for i, p := range c.params {
			scalars := scalarsOf(p.stored(), false)
			if len(scalars) > 0 && (segment[k.Args[i].Offset-prefix]^copied[slot*slotSize])&byte(masksOf(scalars[0])[0]) != 0 {
				t.Errorf("%v: argument %d is not read from offset %d", c, i, k.Args[i].Offset)
			}
			slot += len(scalars)
		}
		return nil
	})
}

// ordinaryBits are no NaN or denormal, as a float or as two halves.
func ordinaryBits(r *rand.Rand) uint32 { return r.Uint32()&^0x40004000 | 0x20002000 }

func randomBytes(seed uint64, size int) (data []byte) {
	for r := rand.New(rand.NewPCG(seed, 0)); len(data) < size; {
		x := ordinaryBits(r)
		data = append(data, byte(x), byte(x>>8), byte(x>>16), byte(x>>24))
	}
	return data
}

// A copier is a function that copies its arguments, on a device that has LLVM's code or ours.
type copier struct {
	entry
	chip     llvm.Chip
	compiled *emit.Object
	device   *sim.Device
	buffer   *sim.Buffer
}

func (c *copier) String() string {
	return fmt.Sprintf("%s %s: %s", c.chip.Triple(), c.chip.Processor, c.signature())
}

func (p param) stored() string {
	if p.byRef != "" {
		return p.byRef
	}
	return p.typ
}

func (e entry) signature() string {
	var params []string
	for i, p := range e.params {
		params = append(params, fmt.Sprintf("%s %s %%a%d", p.typ, p.attributes, i))
	}
	return fmt.Sprintf("%s %s @%s(%s) %s", e.convention, e.result, e.name, strings.Join(params, ", "), e.attributes)
}

// distinctSignatures groups the signatures by target. A pixel shader's also says which inputs it reads, since others get no VGPRs.
func distinctSignatures(t *testing.T, wanted func(entry) bool) (chips []llvm.Chip, byChip map[llvm.Chip][]entry, functions int) {
	byChip = map[llvm.Chip][]entry{}
	seen, files := map[string]bool{}, map[string][]entry{}
	for _, r := range rowsOfLLVMsTests(t) {
		if _, err := amdgpu.NewTarget(r.chip.Triple(), r.chip.Processor, ""); err != nil || strings.Contains(r.chip.Triple(), "amdhsa") {
			continue // the command conform counts refusals; amdhsa has no shaders, and its metadata is compared
		}
		if _, ok := files[r.path]; !ok {
			files[r.path] = entriesOf(must(os.ReadFile(r.path)))
		}
		for _, e := range files[r.path] {
			if !wanted(e) {
				continue
			}
			functions++
			e.name, e.imageIntrinsic, e.params = "", "", slices.Clone(e.params)
			for i := range e.params {
				e.params[i].used = e.params[i].used || e.convention != "amdgpu_ps" || strings.Contains(e.params[i].attributes, "inreg")
			}
			if key := fmt.Sprint(r.chip.Triple(), r.chip.Processor, e); !seen[key] {
				if seen[key] = true; byChip[r.chip] == nil {
					chips = append(chips, r.chip)
				}
				e.name = fmt.Sprint("f", len(byChip[r.chip]))
				byChip[r.chip] = append(byChip[r.chip], e)
			}
		}
	}
	return chips, byChip, functions
}

// compareSignatures compares what run returns, and what it leaves in the buffer.
func compareSignatures(t *testing.T, wanted func(entry) bool, run func(*copier) []byte) {
	chips, byChip, functions := distinctSignatures(t, wanted)
	address := must(sim.Load(must(compile(t, llvm.ParseChip("gfx900"), []byte("define amdgpu_kernel void @k() { ret void }"))).Bytes())).Alloc(1).Address()
	initial, compared := randomBytes(4, copySize), 0
	for _, chip := range chips {
		module := []byte("declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()\n")
		for _, e := range byChip[chip] {
			module = append(module, copierIR(e, address)...)
		}
		compiled, err := compile(t, chip, module)
		theirs, llvmErr := llvm.Compile(chip, module)
		if err != nil || llvmErr != nil {
			t.Errorf("%s %s: %v; LLVM: %.600v", chip.Triple(), chip.Processor, err, llvmErr)
			continue
		}
		var sides [2]copier
		for i, object := range [][]byte{compiled.Bytes(), theirs} {
			device := must(sim.Load(object))
			sides[i] = copier{chip: chip, compiled: compiled, device: device, buffer: device.Upload(initial)}
			if sides[i].buffer.Address() != address {
				t.Fatal("the first buffer of a device is not always at the same address")
			}
		}
		for _, e := range byChip[chip] {
			var returned, copied [2][]byte
			for i := range sides {
				sides[i].entry = e
				func() {
					defer func() {
						if err := recover(); err != nil {
							t.Errorf("%v: %s: %v", &sides[i], []string{"ours", "LLVM's"}[i], err)
						}
					}()
					returned[i] = run(&sides[i])
				}()
				copied[i], _ = sides[i].buffer.Bytes()
			}
			if compared++; !bytes.Equal(returned[0], returned[1]) {
				t.Errorf("%v returns %s, and in LLVM %s", &sides[0], returned[0], returned[1])
			}
			for at := 0; at < e.slots()*slotSize; at += slotSize {
				if got, want := copied[0][at:][:slotSize], copied[1][at:][:slotSize]; !bytes.Equal(got, want) {
					t.Errorf("%v: scalar %d is %x, and in LLVM %x", &sides[0], at/slotSize, got, want)
					break
				}
			}
		}
	}
	if t.Logf("compared %d signatures on %d targets, for %d functions", compared, len(chips), functions); compared < 20 {
		t.Error("too few for the comparison to mean much")
	}
}

func (e entry) slots() int {
	n := 1
	for _, p := range e.params {
		n += len(scalarsOf(p.stored(), false))
	}
	return n
}

// copierIR fills a slot for each scalar of the arguments. Slot 0 has the offset of a kernel's implicit arguments.
func copierIR(e entry, address uint64) string {
	var b strings.Builder
	slot, values := 0, 0
	define := func(format string, args ...any) string {
		values++
		fmt.Fprintf(&b, "  %%v%d = %s\n", values, fmt.Sprintf(format, args...))
		return fmt.Sprintf("%%v%d", values)
	}
	place := func(offset int) string {
		return fmt.Sprintf("ptr addrspace(1) inttoptr (i64 %d to ptr addrspace(1)), align 16", address+uint64(offset))
	}
	var store func(typ, value string)
	store = func(typ, value string) {
		if typeStart.MatchString(typ) {
			if strings.HasPrefix(typ, "ptr") {
				integer := fmt.Sprint("i", 32*min(len(masksOf(typ)), slotSize/4))
				typ, value = integer, define("ptrtoint %s %s to %s", typ, value, integer)
			} else if masks := masksOf(typ); typ[0] == 'i' && len(masks) > 1 && masks[len(masks)-1] != 1<<32-1 {
				// LLVM takes the bits above an i33 to be zero, and here they are random.
				typ, value = "i32", define("trunc %s %s to i32", typ, value)
			} else if masks[0] < 1<<16-1 {
				typ, value = "i32", define("zext %s %s to i32", typ, value)
			}
			fmt.Fprintf(&b, "  store volatile %s %s, %s\n", typ, value, place(slot*slotSize))
			slot++
			return
		}
		items, _ := splitList(typ)
		if strings.HasPrefix(typ, "<{") {
			items, _ = splitList(items[0])
		}
		for i, item := range items {
			m := repeat.FindStringSubmatch(item)
			if m == nil {
				store(item, define("extractvalue %s %s, %d", typ, value, i))
				continue
			}
			extract := map[byte]string{'<': "extractelement %s %s, i32 %d", '[': "extractvalue %s %s, %d"}[typ[0]]
			for n := 0; fmt.Sprint(n) != m[1]; n++ {
				store(item[len(m[0]):], define(extract, typ, value, n))
			}
		}
	}
	attributes := ""
	if e.convention == "amdgpu_kernel" {
		attributes = withoutHSA
		implicit := define("ptrtoint ptr addrspace(4) %s to i32", define("call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()"))
		store("i32", define("and i32 %s, 65535", implicit))
	}
	slot = 1
	for i, p := range e.params {
		switch value := fmt.Sprintf("%%a%d", i); {
		case !p.used:
			slot += len(scalarsOf(p.typ, false))
		case p.byRef != "":
			store(p.byRef, define("load %s, %s %s, align 1", p.byRef, p.typ, value))
		default:
			store(p.typ, value)
		}
	}
	result := ""
	if e.result != "void" {
		result = define("load %s, %s", e.result, place(resultAt))
	}
	return fmt.Sprintf("define %s %s {\n%s  ret %s %s\n}\n", e.signature(), attributes, &b, e.result, result)
}
