package result

import "testing"

// Kubernetes answers 204 for the log of a pod that has not started.
func TestNoContentIsAnEmptyTextOrFile(t *testing.T) {
	for _, f := range []fixture{
		newFixture(t, "GET", "", returning("text/plain")),
		newFixture(t, "GET", "", returning("application/zip")),
		newFixture(t, "GET", `{"type":"string"}`, returning("text/plain", jsonType)),
	} {
		f.call(t, reply(204, "", ""), "").want(t, OK, "is empty")
	}
	newFixture(t, "GET", recordSchema, returning("text/plain")).call(t, reply(204, "", ""), "").want(t, Failed, "no content")
}
