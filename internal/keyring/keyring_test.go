package keyring

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"
)

const (
	first  = "first-secret-AAAAAAAAAAAAAAAAAAAA"
	second = "second-secret:BBBBBBBBBBBBBBBBBBB"
	third  = "third-secret-CCCCCCCCCCCCCCCCCCCC"
)

func keys(t *testing.T, secrets, purpose string) *Keys {
	t.Helper()
	ring, err := Parse(secrets)
	if err != nil {
		t.Fatal(err)
	}
	return ring.For(purpose)
}

// A change to the derivation would void every key and session in use.
func TestDerivationIsFixed(t *testing.T) {
	const want = "75aed0a71d6a69740d02bf7fc1b626da56ba3d23ad908bc91898eaeef4daabf1"
	if got := hex.EncodeToString(keys(t, first, "p").Signing().Bytes); got != want {
		t.Errorf("derived %s, want %s", got, want)
	}
}

func TestVersionOneSurvivesEverySpellingAndState(t *testing.T) {
	want := keys(t, first, "p").Signing()
	for secrets, state := range map[string]State{
		"\ufeff" + first + "\r\n": Signing,
		"1:sign:" + first:         Signing,
		" 1 : SIGN : " + first + " , 2:verify:" + second + ", ":           Signing,
		"2:sign:" + second + "\r\n1:verify:" + first + "\r\n":             Verifying,
		"3:sign:" + third + ",2:verify:" + second + ",1:retired:" + first: Retired,
	} {
		got, ok := keys(t, secrets, "p").Version(1)
		if !ok || got.State != state || !bytes.Equal(got.Bytes, want.Bytes) {
			t.Errorf("%q: version 1 is %v, %v", secrets, got, ok)
		}
	}
}

func TestKeysDifferByPurposeAndVersion(t *testing.T) {
	secrets := "1:verify:" + first + ",2:sign:" + second
	a, b := keys(t, secrets, "a"), keys(t, secrets, "b")
	old, _ := a.Version(1)
	if a.Signing().Version != 2 || bytes.Equal(a.Signing().Bytes, b.Signing().Bytes) ||
		bytes.Equal(a.Signing().Bytes, old.Bytes) {
		t.Errorf("keys are not distinct: %v %v %v", a.Signing(), b.Signing(), old)
	}
	if _, ok := a.Version(3); ok {
		t.Error("found a version that is not in the ring")
	}
}

var mistakes = map[string]string{
	"\n":                                      "no secret",
	"tiny-secret":                             "at least 32",
	"1:sign:tiny-secret":                      "at least 32",
	"1:" + first:                              "VERSION:STATE:SECRET",
	"sign:" + first:                           "VERSION:STATE:SECRET",
	first + ",2:sign:" + second:               "entry 1",
	third + "," + first:                       "entry 1",
	first + ", and more":                      "no comma",
	first + "\n" + third:                      "entry 2",
	first + ":sign:1":                         "whole number",
	"v1:sign:" + first:                        "whole number",
	"0:sign:" + first:                         "whole number",
	"1:" + first + ":sign":                    "state is unknown",
	"1:verify:" + first:                       "0 entries",
	"1:sign:" + first + ",2:sign:" + second:   "2 entries",
	"1:sign:" + first + ",1:verify:" + third:  "used twice",
	"2:sign:" + first + ",1:retired:" + first: "earlier entry",
}

func TestMistakesAreNamedWithoutTheSecret(t *testing.T) {
	for secrets, want := range mistakes {
		_, err := Parse(secrets)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "-secret") {
			t.Errorf("%q: got %v, want %q and no secret", secrets, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(first)
	f.Add("2:sign:" + second + ",1:retired:" + first)
	for secrets := range mistakes {
		f.Add(secrets)
	}
	f.Fuzz(func(t *testing.T, secrets string) {
		ring, err := Parse(secrets)
		if err != nil {
			if strings.Contains(err.Error(), "-secret") {
				t.Fatalf("the error repeats its input: %v", err)
			}
			return
		}
		for _, s := range ring.secrets {
			if len(s.Bytes) < minSecretBytes || s.Version < 1 {
				t.Fatalf("accepted %v", s)
			}
		}
		if key := ring.For("p").Signing(); key.State != Signing || len(key.Bytes) != 32 {
			t.Fatalf("signing key is %v", key)
		}
	})
}
