package mirror

import "slices"

// event is something that happened to the entry name of a watched directory, or to the directory when name is empty.
// A nil directory means that events were lost.
type event struct {
	dir  *node
	name string
	// opened tells an open from a change.
	opened bool
}

// Poll takes in what the system has reported. Calling it during a long command keeps its queue from overflowing.
func (c *Copy) Poll() {
	if c.watcher != nil {
		c.watcher.drain(c.note)
	}
}

func (c *Copy) note(e event) {
	if e.dir == nil {
		c.dirty[0], c.opened = true, nil
		return
	}
	subject := e.dir
	if e.name != "" {
		subject = e.dir.findChild(e.name)
	}
	if e.opened {
		if c.opened != nil && subject != nil && subject.source != "" {
			c.opened[subject] = true
		}
		return
	}
	if !c.plan.has(e.dir) {
		return // Follow has already marked everything.
	}
	if _, marked := c.dirty[e.dir.index]; !marked {
		c.dirty[e.dir.index] = false
	}
	if subject != nil {
		c.stamps[subject.index] = stamp{}
		if subject.mode.IsDir() {
			c.dirty[subject.index] = true
		}
	}
}

func (p *Plan) has(n *node) bool { return n.index < len(p.nodes) && p.nodes[n.index] == n }

// RecordReads starts a record of what is opened in the copy.
func (c *Copy) RecordReads() {
	if c.watcher != nil {
		c.Poll()
		c.opened = map[*node]bool{}
	}
}

// Reads ends the record. It returns the checkout's paths of the files opened and the directories listed, sorted.
func (c *Copy) Reads() (paths []string, known bool) {
	c.Poll()
	for n := range c.opened {
		paths = append(paths, c.plan.layout.getSpelledPath(n.source))
	}
	slices.Sort(paths)
	known, c.opened = c.opened != nil, nil
	return paths, known
}
