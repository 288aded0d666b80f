// Package audit is a logger.
package audit

var events []string

// Record logs an event.
func Record(event string) { events = append(events, event) }
