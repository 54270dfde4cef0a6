package ssa

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"reflect"
)

// Digest returns a hash of all that can change the module's object. Its name, its
// comments and its spacing do not count, unless they move instructions that have source lines.
func (m *Module) Digest() (sum [sha256.Size]byte) {
	content := *m
	content.Name, content.Source, content.Marks = "", "", nil
	d := digester{hash: sha256.New(), positions: m.HasLines}
	d.value(reflect.ValueOf(&content))
	d.flush()
	d.hash.Sum(sum[:0])
	return sum
}

// digester walks by reflection, so that no field can be forgotten.
type digester struct {
	hash      hash.Hash
	buf       []byte
	positions bool
}

func (d *digester) flush() {
	d.hash.Write(d.buf)
	d.buf = d.buf[:0]
}

func (d *digester) number(x uint64) {
	if d.buf = binary.AppendUvarint(d.buf, x); len(d.buf) > 1<<12 {
		d.flush()
	}
}

func (d *digester) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if d.value(reflect.ValueOf(v.IsNil())); !v.IsNil() {
			d.value(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			d.value(v.Field(i))
		}
	case reflect.Slice, reflect.Array:
		d.number(uint64(v.Len()))
		for i := range v.Len() {
			d.value(v.Index(i))
		}
	case reflect.String:
		d.number(uint64(v.Len()))
		d.buf = append(d.buf, v.String()...)
	case reflect.Bool:
		if v.Bool() {
			d.number(1)
		} else {
			d.number(0)
		}
	case reflect.Int:
		d.number(uint64(v.Int()))
	default:
		if d.positions || v.Type() != reflect.TypeFor[Pos]() {
			d.number(v.Uint())
		}
	}
}
