package llir

import (
	"cmp"

	"github.com/llir/llvm/ir/metadata"

	"github.com/wavec/wavec/lower/internal/front"
)

func (r *importer) location(at *metadata.DILocation) {
	var file *metadata.DIFile
	switch scope := at.Scope.(type) {
	case *metadata.DISubprogram:
		file = cmp.Or(scope, &metadata.DISubprogram{}).File
	case *metadata.DILexicalBlock:
		file = cmp.Or(scope, &metadata.DILexicalBlock{}).File
	case *metadata.DILexicalBlockFile:
		file = cmp.Or(scope, &metadata.DILexicalBlockFile{}).File
	}
	path, known := r.files[file]
	if !known && file != nil {
		path = front.FilePath(file.Directory, file.Filename)
		r.files[file] = path
	}
	r.SetLine(path, uint64(at.Line), uint64(at.Column))
}
