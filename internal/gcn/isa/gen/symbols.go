package main

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// A symbol is the name that some variants give a number in one kind of operand.
type symbol struct {
	kind     string
	value    int
	name     string
	variants uint32
}

// symbolKinds says how to make the assembler print the names of each kind, and where they then stand.
var symbolKinds = []struct {
	kind   string
	count  int
	probes []string
	name   *regexp.Regexp
}{
	{"hwregNames", 64, []string{"s_getreg_b32 s0, hwreg(%d)"}, regexp.MustCompile(`hwreg\((HW_\w+)`)},
	{"messageNames", 256, []string{"s_sendmsg %d", "s_sendmsg %d+16"}, regexp.MustCompile(`sendmsg\((MSG_\w+)`)},
	{"messageOpNames", 128, []string{"s_sendmsg %d"}, regexp.MustCompile(`sendmsg\(MSG_\w+, ([A-Z]\w+)`)},
	{"formatNames", 128, []string{tbuffer}, regexp.MustCompile(`\[(BUF_FMT_\w+)`)},
	{"targetNames", 0, nil, nil},
}

const tbuffer = "tbuffer_load_format_x v0, off, s[0:3], s0 format:%d"

func (t *table) addSymbols(variant int) {
	v := variants[variant]
	add := func(kind string, value int, name string) {
		i := slices.IndexFunc(t.symbols, func(s symbol) bool { return s.kind == kind && s.value == value && s.name == name })
		if i < 0 {
			i, t.symbols = len(t.symbols), append(t.symbols, symbol{kind: kind, value: value, name: name})
		}
		t.symbols[i].variants |= 1 << variant
	}
	p := prober{variant: v}
	for _, k := range symbolKinds {
		for value := range k.count {
			if k.kind == "messageNames" && v.family < isa.GFX11 && value >= 16 {
				break // the operation starts here
			}
			for i, probe := range k.probes {
				if i > 0 && v.family >= isa.GFX11 {
					break
				}
				p.try(fmt.Sprintf(probe, value), func(r reply) {
					if m := k.name.FindStringSubmatch(r.text); m != nil {
						add(k.kind, value, m[1])
					}
				})
			}
		}
	}
	if v.family >= isa.GFX10 {
		add("formatNames", 1, "BUF_FMT_8_UNORM") // the default, which is never printed
	}
	for prefix, count := range exportTargets {
		for n := range max(count, 1) {
			name := prefix
			if count > 0 {
				name = fmt.Sprint(prefix, n)
			}
			p.try("exp "+name+" off, off, off, off", func(r reply) {
				w := r.word()
				add("targetNames", int(w.Get(isa.LayoutOf(v.family, isa.EncEXP).Imm)), name)
			})
		}
	}
	p.run()
}

var exportTargets = map[string]int{"mrt": 8, "mrtz": 0, "null": 0, "pos": 5, "prim": 0, "dual_src_blend": 2, "param": 32}

func (t *table) writeSymbols() {
	slices.SortStableFunc(t.symbols, func(a, b symbol) int { return a.value - b.value })
	var s source
	for _, k := range symbolKinds {
		var items []string
		for _, sym := range t.symbols {
			if sym.kind == k.kind {
				items = append(items, fmt.Sprintf("{%s, %d, %q}", spans(sym.variants), sym.value, sym.name))
			}
		}
		s.printf("var %s = []symbol{\n", k.kind)
		s.fill(items)
		s.printf("}\n\n")
	}
	s.save("symbols_gen.go")
}
