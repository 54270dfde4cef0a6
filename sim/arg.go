package sim

import (
	"encoding/binary"
	"fmt"

	"github.com/wavec/wavec/abi"
)

// Arg is a kernel argument: a *Buffer, or the result of Value, Bytes, Slice, Local or Null.
type Arg interface {
	bind(d *Device) (boundArg, error)
}

// boundArg is an argument for one launch.
type boundArg struct {
	value     abi.Value
	temporary *Buffer      // freed after the launch
	copyBack  func() error // run after a launch that succeeded
}

type argFunc func(d *Device) (boundArg, error)

func (f argFunc) bind(d *Device) (boundArg, error) { return f(d) }

func (b *Buffer) bind(d *Device) (boundArg, error) {
	if b == nil || b.device != d {
		return boundArg{}, fmt.Errorf("the buffer does not belong to this device")
	}
	return d.pointer(b.Address(), len(b.region.Data))
}

// Value passes v by value. T has a fixed size: a sized number such as int32 or float32, or
// an array or struct of them, which is packed without padding.
func Value[T any](v T) Arg {
	return argFunc(func(*Device) (boundArg, error) {
		data, err := binary.Append(nil, binary.LittleEndian, v)
		return boundArg{value: abi.Value{Bytes: data}}, err
	})
}

// Bytes passes data by value.
func Bytes(data []byte) Arg { return Value(data) }

// Slice passes a pointer to a copy of s, and copies it back into s once the launch has
// succeeded. T has a fixed size, as for Value. An undefined value in the result makes
// Launch return an *UndefinedError.
func Slice[T any](s []T) Arg {
	return argFunc(func(d *Device) (boundArg, error) {
		data, err := binary.Append(nil, binary.LittleEndian, s)
		if err != nil {
			return boundArg{}, err
		}
		b := d.Upload(data)
		arg, err := b.bind(d)
		arg.temporary = b
		arg.copyBack = func() error {
			values, err := Read[T](b)
			copy(s, values)
			return err
		}
		return arg, err
	})
}

// Local passes a pointer to size bytes of LDS, as OpenCL's local arguments do.
func Local(size uint32) Arg {
	return argFunc(func(*Device) (boundArg, error) { return boundArg{value: abi.Value{LDS: int(size)}}, nil })
}

// Null passes a null global pointer.
func Null() Arg {
	return argFunc(func(d *Device) (boundArg, error) { return d.pointer(0, 0) })
}
