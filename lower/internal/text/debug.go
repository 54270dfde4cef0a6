package text

import "github.com/wavec/wavec/lower/internal/front"

// debugFields calls visit for each field of the specialised node at an offset.
// The current token is then the field's value, which visit may read.
func (p *parser) debugFields(start int, visit func(name string)) {
	resume := p.tok
	if p.seek(start); p.accept(metadata) && p.accept('(') {
		for p.tok.kind != ')' && p.tok.kind != end {
			switch name := p.tok.text; {
			case p.accept(label):
				visit(name)
			case !p.skipArguments():
				p.next()
			}
		}
	}
	p.resume(resume, start)
}

// debugReference is nodeReference for a field, which may be null.
func (p *parser) debugReference() (start int, ok bool) {
	if p.tok.kind != metadata {
		return 0, false
	}
	return p.nodeReference(), true
}

// location records the DILocation at an offset for the current instruction.
func (p *parser) location(start int) {
	var line, column uint64
	file := ""
	p.debugFields(start, func(name string) {
		switch name {
		case "line":
			line = p.count()
		case "column":
			column = p.count()
		case "scope":
			if scope, ok := p.debugReference(); ok {
				file = p.fileOf(scope)
			}
		}
	})
	p.SetLine(file, line, column)
}

func (p *parser) fileOf(scope int) string {
	path, known := p.files[scope]
	if known {
		return path
	}
	var filename, directory string
	p.debugFields(scope, func(name string) {
		if name != "file" {
			return
		}
		if file, ok := p.debugReference(); ok {
			p.debugFields(file, func(name string) {
				switch name {
				case "filename":
					filename = p.str()
				case "directory":
					directory = p.str()
				}
			})
		}
	})
	p.files[scope] = front.FilePath(directory, filename)
	return p.files[scope]
}
