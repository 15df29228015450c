// Package manifest turns a live object into YAML that applies to another cluster as the same object. It also reads
// such YAML back, and tells whether a document still gives its live object.
//
// [New] cleans and encodes a live object. Cleaning removes only what is known to belong to the API server or to a
// controller, by exact key or by managedFields, and keeps everything else. [Decode] reads a document, [Difference]
// compares two, [Update] changes one as little as possible, and [WithDefaults] gives one the server's defaults.
//
// # Cleaning something new
//
// Find the first entry that fits. Each test is a table: add a case with the live object and the file that it gives.
//
//   - A label, an annotation or a finalizer that a tool adds: add its exact key to droppedLabels, droppedAnnotations or
//     isSystemFinalizer in keys.go. Test it in TestServerAndControllerFieldsAreDropped in clean_test.go.
//   - A field that only the server or a controller sets: drop it under its kind in cleanKind in clean.go, or in clean
//     if every kind has it. Test it in the same table.
//   - A field that a person may choose and that the server fills in otherwise, such as a node port: drop it under its
//     kind in dropAllocated in allocated.go. Test it in TestAllocatedFieldsGoAndChosenOnesStay in allocated_test.go.
//   - A default that new files leave out: add it under its kind in dropDefaults in defaults.go, or to dropPodDefaults
//     or dropContainerDefaults. Test it in TestDefaultsAreLeftOut in defaults_test.go. Put it back in
//     fillOmittedDefaults in filled.go, which e2e/defaults tests.
//   - A default that new files state, but that a person's file may leave out: add it under its group in
//     fillStatedDefaults in stated.go. Test it with an example in e2e/defaults/testdata/examples.
//   - A value that the server chooses, and that cleaning keeps: add it to UndoServerChoices in choices.go.
//   - Something that cleaning removes and a restore or a check must know: derive it in noteOf in notes.go. Test it in
//     TestNotes in notes_test.go.
//   - A whole object that is not a person's: recognize it in originOf in origin.go. Test it in TestOrigin in
//     origin_test.go.
//
// Describe the change in docs/manifests.md too. A field that only one user wants left out needs no code: see [Ignore].
//
// Every mirrored object passes through [New], so an allocation there costs the whole fleet. Its output is a stored
// format: a change to it shows in users' repositories.
package manifest
