// Package recipes runs each recipe of docs/recipes.md against the real library that it is for.
package recipes
