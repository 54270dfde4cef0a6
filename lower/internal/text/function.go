package text

import (
	"slices"

	"github.com/wavec/wavec/internal/ssa"
	"github.com/wavec/wavec/lower/internal/front"
)

// functionHead reads a function's signature, and skips the rest.
func (p *parser) functionHead(hasBody bool) {
	for p.accept(metadata) {
		p.skipMetadata()
	}
	f := new(ssa.Func)
	g := ssa.Global{Func: f, Pos: p.Pos}
	p.globalWords(&g)
	f.Conv = p.callConv()
	p.paramAttrs(&f.Result)
	f.Result.Type = p.typ()
	g.Name = p.take(global, "the function's name")
	d := definition{pass: functions, firstParam: len(p.params), hasBody: hasBody}
	p.args = p.args[:0]
	for p.expect('('); p.more(len(p.args), ')'); {
		if f.Variadic = p.acceptWord("..."); f.Variadic {
			p.expect(')')
			break
		}
		param, name := p.parameter(), token{}
		if p.tok.kind == local {
			if name = p.tok; !name.numbered {
				param.Name = name.text
			}
			p.next()
		}
		p.args, p.params = append(p.args, param), append(p.params, name)
	}
	p.globalWords(&g)
	g.Space = p.codeSpace()
	d.start = p.tok.start
	p.funcAttrs(nil, &g)
	for p.globalProperty(&g) {
	}
	if hasBody {
		for p.accept(metadata) {
			p.skipMetadata()
		}
		p.skipBraces()
	}
	g.End = p.pos() - 1
	if s, ok := p.Declare(g); ok {
		f.Params, d.index = slices.Clone(p.args), int(s)
		p.later = append(p.later, d)
	} else if hasBody {
		p.Fail("an intrinsic cannot be defined")
	}
}

func (p *parser) callConv() ssa.CallConv {
	if p.tok.kind != word {
		return ssa.Callable
	}
	conv, ok := p.CallConv(p.tok.text)
	if ok {
		p.next()
	}
	return conv
}

// parameter reads a type and the attributes after it.
func (p *parser) parameter() ssa.Parameter {
	start := p.tok.start
	param := ssa.Parameter{Type: p.typ()}
	if param.Type == ssa.Void {
		p.failAt(start, "no value can have this type")
	}
	if param.Type != front.Metadata {
		p.paramAttrs(&param)
	}
	return param
}

func (p *parser) paramAttrs(param *ssa.Parameter) {
	pointee := p.pointee
	for p.tok.kind == word || p.tok.kind == quoted {
		if p.tok.kind == quoted {
			p.stringAttr()
			continue
		}
		if p.acceptWord("align") {
			param.Align = p.Alignment(p.alignment())
			continue
		}
		flags, ok := front.ParamFlag(p.tok.text)
		if !ok {
			return
		}
		param.Flags |= flags
		if p.next(); flags&(ssa.ByVal|ssa.ByRef|ssa.SRet) == 0 {
			p.skipArguments()
		} else if param.Pointee = pointee; p.accept('(') {
			param.Pointee = p.valueType()
			p.expect(')')
		}
	}
}

// alignment reads the number after "align" in a list of attributes.
func (p *parser) alignment() uint64 {
	p.accept('=')
	parenthesised := p.accept('(')
	n := p.count()
	if parenthesised {
		p.expect(')')
	}
	return n
}

func (p *parser) stringAttr() ssa.StringAttr {
	s := ssa.StringAttr{Key: p.str()}
	if p.accept('=') {
		s.Value = p.str()
	}
	return s
}

// funcAttrs reads the attributes of a function or a call into a, or skips them if a is nil.
// The function's alignment, which may stand among them, goes to g if there is one.
func (p *parser) funcAttrs(a *ssa.Attrs, g *ssa.Global) {
	for {
		switch {
		case p.tok.kind == quoted:
			if s := p.stringAttr(); a != nil {
				a.Strings = append(a.Strings, s)
			}
		case p.tok.kind == attrGroup && p.tok.numbered:
			if a != nil {
				p.attrGroup(a)
			}
			p.next()
		case g != nil && p.acceptWord("align"):
			g.Align = p.Alignment(p.alignment())
		case p.tok.kind == word && isFuncAttr(p.tok.text):
			if a != nil {
				front.FuncWord(a, p.tok.text)
			}
			p.next()
			p.skipArguments()
		default:
			return
		}
	}
}

// attrGroup adds the group that the current token names. As in LLVM, one that is not defined is empty.
func (p *parser) attrGroup(a *ssa.Attrs) {
	start, ok := p.groups[p.tok.text]
	if !ok {
		return
	}
	reference := p.tok
	for p.seek(start); p.tok.kind != '}'; {
		if p.tok.kind == quoted {
			a.Strings = append(a.Strings, p.stringAttr())
			p.Spend(front.EntryBytes)
			continue
		}
		if front.FuncWord(a, p.take(word, "an attribute")); p.accept('=') {
			p.count()
		}
		p.skipArguments()
	}
	p.resume(reference, start)
}

// attributes reads a list of attributes. Lists that are spelled alike share their result.
func (p *parser) attributes(g *ssa.Global) *ssa.Attrs {
	first := p.tok
	p.funcAttrs(nil, g)
	spelling := p.src[first.start:p.tok.start]
	a, ok := p.attrs[spelling]
	if !ok {
		a, p.tok = new(ssa.Attrs), first
		p.funcAttrs(a, g)
		p.ApplyStrings(a)
		p.attrs[spelling] = a
	}
	return a
}

// isFuncAttr knows the keywords that may follow a signature or a call. Only a
// list can tell them from the next instruction, as line ends mean nothing.
func isFuncAttr(keyword string) bool {
	switch keyword {
	case "alignstack", "allockind", "allocsize", "alwaysinline", "argmemonly", "builtin", "cold", "convergent",
		"coro_elide_safe", "coro_only_destroy_when_complete", "disable_sanitizer_instrumentation", "fn_ret_thunk_extern",
		"hot", "hybrid_patchable", "inaccessiblemem_or_argmemonly", "inaccessiblememonly", "inlinehint", "jumptable",
		"memory", "minsize", "mustprogress", "naked", "nobuiltin", "nocallback", "nocf_check", "nocreateundeforpoison",
		"nodivergencesource", "noduplicate", "nofree", "noimplicitfloat", "noinline", "nomerge", "nonlazybind", "noprofile",
		"norecurse", "noredzone", "noreturn", "nosanitize_bounds", "nosanitize_coverage", "nosync", "nounwind",
		"null_pointer_is_valid", "optdebug", "optforfuzzing", "optnone", "optsize", "presplitcoroutine", "readnone",
		"readonly", "returns_twice", "safestack", "sanitize_address", "sanitize_alloc_token", "sanitize_hwaddress",
		"sanitize_memory", "sanitize_memtag", "sanitize_numerical_stability", "sanitize_realtime",
		"sanitize_realtime_blocking", "sanitize_thread", "sanitize_type", "shadowcallstack", "skipprofile", "speculatable",
		"speculative_load_hardening", "ssp", "sspreq", "sspstrong", "strictfp", "uwtable", "vscale_range", "willreturn",
		"writeonly":
		return true
	}
	return false
}

// function reads what the first pass skipped.
func (p *parser) function(d *definition) {
	g := &p.Module.Symbols[d.index]
	p.Pos = g.Pos
	f := g.Func
	if f.Attrs = p.attributes(g); !d.hasBody {
		return
	}
	for p.globalProperty(g) {
	}
	for p.tok.kind == metadata {
		kind := p.tok.text
		if p.next(); front.WantsFuncMetadata(kind) {
			p.FuncMetadata(f, kind, p.nodeAt(p.nodeReference()))
		} else {
			p.skipMetadata()
		}
	}
	p.BeginFunction(g)
	p.locals.begin()
	for i := range f.Params {
		p.defineValue(&p.params[d.firstParam+i], p.Param(i))
	}
	for p.expect('{'); p.tok.kind != '}'; {
		p.Pos = p.pos()
		switch {
		case p.tok.kind == label:
			p.defineBlock(&p.tok)
			p.next()
		case p.tok.kind == attrGroup: // a debug record
			if p.next(); !p.skipArguments() {
				p.expected("the operands of a debug record")
			}
		case p.InBlock():
			p.instruction()
		case p.at("uselistorder"):
			p.skipUseListOrder()
		default:
			p.defineBlock(&token{})
		}
	}
	p.Pos = p.pos()
	p.checkLocals()
	p.EndFunction()
}

func (p *parser) call(flags ssa.Flags, mustTail bool) ssa.Value {
	flags |= p.flags()
	site := ssa.CallSite{Conv: p.callConv(), MustTail: mustTail}
	p.paramAttrs(&site.Result)
	space := p.codeSpace()
	p.variadic = false
	site.Result.Type = p.typ()
	variadic, base, op := p.variadic, len(p.values), ssa.Call
	var callee front.Name
	if p.tok.kind == global {
		callee = p.Lookup(p.tok.text)
	}
	switch {
	case callee.IsIntrinsic():
		p.next()
	case p.acceptWord("asm"):
		for p.acceptWord("sideeffect") || p.acceptWord("alignstack") || p.acceptWord("inteldialect") || p.acceptWord("unwind") {
		}
		op, site.Text = ssa.InlineAsm, p.str()
		p.expect(',')
		site.Constraints = p.str()
	default:
		p.push(p.value(ssa.Pointer(space)))
	}
	site.Args = p.arguments()
	if callee.IsIntrinsic() {
		p.funcAttrs(nil, nil)
		p.skipBundles()
		return p.CallIntrinsic(callee, flags, &site, p.pop(base))
	}
	site.NoInline = p.attributes(nil).NoInline
	p.skipBundles()
	return p.Call(op, flags, site, variadic, p.pop(base))
}

func (p *parser) skipBundles() {
	if p.tok.kind == '[' {
		p.skipGroup()
	}
}

// arguments pushes a call's arguments, and returns their descriptions.
func (p *parser) arguments() []ssa.Parameter {
	p.args = p.args[:0]
	for p.expect('('); p.more(len(p.args), ')'); {
		arg := p.parameter()
		if p.args = append(p.args, arg); arg.Type != front.Metadata {
			p.push(p.value(arg.Type))
			continue
		}
		if p.tok.kind == metadata || p.tok.kind == '!' {
			p.args[len(p.args)-1].Name = p.leadingString()
		} else if p.valueType(); !p.accept(local) {
			p.skipConstant()
		}
		p.push(0)
	}
	return p.args
}
