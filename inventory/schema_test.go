package inventory

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/declared"
)

func parsedSchema(t *testing.T) *jsonschema.Schema {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(JSONSchema()), &schema); err != nil {
		t.Fatal(err)
	}
	return &schema
}

func TestTheSchemaHasEachFieldAndNoOther(t *testing.T) {
	top := parsedSchema(t)
	var compare func(reflect.Type, *jsonschema.Schema)
	compare = func(typ reflect.Type, schema *jsonschema.Schema) {
		switch {
		case schema.Ref != "":
			compare(typ, top.Defs[strings.TrimPrefix(schema.Ref, "#/$defs/")])
		case typ.Kind() == reflect.Pointer:
			compare(typ.Elem(), schema)
		case typ.Kind() == reflect.Slice && typ.Elem().Kind() == reflect.Pointer:
			compare(typ.Elem(), schema.Items)
		case typ.Kind() == reflect.Struct && schema.Properties == nil:
			compare(typ, schema.AnyOf[1])
		case typ.Kind() == reflect.Struct:
			left := maps.Clone(schema.Properties)
			for field := range typ.Fields() {
				if name := snakeCase(field.Name); left[name] != nil {
					compare(field.Type, left[name])
					delete(left, name)
				} else if field.IsExported() {
					t.Errorf("the schema lacks %s of %s", name, typ)
				}
			}
			if len(left) > 0 {
				t.Errorf("%s lacks %v", typ, slices.Collect(maps.Keys(left)))
			}
		}
	}
	compare(reflect.TypeFor[document](), top)
	if !slices.EqualFunc(top.Defs["acceptance"].Properties["kind"].Enum, declared.AccessKinds, func(a any, b string) bool { return a == b }) {
		t.Error("the kinds of access differ")
	}
}

func TestTheSchemaAgreesWithLoad(t *testing.T) {
	resolved, err := parsedSchema(t).Resolve(nil)
	sample, readErr := os.ReadFile("testdata/version-1.yaml")
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	for text, valid := range map[string]bool{
		string(sample): true, "version: 1\nkeys:": true, "agents: []": false, "version: 1\nagent: []": false,
		"version: 1\nkeys: [{name: A, action: keep, kind: jwt}]": false, "version: 1\nkeys: [{name: A, action: drop}]": false,
		"version: 1\nkeys: [{name: A, action: delete, fingerprint: abc}]": false,
	} {
		var top yaml.Node
		var document any
		if err := yaml.Unmarshal([]byte(text), &top); err != nil {
			t.Fatal(err)
		}
		keepAsText(&top, map[*yaml.Node]bool{})
		_, loadErr := loadText(t, text)
		if err := top.Decode(&document); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(document); err == nil != valid || loadErr == nil != valid {
			t.Errorf("%s\nschema: %v\nLoad: %v", text, err, loadErr)
		}
	}
}
