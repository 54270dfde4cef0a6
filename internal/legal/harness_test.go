package legal_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavec/wavec/internal/chip"
	"github.com/wavec/wavec/internal/legal"
	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/internal/ssa/build"
	"github.com/wavec/wavec/internal/ssa/layout"
	"github.com/wavec/wavec/internal/ssa/verify"
	"github.com/wavec/wavec/lower"
)

// chips are an old one that lacks most things, and one that has them.
var chips = []string{"tahiti", "gfx900"}

// program is a module in legal form. Its last function is the one that tests call.
type program struct {
	t       testing.TB
	text    string
	module  *ssa.Module
	caps    legal.Caps
	funcs   map[ssa.Symbol]ssa.Legal
	main    ssa.Symbol
	random  *rand.Rand
	memory  map[uint64]byte // by address, with 32-bit spaces apart
	stack   uint64
	meddler func() // runs before each CmpXchg, as another thread might
}

// begin starts a rewrite of f, in the storage of the last one if r has made any.
func begin(r *build.Rewriter, f *ssa.Func) *build.Rewriter {
	if r.Builder == nil {
		r.Builder = &build.Builder{F: new(ssa.Body)}
	}
	r.Start(r.Builder, &f.Body, r.F)
	return r
}

func configFor(m *ssa.Module, f *ssa.Func, caps legal.Caps) *legal.Config {
	cfg := &legal.Config{
		Caps: caps, Module: m, Layout: layout.New(m), Func: f,
		LDSAddress: func(s ssa.Symbol) (uint32, bool) { return 256 * uint32(s), true },
	}
	end := uint64(0)
	for _, param := range f.Params {
		t := param.Type
		if param.Flags&ssa.ByRef != 0 {
			t = param.Pointee
		}
		end = layout.AlignUp(end, cfg.Layout.Align(t))
		cfg.ArgOffsets = append(cfg.ArgOffsets, uint32(end))
		end += cfg.Layout.Size(t)
	}
	return cfg
}

func legalise(t testing.TB, chipName, text string) (*program, error) {
	t.Helper()
	parsed, err := lower.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	p := &program{
		t: t, text: chipName + ": " + text, module: (*ssa.Module)(parsed), caps: legal.CapsOf(chip.MustGCN(chipName, "")),
		funcs: map[ssa.Symbol]ssa.Legal{}, random: rand.New(rand.NewPCG(1, 2)), memory: map[uint64]byte{}, stack: 1 << 16,
	}
	for i, s := range p.module.Symbols {
		if s.Func == nil || len(s.Func.Blocks) == 0 {
			continue
		}
		code, err := new(legal.Pass).Run(begin(new(build.Rewriter), s.Func), configFor(p.module, s.Func, p.caps))
		if err != nil {
			return nil, err
		}
		if err := checkLegal(p.module, code, &p.caps); err != nil {
			t.Fatalf("%v\n%s\n%s", err, p.text, p.module.PrintLegal(&code))
		}
		p.funcs[ssa.Symbol(i)] = code
		if s.Pos >= p.module.Symbols[p.main].Pos || len(p.funcs) == 1 {
			p.main = ssa.Symbol(i)
		}
	}
	return p, nil
}

func compile(t testing.TB, chipName, format string, args ...any) *program {
	t.Helper()
	p, err := legalise(t, chipName, fmt.Sprintf(format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// legalTypes lists the types that each operation may have, or compare or convert.
var legalTypes = map[string]string{
	"i1":        "and or xor select zext sext",
	"i32":       "add sub mul shl lshr ashr and or xor smin smax umin umax icmp select abs fshr ctpop ffbh ffbl sffbh bitreverse umulhi smulhi ubfe sbfe mul.u24 mul.i24 perm uadd.sat usub.sat sadd.sat ssub.sat zext sext trunc uitofp sitofp fpext",
	"i64":       "add sub mul shl lshr ashr icmp select",
	"f16":       floatOps + " fpext",
	"f32":       floatOps + wideFloatOps + " fmad fpext",
	"f64":       floatOps + wideFloatOps,
	"<2 x i16>": "add sub mul shl lshr ashr smin smax umin umax",
	"<2 x f16>": "fadd fmul fma fneg minnum maxnum canonicalize",
}

const (
	floatOps     = "fadd fsub fmul fma fneg fabs copysign minnum maxnum floor ceil ftrunc roundeven canonicalize is.fpclass fcmp select"
	wideFloatOps = " ldexp fptrunc fptoui fptosi fptoui.sat fptosi.sat"
)

// checkLegal holds code to what ssa.Legal says.
func checkLegal(m *ssa.Module, code ssa.Legal, caps *legal.Caps) error {
	if err := new(verify.Verifier).Legal(m, code.Body); err != nil {
		return err
	}
	for v, in := range code.Insts {
		if in.Op < ssa.Add || in.Op >= ssa.Bitcast {
			continue
		}
		args := code.Args(ssa.Value(v))
		t := code.Type(args[0])
		if in.Op == ssa.Select {
			t = in.Type
		}
		if !slices.Contains(strings.Fields(legalTypes[m.TypeName(t)]), in.Op.String()) ||
			t == ssa.F16 && !caps.Half || t.IsVector() && !caps.Packed || t == ssa.I1 && in.Type == ssa.I64 ||
			t == ssa.F64 && !caps.RoundF64 && in.Op >= ssa.Floor && in.Op <= ssa.RoundEven {
			return fmt.Errorf("%v of %s is not legal", in.Op, m.TypeName(t))
		}
	}
	return nil
}

func mask(bits int) *big.Int { return new(big.Int).Sub(power(bits), big.NewInt(1)) }

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func wrap(x *big.Int, bits int) *big.Int { return new(big.Int).And(x, mask(bits)) }

func signed(x *big.Int, bits int) *big.Int {
	if x = wrap(x, bits); x.Bit(bits-1) != 0 {
		x.Sub(x, power(bits))
	}
	return x
}

// call runs a function of scalar integers. The bits of a register beyond its argument are noise.
func (p *program) call(args ...*big.Int) *big.Int {
	f := p.module.Symbols[p.main].Func
	l, slots := layout.New(p.module), map[ssa.Slot]uint32{}
	for i, param := range f.Params {
		bits := l.Bits(param.Type)
		x := new(big.Int).Lsh(big.NewInt(p.random.Int64()), uint(bits))
		x.Or(x, wrap(args[i], bits))
		for ; bits > 0; bits -= 32 {
			slots[ssa.NewSlot(ssa.InVGPR, len(slots))] = uint32(wrap(x, 32).Uint64())
			x.Rsh(x, 32)
		}
	}
	result := new(big.Int)
	for _, word := range slices.Backward(p.run(p.main, slots)) {
		result.Lsh(result, 32).Or(result, big.NewInt(int64(word)))
	}
	return wrap(result, l.Bits(f.Result.Type))
}

// call64 is call for values of at most 64 bits.
func (p *program) call64(args ...uint64) uint64 {
	var xs []*big.Int
	for _, a := range args {
		xs = append(xs, new(big.Int).SetUint64(a))
	}
	return p.call(xs...).Uint64()
}

// integer returns a value of so many bits, most often near a power of two or with few bits.
func (p *program) integer(bits int) *big.Int {
	r, x := p.random, new(big.Int)
	for x.BitLen() < bits {
		x.Lsh(x, 32).Or(x, big.NewInt(int64(r.Uint32())))
	}
	switch x = wrap(x, bits); r.IntN(5) {
	case 0:
		x.Add(power(r.IntN(bits+1)), big.NewInt(r.Int64N(3)-1))
	case 1:
		x.Add(power(bits-r.IntN(2)), big.NewInt(r.Int64N(5)-2))
	case 2, 3:
		x.Rsh(x, uint(r.IntN(bits)))
	}
	if r.IntN(3) == 0 {
		x.Neg(x)
	}
	return wrap(x, bits)
}

// count returns how many instructions of the last function are op.
func (p *program) count(op ssa.Op) (n int) {
	for _, in := range p.funcs[p.main].Insts {
		if in.Op == op {
			n++
		}
	}
	return n
}
