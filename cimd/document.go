package cimd

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/portico/portico/internal/redirect"
)

const (
	methodNone = "none"
	methodJWT  = "private_key_jwt"
)

// Client describes an OAuth client. It comes from a metadata document, or from the host if it is
// pre-registered.
type Client struct {
	// ID is the client_id. For a document it is a URL, whose host name is the only verified fact
	// about the client.
	ID string
	// Name is the client's own claim, as written. Clean it before showing it.
	Name string
	// RedirectURIs holds the usable redirect URIs, of which there is at least one.
	RedirectURIs []string
	// AuthMethods holds "none", "private_key_jwt" or both. A pre-registered client
	// may also have "client_secret_basic" or "client_secret_post". Either of those
	// lets it send its secret in both ways.
	AuthMethods []string
	// JWKSURI is where a private_key_jwt client publishes its keys, unless JWKS is set.
	JWKSURI string
	// JWKS holds the public keys of a private_key_jwt client, unless JWKSURI is set.
	JWKS json.RawMessage
	// SecretHashes holds the hashes of a pre-registered client's secrets, as
	// oauthas.HashSecret makes them. List two while you replace one. A document has none.
	SecretHashes []string
}

func (c *Client) clone() *Client {
	d := *c
	d.RedirectURIs, d.AuthMethods = slices.Clone(c.RedirectURIs), slices.Clone(c.AuthMethods)
	d.JWKS = slices.Clone(c.JWKS)
	return &d
}

// document leaves out grant_types and the like: clients list grants that they
// use with other servers.
type document struct {
	ID            string          `json:"client_id"`
	Name          string          `json:"client_name"`
	RedirectURIs  []any           `json:"redirect_uris"`
	Method        string          `json:"token_endpoint_auth_method"`
	Methods       []string        `json:"token_endpoint_auth_methods_supported"`
	JWKSURI       string          `json:"jwks_uri"`
	JWKS          *jsontext.Value `json:"jwks"`
	Secret        any             `json:"client_secret"`
	SecretExpires any             `json:"client_secret_expires_at"`
}

// decode matches names exactly and refuses repeated ones, so that Portico and a
// person who reads the document see the same values.
func decode(data []byte, v any) error {
	return jsonv2.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), v)
}

func parseFetchedDocument(url string, data []byte) (*Client, error) {
	c, err := parseDocument(data)
	if err == nil && c.ID != url {
		return nil, errors.New("the client's metadata document gives another client_id than its own URL")
	}
	return c, err
}

func parseDocument(data []byte) (*Client, error) {
	var d document
	if decode(data, &d) != nil {
		return nil, errors.New(
			"the client's metadata document is not a JSON object, repeats a field, or has one of the wrong type")
	}
	if _, err := parseURL("client_id in the client's metadata document", d.ID); err != nil {
		return nil, err
	}
	if d.Secret != nil || d.SecretExpires != nil || strings.HasPrefix(d.Method, "client_secret") {
		return nil, errors.New("the client's metadata document uses a shared secret")
	}
	c := &Client{ID: d.ID, Name: d.Name}
	for _, entry := range d.RedirectURIs {
		if uri, _ := entry.(string); redirect.Check(uri) == nil {
			c.RedirectURIs = append(c.RedirectURIs, uri)
		}
	}
	if len(c.RedirectURIs) == 0 {
		return nil, errors.New("the client's metadata document lists no usable redirect URI")
	}
	if err := d.authentication(c); err != nil {
		return nil, err
	}
	return c, nil
}

// authentication fills in the ways in which c may authenticate.
func (d *document) authentication(c *Client) error {
	hasKeys := d.JWKS != nil || d.JWKSURI != ""
	switch {
	case d.JWKS != nil && d.JWKSURI != "": // RFC 7591 §2
		return errors.New("the client's metadata document has both jwks and jwks_uri")
	case d.JWKS != nil:
		if _, err := parseKeySet(*d.JWKS); err != nil {
			return err
		}
	}
	offers := func(method string) bool { return d.Method == method || slices.Contains(d.Methods, method) }
	if offers(methodNone) || (d.Method == "" && len(d.Methods) == 0) {
		c.AuthMethods = append(c.AuthMethods, methodNone)
	}
	if offers(methodJWT) && hasKeys {
		c.AuthMethods = append(c.AuthMethods, methodJWT)
		if d.JWKS != nil {
			c.JWKS = json.RawMessage(*d.JWKS)
		} else if _, err := parseURL("jwks_uri", d.JWKSURI); err != nil {
			return err
		}
		c.JWKSURI = d.JWKSURI
	}
	if len(c.AuthMethods) == 0 {
		return errors.New(
			"the client's metadata document offers neither the method none nor private_key_jwt with jwks or jwks_uri")
	}
	return nil
}
