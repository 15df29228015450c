package admissionpolicy

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"
)

// compile builds a policy's validator as the API server's plugin does.
func compile(stated admissionv1.ValidatingAdmissionPolicy, env *environment.EnvSet) (*Policy, error) {
	spec := stated.Spec
	p := &Policy{Name: stated.Name, spec: spec}
	if spec.ParamKind != nil {
		p.ParamKind = schema.FromAPIVersionAndKind(spec.ParamKind.APIVersion, spec.ParamKind.Kind)
	}
	var err error
	if p.constraints, err = newCriteria(spec.MatchConstraints); err != nil {
		return nil, err
	}
	c, err := newCompiler(env)
	if err != nil {
		return nil, err
	}
	declared := plugincel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil, HasAuthorizer: true}

	// These come before the variables, because an API server refuses a match condition that uses one.
	conditions := compileAll(c, "matchConditions", declared, spec.MatchConditions,
		func(m admissionv1.MatchCondition) accessor { return (*matchconditions.MatchCondition)(&m) })
	for i, v := range spec.Variables {
		variable := &validating.Variable{Name: v.Name, Expression: v.Expression}
		c.keepError("variables", i, c.composited.CompileAndStoreVariable(variable, declared, mode))
		c.variables[v.Name] = c.fieldsOf(v.Expression)
	}
	validations := compileAll(c, "validations", declared, spec.Validations, func(v admissionv1.Validation) accessor {
		return &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason}
	})
	annotations := compileAll(c, "auditAnnotations", declared, spec.AuditAnnotations,
		func(a admissionv1.AuditAnnotation) accessor {
			return &validating.AuditAnnotationCondition{Key: a.Key, ValueExpression: a.ValueExpression}
		})
	declared.HasAuthorizer = false
	messages := compileAll(c, "validations", declared, spec.Validations, func(v admissionv1.Validation) accessor {
		if v.MessageExpression == "" {
			return nil
		}
		return &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
	})
	if c.err != nil {
		return nil, c.err
	}

	// With no failure policy, both report every error. Evaluate applies the policy's own. The matcher keeps a metric
	// for each name, so it gets none.
	p.conditions = matchconditions.NewMatcher(conditions, nil, "policy", "validate", "")
	p.validator = validating.NewValidator(validations, nil, annotations, messages, nil, nil)
	for _, v := range spec.Validations {
		p.fields = append(p.fields, c.fieldsOf(v.Expression))
	}
	for _, reads := range c.reads {
		p.tellsOperationsApart = p.tellsOperationsApart || slices.ContainsFunc(reads, read.showsOperation)
	}
	return p, nil
}

// mode allows every function that this release of Kubernetes has.
const mode = environment.StoredExpressions

type accessor = plugincel.ExpressionAccessor

// compiler is the API server's compiler, with each program wrapped in a [program].
type compiler struct {
	composited *plugincel.CompositedCompiler
	plain      plugincel.Compiler
	// reads is keyed by expression, and variables, which holds the object's paths that each one reads, by name.
	reads     map[string][]read
	variables map[string][]path
	// list is the field of the spec that is being compiled, and err is the first error.
	list string
	err  error
}

func newCompiler(env *environment.EnvSet) (*compiler, error) {
	composited, err := plugincel.NewCompositedCompiler(env)
	if err != nil {
		return nil, err
	}
	c := &compiler{
		composited: composited, plain: composited.Compiler, reads: map[string][]read{}, variables: map[string][]path{},
	}
	composited.Compiler, composited.ConditionCompiler = c, c
	return c, nil
}

func compileAll[T any](
	c *compiler, list string, declared plugincel.OptionalVariableDeclarations, items []T, convert func(T) accessor,
) plugincel.ConditionEvaluator {
	accessors := make([]accessor, len(items))
	for i, item := range items {
		accessors[i] = convert(item)
	}
	c.list = list
	return c.composited.CompileCondition(accessors, declared, mode)
}

// CompileCondition implements plugincel.ConditionCompiler.
func (c *compiler) CompileCondition(
	accessors []accessor, declared plugincel.OptionalVariableDeclarations, mode environment.Type,
) plugincel.ConditionEvaluator {
	results := make([]plugincel.CompilationResult, len(accessors))
	for i, a := range accessors {
		if a != nil {
			results[i] = c.CompileCELExpression(a, declared, mode)
			c.keepError(c.list, i, results[i])
		}
	}
	return plugincel.NewCondition(results)
}

// CompileCELExpression implements plugincel.Compiler.
func (c *compiler) CompileCELExpression(
	a accessor, declared plugincel.OptionalVariableDeclarations, mode environment.Type,
) plugincel.CompilationResult {
	result := c.plain.CompileCELExpression(a, declared, mode)
	if result.Error != nil {
		return result
	}
	// The result has no syntax tree. Neither call can fail, since the compiler has just made both.
	env, _ := c.composited.Env(mode)
	parsed, _ := env.Parse(a.GetExpression())
	reads := readsOf(parsed.NativeRep().Expr())
	c.reads[a.GetExpression()] = reads
	result.Program = program{Program: result.Program, expression: a.GetExpression(), reads: reads}
	return result
}

func (c *compiler) keepError(list string, index int, result plugincel.CompilationResult) {
	if result.Error != nil && c.err == nil {
		// The lines after the first quote the expression.
		message, _, _ := strings.Cut(result.Error.Detail, "\n")
		c.err = fmt.Errorf("spec.%s[%d]: %s", list, index, strings.Replace(message, "ERROR: <input>:", "at ", 1))
	}
}

// fieldsOf returns the paths of the object that an expression reads, also through variables.
func (c *compiler) fieldsOf(expression string) (fields []path) {
	for _, r := range c.reads[expression] {
		var found []path
		switch {
		case r.root == plugincel.ObjectVarName:
			found = []path{r.path}
		case r.root == plugincel.VariableVarName && len(r.path) > 0:
			found = c.variables[r.path[0]]
		}
		for _, field := range found {
			if !slices.ContainsFunc(fields, func(other path) bool { return slices.Equal(other, field) }) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}
