package mcptest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/portico/portico/internal/site"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// inProcess returns a client whose every request goes to app, as a server would
// hand it over. prepare may change the request, and returns its context.
func inProcess(app http.Handler, prepare func(*http.Request) context.Context) *http.Client {
	return &http.Client{Transport: roundTripper(func(out *http.Request) (*http.Response, error) {
		in := httptest.NewRequestWithContext(out.Context(), out.Method, out.URL.String(), out.Body)
		in.Header, in.ContentLength = out.Header.Clone(), out.ContentLength
		in.RequestURI, in.URL.Scheme, in.URL.Host = out.URL.RequestURI(), "", ""
		defer in.Body.Close()
		w := httptest.NewRecorder()
		app.ServeHTTP(w, in.WithContext(prepare(in)))
		res := w.Result()
		res.Request = out
		return res, nil
	})}
}

// Stripped returns server as if it were behind a proxy that strips the path of its PublicURL.
func Stripped(server Server) Server { return stripped{server} }

type stripped struct{ Server }

func (s stripped) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	public, _ := site.Parse(s.Endpoint().Config().PublicURL) // the server has checked it
	if public.Holds(r.URL.Path) {
		r = r.Clone(r.Context())
		r.URL.Path, r.URL.RawPath = r.URL.Path[len(public.Path):], strings.TrimPrefix(r.URL.RawPath, public.Path)
		r.RequestURI = r.URL.RequestURI()
	}
	s.Server.ServeHTTP(w, r)
}
