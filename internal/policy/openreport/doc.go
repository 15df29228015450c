// Package openreport turns findings into OpenReports Report objects that Policy Reporter can show, and back.
//
// A PolicyCheck has one Report for each of its targets. A Report's size is bounded, and it counts what it leaves out.
package openreport
