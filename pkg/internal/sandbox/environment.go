package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// homeDirName is the home directory in a worker's box, beside the copy of the checkout.
const homeDirName = "home"

// getConfigDirName is where os.UserConfigDir points in a worker's box.
func getConfigDirName() string {
	switch runtime.GOOS {
	case "darwin":
		return homeDirName + "/Library/Application Support"
	case "windows":
		return homeDirName + "/AppData/Roaming"
	}
	return homeDirName + "/.config"
}

// listPrivateFiles returns what a worker's box holds besides the checkout. Settings are copied, so a test may change them.
func listPrivateFiles(goEnv map[string]string) map[string][]byte {
	files := map[string][]byte{
		// In a new home directory, the go command would start a telemetry process that outlives it.
		getConfigDirName() + "/go/telemetry/mode": []byte("off"),
	}
	home, _ := os.UserHomeDir()
	gitConfigDir := filepath.Join(home, ".config", "git")
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		gitConfigDir = filepath.Join(config, "git")
	}
	carry := func(name, source, suffix string) {
		// Without HOME, source is relative and would name a file of the project.
		if text, err := os.ReadFile(source); err == nil && filepath.IsAbs(source) {
			files[name] = append(text, suffix...)
		}
	}
	// Signing keys stay behind.
	const unsigned = "\n[commit]\n\tgpgsign = false\n[tag]\n\tgpgsign = false\n"
	carry(homeDirName+"/.gitconfig", filepath.Join(home, ".gitconfig"), unsigned)
	carry(homeDirName+"/.config/git/config", filepath.Join(gitConfigDir, "config"), unsigned)
	carry(homeDirName+"/.config/git/ignore", filepath.Join(gitConfigDir, "ignore"), "")
	carry(homeDirName+"/.testcontainers.properties", filepath.Join(home, ".testcontainers.properties"), "")
	carry(getConfigDirName()+"/go/env", goEnv["GOENV"], "")
	return files
}

// buildHookEnvironment is the user's own environment, as go test would hand it to a test of this worker.
func (w *Worker) buildHookEnvironment() []string {
	settings := []string{"THRESH_WORKER=" + strconv.Itoa(w.number)}
	if root := w.sandbox.options.GoEnv["GOROOT"]; root != "" {
		settings = append(settings, "PATH="+filepath.Join(root, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	}
	if workspace := os.Getenv("GOWORK"); filepath.IsAbs(workspace) {
		settings = append(settings, "GOWORK="+w.Path(workspace))
	}
	return override(os.Environ(), settings...)
}

// buildTestEnvironment gives the worker its own home and temporary directories.
func (w *Worker) buildTestEnvironment() []string {
	var settings []string
	move := func(name, dir string) {
		settings = append(settings, name+"="+filepath.Join(w.sandbox.getBoxDir(w.number), dir))
	}
	move("HOME", homeDirName)
	settings = append(settings, "TMPDIR="+w.TempDir())
	if runtime.GOOS == "windows" {
		move("USERPROFILE", homeDirName)
		move("APPDATA", getConfigDirName())
		move("LOCALAPPDATA", homeDirName+"/AppData/Local")
		settings = append(settings, "TMP="+w.TempDir(), "TEMP="+w.TempDir())
	}
	// These follow HOME and TMPDIR while they are unset, and tests that set those two rely on it.
	goEnv := w.sandbox.options.GoEnv
	for _, variable := range [][2]string{
		{"XDG_CONFIG_HOME", homeDirName + "/.config"},
		{"XDG_CACHE_HOME", homeDirName + "/.cache"},
		{"XDG_DATA_HOME", homeDirName + "/.local/share"},
		{"XDG_STATE_HOME", homeDirName + "/.local/state"},
	} {
		if name := variable[0]; os.Getenv(name) != "" || goEnv[name] != "" {
			move(name, variable[1])
		}
	}
	if os.Getenv("GOTMPDIR") != "" || goEnv["GOTMPDIR"] != "" {
		settings = append(settings, "GOTMPDIR="+w.TempDir())
	}
	if filepath.IsAbs(os.Getenv("GOENV")) {
		move("GOENV", getConfigDirName()+"/go/env")
	}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH"} {
		if goEnv[name] != "" {
			settings = append(settings, name+"="+goEnv[name])
		}
	}
	if home, err := os.UserHomeDir(); err == nil && os.Getenv("DOCKER_CONFIG") == "" {
		docker := filepath.Join(home, ".docker")
		if _, err := os.Stat(docker); err == nil {
			settings = append(settings, "DOCKER_CONFIG="+docker)
		}
	}
	return override(w.buildHookEnvironment(), settings...)
}

// override returns a new environment, in which the last setting of a name is the only one.
func override(environment []string, settings ...string) []string {
	result := append(make([]string, 0, len(environment)+len(settings)), environment...)
	for _, setting := range settings {
		name, _, _ := strings.Cut(setting, "=")
		result = append(slices.DeleteFunc(result, func(old string) bool { return isSettingOf(old, name) }), setting)
	}
	return result
}

func isSettingOf(setting, name string) bool {
	if len(setting) <= len(name) || setting[len(name)] != '=' {
		return false
	}
	return setting[:len(name)] == name || runtime.GOOS == "windows" && strings.EqualFold(setting[:len(name)], name)
}

// findProgram looks for name as a shell would, in workDir and with that environment.
func findProgram(name, workDir string, environment []string) (string, error) {
	if filepath.IsAbs(name) {
		return name, nil
	}
	dirs := []string{"."}
	if filepath.Base(name) == name {
		dirs = nil
		if i := slices.IndexFunc(environment, func(setting string) bool { return isSettingOf(setting, "PATH") }); i >= 0 {
			dirs = filepath.SplitList(environment[i][len("PATH="):])
		}
	}
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(workDir, dir)
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot run %q: no such program, or it is not executable", name)
}
