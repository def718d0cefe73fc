// Package install tests Portico as a module: that it can be installed from
// outside the checkout, and what it brings into a host's build.
package install
