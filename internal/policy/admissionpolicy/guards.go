package admissionpolicy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

// CEL charges for a call after it has returned, and cannot interrupt one. So the functions of which one call can take
// minutes or gigabytes look at their arguments first.

const (
	// costLimitExceeded is in CEL's own error too.
	costLimitExceeded = "actual cost limit exceeded"
	// maxValueSize is more than any object has, in bytes.
	maxValueSize = 4 << 20
	// itemSize is about what an item of a list or a map takes, apart from its content.
	itemSize = 8
)

// hugeQuantity matches a number whose digits take very long to compute.
var hugeQuantity = regexp.MustCompile(`^[-+]?([0-9.]{1000}|[0-9.]*[eE][-+]?0*[1-9]\d{3,}$)`)

// guardedEnvironment returns the API server's environment, with those guards.
func guardedEnvironment() (*environment.EnvSet, error) {
	base := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
	var options []cel.EnvOption
	for name, function := range base.StoredExpressionsEnv().Functions() {
		isTooCostly := guardOf(name)
		if isTooCostly == nil {
			continue
		}
		bindings, err := function.Bindings()
		if err != nil {
			return nil, err
		}
		for _, overload := range function.OverloadDecls() {
			i := slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == overload.ID() })
			if i >= 0 {
				options = append(options, cel.Function(name, guarded(overload, bindings[i], isTooCostly)))
			}
		}
	}
	return base.Extend(environment.VersionedOptions{IntroducedVersion: version.MajorMinor(1, 0), EnvOptions: options})
}

// guard reports whether a call is too costly.
type guard func(args []ref.Val) bool

// guarded declares an overload again, which replaces its binding.
func guarded(overload *decls.OverloadDecl, original *functions.Overload, isTooCostly guard) cel.FunctionOpt {
	declare := cel.Overload
	if overload.IsMemberFunction() {
		declare = cel.MemberOverload
	}
	return declare(overload.ID(), overload.ArgTypes(), overload.ResultType(),
		cel.FunctionBinding(func(args ...ref.Val) ref.Val {
			switch {
			case isTooCostly(args):
				return types.NewErr(costLimitExceeded)
			case len(args) == 1 && original.Unary != nil:
				return original.Unary(args[0])
			case len(args) == 2 && original.Binary != nil:
				return original.Binary(args[0], args[1])
			}
			return original.Function(args...)
		}))
}

// guardOf returns nil for a function that needs no guard.
func guardOf(function string) guard {
	text := func(v ref.Val) string {
		s, _ := v.(types.String)
		return string(s)
	}
	switch function {
	case "quantity", "isQuantity":
		return func(args []ref.Val) bool { return hugeQuantity.MatchString(text(args[0])) }
	case "replace":
		return func(args []ref.Val) bool {
			return int64(strings.Count(text(args[0]), text(args[1])))*int64(len(text(args[2]))) > maxValueSize
		}
	case "join":
		return func(args []ref.Val) bool {
			return areTooLarge(args) || len(args) == 2 && lengthOf(args[0])*int64(len(text(args[1]))) > maxValueSize
		}
	case "sets.contains", "sets.equivalent", "sets.intersects", "distinct":
		// These compare each pair of items, and would be charged at least that.
		return func(args []ref.Val) bool {
			return areTooLarge(args) || lengthOf(args[0])*lengthOf(args[len(args)-1]) > celconfig.PerCallLimit
		}
	case "format", "flatten", "reverse", "slice":
		return areTooLarge
	}
	return nil
}

func lengthOf(v ref.Val) int64 {
	if list, isList := v.(traits.Lister); isList {
		length, _ := list.Size().(types.Int)
		return int64(length)
	}
	return 0
}

// areTooLarge counts a value each time that a list holds it. A list of one long string, many times over, is cheap.
func areTooLarge(values []ref.Val) bool {
	left := maxValueSize
	for _, v := range values {
		left = subtractSize(left, v)
	}
	return left < 0
}

// subtractSize stops once the result is negative.
func subtractSize(left int, v ref.Val) int {
	switch v := v.(type) {
	case types.String:
		return left - len(v)
	case types.Bytes:
		return left - len(v)
	case traits.Iterable:
		fields, isMap := v.(traits.Mapper)
		for items := v.Iterator(); left >= 0 && items.HasNext() == types.True; {
			item := items.Next()
			if left = subtractSize(left-itemSize, item); isMap {
				left = subtractSize(left, fields.Get(item))
			}
		}
	}
	return left
}
