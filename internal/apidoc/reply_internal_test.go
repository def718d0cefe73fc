package apidoc

import (
	"strings"
	"testing"
)

func TestNamesThatSuggestACredential(t *testing.T) {
	for name := range strings.FieldsSeq(`Set-Cookie X-Subject-Token X-Registry-Auth Authentication-Info X-Signing-Key
		X-Account-Meta-Temp-URL-Key X-Bearer X-Login-Ticket X-OTP X-Passcode`) {
		if !suggestsCredential(name) {
			t.Errorf("%s is shown", name)
		}
	}
	for name := range strings.FieldsSeq(`X-Next-Page-Token Idempotency-Key x-ms-continuation-NextRowKey X-Author
		X-OAuth-Scopes WWW-Authenticate X-Last-Evaluated-Key X-Job`) {
		if suggestsCredential(name) {
			t.Errorf("%s is withheld", name)
		}
	}
}
