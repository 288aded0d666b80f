package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// decode stores a parsed TOML value in dst. The toml package's own decoding stops at the
// first wrong type and ignores the case of keys, so it cannot list every problem.
func (p *problems) decode(dst reflect.Value, value any, key string) {
	src := reflect.ValueOf(value)
	table, isTable := value.(map[string]any)
	switch kind := dst.Kind(); {
	case kind == reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		p.decode(dst.Elem(), value, key)
	case kind == reflect.Struct && isTable:
		p.decodeStruct(dst, table, key)
	case kind == reflect.Map && isTable:
		dst.Set(reflect.MakeMap(dst.Type()))
		for _, name := range slices.Sorted(maps.Keys(table)) {
			element := reflect.New(dst.Type().Elem()).Elem()
			p.decode(element, table[name], fmt.Sprintf("%s.%q", key, name))
			dst.SetMapIndex(reflect.ValueOf(name), element)
		}
	case kind == reflect.Slice && src.Kind() == reflect.Slice:
		dst.Set(reflect.MakeSlice(dst.Type(), src.Len(), src.Len()))
		for i := range src.Len() {
			p.decode(dst.Index(i), src.Index(i).Interface(), formatItemKey(key, i))
		}
	case kind == src.Kind() && (kind == reflect.String || kind == reflect.Bool),
		kind == reflect.Int && src.CanInt(),
		kind == reflect.Float64 && (src.CanInt() || src.CanFloat()):
		dst.Set(src.Convert(dst.Type()))
	default:
		p.reject(key, "must be %s, not %s", describeExpectedType(dst.Type()), describeValue(src))
	}
}

func (p *problems) decodeStruct(dst reflect.Value, table map[string]any, key string) {
	prefix := ""
	if key != "" {
		prefix = key + "."
	}
	var names []string
	for i := range dst.NumField() {
		name, required := strings.CutSuffix(dst.Type().Field(i).Tag.Get("toml"), ",required")
		if name == "-" {
			continue
		}
		names = append(names, name)
		if value, ok := table[name]; ok {
			p.decode(dst.Field(i), value, prefix+name)
		} else if required {
			p.reject(prefix+name, "is missing")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(names, name) {
			p.add(prefix+strings.Trim(strconv.Quote(name), `"`), "unknown key%s", cmp.Or(describeMisplacedKey(name), Suggest(name, names)))
		}
	}
}

// describeMisplacedKey explains a valid key that stands under the wrong heading.
func describeMisplacedKey(name string) string {
	for _, key := range Keys() {
		if key == name {
			return "; move it above the first [heading]"
		}
		if key == "thresholds."+name {
			return "; move it under [thresholds]"
		}
	}
	return ""
}

// Keys lists every key that holds a value, dotted with the names of its tables.
func Keys() []string { return listKeys(reflect.TypeFor[Config](), "") }

func listKeys(table reflect.Type, prefix string) []string {
	var keys []string
	for i := range table.NumField() {
		field := table.Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		inner := field.Type
		if inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct {
			keys = append(keys, listKeys(inner, prefix+name+".")...)
		} else if name != "-" {
			keys = append(keys, prefix+name)
		}
	}
	return keys
}

// formatItemKey names a list's element as a person counts, from 1.
func formatItemKey(key string, index int) string { return fmt.Sprintf("%s[%d]", key, index+1) }

func describeExpectedType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Struct {
			return "a list of tables, each under a [[double-bracket]] heading"
		}
		return `a list of strings such as ["a", "b"]`
	default:
		return "a table"
	}
}

func describeValue(v reflect.Value) string {
	switch v.Kind() {
	case reflect.String:
		return fmt.Sprintf("the string %.60q", v.String())
	case reflect.Slice:
		return "a list"
	case reflect.Map:
		return "a table"
	default:
		return fmt.Sprint(v)
	}
}
