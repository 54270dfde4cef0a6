package lower_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower"
)

func library(t *testing.T, name string, src []byte) *lower.Library {
	t.Helper()
	l, err := lower.ParseLibrary(name, src)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestLinkFollowsLinkage(t *testing.T) {
	m := parse(t, []byte(`
		declare {i8, i8} @wanted()
		declare void @nowhere()
		define i8 @mine() "denormal-fp-math"="preserve-sign" { ret i8 1 }
		define internal i8 @hidden() { ret i8 2 }`))
	first := library(t, "first", []byte(`
		%unused = type { i64 }
		@table = private constant [2 x i8] c"ab"
		define linkonce_odr {i8, i8} @wanted() {
			call i8 @mine()
			call i8 @hidden()
			call i8 @contested()
			%pair = load {i8, i8}, ptr @table
			ret {i8, i8} %pair
		}
		define i8 @mine() { ret i8 3 }
		define i8 @hidden() { ret i8 4 }
		define weak i8 @contested() { ret i8 5 }
		define i8 @unwanted() { ret i8 6 }`))
	second := library(t, "second", []byte(`define i8 @contested() { ret i8 7 }`))
	before := m.String()
	linked, err := lower.Link((*lower.Module)(m), first, second)
	if err != nil {
		t.Fatal(err)
	}
	const want = `func @wanted() {i8, i8}
b0:
  v1 = call i8 @mine
  v2 = call i8 @hidden.4
  v3 = call i8 @contested
  v4 = load {i8, i8} @table, align 1
  ret v4
func @nowhere() void
func @mine() i8
b0:
  ret 1
func @hidden() i8
b0:
  ret 2
func @hidden.4() i8
b0:
  ret 4
func @contested() i8
b0:
  ret 7
var @table [2 x i8] in space 0 = "ab"
`
	got := (*ssa.Module)(linked)
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
	wanted := got.Symbols[0]
	if wanted.Linkage != ssa.Internal || !wanted.Func.Attrs.FlushF32 || wanted.Func.Result.Type != m.Symbols[0].Func.Result.Type {
		t.Errorf("linked as %+v", wanted)
	}
	if place := got.Where(wanted.Func.Insts[2].Pos); place.File != "first" || place.Function != "wanted" {
		t.Errorf("its code is at %v", place)
	}
	if m.String() != before {
		t.Error("the module changed")
	}
}

func TestLinkLoadsBitcodeOnceForAll(t *testing.T) {
	shared := library(t, "syntax.bc", sample(t, "syntax.bc"))
	m := (*lower.Module)(parse(t, []byte("declare i32 @other(i32)\n@link = external addrspace(1) global ptr")))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			linked, err := lower.Link(m, shared)
			if err != nil {
				t.Error(err)
			} else if text := (*ssa.Module)(linked).String(); !strings.Contains(text, "or disjoint") || !strings.Contains(text, "var @huge") || strings.Contains(text, "kernel") {
				t.Error(text)
			}
		})
	}
	group.Wait()
}

func TestLinkRefusesAMismatch(t *testing.T) {
	m := (*lower.Module)(parse(t, []byte("@x = external addrspace(1) global i8")))
	for _, src := range []string{"@x = addrspace(3) global i8 0", "define void @x() addrspace(1) { ret void }"} {
		if _, err := lower.Link(m, library(t, "lib", []byte(src))); err == nil || !strings.Contains(err.Error(), "in.ll:1:1: lib has @x") {
			t.Errorf("%s: %v", src, err)
		}
	}
}
