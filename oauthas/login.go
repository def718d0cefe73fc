package oauthas

import "github.com/portico/portico/internal/page"

// ReturnURL returns target if it is a path on this site, and otherwise "/".
// A login page passes its return_to parameter through it, so that it cannot
// be made to send a user to another site.
func ReturnURL(target string) string {
	if !page.IsLocal(target) {
		return "/"
	}
	return target
}
