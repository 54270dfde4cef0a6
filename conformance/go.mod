module github.com/wavec/wavec/conformance

go 1.26.0

replace github.com/wavec/wavec => ..

require (
	github.com/wavec/wavec v0.0.0
	golang.org/x/sync v0.25.0
)

require (
	github.com/google/go-cmp v0.7.0
	github.com/x448/float16 v0.8.4
)
