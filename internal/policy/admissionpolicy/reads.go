package admissionpolicy

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
)

// read is a place in a variable that an expression may read.
type read struct {
	root string
	path path
	use  use
}

// use is how much an expression learns about a value.
type use int

const (
	usesPresence use = iota
	usesKeys
	usesValue
)

// readsOf returns all that an expression may read. Where the syntax does not tell, that is the whole value.
func readsOf(e ast.Expr) []read { return collectReads(e, nil, usesValue) }

// collectReads returns the reads of an expression of whose result only what is at a path is used.
func collectReads(e ast.Expr, below path, u use) []read {
	switch e.Kind() {
	case ast.IdentKind:
		return []read{{root: strings.TrimPrefix(e.AsIdent(), "."), path: below, use: u}}
	case ast.SelectKind:
		selected := e.AsSelect()
		if selected.IsTestOnly() {
			below, u = nil, usesPresence
		}
		return collectReads(selected.Operand(), append(path{selected.FieldName()}, below...), u)
	case ast.CallKind:
		return callReads(e.AsCall(), below, u)
	case ast.ComprehensionKind:
		loop := e.AsComprehension()
		// One variable gets the keys of a map. It gets the items of a list, but a masked list has none.
		rangeUse := usesKeys
		if loop.HasIterVar2() {
			rangeUse = usesValue
		}
		return append(collectReads(loop.IterRange(), nil, rangeUse),
			wholeReads(loop.AccuInit(), loop.LoopCondition(), loop.LoopStep(), loop.Result())...)
	case ast.ListKind:
		return wholeReads(e.AsList().Elements()...)
	case ast.MapKind:
		var reads []read
		for _, entry := range e.AsMap().Entries() {
			reads = append(reads, wholeReads(entry.AsMapEntry().Key(), entry.AsMapEntry().Value())...)
		}
		return reads
	case ast.StructKind:
		var reads []read
		for _, field := range e.AsStruct().Fields() {
			reads = append(reads, readsOf(field.AsStructField().Value())...)
		}
		return reads
	}
	return nil
}

func callReads(call ast.CallExpr, below path, u use) []read {
	args := call.Args()
	if call.IsMemberFunction() {
		args = append([]ast.Expr{call.Target()}, args...)
	}
	switch call.FunctionName() {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		step := anyKey
		if key, isString := args[1].AsLiteral().(types.String); isString {
			step = string(key)
		}
		return append(collectReads(args[0], append(path{step}, below...), u), readsOf(args[1])...)
	case "orValue":
		return append(collectReads(args[0], below, u), collectReads(args[1], below, u)...)
	case operators.Conditional:
		return slices.Concat(readsOf(args[0]), collectReads(args[1], below, u), collectReads(args[2], below, u))
	case "hasValue":
		return collectReads(args[0], nil, usesPresence)
	case overloads.Size:
		return collectReads(args[0], nil, usesKeys)
	case operators.In:
		return append(readsOf(args[0]), collectReads(args[1], nil, usesKeys)...)
	case operators.Equals, operators.NotEquals:
		if args[0].AsLiteral() == types.NullValue || args[1].AsLiteral() == types.NullValue {
			return append(collectReads(args[0], nil, usesPresence), collectReads(args[1], nil, usesPresence)...)
		}
	}
	return wholeReads(args...)
}

func wholeReads(expressions ...ast.Expr) (reads []read) {
	for _, e := range expressions {
		reads = append(reads, readsOf(e)...)
	}
	return reads
}

// showsOperation reports whether the read can tell a create from an update.
func (r read) showsOperation() bool {
	return r.root == plugincel.OldObjectVarName || r.root == plugincel.RequestVarName &&
		(len(r.path) == 0 || slices.Contains([]string{"operation", "options", anyKey}, r.path[0]))
}
