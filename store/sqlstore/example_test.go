package sqlstore_test

import (
	"fmt"

	"github.com/portico/portico/store/sqlstore"
)

// A host with a migration tool of its own copies each step's SQL into it.
func ExampleMigrations() {
	for _, step := range sqlstore.Migrations() {
		fmt.Println(step.Version, step.Name+".sql")
	}
	// Output:
	// 1 0001_oauth.sql
	// 2 0002_keys.sql
	// 3 0003_approvals.sql
}
