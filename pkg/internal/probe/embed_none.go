//go:build withoutprobesource

package probe

import "embed"

// Source is empty when thresh mutates itself, since each mutant of an embedded file would need a build of its own.
var Source embed.FS
