package main

import (
	"strings"

	"github.com/counterfactual-agent/cf/mcpd"
	"github.com/counterfactual-agent/cf/mcpd/internal/swap"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// replace puts the command of each --swap in its component's place, and returns the commands by name.
func replace(c *mcpd.Components, swaps []string) (map[string]*swap.Command, error) {
	commands := map[string]*swap.Command{}
	for _, value := range swaps {
		name, line, _ := strings.Cut(value, "=")
		command, err := swap.New(name, line)
		switch name {
		case "snapshot":
			c.Snapshot = swap.Snapshot{Command: command}
		case "variants":
			c.Variants = swap.Variants{Command: command}
		case "evaluate":
			c.Evaluate = swap.Evaluate{Command: command}
		case "memory":
			c.Memory = swap.Memory{Command: command}
		default:
			return nil, verb.Errorf(verb.InvalidInput,
				"--swap takes NAME=COMMAND, and NAME is snapshot, variants, evaluate or memory, not %q", name).
				WithHint(verb.Suggest(name, []string{"snapshot", "variants", "evaluate", "memory"}))
		}
		if err != nil {
			return nil, verb.Errorf(verb.InvalidInput, "--swap %s: %v", name, err)
		}
		if commands[name] != nil {
			return nil, verb.Errorf(verb.InvalidInput, "--swap %s is given twice", name)
		}
		commands[name] = command
	}
	return commands, nil
}
