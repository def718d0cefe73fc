package oauthas_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
)

func TestAClientThatWaitsAsToldGetsThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		h.signingClient(appID, appReturn)
		// afterOutage fails two fetches of url, and waits each time for as long as it is told.
		afterOutage := func(url string, step func() reply) reply {
			body := h.web[url]
			delete(h.web, url)
			for i, wait := range []time.Duration{time.Second, 2 * time.Second} {
				got := step().want(http.StatusServiceUnavailable).Header().Get("Retry-After")
				check(t, fmt.Sprint("Retry-After ", i), got+"s", wait.String())
				time.Sleep(wait)
			}
			h.web[url] = body
			return step()
		}
		afterOutage(appID, func() reply { return h.browser("user-1").authorize(authorization()) }).location()
		code := with(h.approve(authorization()), signed(appID, nil)...)
		afterOutage(jwksURI, func() reply { return h.token(code) }).tokens()
	})
}

func TestAnOfflineServerOffersAndFetchesNoDocuments(t *testing.T) {
	const unreachable = "https://down.example.org/client.json"
	h := newHost(t)
	before := h.signIn()
	check(t, "offered", h.metadata()["client_id_metadata_document_supported"], any(true))
	h.browser("user-1").authorize(authorization("client_id", unreachable)).want(http.StatusServiceUnavailable)
	check(t, "the log names the switch", strings.Contains(h.log.String(), "Config.Offline"), true)

	h.fetches = 0
	h = h.replica(func(c *oauthas.Config) {
		c.Offline = true
		c.Resolver = must(cimd.New(cimd.Config{Transport: h.world, Pinned: []json.RawMessage{[]byte(h.web[appID])}}))
	})
	check(t, "offered", h.metadata()["client_id_metadata_document_supported"], any(false))
	h.browser("user-1").authorize(authorization("client_id", unreachable)).want(http.StatusBadRequest, "fetches no")
	h.signIn("client_id", h.register(object{"redirect_uris": []string{appReturn}}))
	h.signIn()
	h.refresh(before.Refresh).tokens()
	check(t, "fetches", h.fetches, 0)

	h.config.Registration = false
	_, err := oauthas.New(h.config)
	check(t, "with no other way in", strings.Contains(fmt.Sprint(err), "set Registration"), true)
}
