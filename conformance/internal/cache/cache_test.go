package cache

import (
	"errors"
	"testing"
)

func TestBuildsOncePerKey(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	if _, err := Bytes("test", []string{"a", "bc"}, func() ([]byte, error) { return nil, errors.New("no") }); err == nil {
		t.Fatal("a failed build gave no error")
	}
	for _, step := range []struct {
		key         []string
		built, want string
	}{
		{[]string{"a", "bc"}, "first", "first"},
		{[]string{"a", "bc"}, "second", "first"},
		{[]string{"ab", "c"}, "third", "third"},
	} {
		got, err := Bytes("test", step.key, func() ([]byte, error) { return []byte(step.built), nil })
		if err != nil || string(got) != step.want {
			t.Errorf("key %q: got %q, %v; want %q", step.key, got, err, step.want)
		}
	}
}
