package testexec

// hasWriteAccess is never asked, since tests on Windows are not confined.
func hasWriteAccess(string) bool { return true }
