package waits

import "github.com/wavec/wavec/internal/gcn/code"

// claim is an outstanding operation's hold on some registers.
type claim struct {
	regs  code.Regs
	queue queue
	age   uint8 // how many operations that finish after it have been issued
}

// state is what may be outstanding at some point.
type state struct {
	claims []claim
	// newest is one more than the age of each queue's latest operation, or 0 if all have finished.
	newest    [numQueues]uint8
	staleVCCZ bool // VCCZ may not agree with VCC
}

func (s *state) copyFrom(t *state) {
	s.claims, s.newest, s.staleVCCZ = append(s.claims[:0], t.claims...), t.newest, t.staleVCCZ
}

// join makes s cover t too, and reports whether that changed it.
func (s *state) join(t *state) (grew bool) {
	for q, n := range t.newest {
		if n != 0 && (s.newest[q] == 0 || n < s.newest[q]) {
			s.newest[q], grew = n, true
		}
	}
	if t.staleVCCZ && !s.staleVCCZ {
		s.staleVCCZ, grew = true, true
	}
	if len(s.claims) == 0 {
		s.claims = append(s.claims, t.claims...)
		return grew || len(t.claims) > 0
	}
	for _, c := range t.claims {
		grew = s.add(c) || grew
	}
	return grew
}

func (s *state) add(c claim) (grew bool) {
	for i := range s.claims {
		if old := &s.claims[i]; old.regs == c.regs && old.queue == c.queue {
			grew, old.age = c.age < old.age, min(c.age, old.age)
			return grew
		}
	}
	s.claims = append(s.claims, c)
	return true
}

// issue records an operation, which makes those that finish before it older.
func (s *state) issue(m *model, q queue) {
	if limit := m.limit[m.counter[q]]; q.ordered() {
		for i := range s.claims {
			if c := &s.claims[i]; m.inStep(c.queue, q) {
				c.age = min(c.age+1, limit)
			}
		}
		for other := range flatLoads {
			if s.newest[other] != 0 && m.inStep(other, q) {
				s.newest[other] = min(s.newest[other]+1, limit+1)
			}
		}
	}
	s.newest[q] = 1
}

// retire forgets what has finished after a wait.
func (s *state) retire(m *model, w counts) {
	kept := s.claims[:0]
	for _, c := range s.claims {
		if c.age < w[m.counter[c.queue]] {
			kept = append(kept, c)
		}
	}
	s.claims = kept
	for q, n := range s.newest {
		if n > w[m.counter[q]] {
			s.newest[q] = 0
		}
	}
}
