package config

import (
	"reflect"
	"strings"
	"time"
)

// A Schema is a JSON Schema, of clp.yaml or of one of its values.
type Schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	// Keys is the schema that every key of an object must meet, and Values that of a map's values.
	Keys     *Schema  `json:"propertyNames,omitempty"`
	Values   *Schema  `json:"additionalProperties,omitempty"`
	Required []string `json:"required,omitempty"`
}

// JSONSchema describes clp.yaml, from the same tags that validate it.
func JSONSchema() *Schema {
	schema := buildSchema(reflect.TypeFor[Settings](), `doc:"The settings of a clp project."`)
	schema.Dialect = "http://json-schema.org/draft-07/schema#"
	return schema
}

func buildSchema(valueType reflect.Type, tag reflect.StructTag) *Schema {
	s := &Schema{Description: tag.Get("doc"), Type: []string{"string"}}
	switch kind := valueType.Kind(); {
	case valueType == reflect.TypeFor[time.Duration]():
		s.Pattern = `^([0-9.]+(ms|s|m|h))+$`
	case kind == reflect.Struct:
		names, fields := listKeys(valueType)
		s.Type, s.Properties, s.Keys = []string{"object", "null"}, map[string]*Schema{}, &Schema{Type: s.Type, Enum: names}
		for i, name := range names {
			s.Properties[name] = buildSchema(fields[i].Type, fields[i].Tag)
			if fields[i].Tag.Get("required") != "" {
				s.Required = append(s.Required, name)
			}
		}
	case kind == reflect.Map:
		s.Type, s.Values = []string{"object", "null"}, buildSchema(valueType.Elem(), "")
	case kind == reflect.Slice:
		s.Type, s.Items = []string{"array", "null"}, buildSchema(valueType.Elem(), "")
	case kind == reflect.Bool:
		s.Type = []string{"boolean"}
	case kind == reflect.Float64:
		s.Type = []string{"number"}
	case kind != reflect.String:
		s.Type = []string{"integer"}
	case tag.Get("enum") != "":
		s.Enum = strings.Split(tag.Get("enum"), ",")
	}
	return s
}
