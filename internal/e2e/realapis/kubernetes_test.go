//go:build linux

package realapis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/toolcatalog"
)

// settings starts the arguments of a call about one ConfigMap.
const settings = `{"namespace": "demo", "name": "settings"`

func TestKubernetes(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts kube-apiserver")
	}
	t.Parallel()
	t.Run("Swagger 2.0", func(t *testing.T) {
		t.Parallel()
		driveKubernetes(serve(t, daemon.NewKubernetes(t), "/openapi/v2", ""), 280)
	})
	t.Run("OpenAPI 3 of the core group", func(t *testing.T) {
		t.Parallel()
		driveKubernetes(serve(t, daemon.NewKubernetes(t), "/openapi/v3/api/v1", ""), 75)
	})
}

func driveKubernetes(s *served, atLeast int) {
	namespace := s.call("createCoreV1Namespace", `{"requestBody": {"metadata": {"name": "demo"}}}`)
	created := s.call("createCoreV1NamespacedConfigMap",
		`{"namespace": "demo", "requestBody": {"metadata": {"name": "settings"}, "data": {"a": "1", "b": "2"}}}`)
	version := at(created.data, "metadata.resourceVersion")
	createService(s)
	patchSettings(s)
	watchSettings(s, version)
	conflict(s, version)
	listBySelector(s)
	furnishKubernetes(s)

	(&survey{
		served: s, known: map[string]any{"namespace": at(namespace.data, "metadata.name")}, atLeast: atLeast,
		listOf: func(prefix string) string { return strings.Replace(prefix, "/watch/", "/", 1) },
		extra: func(path string) object {
			if strings.Contains(path, "/watch/") {
				return object{"timeoutSeconds": 1}
			}
			return nil
		},
	}).run()
}

func createService(s *served) {
	s.call("createCoreV1NamespacedService",
		`{"namespace": "demo", "requestBody": {"metadata": {"name": "web"}, "spec": {
		"ports": [{"name": "a", "port": 80, "targetPort": 8080}, {"name": "b", "port": 81, "targetPort": "admin"}]}}}`)
	stored := s.get("/api/v1/namespaces/demo/services/web")
	expect(s.t, "the numeric target port", at(stored, "spec.ports.0.targetPort"), 8080.0)
	expect(s.t, "the named target port", at(stored, "spec.ports.1.targetPort"), "admin")

	s.call("patchCoreV1NamespacedService", `{"namespace": "demo", "name": "web",
		"requestBody": {"$patch": "merge", "spec": {"ports": [{"port": 81, "targetPort": 9090}]}}}`)
	stored = s.get("/api/v1/namespaces/demo/services/web")
	expect(s.t, "the port that a strategic merge patch leaves", at(stored, "spec.ports.0.targetPort"), 8080.0)
	expect(s.t, "the port that it changes", at(stored, "spec.ports.1.targetPort"), 9090.0)
}

func patchSettings(s *served) {
	stored := func() string { return fmt.Sprint(at(s.get("/api/v1/namespaces/demo/configmaps/settings"), "data")) }
	s.call("patchCoreV1NamespacedConfigMap", settings+`, "requestBody": {"data": {"a": null, "c": "3"}}}`)
	expect(s.t, "after a merge patch", stored(), "map[b:2 c:3]")
	s.call("patchCoreV1NamespacedConfigMap", settings+`, "requestBody": [
		{"op": "remove", "path": "/data/b"}, {"op": "add", "path": "/data/d", "value": "4"}]}`)
	expect(s.t, "after a JSON patch", stored(), "map[c:3 d:4]")
}

// watchSettings sees the two patches that followed a version.
func watchSettings(s *served, version any) {
	events := s.call("listCoreV1NamespacedConfigMap",
		`{"namespace": "demo", "watch": true, "resourceVersion": %q, "timeoutSeconds": 1}`, version).data
	expect(s.t, "the first event", at(events, "0.type"), "MODIFIED")
	expect(s.t, "the first event's data", fmt.Sprint(at(events, "0.object.data")), "map[b:2 c:3]")
	expect(s.t, "the second event's data", fmt.Sprint(at(events, "1.object.data")), "map[c:3 d:4]")
	expect(s.t, "a third event", at(events, "2.type"), nil)

	endless := s.call("listCoreV1NamespacedConfigMap", `{"namespace": "demo", "watch": true, "resourceVersion": %q}`,
		version)
	expect(s.t, "the events of a watch that stays open", fmt.Sprint(endless.data), fmt.Sprint(events))
	expect(s.t, "it has a note", at(endless.info, "note") != nil, true)
}

func conflict(s *served, staleVersion any) {
	got := s.try("replaceCoreV1NamespacedConfigMap", s.arguments(
		settings+`, "requestBody": {"metadata": {"name": "settings", "resourceVersion": %q}}}`, staleVersion))
	if !got.failed || !strings.Contains(got.text(), "409") ||
		!strings.Contains(got.text(), "apply your changes to the latest version") {
		s.t.Errorf("a stale update gave %q", got.text())
	}
}

func listBySelector(s *served) {
	for i := range 10 {
		s.call("createCoreV1NamespacedConfigMap",
			`{"namespace": "demo", "requestBody": {"metadata": {"name": "c%d", "labels": {"example.com/lot": "%d"}}}}`, i, i%3)
	}
	var pages [][]any
	for token := any(""); token != nil; {
		page := s.call("listCoreV1NamespacedConfigMap",
			`{"namespace": "demo", "labelSelector": "example.com/lot in (0, 2)", "limit": 3, "continue": %q}`,
			token).data
		var names []any
		for _, item := range at(page, "items").([]any) {
			names = append(names, at(item, "metadata.name"))
		}
		pages, token = append(pages, names), at(page, "metadata.continue")
	}
	expect(s.t, "the pages", fmt.Sprint(pages), "[[c0 c2 c3] [c5 c6 c8] [c9]]")
}

// furnishKubernetes adds one object of many kinds, so that more reads have something to find.
func furnishKubernetes(s *served) {
	const (
		pod      = `"spec": {"restartPolicy": %q, "containers": [{"name": "c", "image": "none"}]}`
		selector = `"selector": {"matchLabels": {"a": "b"}}`
	)
	template := `"template": {"metadata": {"labels": {"a": "b"}}, ` + fmt.Sprintf(pod, "Always") + `}`
	workload := `"spec": {` + selector + `, ` + template + `}`
	for kind, members := range map[string]string{
		"CoreV1NamespacedPod":               fmt.Sprintf(pod, "Always"),
		"CoreV1NamespacedPodTemplate":       template,
		"CoreV1NamespacedSecret":            `"stringData": {"a": "b"}`,
		"CoreV1NamespacedServiceAccount":    `"automountServiceAccountToken": false`,
		"CoreV1NamespacedResourceQuota":     `"spec": {"hard": {"count/ingresses.networking.k8s.io": 5}}`,
		"AppsV1NamespacedDeployment":        workload,
		"AppsV1NamespacedDaemonSet":         workload,
		"AppsV1NamespacedReplicaSet":        workload,
		"AppsV1NamespacedStatefulSet":       workload,
		"BatchV1NamespacedJob":              `"spec": {"template": {` + fmt.Sprintf(pod, "Never") + `}}`,
		"RbacAuthorizationV1NamespacedRole": `"rules": []`,

		"PolicyV1NamespacedPodDisruptionBudget": `"spec": {"minAvailable": 1, ` + selector + `}`,
		"NetworkingV1NamespacedNetworkPolicy":   `"spec": {"podSelector": {}}`,
	} {
		if !slices.ContainsFunc(s.tools, func(t toolcatalog.ToolInfo) bool { return t.Name == "create"+kind }) {
			continue // the document is of another group
		}
		s.call("create"+kind, `{"namespace": "demo", "requestBody": {"metadata": {"name": "one"}, %s}}`, members)
	}
}
