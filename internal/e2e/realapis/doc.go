// Package realapis drives Gitea and kube-apiserver through "portico serve", with
// the documents that they themselves serve.
package realapis
