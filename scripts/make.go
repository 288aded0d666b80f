package scripts

import _ "embed" // for thresh.mk

// MakeTargets is thresh.mk, which a Makefile includes.
//
//go:embed thresh.mk
var MakeTargets string
