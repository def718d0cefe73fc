package tool

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/portico/portico/internal/startup"
)

// A key of _meta is a name, perhaps after a prefix such as com.example/ (MCP, "General fields").
var metaKey = regexp.MustCompile(
	`^(?i:([a-z]([a-z0-9-]*[a-z0-9])?\.)*[a-z]([a-z0-9-]*[a-z0-9])?/)?(?i:[a-z0-9]([a-z0-9._-]*[a-z0-9])?)?$`)

func (t *Tool) setMeta(meta map[string]any) error {
	if len(meta) == 0 {
		return nil
	}
	var faults startup.Faults
	for _, key := range slices.Sorted(maps.Keys(meta)) {
		faults.AddIf(key == "" || !metaKey.MatchString(key),
			"Meta has the key %q, which MCP does not allow; write it like com.example/setting", key)
	}
	encoded, err := json.Marshal(meta)
	if err != nil {
		faults.Addf("Meta is not JSON (%w); correct it", err)
	}
	t.Meta = encoded
	return faults.Err()
}
