package settings

import (
	"slices"
	"strings"
)

// RuleSet is a set of the optimizer's rules.
type RuleSet uint64

// ruleNames has the name of each bit of a RuleSet.
var ruleNames []string

// DeclareRule makes a name valid in disabled_optimizer_rules, and returns the set of that rule alone.
// The optimizer calls it while packages initialize.
func DeclareRule(name string) RuleSet {
	if len(ruleNames) == 64 || slices.Contains(ruleNames, name) {
		panic("settings: cannot declare the optimizer rule " + name)
	}
	ruleNames = append(ruleNames, name)
	return 1 << (len(ruleNames) - 1)
}

// Names returns the rules in the set, in the order of their declaration.
func (s RuleSet) Names() (names []string) {
	for i, name := range ruleNames {
		if s>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return names
}

func ruleList(at field[RuleSet]) Domain {
	const allowed = "names of rules, separated by commas"
	return Domain{Type: "string", Allowed: allowed, assign: func(v *Values, setting, text string) (string, error) {
		names, ok := splitNames(text)
		if !ok {
			return "", invalid(setting, text, allowed)
		}
		var set RuleSet
		for _, name := range names {
			i := slices.Index(ruleNames, name)
			if i < 0 {
				return "", invalid(setting, name, strings.Join(ruleNames, ", "))
			}
			set |= 1 << i
		}
		at.store(v, set)
		return strings.Join(set.Names(), ", "), nil
	}}
}
