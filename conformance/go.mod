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

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/philhofer/fwd v1.2.0 // indirect
	github.com/tinylib/msgp v1.6.5 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
)
