package gotype_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"math/big"
	"math/rand/v2"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/schema"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// randomType nests the awkward types in pointers, containers and tagged structs.
func randomType(r *rand.Rand, depth int) reflect.Type {
	if depth == 0 {
		return pick(r, awkward...)
	}
	inner := func() reflect.Type { return randomType(r, r.IntN(depth)) }
	switch r.IntN(7) {
	case 0:
		return reflect.PointerTo(inner())
	case 1:
		return reflect.SliceOf(inner())
	case 2:
		return reflect.ArrayOf(r.IntN(3), inner())
	case 3:
		return reflect.MapOf(pick(r, typesOf("", 0, colour(0))...), inner())
	}
	fields := make([]reflect.StructField, 1+r.IntN(4))
	for i := range fields {
		tag := pick(r, "", "", "a", "b", "F0", "-", "bad'name") + pick(r, "", ",omitempty", ",omitzero", ",string", ",string,omitempty")
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: inner(), Tag: reflect.StructTag(`json:"` + tag + `"`)}
		if r.IntN(3) == 0 {
			scalar := pick(r, awkward[:11]...)
			fields[i].Type = pick(r, scalar, reflect.PointerTo(scalar))
		}
	}
	return reflect.StructOf(fields)
}

// fill sets v at random. With sparse it leaves some parts zero or nil.
func fill(r *rand.Rand, v reflect.Value, depth int, sparse bool) {
	if !v.CanSet() && v.Kind() != reflect.Struct || sparse && r.IntN(4) == 0 {
		return
	}
	for _, special := range []any{
		time.Unix(r.Int64N(1<<32), 0), netip.IPv6Loopback(), net.IPv6loopback, *big.NewInt(r.Int64()), slog.LevelWarn,
		json.Number("-1.5e3"), json.RawMessage(pick(r, `[1]`, `"a"`, `{}`, `null`)),
	} {
		if v.Type() == reflect.TypeOf(special) {
			v.Set(reflect.ValueOf(special))
			return
		}
	}
	size := r.IntN(3)
	if depth <= 0 {
		size = 0
	}
	switch t := v.Type(); {
	case v.CanInt():
		v.SetInt(int64(r.Uint64()))
	case v.CanUint():
		v.SetUint(r.Uint64())
	case v.CanFloat():
		v.SetFloat(r.NormFloat64() * pick(r, 1, 1e-9, 1e25))
	case t.Kind() == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case t.Kind() == reflect.String:
		v.SetString(pick(r, "a", "two\nlines", `"<é>"`))
	case t.Kind() == reflect.Interface:
		v.Set(reflect.ValueOf(pick[any](r, 1, "a", base{})))
	case t.Kind() == reflect.Pointer && (depth > 0 || t.Elem().Name() != "tree" && t.Elem().Name() != "Chain"):
		v.Set(reflect.New(t.Elem()))
		fill(r, v.Elem(), depth-1, sparse)
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		if t.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(t, size, size))
		}
		for i := range v.Len() {
			fill(r, v.Index(i), depth-1, sparse)
		}
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range size {
			key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			fill(r, key, 0, sparse)
			fill(r, value, depth-1, sparse)
			v.SetMapIndex(key, value)
		}
	case t.Kind() == reflect.Struct:
		for _, f := range v.Fields() {
			fill(r, f, depth-1, sparse)
		}
	}
}

func compile(t *testing.T, typ reflect.Type, use gotype.Use) (validate func([]byte) error, doc []byte) {
	t.Helper()
	w := gotype.New(nil)
	doc = schema.Strict(w.Of(typ, use))
	if err := w.Err(); err != nil {
		t.Fatalf("%v: %v", typ, err)
	}
	parse := func(data []byte) any {
		v, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			t.Fatalf("%s: %v", data, err)
		}
		return v
	}
	c := jsonschema.NewCompiler()
	if err := c.AddResource("urn:test", parse(doc)); err != nil {
		t.Fatal(err)
	}
	compiled := c.MustCompile("urn:test")
	return func(data []byte) error { return compiled.Validate(parse(data)) }, doc
}

func testTypes(r *rand.Rand) []reflect.Type {
	types := append([]reflect.Type{}, awkward...)
	for range 600 {
		types = append(types, randomType(r, 3))
	}
	return types
}

func TestOutputSchemaAcceptsAllThatIsEncoded(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, typ := range testTypes(r) {
		validate, doc := compile(t, typ, gotype.Output)
		for range 8 {
			v := reflect.New(typ)
			fill(r, v.Elem(), 5, true)
			// By value and by pointer, which decides whether pointer methods are used.
			for _, value := range []any{v.Elem().Interface(), v.Interface()} {
				data, err := json.Marshal(value)
				if err != nil {
					t.Fatalf("%v: %v", typ, err)
				}
				if err := validate(data); err != nil {
					t.Fatalf("%v\nencodes as %s\nschema %s\n%v", typ, data, doc, err)
				}
			}
		}
	}
}

// A schema that allowed everything would pass the test above, so this one goes
// the other way: encoding/json must take whatever the input schema does.
func TestInputSchemaAcceptsOnlyWhatDecodes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	accepted, refused := 0, 0
	for _, typ := range testTypes(r) {
		if strings.Contains(typ.String(), "struct { time.Time }") {
			continue // any value: reflection cannot tell a promoted UnmarshalJSON from a type's own
		}
		validate, doc := compile(t, typ, gotype.Input)
		for range 8 {
			v := reflect.New(typ)
			fill(r, v.Elem(), 5, false)
			data, err := json.Marshal(v.Interface())
			if err != nil {
				t.Fatal(err)
			}
			data = mutate(r, data)
			if validate(data) != nil {
				refused++
				continue
			}
			accepted++
			decoder := json.NewDecoder(bytes.NewReader(data))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(reflect.New(typ).Interface()); err != nil {
				t.Fatalf("%v\nschema %s\naccepts %s\n%v", typ, doc, data, err)
			}
		}
	}
	if accepted < 500 || refused < 500 {
		t.Errorf("%d values were accepted and %d refused; want many of each", accepted, refused)
	}
}

// mutate replaces one value within data by one of another shape, or none. It
// never makes a string or a number, whose content only a type's methods can judge.
func mutate(r *rand.Rand, data []byte) []byte {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case r.IntN(5) == 0:
		return data
	case r.IntN(4) > 0 && json.Unmarshal(data, &members) == nil && len(members) > 0:
		name := pick(r, slices.Sorted(maps.Keys(members))...)
		members[name] = mutate(r, members[name])
		data, _ = json.Marshal(members)
	case r.IntN(4) > 0 && json.Unmarshal(data, &items) == nil && len(items) > 0:
		items[0] = mutate(r, items[0])
		data, _ = json.Marshal(items)
	default:
		data = []byte(pick(r, `true`, `null`, `[]`, `[true]`, `{}`))
	}
	return data
}
