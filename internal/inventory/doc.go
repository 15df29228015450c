// Package inventory lists the objects in the folders of a whole fleet, quickly and in little memory.
//
// It keeps of each object only its identity, a digest of its document, and its containers' images or its Helm chart.
// It reads the document again when that is needed. What it has read is cached by Git's hashes, so a new commit costs
// only the files that it changed, and clusters with equal files share them.
//
// engine/objects says what a file or a folder holds, and engine/compare says whether two objects differ. So this
// package agrees with backflow diff.
package inventory
