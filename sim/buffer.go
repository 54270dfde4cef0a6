package sim

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/wavec/wavec/sim/internal/memory"
)

// Buffer is global memory on a Device. As an Arg it passes its address.
type Buffer struct {
	device *Device
	region *memory.Region
}

// Alloc returns a buffer of size zero bytes, aligned to 256. Any access beyond it is a fault.
func (d *Device) Alloc(size uint32) *Buffer {
	d.buffers++
	alloc := d.space.Alloc
	if d.vliw != nil {
		alloc = d.allocR600
	}
	return &Buffer{d, alloc(fmt.Sprintf("buffer %d", d.buffers), int(size))}
}

// Upload returns a buffer that holds a copy of data.
func (d *Device) Upload(data []byte) *Buffer {
	b := d.Alloc(uint32(len(data)))
	b.region.Write(0, data)
	return b
}

// Address returns the buffer's address, for data that holds pointers.
func (b *Buffer) Address() uint64 { return b.region.Base }

// Free unmaps the buffer, so that kernels can no longer reach it.
func (b *Buffer) Free() { b.device.space.Free(b.region) }

// Bytes returns a copy of the contents. If a kernel stored an undefined value
// there, it returns them all the same, along with an *UndefinedError.
func (b *Buffer) Bytes() ([]byte, error) {
	return slices.Clone(b.region.Data), b.undefined()
}

func (b *Buffer) undefined() error {
	if off := b.region.FirstPoison(0, len(b.region.Data)); off >= 0 {
		return &UndefinedError{Buffer: b.region.Name, Offset: off}
	}
	return nil
}

// Defined reports whether the size bytes at offset exist and are all defined.
// It lets a caller ignore padding, which correct code may leave undefined.
func (b *Buffer) Defined(offset, size int) bool {
	return b.region.Holds(b.region.Base+uint64(offset), size) && b.region.FirstPoison(offset, size) < 0
}

// Read returns the contents of b as little-endian values of a fixed-size type.
// It reports undefined values as Buffer.Bytes does.
func Read[T any](b *Buffer) ([]T, error) {
	var zero T
	size := binary.Size(zero)
	if size <= 0 || len(b.region.Data)%size != 0 {
		return nil, fmt.Errorf("the %d bytes of %s are not a whole number of %T values", len(b.region.Data), b.region.Name, zero)
	}
	values := make([]T, len(b.region.Data)/size)
	if _, err := binary.Decode(b.region.Data, binary.LittleEndian, values); err != nil {
		return nil, err
	}
	return values, b.undefined()
}
