package piglit

import (
	"fmt"
	"regexp"

	"github.com/wavec/wavec/conformance/internal/suite"
)

// exceptions are the sections that fail with LLVM's objects. The first three fields are patterns that match whole names.
// A run of LLVM's objects fails if one of them passes, so the list cannot hide a section that works.
var exceptions = []struct{ program, section, chips, cause string }{}

func markExceptions(programs []suite.Program) error {
	whole := func(pattern string) *regexp.Regexp { return regexp.MustCompile("^(" + pattern + ")$") }
	for _, e := range exceptions {
		program, section, used := whole(e.program), whole(e.section), false
		for _, p := range programs {
			for i, c := range p.Cases {
				if program.MatchString(p.Name) && section.MatchString(c.Name) {
					p.Cases[i].Exception, used = &suite.Exception{Chips: whole(e.chips), Cause: e.cause}, true
				}
			}
		}
		if !used {
			return fmt.Errorf("the exception for %s/%s matches no section", e.program, e.section)
		}
	}
	return nil
}
