// Package browsertest tests the pages in a real Chromium. It has only tests, which need the build tag interop,
// chromium on PATH, and the path of axe-core's axe.min.js in BACKFLOW_AXE.
//
// If BACKFLOW_SCREENSHOTS names a folder, they also save a picture of each page there.
package browsertest
