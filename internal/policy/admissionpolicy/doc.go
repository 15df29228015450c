// Package admissionpolicy runs ValidatingAdmissionPolicies with no API server, on the matcher, the compiler and the
// validator of k8s.io/apiserver.
//
// [Read] gives the policies of some files. [Policy.Bound] tells which bindings apply to a [Request], and
// [Policy.Evaluate] gives the verdicts.
//
// A file tells less than a request does. What it lacks, such as the user, is an unknown value of CEL (inputs.go). So
// "a || b" holds if b does, whatever a reads, and an expression is undecided only if its result needs that value. A
// masked value cannot be an unknown one, because has() must still see its key. For those, reads.go finds in an
// expression's syntax what it may read.
package admissionpolicy
