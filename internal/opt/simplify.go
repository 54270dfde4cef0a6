package opt

type simplifier struct{}

func (w *Workspace) simplify() error {
	w.rewriter.Analyse(w.body)
	r := w.rewrite()
	for v := r.Next(); v != 0; v = r.Next() {
		r.Copy(v)
	}
	r.Finish()
	return nil
}
