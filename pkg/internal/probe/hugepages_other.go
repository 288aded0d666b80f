//go:build go1.21 && !linux

package probe

func reserveHugePages() {}
