// Package scratch resizes the side tables that passes keep between compiles.
package scratch

// Zeroed returns n zero elements, in the storage of s if they fit.
func Zeroed[T any](s []T, n int) []T {
	s = Sized(s, n)
	clear(s)
	return s
}

// Sized returns n elements of any value, in the storage of s if they fit.
func Sized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}

// Filled returns n copies of v, in the storage of s if they fit.
func Filled[T any](s []T, n int, v T) []T {
	s = Sized(s, n)
	for i := range s {
		s[i] = v
	}
	return s
}

// Room returns s with space for n more elements. It at least doubles the storage, where append would copy a large slice
// five times over as it grows, and it leaves the new space untouched, so that a generous guess takes no real memory.
func Room[T any](s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	grown := make([]T, len(s), max(len(s)+n, 2*cap(s)))
	copy(grown, s)
	return grown
}

// Push is append for a slice that may grow large.
func Push[T any](s []T, v T) []T {
	if len(s) == cap(s) {
		s = Room(s, 8)
	}
	return append(s, v)
}
