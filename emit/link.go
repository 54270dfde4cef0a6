package emit

import (
	"debug/elf"
	"strings"

	"github.com/wavec/wavec/abi"
	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/codeobj"
	"github.com/wavec/wavec/internal/opt"
	"github.com/wavec/wavec/internal/ssa"
)

// linker puts the compiled functions and the variables into one object.
type linker struct {
	*unit
	out *codeobj.Builder
	ids []codeobj.SymbolID // by ssa.Symbol: 1 + its ID, once declared

	scratchWords [2]codeobj.SymbolID // likewise
}

// In a function's relocations, scratchWord0 and the ID below it stand for the first two words of the scratch descriptor.
const scratchWord0 codeobj.SymbolID = -1

func (l *linker) scratchWord(word codeobj.SymbolID) codeobj.SymbolID {
	if l.scratchWords[word] == 0 {
		name := [...]string{abi.ScratchDescriptorWord0, abi.ScratchDescriptorWord1}[word]
		l.scratchWords[word] = 1 + l.out.Declare(name, elf.STB_GLOBAL, elf.STV_DEFAULT)
	}
	return l.scratchWords[word] - 1
}

func (u *unit) link() (*Object, error) {
	if err := u.sumUsage(); err != nil {
		return nil, err
	}
	obj := &Object{contents: codeobj.Builder{Target: u.target, Version: u.Version}}
	for _, record := range u.module.Printf {
		obj.contents.Printf = append(obj.contents.Printf, strings.Clone(record))
	}
	if len(u.funcs) > 0 {
		// XNACK and SRAMECC settings are the whole object's.
		obj.contents.Target = u.target.WithDefaults(u.funcs[0].global.Func.Attrs.Features)
	}
	l := linker{unit: u, out: &obj.contents, ids: make([]codeobj.SymbolID, len(u.module.Symbols))}
	for i := range u.funcs {
		if err := l.defineFunction(&u.funcs[i]); err != nil {
			return nil, err
		}
	}
	for i := range u.plan.Vars {
		if err := l.defineVariable(&u.plan.Vars[i]); err != nil {
			return nil, err
		}
	}
	for i := range u.module.Aliases {
		if a := &u.module.Aliases[i]; a.Linkage != ssa.Internal && l.ids[a.Target] != 0 {
			target := l.symbol(a.Target)
			l.out.DefineAlias(l.declare(&a.Global), target, 0, l.out.Symbols[target].Size)
		}
	}
	var err error
	if u.Format == Loadable {
		obj.elf, err = l.out.Loadable()
	} else {
		obj.elf, err = l.out.Relocatable()
	}
	if err != nil {
		return nil, err
	}
	return obj, nil
}

func (l *linker) symbol(s ssa.Symbol) codeobj.SymbolID {
	if l.ids[s] == 0 {
		l.ids[s] = 1 + l.declare(&l.module.Symbols[s])
	}
	return l.ids[s] - 1
}

func (l *linker) declare(g *ssa.Global) codeobj.SymbolID {
	binding := elf.STB_GLOBAL
	switch g.Linkage {
	case ssa.Internal:
		binding = elf.STB_LOCAL
	case ssa.Weak, ssa.LinkOnce, ssa.ExternWeak:
		binding = elf.STB_WEAK
	}
	visibility := [...]elf.SymVis{ssa.Hidden: elf.STV_HIDDEN, ssa.Protected: elf.STV_PROTECTED}[g.Visibility]
	// The name may be part of the module's text, which the object must not keep alive.
	return l.out.Declare(strings.Clone(g.Name), binding, visibility)
}

func (l *linker) defineFunction(f *function) error {
	id := l.symbol(f.plan.Symbol)
	for i := range f.relocs {
		if r := &f.relocs[i]; r.Symbol <= scratchWord0 {
			r.Symbol = l.scratchWord(scratchWord0 - r.Symbol)
		} else {
			r.Symbol = l.symbol(ssa.Symbol(r.Symbol))
		}
	}
	if l.r600 != nil {
		l.defineR600(id, f)
		return nil
	}
	if len(f.lines) > 0 {
		l.out.Lines = append(l.out.Lines, codeobj.LineTable{Function: id, Rows: f.lines})
	}
	if f.shader != nil {
		completeShader(f)
		return l.out.DefineShader(id, f.code, f.relocs, f.shader, (*amdgpu.GCNSubtarget)(f.selection.Chip))
	}
	if f.global.Func.Conv == ssa.Gfx {
		l.out.DefineShaderFunction(id, f.code, f.relocs)
		return nil
	}
	if f.kernel == nil {
		l.out.DefineFunction(id, f.code, f.relocs)
		return nil
	}
	if err := l.complete(f); err != nil {
		return err
	}
	return l.out.DefineKernel(id, f.code, f.relocs, f.kernel, (*amdgpu.GCNSubtarget)(f.selection.Chip))
}

func (l *linker) defineVariable(v *opt.Var) error {
	out := codeobj.Variable{Size: v.Size, Align: v.Align, Bytes: v.Data, Constant: l.module.Symbols[v.Symbol].Var.Constant}
	for _, r := range v.Relocs {
		kind := codeobj.Abs64
		if r.Size == 4 {
			kind = codeobj.Abs32
		}
		out.Relocs = append(out.Relocs, codeobj.Reloc{Type: kind, Symbol: l.symbol(r.Symbol), Offset: r.Offset, Addend: r.Addend})
	}
	return l.out.DefineVariable(l.symbol(v.Symbol), out)
}
