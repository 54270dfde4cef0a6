// Package capi builds the C library, and checks it from C programs. It has only tests.
package capi
