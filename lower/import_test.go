package lower_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/llir/llvm/asm"
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower"
)

func imported(t *testing.T, m *ir.Module) *ssa.Module {
	t.Helper()
	module, err := lower.Import(m)
	if err != nil {
		t.Fatal(err)
	}
	return (*ssa.Module)(module)
}

func TestImportAgreesWithParse(t *testing.T) {
	src := sample(t, "typed.ll")
	m, err := asm.ParseBytes("in.ll", src)
	if err != nil {
		t.Fatal(err)
	}
	want, got := parse(t, src), imported(t, m)
	summary := func(m *ssa.Module) []any {
		k := m.Symbols[3].Func
		return []any{m.String(), k.Attrs, k.Params, k.RequiredGroupSize, k.Calls[0].Result, k.Calls[0].Args[0].Flags}
	}
	if diff := cmp.Diff(summary(want), summary(got)); diff != "" {
		t.Error(diff)
	}
}

// awkward sets address spaces after llir has cached types without them, and lists a use before its definition.
func awkward() *ir.Module {
	m := ir.NewModule()
	row := types.NewArray(4, types.Float)
	tile := m.NewGlobalDef("tile", constant.NewUndef(row))
	tile.AddrSpace = 3
	m.NewGlobalDef("", tile).AddrSpace = 1
	f := m.NewFunc("f", types.Void)
	entry, last, middle := f.NewBlock(""), f.NewBlock(""), f.NewBlock("")
	slot := entry.NewAlloca(types.Float)
	slot.AddrSpace = 5
	entry.NewBr(middle)
	zero := constant.NewInt(types.I32, 0)
	x := middle.NewLoad(types.Float, middle.NewGetElementPtr(row, tile, zero, zero))
	middle.NewBr(last)
	last.NewStore(last.NewFAdd(x, constant.NewFloat(types.Float, 0.1)), slot)
	last.NewRet(nil)
	return m
}

func TestImportTrustsFieldsOverCachedTypes(t *testing.T) {
	const want = `var @tile [4 x f32] in space 3 = undef
var @__unnamed_1 ptr3 in space 1 = @tile
func @f() void
b0:
  v1 = alloca ptr5 1, of f32, align 4
  jump b1
b1:
  v2 = gep ptr3 @tile, 0, 0, of [4 x f32]
  v3 = load f32 v2, align 4
  jump b2
b2:
  v4 = fadd f32 v3, 0.1f
  store v1, v4, align 4
  ret
`
	if diff := cmp.Diff(want, imported(t, awkward()).String()); diff != "" {
		t.Error(diff)
	}
}

func TestImportWritesNothing(t *testing.T) {
	uncached := func() *ir.Module {
		m := awkward()
		m.Globals[1].Typ, m.Funcs[0].Typ, m.Funcs[0].Blocks[1].Insts[0].(*ir.InstFAdd).Typ = nil, nil, nil
		return m
	}
	m := uncached()
	imported(t, m)
	if !reflect.DeepEqual(m, uncached()) {
		t.Error("the module changed")
	}
}

func TestImportErrors(t *testing.T) {
	sum := func(f *ir.Func) *ir.InstFAdd { return f.Blocks[1].Insts[0].(*ir.InstFAdd) }
	for want, damage := range map[string]func(*ir.Func){
		`block "#1", instruction 3: the block has no terminator`: func(f *ir.Func) { f.Blocks[1].Term = nil },
		`block "#1", instruction 1: an operand is nil`:           func(f *ir.Func) { sum(f).Y = nil },
		"fadd cannot take (f32, i1)":                             func(f *ir.Func) { sum(f).Y = constant.True },
		"is not in this function":                                func(f *ir.Func) { sum(f).Y = ir.NewParam("", types.Float) },
		"a block that is not in the function":                    func(f *ir.Func) { f.Blocks = f.Blocks[:2] },
		"@g is not declared":                                     func(f *ir.Func) { f.Blocks[0].NewCall(ir.NewFunc("g", types.Void)) },
		"@f takes 0 arguments, not 1":                            func(f *ir.Func) { f.Blocks[0].NewCall(f, constant.True) },
		"expands beyond the limit": func(f *ir.Func) {
			var doubled constant.Constant = constant.True
			for range 100 {
				doubled = &constant.ExprXor{X: doubled, Y: doubled}
			}
			sum(f).Y = doubled
		},
		"contains itself": func(f *ir.Func) {
			loop := new(types.StructType)
			loop.Fields = []types.Type{loop}
			sum(f).Y = constant.NewUndef(loop)
		},
		"an operand is nil": func(f *ir.Func) { sum(f).Y = (*constant.Float)(nil) },
	} {
		m := awkward()
		damage(m.Funcs[0])
		_, err := lower.Import(m, lower.SourceName("made"))
		var typed *lower.Error
		if !errors.As(err, &typed) || typed.File != "made" || typed.Function != "f" || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := lower.Import(nil); err == nil {
		t.Error("a nil module was accepted")
	}
}

func TestEveryReaderKeepsSourceLines(t *testing.T) {
	built, err := asm.ParseBytes("in.ll", sample(t, "typed.ll"))
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range []*ssa.Module{parse(t, sample(t, "typed.ll")), parse(t, sample(t, "typed.bc")), imported(t, built)} {
		got := map[ssa.Op]ssa.SourceLine{}
		for _, in := range m.Symbols[3].Func.Insts {
			if line, ok := m.SourceLine(in.Pos); ok {
				got[in.Op] = line
			}
		}
		line := ssa.SourceLine{File: "/src/k.cl", Line: 12, Column: 5}
		if diff := cmp.Diff(map[ssa.Op]ssa.SourceLine{ssa.SIToFP: line, ssa.InsertElement: line}, got); diff != "" || !m.HasLines {
			t.Error(diff)
		}
	}
}

// references lists the pointers, interfaces and slices that can be reached from v and set.
func references(list []reflect.Value, v reflect.Value, seen map[uintptr]bool) []reflect.Value {
	kind := v.Kind()
	if kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice {
		if v.IsNil() {
			return list
		}
		if v.CanSet() {
			list = append(list, v)
		}
	}
	switch {
	case kind == reflect.Interface:
		return references(list, v.Elem(), seen)
	case kind == reflect.Pointer && !seen[v.Pointer()]:
		seen[v.Pointer()] = true
		return references(list, v.Elem(), seen)
	case kind == reflect.Slice:
		for i := range v.Len() {
			list = references(list, v.Index(i), seen)
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			list = references(list, v.Field(i), seen)
		}
	}
	return list
}

func TestImportWithEachReferenceNil(t *testing.T) {
	m, err := asm.ParseBytes("in.ll", sample(t, "typed.ll"))
	if err != nil {
		t.Fatal(err)
	}
	refused := 0
	for _, ref := range references(nil, reflect.ValueOf(m), map[uintptr]bool{}) {
		old := reflect.ValueOf(ref.Interface())
		for _, none := range []reflect.Value{reflect.Zero(ref.Type()), reflect.Zero(old.Type())} {
			ref.Set(none)
			_, err := lower.Import(m)
			ref.Set(old)
			if _, typed := errors.AsType[*lower.Error](err); typed && !strings.Contains(err.Error(), "runtime error") {
				refused++
			} else if err != nil {
				t.Errorf("a nil %v in a %v: %v", none.Type(), ref.Type(), err)
			}
		}
	}
	if refused == 0 {
		t.Error("nothing was refused")
	}
}
