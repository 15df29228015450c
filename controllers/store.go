package controllers

import (
	"sync"
)

// store is a typed sync.Map. A missing key gives the zero value.
type store[K comparable, V any] struct{ m sync.Map }

func (s *store[K, V]) get(key K) V {
	v, _ := s.m.Load(key)
	value, _ := v.(V)
	return value
}

func (s *store[K, V]) set(key K, value V) { s.m.Store(key, value) }

func (s *store[K, V]) delete(key K) { s.m.Delete(key) }
