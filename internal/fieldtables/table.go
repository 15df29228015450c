package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// formatTable returns a Markdown table of the fields below parent. A collapsed path gets one row, whatever it holds.
func formatTable(parent field, collapsed []string) (string, error) {
	// Nobody writes a status, so its defaults and required fields would only be noise.
	isStatus := parent.jsonName == "status"

	var table strings.Builder
	table.WriteString("| Field | Type | Description |\n|---|---|---|\n")
	for _, row := range listRows(parent, "", collapsed) {
		description, err := describe(row.field)
		if err != nil {
			return "", fmt.Errorf("%s: %w", row.path, err)
		}
		fieldType := typeName(row.field)
		if !isStatus {
			fieldType += requirement(row.field)
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", row.path, fieldType, description)
	}
	return table.String(), nil
}

type row struct {
	path  string
	field field
}

func listRows(parent field, prefix string, collapsed []string) []row {
	var rows []row
	for _, child := range parent.children() {
		path := prefix + child.jsonName
		goType, _ := child.item()
		isGroup := goType.Kind() == reflect.Struct && commonTypeName(goType) == "" && !slices.Contains(collapsed, path)

		// A group that is neither a pointer nor a list means nothing by being there, so its fields say it all.
		if !isGroup || child.goType.Kind() != reflect.Struct {
			rows = append(rows, row{path, child})
		}
		if !isGroup {
			continue
		}
		if child.isList() {
			path += "[]"
		}
		rows = append(rows, listRows(child, path+".", collapsed)...)
	}
	return rows
}

// commonTypeName names the structs that many kinds use, and that a table therefore does not spell out.
func commonTypeName(goType reflect.Type) string {
	name := goType.Name()
	switch {
	case name == "LabelSelector":
		return "label selector"
	case name == "NamespaceMatcher":
		return "matcher"
	case name == "IntOrString":
		return "integer or percentage"
	case name == "Duration", name == "Time":
		return strings.ToLower(name)
	case strings.HasSuffix(name, "Reference"):
		return "reference"
	}
	return ""
}

func typeName(f field) string {
	goType, schema := f.item()
	var allowed []string
	for _, value := range schema.Enum {
		allowed = append(allowed, code(value.Raw))
	}

	name := commonTypeName(goType)
	switch {
	case len(allowed) > 0 && f.isList():
		return "list of " + strings.Join(allowed, ", ")
	case len(allowed) > 0:
		return strings.Join(allowed, ", ")
	case f.isList():
		return "list"
	case goType.Kind() == reflect.Map:
		return "map"
	case name != "":
		return name
	}
	return schema.Type
}

// requirement says that a field is required, or gives its default unless that is false or an object.
func requirement(f field) string {
	if f.required {
		return "; required"
	}
	if f.schema.Default == nil || f.schema.Type == "object" || string(f.schema.Default.Raw) == "false" {
		return ""
	}
	return "; default " + code(f.schema.Default.Raw)
}

// code formats a JSON value as one would type it in YAML.
func code(jsonValue []byte) string { return "`" + strings.Trim(string(jsonValue), `"`) + "`" }

// describe turns the doc comment "Branch is the branch to write." into the cell "The branch to write.".
func describe(f field) (string, error) {
	words := strings.Fields(f.schema.Description)
	if len(words) < 3 || words[0] != f.goName {
		return "", fmt.Errorf("it needs a doc comment that starts with %q", f.goName)
	}
	words = words[1:]
	if words[0] == "is" || words[0] == "are" {
		words = words[1:]
	}
	text := strings.ReplaceAll(strings.Join(words, " "), "|", `\|`)
	return strings.ToUpper(text[:1]) + text[1:], nil
}
