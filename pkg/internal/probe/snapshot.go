//go:build go1.21

package probe

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

// State beyond these bounds is not compared, and so counts as changed.
const (
	maxSnapshotBytes   = 16 << 20
	maxSnapshotObjects = 200_000
)

type variable struct {
	name    string
	pointer any
}

var variables []variable

// RegisterVariable adds a package-level variable to the state that scripts compare.
func RegisterVariable(name string, pointer any) {
	variables = append(variables, variable{name, pointer})
}

// A snapshot is a copy of all memory that the package-level variables lead to, with the process's own state.
// While no pointer in it has changed it is complete, so a comparison needs no second traversal.
type snapshot struct {
	regions   []region
	byteCount int
	maps      []savedMap
	// opaqueVariables lead to state that reflection cannot read: a channel, a closure or an unsafe.Pointer.
	opaqueVariables []string
	process         string
	goroutineCount  int
	isIncomplete    bool
	// isOpaque holds each object visited.
	isOpaque map[object]bool
}

type object struct {
	address unsafe.Pointer
	length  int
	typ     reflect.Type
}

// A region is an array in live memory, with a copy of it. The copy has its type, so it keeps alive what it points to.
type region struct {
	object
	saved reflect.Value
}

// getLive returns the array as a slice.
func (r region) getLive() reflect.Value {
	header := unsafe.Slice((*byte)(r.address), r.length)
	return reflect.NewAt(r.saved.Type(), unsafe.Pointer(&header)).Elem()
}

func (r region) isCurrent() bool {
	size := r.length * int(r.typ.Size())
	return unsafe.String((*byte)(r.address), size) == unsafe.String((*byte)(r.saved.UnsafePointer()), size)
}

type savedMap struct {
	live reflect.Value
	// items holds keys and elements in turn.
	items  []reflect.Value
	digest uint64
}

func (m savedMap) isCurrent() bool { return hashMap(m.live, nil) == m.digest }

func takeSnapshot() (s *snapshot) {
	s = &snapshot{process: describeProcess(), goroutineCount: countGoroutines(0), isOpaque: map[object]bool{}}
	defer func() { s.isIncomplete = recover() != nil }()
	for _, v := range variables {
		pointer := reflect.ValueOf(v.pointer)
		if s.addObject(object{pointer.UnsafePointer(), 1, pointer.Type().Elem()}) {
			s.opaqueVariables = append(s.opaqueVariables, v.name)
		}
	}
	return s
}

func (s *snapshot) logOpaqueVariables() {
	for _, name := range s.opaqueVariables {
		logEvent(OpaqueVariable, name)
	}
}

// isCurrent reports whether the state is as it was.
func (s *snapshot) isCurrent() bool {
	return s.isRestorable() && !slices.ContainsFunc(s.regions, func(r region) bool { return !r.isCurrent() }) &&
		!slices.ContainsFunc(s.maps, func(m savedMap) bool { return !m.isCurrent() })
}

// isRestorable reports whether nothing but memory has changed.
func (s *snapshot) isRestorable() bool {
	return !s.isIncomplete && countGoroutines(s.goroutineCount) <= s.goroutineCount && describeProcess() == s.process
}

// restore makes memory as it was, unless something else has changed too.
func (s *snapshot) restore() {
	if !s.isRestorable() {
		return
	}
	for _, r := range s.regions {
		if !r.isCurrent() { // Some regions are read-only.
			reflect.Copy(r.getLive(), r.saved)
		}
	}
	for _, m := range s.maps {
		if !m.isCurrent() {
			m.live.Clear()
			for i := 0; i < len(m.items); i += 2 {
				m.live.SetMapIndex(m.items[i], m.items[i+1])
			}
		}
	}
}

// countGoroutines gives the goroutines of a test that has ended time to exit. Without an expected count, it waits once.
func countGoroutines(expected int) int {
	for i := 0; i < 40 && runtime.NumGoroutine() > expected; i++ {
		if runtime.Gosched(); i >= 30 && expected > 0 {
			time.Sleep(100 * time.Microsecond)
		}
	}
	return runtime.NumGoroutine()
}

// describeProcess returns the environment and the working directory.
func describeProcess() string {
	directory, _ := syscall.Getwd()
	return strings.Join(append(syscall.Environ(), directory), "\x00")
}

// addObject adds an array of values and all that it leads to, and reports whether any of that is opaque.
func (s *snapshot) addObject(o object) (isOpaque bool) {
	size := o.length * int(o.typ.Size())
	isOpaque, isVisited := s.isOpaque[o]
	if isVisited || o.address == nil || size == 0 {
		return isOpaque
	}
	if s.byteCount+size > maxSnapshotBytes || len(s.isOpaque) > maxSnapshotObjects {
		panic("the state is too large")
	}
	r := region{o, reflect.MakeSlice(reflect.SliceOf(o.typ), o.length, o.length)}
	reflect.Copy(r.saved, r.getLive())
	s.regions, s.byteCount, s.isOpaque[o] = append(s.regions, r), s.byteCount+size, false
	if references := listReferences(o.typ); len(references) > 0 {
		for offset := 0; offset < size; offset += int(o.typ.Size()) {
			isOpaque = s.followReferences(unsafe.Add(o.address, offset), references) || isOpaque
		}
	}
	s.isOpaque[o] = isOpaque
	return isOpaque
}

func (s *snapshot) followReferences(base unsafe.Pointer, references []reference) (isOpaque bool) {
	for _, r := range references {
		address := unsafe.Add(base, r.offset)
		isOpaque = *(*unsafe.Pointer)(address) != nil && s.followReference(address, r.typ) || isOpaque
	}
	return isOpaque
}

func (s *snapshot) followReference(address unsafe.Pointer, typ reflect.Type) (isOpaque bool) {
	target, value := *(*unsafe.Pointer)(address), reflect.NewAt(typ, address).Elem()
	switch typ.Kind() {
	case reflect.Pointer:
		return s.addObject(object{target, 1, typ.Elem()})
	case reflect.Slice:
		return s.addObject(object{target, value.Cap(), typ.Elem()})
	case reflect.Interface:
		return s.followCopy(copyValue(value.Elem()))
	case reflect.Map:
		o := object{target, 1, typ}
		isOpaque, isVisited := s.isOpaque[o]
		if !isVisited {
			m := savedMap{live: copyValue(value)}
			s.isOpaque[o] = false
			m.digest = hashMap(m.live, func(item reflect.Value) {
				m.items, isOpaque = append(m.items, copyValue(item)), s.followCopy(item) || isOpaque
			})
			s.maps, s.isOpaque[o] = append(s.maps, m), isOpaque
		}
		return isOpaque
	case reflect.Func:
		// A function that captures nothing is described in the binary, near its code, and not on the heap.
		const maxBinarySize = 1 << 28
		return uintptr(target)-value.Pointer() > maxBinarySize
	}
	return true
}

func (s *snapshot) followCopy(value reflect.Value) (isOpaque bool) {
	return s.followReferences(value.Addr().UnsafePointer(), listReferences(value.Type()))
}

func copyValue(value reflect.Value) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	return copied
}

// hashMap returns a digest of the bytes of a map's keys and elements, in any order. visit may be nil.
func hashMap(m reflect.Value, visit func(reflect.Value)) (digest uint64) {
	key, element := reflect.New(m.Type().Key()).Elem(), reflect.New(m.Type().Elem()).Elem()
	for iterator := m.MapRange(); iterator.Next(); {
		key.SetIterKey(iterator)
		element.SetIterValue(iterator)
		hash := uint64(fnvOffset)
		for _, item := range [...]reflect.Value{key, element} {
			hash = hashText(hash, unsafe.String((*byte)(item.Addr().UnsafePointer()), item.Type().Size()))
			if visit != nil {
				visit(item)
			}
		}
		digest += hash ^ hash>>32
	}
	return digest
}

const fnvOffset = 14695981039346656037

// hashText continues an FNV-1a hash without allocating.
func hashText(hash uint64, text string) uint64 {
	for _, b := range unsafe.Slice(unsafe.StringData(text), len(text)) {
		hash = (hash ^ uint64(b)) * 1099511628211
	}
	return hash
}

// A reference is a field that leads to other memory. A string is none, since its bytes cannot change.
type reference struct {
	offset uintptr
	typ    reflect.Type
}

var referencesByType = map[reflect.Type][]reference{}

func listReferences(typ reflect.Type) []reference {
	references, isKnown := referencesByType[typ]
	if isKnown {
		return references
	}
	addField := func(offset uintptr, fieldType reflect.Type) {
		for _, r := range listReferences(fieldType) {
			references = append(references, reference{offset + r.offset, r.typ})
		}
	}
	switch typ.Kind() {
	case reflect.Struct:
		// A reflect.Value would make its holder opaque, and is nearly always a handle on a function or a constant.
		for i := 0; i < typ.NumField() && typ != reflect.TypeOf(reflect.Value{}); i++ {
			addField(typ.Field(i).Offset, typ.Field(i).Type)
		}
	case reflect.Array:
		for i := 0; i < typ.Len() && len(listReferences(typ.Elem())) > 0; i++ {
			addField(uintptr(i)*typ.Elem().Size(), typ.Elem())
		}
	case reflect.Pointer, reflect.Slice, reflect.Interface, reflect.Map, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		references = []reference{{0, typ}}
	}
	referencesByType[typ] = references
	return references
}
