package intrinsics_test

import (
	"fmt"
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// A call is written as an intrinsic's name, the type of its result, and its operands. An operand is a type
// for a value that the kernel loads, or type=text for one that it has at hand:
//
//	%buffer  a resource for 64 bytes of each lane's, of which the lane's own start at %at
//	%mixed   that resource in even lanes, and one that starts 16 bytes later in odd ones
//	%index   a resource with a stride of 64, for the index %lane
//	%odd     4 in odd lanes, else 0
//	%lds     LDS, which the kernel copies out afterwards; %own is the lane's 16 bytes of it
//	%global  the lane's 64 bytes
type call string

// overloaded lists the calls that a signature alone does not give.
const overloaded = `
log.clamp f32 f32
bitop3 i32 i32 i32 i32 i32=202
bitop3 i16 i16 i16 i16 i32=150
cvt.f32.fp8 f32 i32 i32=2
cvt.f32.bf8 f32 i32 i32=3
cvt.sr.fp8.f32 i32 f32 i32 i32 i32=2
fdot2 f32 2xf16=<half(1.0),half(0.0)> 2xf16 f32 i1=0
sudot4 i32 i1=1 i32 i1=0 i32 i32 i1=0
mov.dpp8 i32 i32 i32=342391
mov.dpp8 i64 i64 i32=16434824
permlane16 i32 i32 i32 i32=305419896 i32=-1698898192 i1=0 i1=0
permlanex16 f64 f64 f64 i32=305419896 i32=7 i1=1 i1=0
permlane64 i32 i32
permlane16.swap {i32,i32} i32 i32 i1=0 i1=0
permlane32.swap {i32,i32} i32 i32 i1=1 i1=0
s.bitreplicate i64 i32=%uniform
s.quadmask i32 i32=%uniform
s.wqm i32 i32=%uniform
s.wqm i64 i64=1234567890123
wave.reduce.fadd f32 f32 i32=0
wave.reduce.fsub f32 f32 i32=0
wave.reduce.fmin f32 f32 i32=0
wave.reduce.fmax f32 f32 i32=0
mfma.scale.f32.16x16x128.f8f6f4 4xf32 8xi32 8xi32 4xf32 i32=0 i32=1 i32=0 i32=0 i32=0 i32=0
mfma.f32.32x32x8f16 16xf32 4xf16 4xf16 16xf32=zeroinitializer i32=0 i32=0 i32=0
wmma.f32.16x16x16.f16 8xf32 16xf16 16xf16 8xf32
wmma.f32.16x16x16.f16 4xf32 16xf16 16xf16 4xf32=zeroinitializer
wmma.f32.16x16x16.f16 8xf32 8xf16 8xf16 8xf32
wmma.f32.16x16x16.bf16 8xf32 8xi16 8xi16 8xf32
wmma.f16.16x16x16.f16.tied 16xf16 16xf16 16xf16 16xf16 i1=1
wmma.f16.16x16x16.f16 8xf16 8xf16 8xf16 8xf16 i1=0
wmma.i32.16x16x16.iu8 8xi32 i1=1 4xi32 i1=0 4xi32 8xi32 i1=0
wmma.i32.16x16x16.iu8 8xi32 i1=0 2xi32 i1=1 2xi32 8xi32 i1=1
wmma.i32.16x16x16.iu4 8xi32 i1=1 i32 i1=1 i32 8xi32 i1=0
wmma.f32.16x16x16.fp8.bf8 8xf32 2xi32 2xi32 8xf32
swmmac.f32.16x16x32.f16 8xf32 8xf16 16xf16 8xf32 i16
swmmac.i32.16x16x32.iu8 8xi32 i1=1 2xi32 i1=0 4xi32 8xi32 i16 i1=0
s.buffer.load i32 4xi32=%buffer i32=36 i32=0
s.buffer.load 3xf32 4xi32=%buffer i32=%small i32=0
s.buffer.load 8xi32 4xi32=%buffer i32=%at i32=0
s.buffer.load 16xi32 4xi32=%mixed i32=%at i32=0
raw.buffer.load i8 4xi32=%buffer i32=%at i32=3 i32=0
raw.buffer.load f16 4xi32=%buffer i32=%at i32=%small i32=1
raw.buffer.load 3xi32 4xi32=%mixed i32=%at i32=0 i32=2
raw.buffer.load 4xf32 4xi32=%buffer i32=5000 i32=%odd i32=0
raw.buffer.load 4xf16 4xi32=%mixed i32=%at i32=%odd i32=-2147483648
raw.buffer.store void i16 4xi32=%buffer i32=%at i32=100 i32=0
raw.buffer.store void 3xi32 4xi32=%mixed i32=%at i32=%odd i32=0
raw.buffer.store void 4xf16 4xi32=%buffer i32=%at i32=0 i32=-2147483648
struct.buffer.load 2xi32 4xi32=%index i32=%lane i32=%odd i32=0 i32=0
struct.buffer.store void f32 4xi32=%index i32=%lane i32=8 i32=4 i32=0
raw.buffer.atomic.swap f32 f32 4xi32=%mixed i32=%at i32=0 i32=0
raw.buffer.atomic.cmpswap i32 i32 i32 4xi32=%buffer i32=%at i32=0 i32=0
raw.buffer.atomic.cmpswap i64 i64 i64=0 4xi32=%mixed i32=%at i32=0 i32=0
raw.buffer.atomic.fadd f32 f32 4xi32=%buffer i32=%at i32=0 i32=0
raw.buffer.atomic.fadd 2xf16 2xf16 4xi32=%buffer i32=%at i32=0 i32=0
raw.buffer.atomic.fmin f32 f32 4xi32=%buffer i32=%at i32=0 i32=0
raw.buffer.atomic.fmax f64 f64 4xi32=%buffer i32=%at i32=0 i32=0
struct.buffer.atomic.cond.sub.u32 i32 i32 4xi32=%index i32=%lane i32=0 i32=0 i32=0
raw.buffer.load.format 4xf32 4xi32=%buffer i32=%at i32=0 i32=0
raw.buffer.load.format 3xf16 4xi32=%buffer i32=%at i32=0 i32=0
struct.buffer.store.format void 2xf16 4xi32=%index i32=%lane i32=0 i32=0 i32=0
raw.tbuffer.load 2xi32 4xi32=%buffer i32=%at i32=0 i32=22 i32=0
struct.tbuffer.store void f32 4xi32=%index i32=%lane i32=0 i32=0 i32=22 i32=0
raw.buffer.load.lds void 4xi32=%buffer p3=%lds i32=4 i32=%at i32=0 i32=8 i32=0
struct.buffer.load.lds void 4xi32=%index p3=%lds i32=4 i32=%lane i32=4 i32=0 i32=0 i32=0
global.load.lds void p1=%global p3=%lds i32=4 i32=16 i32=0
global.load.lds void p1=%global p3=%lds i32=16 i32=0 i32=0
global.load.tr.b64 2xi32 p1=%global
global.load.tr.b128 8xi16 p1=%global
ds.read.tr16.b64 4xi16 p3=%own
ds.append i32 p3=%lds i1=0
ds.consume i32 p3=%lds i1=0
s.getreg i32 i32=14337
s.setreg void i32=2049 i32=%small
s.sleep void i32=1
s.nop void i16=3
s.setprio void i16=2
s.waitcnt void i32=0
sched.barrier void i32=0
wave.id i32`

// calls returns the overloaded calls, and two of each computing intrinsic whose types are fixed: with its
// constants all 0 and all 1.
func calls() (list []call) {
	for line := range strings.Lines(strings.TrimSpace(overloaded)) {
		list = append(list, call(strings.TrimSpace(line)))
	}
	for _, t := range []string{"i32", "i64"} {
		for _, op := range strings.Fields("add sub min max umin umax and or xor") {
			list = append(list, call(fmt.Sprintf("wave.reduce.%s %[2]s %[2]s i32=0", op, t)))
		}
		for _, op := range strings.Fields("add sub smin umin smax umax and or xor inc dec") {
			list = append(list, call(fmt.Sprintf("raw.buffer.atomic.%s %[2]s %[2]s 4xi32=%%buffer i32=%%at i32=0 i32=0", op, t)))
		}
	}
	for id := ssa.Intrinsic(1); id < ssa.IntrRawBufferLoad; id++ {
		signature := string(id.Signature())
		fixed := !strings.ContainsAny(signature, "=~p") && !strings.Contains(signature, "any") && !strings.Contains(signature, "int")
		// s.bitreplicate needs a uniform operand, and llc cannot select fdot2c.f32.bf16 here.
		if !fixed || !id.InLLVM() || len(strings.Fields(signature)) == 1 || id == ssa.IntrSBitreplicate || id == ssa.IntrFdot2cF32Bf16 {
			continue
		}
		for n := range 2 {
			words := strings.Fields(id.Name() + " " + signature)
			for i, word := range words {
				if t, constant := strings.CutPrefix(word, "#"); constant {
					words[i] = fmt.Sprint(t, "=", n)
				}
			}
			if c := call(strings.Join(words, " ")); c != list[len(list)-1] && (n == 0 || !strings.Contains(id.Name(), "mfma")) {
				list = append(list, c)
			}
		}
	}
	return list
}

func irType(t string) string {
	if n, elem, vector := strings.Cut(t, "x"); vector {
		return fmt.Sprintf("<%s x %s>", n, irType(elem))
	}
	return strings.NewReplacer("bf16", "bfloat", "f16", "half", "f32", "float", "f64", "double", "p1", "ptr addrspace(1)", "p3", "ptr addrspace(3)").Replace(t)
}

// kernel returns a module whose kernel k makes the call in each lane. Lanes load their operands from in, at a
// place of their own or, if uniform is set, all from the same. descriptor is the last dword of a resource.
func (c call) kernel(uniform bool, descriptor uint32) []byte {
	words := strings.Fields(string(c))
	var body strings.Builder
	var types, operands []string
	for i, word := range words[2:] {
		t, value, given := strings.Cut(word, "=")
		if t, value = irType(t), strings.NewReplacer("(", " ", ")", "").Replace(value); !given {
			value = fmt.Sprintf("%%x%d", i)
			fmt.Fprintf(&body, "  %s.p = getelementptr i8, ptr addrspace(1) %%from, i32 %d\n", value, 128*i)
			fmt.Fprintf(&body, "  %[1]s = load %[2]s, ptr addrspace(1) %[1]s.p, align 16\n", value, t)
		}
		types, operands = append(types, t), append(operands, t+" "+value)
	}
	result, assign := irType(words[1]), "%r = "
	if result == "void" {
		assign = ""
	}
	fmt.Fprintf(&body, "  %scall %s @llvm.amdgcn.%s(%s)\n", assign, result, words[0], strings.Join(operands, ", "))
	if result != "void" {
		fmt.Fprintf(&body, "  store %s %%r, ptr addrspace(1) %%to, align 16\n", result)
	}
	stride := operandBytes
	if uniform {
		stride = 0
	}
	return fmt.Appendf(nil, frame, stride, int32(descriptor), body.String(), result, words[0], strings.Join(types, ", "))
}

// How many bytes each lane has for its operands and for its results.
const operandBytes, resultBytes = 1024, 256

const frame = `
@shared = internal addrspace(3) global [1040 x i8] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) noalias %%in, ptr addrspace(1) %%data, ptr addrspace(1) noalias %%out, i32 %%uniform) {
  %%lane = call i32 @llvm.amdgcn.workitem.id.x()
  %%in.at = mul i32 %%lane, %[1]d
  %%from = getelementptr i8, ptr addrspace(1) %%in, i32 %%in.at
  %%out.at = mul i32 %%lane, 256
  %%to = getelementptr i8, ptr addrspace(1) %%out, i32 %%out.at
  %%at = shl i32 %%lane, 6
  %%global = getelementptr i8, ptr addrspace(1) %%data, i32 %%at
  %%small = and i32 %%uniform, 12
  %%bit = and i32 %%lane, 1
  %%odd = shl i32 %%bit, 2
  %%address = ptrtoint ptr addrspace(1) %%data to i64
  %%halves = bitcast i64 %%address to <2 x i32>
  %%buffer = shufflevector <2 x i32> %%halves, <2 x i32> <i32 8192, i32 %[2]d>, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %%shift = shl i32 %%bit, 4
  %%shifts = insertelement <4 x i32> zeroinitializer, i32 %%shift, i32 0
  %%mixed = add <4 x i32> %%buffer, %%shifts
  %%index = or <4 x i32> %%buffer, <i32 0, i32 4194304, i32 0, i32 0>
  %%lds = getelementptr i8, ptr addrspace(3) @shared, i32 0
  %%own = getelementptr <4 x i32>, ptr addrspace(3) %%lds, i32 %%lane
  %%first = load <4 x i32>, ptr addrspace(1) %%global
  store <4 x i32> %%first, ptr addrspace(3) %%own
  fence syncscope("workgroup") seq_cst
%[3]s  fence syncscope("agent") seq_cst
  %%last = load <4 x i32>, ptr addrspace(3) %%own
  %%copy = getelementptr i8, ptr addrspace(1) %%to, i32 240
  store <4 x i32> %%last, ptr addrspace(1) %%copy
  ret void
}
declare %[4]s @llvm.amdgcn.%[5]s(%[6]s)
`
