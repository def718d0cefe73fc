// Package agents runs five makers' terminal agents against a Portico host. The model is a script, so the
// tests need no account, and they check what each agent sends to its model.
//
// The tests need Linux, unshare, ip, script and Node 24, and the agents at their pinned versions:
//
//	npm ci --ignore-scripts --prefix internal/e2e/agents
//
// They move themselves into a network namespace that has only loopback, and start no agent anywhere else.
// A user other than root needs user namespaces for that.
package agents
