package front

import (
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// intrinsic says what a call of one name becomes.
type intrinsic struct {
	name string
	rule
}

// rule makes an intrinsic into op and aux with the same operands, unless it has a rewrite.
type rule struct {
	op      ssa.Op
	aux     uint64
	rewrite rewrite
}

// lookUpIntrinsic finds the longest known name that leaves only type suffixes.
func lookUpIntrinsic(full string) intrinsic {
	const longestName = 1000
	name := strings.TrimPrefix(full, "llvm.")
	for {
		if r := ruleFor(name); r != (rule{}) {
			return intrinsic{full, r}
		}
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 || dot > longestName || !isTypeSuffix(name[dot+1:]) {
			return intrinsic{full, rule{rewrite: unknown}}
		}
		name = name[:dot]
		// A typed pointer to a named struct has the struct's name, dots and all, in its suffix.
		if at := strings.Index(name, "s_"); at > 3 && name[at-3:at-1] == ".p" {
			name = name[:at-3]
		}
	}
}

func isTypeSuffix(s string) bool {
	rest := strings.TrimPrefix(s, "b")
	return len(rest) > 1 && strings.IndexByte("ifpva", rest[0]) >= 0 && rest[1] >= '0' && rest[1] <= '9' ||
		strings.HasSuffix(s, "s") && !strings.HasSuffix(s, "lds")
}

func ruleFor(name string) rule {
	if rest, ok := strings.CutPrefix(name, "amdgcn."); ok {
		return targetRule(rest)
	}
	if rest, ok := strings.CutPrefix(name, "vector.reduce."); ok {
		return reduceRule(rest)
	}
	if op := sameName(name, ssa.SMin, ssa.SCmp); op != ssa.Invalid && op != ssa.Abs && op != ssa.Ctlz && op != ssa.Cttz {
		return rule{op: op}
	}
	if op := sameName(name, ssa.FAbs, ssa.IsFPClass); op != ssa.Invalid && op != ssa.FMad && op != ssa.FTrunc {
		return rule{op: op}
	}
	switch name {
	case "trunc":
		return rule{op: ssa.FTrunc}
	case "rint", "nearbyint":
		return rule{op: ssa.RoundEven}
	case "fptoui.sat", "fptosi.sat", "ptrmask", "stacksave", "stackrestore", "trap", "debugtrap", "readcyclecounter":
		return rule{op: sameName(name, ssa.FPToUISat, ssa.ReadCycleCounter)}
	case "ubsantrap":
		return rule{op: ssa.Trap, rewrite: noOperands}
	case "abs", "ctlz", "cttz":
		return rule{op: sameName(name, ssa.Abs, ssa.Cttz), rewrite: poisonFlag}
	case "memcpy", "memcpy.inline":
		return rule{op: ssa.MemCopy, rewrite: memory}
	case "memmove":
		return rule{op: ssa.MemMove, rewrite: memory}
	case "memset", "memset.inline":
		return rule{op: ssa.MemSet, rewrite: memory}
	case "lround", "llround":
		return rule{op: ssa.Round, rewrite: thenToInteger}
	case "lrint", "llrint":
		return rule{op: ssa.RoundEven, rewrite: thenToInteger}
	case "sincos":
		return rule{rewrite: sinCos}
	case "convert.from.fp16":
		return rule{rewrite: fromHalf}
	case "convert.to.fp16":
		return rule{rewrite: toHalf}
	case "vector.extract", "vector.insert":
		return rule{rewrite: subvector}
	case "is.constant", "allow.runtime.check", "allow.ubsan.check":
		return rule{aux: boolean(name != "is.constant"), rewrite: constant}
	case "arithmetic.fence": // which nothing is folded through
		return rule{op: ssa.Canonicalize}
	case "read_register":
		return rule{rewrite: readRegister}
	case "get.fpmode":
		return rule{rewrite: floatMode}
	case "returnaddress", "frameaddress":
		return rule{rewrite: callerAddress}
	case "objectsize":
		return rule{rewrite: objectSize}
	case "expect", "expect.with.probability", "launder.invariant.group", "strip.invariant.group", "ssa.copy", "annotation", "ptr.annotation":
		return rule{rewrite: firstOperand}
	case "lifetime.start", "lifetime.end", "assume", "dbg.value", "dbg.declare", "dbg.label", "dbg.assign", "dbg.addr",
		"experimental.noalias.scope.decl", "invariant.start", "invariant.end", "donothing", "sideeffect", "prefetch", "prefetch.pf",
		"var.annotation", "fake.use", "pseudoprobe":
		return rule{rewrite: dropped}
	}
	if rest, ok := strings.CutPrefix(name, "experimental.constrained."); ok {
		return constrainedRule(rest)
	}
	return legacyRule(name)
}

// constrainedRule gives the plain operation, as no exception is ever raised.
func constrainedRule(name string) rule {
	op := sameName(strings.TrimSuffix(name, "s"), ssa.FAdd, ssa.SIToFP) // fcmps would signal
	if r := ruleFor(name); r.op != ssa.Invalid && r.rewrite == 0 {
		op = r.op
	}
	if op == ssa.Invalid {
		return rule{}
	}
	return rule{op: op, rewrite: constrained}
}

func machineRule(i ssa.Intrinsic) rule {
	if i == 0 || i.IsImage() {
		return rule{}
	}
	return rule{op: i.Op(), aux: uint64(i)}
}

// sameName finds the operation from first to last that has the name, or else Invalid.
func sameName(name string, first, last ssa.Op) ssa.Op {
	op, _ := named(name, first, last)
	return op
}

func onAxis(name, prefix string) (axis uint64, ok bool) {
	rest, ok := strings.CutPrefix(name, prefix)
	if !ok || len(rest) != 1 || rest[0] < 'x' || rest[0] > 'z' {
		return 0, false
	}
	return uint64(rest[0] - 'x'), true
}

func reduceRule(name string) rule {
	var op ssa.Op
	switch name {
	case "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax", "fadd", "fmul":
		op = sameName(name, ssa.Add, ssa.FMul)
	case "fmin", "fmax":
		op = sameName(name[1:]+"num", ssa.MinNum, ssa.MaxNum)
	case "fminimum", "fmaximum":
		op = sameName(name[1:], ssa.Minimum, ssa.Maximum)
	default:
		return rule{}
	}
	return rule{op: ssa.Reduce, aux: uint64(op)}
}

// targetRule knows the names that follow "llvm.amdgcn.".
func targetRule(name string) rule {
	if axis, ok := onAxis(name, "workitem.id."); ok {
		return rule{op: ssa.WorkItemID, aux: axis}
	}
	if axis, ok := onAxis(name, "workgroup.id."); ok {
		return rule{op: ssa.WorkGroupID, aux: axis}
	}
	switch name {
	case "dispatch.ptr", "queue.ptr", "kernarg.segment.ptr", "implicitarg.ptr", "dispatch.id", "is.shared", "is.private",
		"wavefrontsize", "groupstaticsize", "rcp", "rsq", "rsq.clamp", "fract", "frexp.mant", "frexp.exp", "div.scale",
		"div.fmas", "div.fixup", "trig.preop", "fmed3", "fmul.legacy", "ubfe", "sbfe", "sffbh", "perm", "readfirstlane",
		"readlane", "writelane", "ballot", "inverse.ballot", "mbcnt.lo", "mbcnt.hi", "update.dpp", "ds.swizzle",
		"ds.permute", "ds.bpermute", "s.barrier", "wave.barrier":
		return rule{op: sameName(name, ssa.DispatchPtr, ssa.WaveBarrier)}
	case "sqrt", "exp2", "log", "sin", "cos":
		return rule{op: sameName("amdgcn."+name, ssa.HWSqrt, ssa.HWCos)}
	case "ldexp":
		return rule{op: ssa.Ldexp}
	case "class":
		return rule{op: ssa.IsFPClass}
	case "alignbit":
		return rule{op: ssa.FShr}
	case "fmad.ftz":
		return rule{op: ssa.FMad}
	case "addrspacecast.nonnull":
		return rule{op: ssa.AddrSpaceCast}
	case "fdiv.fast":
		return rule{op: ssa.FDiv, rewrite: inexact}
	case "mul.u24":
		return rule{op: ssa.MulU24, aux: uint64(ssa.IntrMulhiU24), rewrite: multiply24}
	case "mul.i24":
		return rule{op: ssa.MulI24, aux: uint64(ssa.IntrMulhiI24), rewrite: multiply24}
	case "mov.dpp":
		return rule{op: ssa.UpdateDPP, rewrite: undefinedOld}
	case "icmp", "fcmp":
		return rule{op: sameName(name, ssa.ICmp, ssa.FCmp), rewrite: compareMask}
	case "make.buffer.rsrc":
		return rule{rewrite: makeResource}
	case "unreachable":
		return rule{rewrite: dropped}
	case "wwm":
		name = "strict.wwm"
	case "s.buffer.load.u8", "s.buffer.load.u16":
		name = "s.buffer.load"
	case "global.load.tr":
		return rule{op: ssa.MachineEffect, rewrite: transposed}
	}
	if rmw, ok := oldAtomic(name); ok {
		return rule{aux: uint64(rmw), rewrite: atomic}
	}
	if kind, rest, ok := strings.Cut(name, ".ptr."); ok {
		if i := ssa.IntrinsicNamed(kind + "." + rest); i != 0 {
			return rule{op: i.Op(), aux: uint64(i), rewrite: resourceOperand}
		}
	}
	if r := machineRule(ssa.IntrinsicNamed(name)); r != (rule{}) {
		return r
	}
	if strings.HasPrefix(name, "image.") {
		return imageRule(name, oldImage)
	}
	return legacyRule("amdgcn." + name)
}

// oldAtomic knows the intrinsics that atomicrmw has replaced.
func oldAtomic(name string) (ssa.RMW, bool) {
	switch name {
	case "atomic.inc":
		return ssa.RMWUIncWrap, true
	case "atomic.dec":
		return ssa.RMWUDecWrap, true
	case "atomic.cond.sub.u32":
		return ssa.RMWUSubCond, true
	case "global.atomic.csub":
		return ssa.RMWUSubSat, true
	}
	for _, prefix := range [...]string{"ds.", "global.atomic.", "flat.atomic."} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return named(strings.TrimSuffix(rest, ".num"), ssa.RMWFAdd, ssa.RMWFMin)
		}
	}
	return 0, false
}

func boolean(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
