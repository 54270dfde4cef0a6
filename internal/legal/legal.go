// Package legal rewrites general ssa into the form that instruction selection
// takes, which ssa.Legal describes.
//
// It is one walk. Each source value maps to a val, which keeps the source type
// but is made of legal values (value.go). The primitives of integer.go and
// float.go work on vals of any width, so every other expansion is written once,
// on top of them, as it would be for a machine that had every type. Caps says
// what the chip has; nothing here knows a chip.
//
// The pass does not look ahead, so it leaves dead code and branches on
// constants behind, for the rewrite that follows it.
package legal

import (
	"github.com/wavec/wavec/internal/scratch"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
	"github.com/wavec/wavec/internal/ssa/layout"
)

// Pass keeps its storage between runs. The zero value is ready.
type Pass struct {
	cfg    *Config
	caps   *Caps
	layout *layout.Layout
	attrs  *ssa.Attrs
	src    *ssa.Body

	r      *build.Rewriter
	b      *build.Builder
	out    *ssa.Body
	result ssa.Legal

	vals  []val  // by source value
	notes []note // by source value
	pool  []val  // the members of lists
	temps []val  // storage that lasts for one source instruction

	operands []ssa.Value // of the instruction being emitted
	leafBuf  []ssa.Value
	phis     []ssa.Value // source phis that await endPhis
	phiParts []ssa.Value
	slots    []ssa.Slot
	cases    []caseRange

	smallWords [65]ssa.Value // the constants made so far

	sizeLimit     int  // on the instructions made
	flush         bool // expansions may ignore f32 denormals
	usesStack     bool // a flat pointer may point to the stack
	resultPointer val  // where a result too large for registers goes
	lastDivision  division
}

// note is what the users of a source value want of it.
type note uint8

const (
	feedsPhi note = 1 << iota
	signExtended
)

// refusal carries an error from deep in an expansion up to Run.
type refusal struct{ err error }

// Run makes legal the body that r has begun to rewrite. The result is valid
// until the next run. An error is an *ssa.Error.
func (p *Pass) Run(r *build.Rewriter, cfg *Config) (legal ssa.Legal, err error) {
	defer func() {
		if r := recover(); r != nil {
			refused, ok := r.(refusal)
			if !ok {
				panic(r)
			}
			legal, err = ssa.Legal{}, refused.err
		}
	}()
	in := r.Src
	p.r, p.b, p.out = r, r.Builder, r.F
	p.start(in, cfg)
	p.receive()
	for v := p.r.Next(); v != 0; v = p.r.Next() {
		p.temps = p.temps[:0]
		switch inst := &in.Insts[v]; inst.Op {
		case ssa.Param:
		case ssa.Phi:
			p.phi(v)
		default:
			if len(p.phis) != 0 {
				p.endPhis()
			}
			p.define(v, p.rewrite(v, inst))
		}
	}
	p.r.Finish()
	return p.result, nil
}

// refuse ends the run with an error at the current instruction.
func (p *Pass) refuse(format string, args ...any) {
	panic(refusal{p.cfg.Module.Errorf(p.b.Pos, format, args...)})
}

func (p *Pass) start(in *ssa.Body, cfg *Config) {
	p.cfg, p.caps, p.layout, p.attrs, p.src = cfg, &cfg.Caps, cfg.Layout, cfg.Func.Attrs, in
	p.b.General = false
	p.result = ssa.Legal{Body: p.out, FrameSize: cfg.Caps.FrameStart}
	p.flush = p.flushesF32()
	p.sizeLimit = min(baseSize+maxGrowth*len(in.Insts), maxSize)
	clear(p.smallWords[:])
	p.vals = scratch.Sized(p.vals, len(in.Insts))
	p.notes = scratch.Zeroed(p.notes, len(in.Insts))
	p.pool, p.temps, p.slots, p.phis, p.phiParts = p.pool[:0], p.temps[:0], p.slots[:0], p.phis[:0], p.phiParts[:0]
	p.usesStack, p.resultPointer, p.lastDivision = cfg.Func.Conv != ssa.Kernel, val{}, division{}
	for i := range in.Insts {
		switch v := ssa.Value(i); in.Insts[v].Op {
		case ssa.Phi:
			for _, a := range in.Args(v) {
				p.notes[a] |= feedsPhi
			}
		case ssa.SExt, ssa.SIToFP:
			p.notes[in.Arg(v, 0)] |= signExtended
		case ssa.Alloca, ssa.Call:
			p.usesStack = p.usesStack || p.r.Live(v)
		}
	}
}

// define makes x stand for the source value v.
func (p *Pass) define(v ssa.Value, x val) {
	p.vals[v] = x
	if p.notes[v]&feedsPhi != 0 {
		p.leafBuf = p.leaves(p.leafBuf[:0], x)
		p.r.SetParts(v, p.leafBuf...)
	}
}

// arg returns operand i of a source instruction.
func (p *Pass) arg(in *ssa.Inst, i int) val { return p.vals[p.src.Operands[int(in.First)+i]] }

// args returns the operands of a source instruction, in temporary storage.
func (p *Pass) args(in *ssa.Inst) []val {
	xs := p.unsetTemp(int(in.Count))
	for i := range xs {
		xs[i] = p.arg(in, i)
	}
	return xs
}

// rewrite emits the legal form of the source instruction v, which is in.
func (p *Pass) rewrite(v ssa.Value, in *ssa.Inst) val {
	t := in.Type
	if t == ssa.I32 && isWordOp(in.Op) || t == ssa.F32 && in.Op == ssa.FMul {
		return val{t, p.b.Emit(*in, p.arg(in, 0).v, p.arg(in, 1).v)}
	}
	t = p.plain(t)
	switch in.Op {
	case ssa.Const, ssa.WideConst, ssa.Zero, ssa.Null, ssa.Undef:
		return p.constant(in, t)
	case ssa.Addr:
		return p.symbol(ssa.Symbol(in.Aux), t)
	case ssa.Jump, ssa.Unreachable:
		p.r.Terminate(v)
	case ssa.Branch:
		p.r.Terminate(v, p.arg(in, 0).v)
	case ssa.Switch:
		p.switchTo(v, in)
	case ssa.Return:
		p.ret(in)
	case ssa.Call:
		return p.call(in, t)
	case ssa.Unsupported:
		p.refuse("%s", p.cfg.Module.Texts[in.Aux])
	case ssa.Freeze:
		return p.freeze(p.arg(in, 0))
	case ssa.Bitcast:
		return p.bitcast(p.arg(in, 0), t)
	case ssa.Build, ssa.Extract, ssa.Insert, ssa.ExtractElement, ssa.InsertElement, ssa.Shuffle, ssa.Reduce:
		return p.structural(in, t)
	case ssa.Alloca:
		return p.alloca(in)
	case ssa.Load:
		return p.load(p.placeOf(in), t, p.notes[v]&signExtended != 0)
	case ssa.Store:
		p.store(p.placeOf(in), p.arg(in, 1))
	case ssa.AtomicRMW, ssa.CmpXchg:
		return p.atomic(in, t, p.r.Uses(v) != 0)
	case ssa.MemCopy, ssa.MemMove, ssa.MemSet:
		p.memoryFunction(in)
	case ssa.FAdd, ssa.FSub:
		return p.sum(in, t)
	default:
		if x, ok := p.inverseRoot(in); ok {
			return x
		}
		if x, ok := p.special(in, t); ok {
			return x
		}
		return p.lanewise(in, t, p.args(in))
	}
	return val{}
}

// isWordOp reports whether op takes two operands, and is legal as it stands on i32.
func isWordOp(op ssa.Op) bool {
	const ops uint64 = 1<<ssa.Add | 1<<ssa.Sub | 1<<ssa.Mul | 1<<ssa.Shl | 1<<ssa.LShr | 1<<ssa.AShr |
		1<<ssa.And | 1<<ssa.Or | 1<<ssa.Xor | 1<<ssa.SMin | 1<<ssa.SMax | 1<<ssa.UMin | 1<<ssa.UMax
	return ops>>op&1 != 0
}

// scalar computes one lane, of type t, of an operation that works lane by lane.
func (p *Pass) scalar(in *ssa.Inst, t ssa.Type, xs []val) val {
	switch in.Op {
	case ssa.Select:
		return p.choose(xs[0], xs[1], xs[2])
	case ssa.ICmp:
		return p.icmp(in.Pred(), xs[0], xs[1])
	case ssa.Trunc, ssa.ZExt, ssa.SExt, ssa.PtrToInt, ssa.IntToPtr:
		return p.resize(xs[0], t, in.Op == ssa.SExt)
	case ssa.FPTrunc, ssa.FPExt:
		return p.convertFloat(xs[0], t)
	case ssa.UIToFP, ssa.SIToFP:
		return p.intToFloat(xs[0], t, in.Op == ssa.SIToFP)
	case ssa.FPToUI, ssa.FPToSI:
		return p.floatToInt(xs[0], t, in.Op == ssa.FPToSI)
	case ssa.FPToUISat, ssa.FPToSISat:
		return p.floatToIntSat(xs[0], t, in.Op == ssa.FPToSISat)
	case ssa.GEP, ssa.PtrAdd:
		return p.gep(in, xs)
	case ssa.PtrMask:
		return p.and(xs[0], p.not(p.resize(p.not(xs[1]), t, false)))
	case ssa.AddrSpaceCast:
		return p.castSpace(xs[0], p.spaceOf(in, 0), in.Type.Space())
	}
	if xs[0].t.IsFloat() {
		return p.float(in, t, xs)
	}
	return p.integer(in, t, xs)
}
