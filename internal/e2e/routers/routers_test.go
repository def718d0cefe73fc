package routers

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

type args = map[string]any

func TestPathValuesArriveUnchanged(t *testing.T) {
	eachHost(t, func(t *testing.T, h *host) {
		for _, id := range []string{"7", "a,b", "a@b.com", "a b", "a+b", "a?b=c#d", "100%", "a%20b", "a;b", "é日", "(a)*!'", "alloy"} {
			if got, refusal := h.call(t, "delete", args{"id": id}); got == nil || got.Route != "delete" || got.Value != id || len(got.Query) > 0 {
				t.Errorf("%q: %+v %s", id, got, refusal)
			}
		}
		for _, id := range []json.Number{"9007199254740993", "1234567"} {
			if got, refusal := h.call(t, "delete", args{"id": id}); got == nil || got.Value != id.String() {
				t.Errorf("%s: %+v %s", id, got, refusal)
			}
		}
		for _, path := range []string{"a", "docs/a,b c.txt", "docs/"} {
			if got, refusal := h.call(t, "file", args{h.fileArg: path}); got == nil || got.Route != "file" || got.Value != path {
				t.Errorf("%q: %+v %s", path, got, refusal)
			}
		}
	})
}

func TestPathValuesCannotChangeTheRoute(t *testing.T) {
	eachHost(t, func(t *testing.T, h *host) {
		if got := h.direct(t, http.MethodDelete, "/api/p/all", nil, nil); got == nil || got.Route != "all" {
			t.Fatalf("the rival route is not served: %+v", got)
		}
		if got, refusal := h.call(t, "delete", args{"id": "all"}); got != nil || !strings.Contains(refusal, "another route") {
			t.Errorf("all: %+v %s", got, refusal)
		}
		for _, id := range []string{"7/members", "7%2Fmembers", `7\members`, "", ".", "..", "../secret", "%2e%2e"} {
			if got, refusal := h.call(t, "delete", args{"id": id}); got != nil || !strings.Contains(refusal, "id ") {
				t.Errorf("%q: %+v %s", id, got, refusal)
			}
		}
		for _, path := range []string{"", "../secret", "a/../../secret", "a//../b", "/a", "%2e%2e/secret"} {
			if got, refusal := h.call(t, "file", args{h.fileArg: path}); got != nil || !strings.Contains(refusal, h.fileArg+" ") {
				t.Errorf("%q: %+v %s", path, got, refusal)
			}
		}
	})
}

func TestToolCallAndDirectRequestArriveAlike(t *testing.T) {
	// Each has the characters that mean something in its place, but for those that are refused there.
	segment := rapid.StringMatching(`[b-z0-9é日,@:=&+?#$*!'()<>{}\[\]"~_-][a-z0-9é日,@:=&+?#$*!'()<>{}\[\]"~_;. -]{0,8}%?`)
	field := rapid.StringMatching(`([!-~é]([ -~é]{0,8}[!-~])?)?`)
	value := rapid.OneOf(rapid.Just[any](nil), rapid.String().AsAny(), rapid.Int64().AsAny(), rapid.Bool().AsAny(),
		rapid.Just[any](json.Number("1.10")), rapid.SliceOf(rapid.Uint64()).AsAny())

	eachHost(t, func(t *testing.T, h *host) {
		rapid.Check(t, func(r *rapid.T) {
			id, note := segment.Draw(r, "id"), field.Draw(r, "note")
			count, text := rapid.Int64().Draw(r, "count"), rapid.String().Draw(r, "text")
			tags := rapid.SliceOfN(rapid.String(), 1, 3).Draw(r, "tags")
			body, err := json.Marshal(rapid.MapOfN(rapid.String(), value, 0, 4).Draw(r, "body"))
			if err != nil {
				r.Fatal(err)
			}

			got, refusal := h.call(t, "update", args{
				"id": id, "count": count, "text": text, "tag": tags, "X-Note": note, "requestBody": json.RawMessage(body),
			})
			target := url.URL{Path: "/api/p/" + id, RawQuery: url.Values{
				"count": {strconv.FormatInt(count, 10)}, "text": {text}, "tag": tags,
			}.Encode()}
			header := http.Header{"X-Note": {note}, "Content-Type": {"application/json"}}
			want := h.direct(t, http.MethodPatch, target.String(), header, bytes.NewReader(body))
			if want == nil || want.Value != id {
				r.Fatalf("the direct request gave %+v", want)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				r.Fatalf("%s\n%s", refusal, diff)
			}
		})
	})
}

// DELETE /api/p/all is a route, and PATCH /api/p/all is not.
func TestARouteOfAnotherMethodIsNoRival(t *testing.T) {
	eachHost(t, func(t *testing.T, h *host) {
		if got, refusal := h.call(t, "update", args{"id": "all", "requestBody": args{}}); got == nil || got.Route != "update" || got.Value != "all" {
			t.Errorf("%+v %s", got, refusal)
		}
	})
}
