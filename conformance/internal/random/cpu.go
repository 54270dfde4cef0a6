package random

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/wavec/wavec/conformance/internal/llvm"
	"github.com/wavec/wavec/conformance/internal/suite"
)

// The kernel's arguments, as parts of one block of memory.
const (
	outAt     = 0
	inAt      = outAt + groupSize*rowBytes
	sumsAt    = inAt + 10<<10
	hashesAt  = sumsAt + 16
	seedAt    = hashesAt + 8*groupSize
	blockSize = seedAt + 8
)

// driver runs the work-items one after another, on each block of memory that standard input holds.
var driver = fmt.Sprintf(`
@id = global i32 0
@block = global [%[1]d x i8] zeroinitializer, align 16
declare i64 @read(i32, ptr, i64)
declare i64 @write(i32, ptr, i64)
define i32 @main() {
entry:
  br label %%next
next:
  %%size = call i64 @read(i32 0, ptr @block, i64 %[1]d)
  %%more = icmp eq i64 %%size, %[1]d
  br i1 %%more, label %%item, label %%end
item:
  %%id = phi i32 [ 0, %%next ], [ %%following, %%item ]
  store i32 %%id, ptr @id
  %%seed = load i64, ptr getelementptr (i8, ptr @block, i64 %[2]d)
  call void @kernel(ptr @block, ptr getelementptr (i8, ptr @block, i64 %[3]d), ptr getelementptr (i8, ptr @block, i64 %[4]d),
    i64 %%seed, ptr getelementptr (i8, ptr @block, i64 %[5]d))
  %%following = add i32 %%id, 1
  %%last = icmp eq i32 %%following, %[6]d
  br i1 %%last, label %%done, label %%item
done:
  call i64 @write(i32 1, ptr @block, i64 %[1]d)
  br label %%next
end:
  ret i32 0
}`, blockSize, seedAt, inAt, sumsAt, hashesAt, groupSize)

var (
	gpuOnly = regexp.MustCompile(`,? addrspace\(\d\)|amdgpu_kernel|syncscope\("agent"\)|target triple.*`)
	toCPU   = strings.NewReplacer("addrspacecast", "bitcast", "call i32 @llvm.amdgcn.workitem.id.x()", "load i32, ptr @id")
)

// cases gives a program three inputs, and the results that lli computes for them on the CPU.
func cases(seed int) ([]suite.Case, error) {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	edges := []uint32{0, 0, 1, 1<<32 - 1, 1<<32 - 1, 1 << 31, 1<<31 - 1, 0x80008000, 0x7f800000, 0x00800000, 0xffff, 0xff80}
	words := []func() uint32{
		random.Uint32,
		func() uint32 { return random.Uint32()&0x81ffffff | 0x40000000 }, // floats from 2 to 32
		func() uint32 { return []uint32{random.Uint32N(8), edges[random.IntN(len(edges))]}[random.IntN(2)] },
	}
	var before []byte
	for _, word := range words {
		for range blockSize / 4 {
			before = binary.LittleEndian.AppendUint32(before, word())
		}
	}
	after, err := llvm.Interpret([]byte(toCPU.Replace(gpuOnly.ReplaceAllString(generate(seed), ""))+driver), before)
	if err != nil {
		return nil, err
	}
	if len(after) != len(before) {
		return nil, fmt.Errorf("lli wrote %d bytes of %d", len(after), len(before))
	}
	var all []suite.Case
	for at := 0; at < len(before); at += blockSize {
		all = append(all, launch(fmt.Sprint("input", at/blockSize), before[at:], after[at:]))
	}
	return all, nil
}

func launch(name string, before, after []byte) suite.Case {
	buffer := func(start, end int) suite.Arg {
		want := &suite.Expected{Type: suite.Scalar{Class: suite.Unsigned, Size: 8}, Data: after[start:end]}
		return suite.Arg{Kind: suite.Buffer, Size: end - start, Data: before[start:end], Want: want}
	}
	return suite.Case{Name: name, Kernel: "kernel", Dimensions: 1, StepLimit: 100_000, Grid: [3]int{groupSize, 1, 1}, Args: []suite.Arg{
		buffer(outAt, inAt), buffer(inAt, sumsAt), buffer(sumsAt, hashesAt), {Data: before[seedAt:blockSize]}, buffer(hashesAt, seedAt),
	}}
}
