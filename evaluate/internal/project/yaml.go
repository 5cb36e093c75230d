package project

import (
	"encoding/json"
	"path"

	"go.yaml.in/yaml/v3"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// readJSON returns a file of YAML or JSON as JSON, so that one set of field names and checks serves both.
func (t Tree) readJSON(name string) ([]byte, error) {
	text, err := t.Read(name)
	if err != nil || path.Ext(name) == ".json" {
		return []byte(text), err
	}
	converted, err := yamlToJSON(text)
	if err != nil {
		return nil, verb.Errorf(verb.InvalidInput, "%s: %.300s", name, err.Error())
	}
	return converted, nil
}

func yamlToJSON(text string) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	return nodeToJSON(&document)
}

func nodeToJSON(n *yaml.Node) ([]byte, error) {
	keepText(n)
	var content any
	if err := n.Decode(&content); err != nil {
		return nil, err
	}
	return json.Marshal(content)
}

// keepText leaves keys and dates as they are written: JSON has only text for them.
func keepText(n *yaml.Node) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" || child.Tag == "!!timestamp" {
			child.Tag = "!!str"
		}
		keepText(child)
	}
}
