// Package source tells policy checks what a target's folder cannot: which types the target mirrors, and whether its
// cluster has an object that Git lacks.
//
// A mirror leaves out what controllers own and what its rules do not select, so an object that Git lacks may still
// exist. The cluster is asked only for types and namespaces that the target's rules may read, with the account that
// mirrors it. Of an answer, only the labels and the names of the keys are kept.
package source
