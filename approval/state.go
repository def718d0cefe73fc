package approval

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/confirm"
	"github.com/portico/portico/internal/keyring"
)

// digestOf returns a hash of everything that an approval is bound to.
func digestOf(call confirm.Call) string {
	h, id := sha256.New(), call.Caller
	fmt.Fprintf(h, "%q\n%s", []string{
		call.Site.URL, call.Path, id.Tenant, id.User, string(id.Kind), id.Client, id.Session, id.Key, call.Tool,
	}, call.Arguments)
	return hex.EncodeToString(h.Sum(nil))
}

// writeState returns the state that passes through the client: the version of
// the secret, the request's id, and a signature. It expires with the request.
func (d *Desk) writeState(call confirm.Call, r Request) string {
	return signState(d.keys.Signing(), r.ID, r.Call, call.InClient)
}

// readState returns the id in the call's state, if that state was written for this call.
func (d *Desk) readState(call confirm.Call, digest string) (id string, genuine bool) {
	parts := strings.SplitN(call.State, ".", 3)
	if len(parts) != 3 {
		return "", false
	}
	version, _ := strconv.Atoi(parts[0]) // no key has version 0
	key, known := d.keys.Version(version)
	if !known || key.State == keyring.Retired {
		return "", false
	}
	return parts[1], hmac.Equal([]byte(call.State), []byte(signState(key, parts[1], digest, call.InClient)))
}

func signState(key keyring.Key, id, digest string, inClient bool) string {
	mac := hmac.New(sha256.New, key.Bytes)
	fmt.Fprintf(mac, "%q %s %t", id, digest, inClient)
	return fmt.Sprintf("%d.%s.%s", key.Version, id, base64.RawURLEncoding.EncodeToString(mac.Sum(nil)))
}
