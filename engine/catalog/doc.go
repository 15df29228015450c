// Package catalog finds out which types a cluster serves, and which type a name means.
//
// Discover is the project's only code that asks a cluster for its types. (Controller-runtime's clients have their own
// RESTMapper, for the kinds that Backflow is compiled with.) A command uses the Discovery directly. The hub keeps less
// of it: a Pool reduces it to an immutable Registry, which clusters with the same types share.
//
// HelmRelease and HelmReleaseRecord are derived: no cluster serves them, so they are in no Discovery.
//
// A name has one of three forms:
//   - What a person types, as kubectl takes it. See Refers, and Discovery.Refers where there is a cluster to ask.
//   - The resources, groups and versions of a rule. See Registry.Resolve.
//   - A resource or group/resource in a list of types. See Names.
package catalog
