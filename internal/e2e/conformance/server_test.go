//go:build linux

package conformance

import (
	"slices"
	"testing"
)

var (
	everyVersion = []string{
		"tools-list", "tools-call-simple-text", "tools-call-error", "tools-call-image", "tools-call-audio", "tools-call-embedded-resource",
		"prompts-list", "prompts-get-simple", "prompts-get-with-args", "resources-list",
	}
	withHandshake = []string{"server-initialize", "ping"}
	sinceNovember = []string{"dns-rebinding-protection", "json-schema-2020-12"}
	stateless     = []string{"server-stateless", "caching", "http-header-validation", "sep-2164-resource-not-found"}
	confirming    = []string{
		"input-required-result-result-type", "input-required-result-tampered-state", "input-required-result-validate-input",
		"input-required-result-missing-input-response", "input-required-result-unsupported-methods",
	}
)

// The suite's other scenarios need what an API's tools never use: sessions,
// progress on a quick call, sampling, forms of a tool's own, tasks, or resources that are not skills.
// They run too, since one start of the suite costs less than one for each
// scenario, but are not judged.
func TestServer(t *testing.T) {
	for version, scenarios := range map[string][]string{
		"2025-06-18": slices.Concat(everyVersion, withHandshake),
		"2025-11-25": slices.Concat(everyVersion, withHandshake, sinceNovember),
		"2026-07-28": slices.Concat(everyVersion, sinceNovember, stateless, confirming),
	} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			suite := startSuite(t, "server", "--url", serveFixture(t), "--spec-version", version, "--suite", "all")
			for _, scenario := range scenarios {
				t.Run(scenario, func(t *testing.T) { suite.judge(t, scenario) })
			}
		})
	}
}

// An extension belongs to no version, so its scenarios run only by force. The
// third, sep-2640-skills-directory, skips all its checks: they are for the
// optional directoryRead, which the server does not declare.
func TestSkillsExtension(t *testing.T) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		for _, scenario := range []string{"sep-2640-skills-enumeration", "sep-2640-skills-manifest"} {
			t.Run(version+"/"+scenario, func(t *testing.T) {
				t.Parallel()
				startSuite(t, "server", "--url", serveFixture(t), "--spec-version", version, "--scenario", scenario, "--force").judge(t, scenario)
			})
		}
	}
}
