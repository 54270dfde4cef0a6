package printf

import (
	"encoding/binary"
	"math"
	"testing"
)

func bufferOf(values ...any) []byte {
	buffer := NewBuffer(256)
	records := buffer[headerSize:headerSize]
	for _, v := range values {
		records, _ = binary.Append(records, binary.LittleEndian, v)
	}
	binary.LittleEndian.PutUint32(buffer, uint32(len(records)))
	return buffer
}

func TestText(t *testing.T) {
	for _, test := range []struct {
		entry, want string
		args        []any
	}{
		{`7:0:100%%\72\n`, "100%:\n", nil},
		{"7:4:4:4:4:8:%5d|%-3u|%#x|%ld", "   -1|7  |0xff|-2", []any{int32(-1), int32(7), int32(255), int64(-2)}},
		{"7:2:4:4:%hhd %hu", "-1 65535", []any{int32(255), int32(-1)}},
		{"7:4:4:8:8:4:%f %.2e %g %G", "0.500000 1.23e+03 1e+06 -INF", []any{float32(0.5), 1234.0, 1e6, float32(math.Inf(-1))}},
		{"7:2:8:8:%a %g", "0x1.8p+1 0.333333", []any{3.0, 1.0 / 3}},
		{"7:2:8:4:%s%c", "hello!", []any{[]byte("hello\x00\x00\x00"), int32('!')}},
		{"7:2:16:4:%.1v3hlf %v4hhx", "1.0,2.0,3.0 1,2,3,ff", []any{[4]float32{1, 2, 3}, [4]uint8{1, 2, 3, 255}}},
	} {
		record := append([]any{uint32(7)}, test.args...)
		if got, err := Text(bufferOf(append(record, record...)...), []string{test.entry}); got != test.want+test.want || err != nil {
			t.Errorf("%s: got %q, %v, want %q twice", test.entry, got, err, test.want)
		}
	}
}

func TestBadInput(t *testing.T) {
	for _, entry := range []string{"8:0:other", "7:1:400:%d", "7:x:%d", "7:1:-4:%d", "7:999999999999:"} {
		if text, err := Text(bufferOf(uint32(7)), []string{entry}); err == nil {
			t.Errorf("%s gave %q", entry, text)
		}
	}
}
