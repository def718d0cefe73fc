package portico_test

import (
	"bytes"
	"context"
	"fmt"
	"html/template"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/words"
)

func TestOneHandlerServesTokensKeysAndTheAPI(t *testing.T) {
	c := config("")
	c.Path = "/agents"
	// This refuses every token but its own, so it must come after the built-in two.
	c.Auth = []caller.Authenticator{caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
		if token != "own" {
			return caller.Identity{}, caller.Refuse("unknown")
		}
		return caller.Identity{User: "robot"}, nil
	})}
	server := start(t, c)
	key, client := newKey(t, server, owner), mcptest.SignIn(t, server, "", loggedIn)

	equal(t, getMe(client), "oauth owner at /api/me")
	equal(t, getMe(mcptest.ConnectWithToken(t, server, "", key)), "api_key owner at /api/me")
	equal(t, getMe(mcptest.ConnectWithToken(t, server, "?readonly=true", "own")), "host_token robot at /api/me")
	equal(t, send(server, "GET", "/api/me", "X-API-Key", key).Body.String(), "api_key owner at /api/me")
	withToken := send(server, "GET", "/api/me", "Authorization", "Bearer "+client.AccessToken())
	equal(t, withToken.Body.String(), "  at /api/me") // a token is for the endpoint alone
	equal(t, send(server, "POST", "/mcp").Code, http.StatusNotFound)
	mcptest.Check(t, server, owner)
}

func TestOAuthAndKeysAreEachOptional(t *testing.T) {
	c := config("")
	c.OAuth = nil
	keysOnly := start(t, c)
	equal(t, keysOnly.OAuth(), nil)
	equal(t, send(keysOnly, "GET", "/.well-known/oauth-authorization-server").Code, http.StatusNotFound)
	equal(t, getMe(mcptest.ConnectWithToken(t, keysOnly, "", newKey(t, keysOnly, owner))), "api_key owner at /api/me")

	c = config("")
	c.Keys = nil
	oauthOnly := start(t, c)
	equal(t, oauthOnly.Keys(), nil)
	equal(t, getMe(mcptest.SignIn(t, oauthOnly, "", loggedIn)), "oauth owner at /api/me")

	c.OAuth = nil
	_, err := portico.New(c)
	equal(t, fmt.Sprint(err),
		"portico: nobody can sign in: set OAuth, Keys or Auth, or Endpoint.NoAuth to let anyone call every tool")
}

func TestEveryFaultIsReportedOnce(t *testing.T) {
	catalog := toolcatalog.New()
	catalog.Toolset("notes").Describe("GET /notes", toolcatalog.Tool{Name: "list_notes"})
	_, err := portico.New(portico.Config{
		Catalog: catalog, Secrets: "short",
		OAuth:    &oauthas.Config{AccessTTL: 5, PublicURL: "example.com"},
		Keys:     &apikey.Config{LastUseInterval: -1},
		Endpoint: mcpapi.Config{AllowedOrigins: []string{"a", "b"}},
	})
	for _, want := range []string{"Secrets", "Store is nil", "Directory is nil", "SignedIn is nil", "LoginURL",
		"AccessTTL", "LastUseInterval", "Name is empty", "PublicURL is empty", "OAuth.PublicURL is set",
		`AllowedOrigins: "a"`, `AllowedOrigins: "b"`, "no description", "API is nil"} {
		if n := strings.Count(fmt.Sprint(err), want); n != 1 {
			t.Errorf("%q is there %d times in:\n%v", want, n, err)
		}
	}
	equal(t, strings.Contains(fmt.Sprint(err), "Auth is empty"), false)
}

// A field that a part has in common with portico.Config is a setting that New must share.
func TestASettingInTwoPlacesIsAFault(t *testing.T) {
	renamed := map[string]string{"MCPPath": "Path", "TenantFromKey": "TenantFromLogin"}
	full := config("")
	checked := 0
	for _, part := range []string{"Endpoint", "OAuth", "Keys"} {
		for field := range reflect.Indirect(reflect.ValueOf(full).FieldByName(part)).Type().Fields() {
			setting := field.Name
			if name, ok := renamed[setting]; ok {
				setting = name
			}
			top := reflect.ValueOf(full).FieldByName(setting)
			if !top.IsValid() {
				continue
			}
			c := config("")
			reflect.Indirect(reflect.ValueOf(&c).Elem().FieldByName(part)).FieldByName(field.Name).Set(nonZero(top))
			_, err := portico.New(c)
			contains(t, fmt.Sprint(err), part+"."+field.Name+" is set: give it once, as portico.Config."+setting)
			checked++
		}
	}
	equal(t, checked >= 32, true)
}

type noLimit struct{}

func (noLimit) Allow(context.Context, string, float64, int) (time.Duration, bool) { return 0, true }

func nonZero(v reflect.Value) reflect.Value {
	if !v.IsZero() {
		return v
	}
	switch v.Kind() {
	case reflect.Func:
		return reflect.MakeFunc(v.Type(), func([]reflect.Value) []reflect.Value { panic("it is never called") })
	case reflect.Slice:
		return reflect.MakeSlice(v.Type(), 0, 0)
	case reflect.Map:
		return reflect.MakeMap(v.Type())
	case reflect.Pointer:
		if v.Type() == reflect.TypeFor[*template.Template]() {
			return reflect.ValueOf(template.Must(template.New("").Parse("page")))
		}
		return reflect.New(v.Type().Elem())
	case reflect.Struct:
		return reflect.ValueOf(words.Catalog{Languages: map[string]words.Set{}})
	case reflect.Bool:
		return reflect.ValueOf(true)
	case reflect.String:
		return reflect.ValueOf("/set")
	}
	return reflect.ValueOf(noLimit{})
}

func TestNewLeavesTheHostsConfigAlone(t *testing.T) {
	c := config("")
	start(t, c)
	start(t, c) // it would find its own settings in the parts
}

func TestTheGateClosesEveryPart(t *testing.T) {
	c := config("")
	c.Gate = func(*http.Request) bool { return false }
	server := start(t, c)
	for _, path := range []string{"/mcp", "/oauth/authorize", "/.well-known/oauth-authorization-server",
		"/.well-known/oauth-protected-resource/mcp"} {
		equal(t, send(server, "GET", path).Code, http.StatusNotFound)
	}
	equal(t, send(server, "GET", "/api/me").Code, http.StatusOK)
}

func TestAServerMountedOnItsOwnAPIDoesNotLoop(t *testing.T) {
	c := config("")
	server := start(t, c)
	for _, pattern := range []string{"/mcp", "/oauth/", "/.well-known/"} {
		c.Mux.Handle(pattern, server)
	}
	equal(t, getMe(mcptest.SignIn(t, c.Mux, origin+"/mcp", loggedIn)), "oauth owner at /api/me")
	equal(t, send(c.Mux, "GET", "/.well-known/security.txt").Code, http.StatusNotFound)
}

func TestTheHostsOwnUploadsAreStillRemoved(t *testing.T) {
	spool := t.TempDir()
	t.Setenv("TMPDIR", spool)
	spooled := func() int { files, _ := os.ReadDir(spool); return len(files) }
	c := config("")
	c.Mux.HandleFunc("POST /upload", func(_ http.ResponseWriter, r *http.Request) {
		equal(t, r.ParseMultipartForm(1), nil)
		equal(t, spooled(), 1)
	})
	web := httptest.NewServer(start(t, c))
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", "a.txt")
	fmt.Fprint(file, "hello")
	form.Close()
	res, err := http.Post(web.URL+"/upload", form.FormDataContentType(), &body)
	if err != nil {
		t.Fatal(err)
	}
	res.Body.Close()
	web.Close() // which waits for the request to end
	equal(t, spooled(), 0)
}

func TestCloseWaitsForCallsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := config("")
		var audited atomic.Bool
		c.Endpoint.Audit = func(context.Context, mcpapi.Call) {
			time.Sleep(3 * time.Second)
			audited.Store(true)
		}
		server := start(t, c)
		r := httptest.NewRequest(http.MethodPost, origin+"/mcp",
			strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_me"}}`))
		r.Header = http.Header{"Content-Type": {"application/json"}, "X-Api-Key": {newKey(t, server, owner)}}
		go server.ServeHTTP(httptest.NewRecorder(), r)
		synctest.Wait()
		equal(t, server.Close(), nil)
		equal(t, audited.Load(), true)
	})
}

// net/http removes only the uploads that it finds on its own request.
func TestAnUploadWithAKeyIsLeftForTheServerToRemove(t *testing.T) {
	c := config("")
	c.Mux.HandleFunc("POST /upload", func(_ http.ResponseWriter, r *http.Request) {
		equal(t, r.ParseMultipartForm(1<<20), nil)
	})
	server := start(t, c)
	r := httptest.NewRequest(http.MethodPost, origin+"/upload", strings.NewReader("--b--\r\n"))
	r.Header.Set("Content-Type", "multipart/form-data; boundary=b")
	r.Header.Set("X-API-Key", newKey(t, server, owner))
	server.ServeHTTP(httptest.NewRecorder(), r)
	equal(t, r.MultipartForm != nil, true)
	equal(t, r.Pattern, "POST /upload")
}
