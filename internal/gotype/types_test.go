package gotype_test

import (
	"encoding/json"
	"log/slog"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"strconv"
	"time"

	"github.com/google/uuid"
)

type (
	base struct {
		X int
		Y string
	}
	rival struct {
		X string
		Z bool `json:"Y"`
	}
	Exported    struct{ E []int }
	left        struct{ base }
	right       struct{ base }
	page[T any] struct {
		Items []T `json:"items"`
		Next  *T  `json:"next,omitempty"`
	}
	tree struct {
		Name   string          `json:"name" doc:"A name."`
		Kids   forest          `json:"kids" doc:"Those below."`
		Parent *tree           `json:"parent" doc:"The one above."`
		ByName map[string]tree `json:"by_name,omitzero"`
	}
	forest  []tree
	nest    []nest
	nestMap map[string]*nestMap
	Chain   struct {
		*Chain
		N int
	}
	Count int

	colour    uint8 // text, with value receivers for writing
	pointered struct {
		N    int
		Kids []pointered
	}
	money  struct{ Cents int }
	opaque struct{ N int }
)

func (c colour) MarshalText() ([]byte, error) { return []byte("#" + strconv.Itoa(int(c))), nil }
func (c *colour) UnmarshalText([]byte) error  { return nil }

func (p *pointered) MarshalText() ([]byte, error) { return []byte(strconv.Itoa(p.N)), nil }
func (p *pointered) UnmarshalText([]byte) error   { return nil }

func (m money) MarshalJSON() ([]byte, error) { return json.Marshal(strconv.Itoa(m.Cents)) }
func (*money) UnmarshalJSON([]byte) error    { return nil }
func (money) JSONSchema() []byte             { return []byte(`{"type":"string","pattern":"^-?[0-9]+$"}`) }

func (o opaque) MarshalJSON() ([]byte, error) { return json.Marshal([]int{o.N}) }
func (*opaque) UnmarshalJSON([]byte) error    { return nil }

// described has a schema but no encoding of its own, so embedding it promotes
// a method that says nothing true of the outer type.
type described struct{ D int }

func (described) JSONSchema() []byte {
	return []byte(`{"type":"object","properties":{"D":{"type":"integer"}},"additionalProperties":false}`)
}

func typesOf(values ...any) []reflect.Type {
	types := make([]reflect.Type, len(values))
	for i, v := range values {
		types[i] = reflect.TypeOf(v)
	}
	return types
}

var awkward = append(typesOf(
	false, 0, int8(0), uint8(0), int16(0), uint16(0), uint64(0), uintptr(0), float32(0), 0.0, "",
	[]byte{}, [3]byte{}, []colour{}, map[int]string{}, map[colour]bool{}, map[uuid.UUID]int{},
	time.Time{}, time.Second, uuid.UUID{}, netip.Addr{}, net.IP{}, slog.LevelInfo, big.Int{}, new(big.Int),
	json.RawMessage{}, json.Number(""), colour(0), pointered{}, money{}, opaque{}, described{},
	page[tree]{}, page[page[time.Time]]{}, tree{}, forest{}, nest{}, nestMap{}, Chain{},
	struct{ base }{},
	struct{ *Exported }{},
	struct {
		X bool
		base
	}{},
	struct {
		base
		rival
	}{},
	struct {
		left
		right
	}{},
	struct {
		base `json:"base"`
		Count
	}{},
	struct {
		described
		More int
	}{},
	struct{ money }{},
	struct{ time.Time }{},
	struct {
		A int `json:"-"`
		B int `json:"-,"` //nolint:staticcheck // the odd spelling is the case under test
		C int `json:",omitempty"`
		D int `json:"é $x"`
		e int
	}{},
), reflect.TypeFor[any]())
