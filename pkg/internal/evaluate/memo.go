package evaluate

import "sync"

// A memo computes each value once, however many goroutines ask. It does not keep an error.
type memo[K comparable, V any] struct{ calls sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	stored, _ := m.calls.LoadOrStore(key, sync.OnceValues(compute))
	call, _ := stored.(func() (V, error))
	value, err := call()
	if err != nil {
		m.calls.Delete(key)
	}
	return value, err
}

func (m *memo[K, V]) clear() { m.calls.Clear() }
