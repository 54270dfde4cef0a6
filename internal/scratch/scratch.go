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
