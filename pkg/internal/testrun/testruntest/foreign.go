package testruntest

// ForeignState is the item of Suite.Mentions for a function that sets the state of another module.
const ForeignState = "foreign state"

// MaySetForeignState implements testrun.Builder.
func (s *Suite) MaySetForeignState(functions []uint16) bool {
	return s.MentionsAny(functions, []string{ForeignState})
}
