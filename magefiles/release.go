//go:build mage

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/magefile/mage/sh"
)

// Release writes an archive for each platform, and their checksums, to dist/.
func Release(
	version *string, // what thresh --version prints; by default, what the go command stamps
	platform *string, // build only this one, such as linux/amd64
	dist *string, // write to this directory instead
) error {
	var platforms []string
	for _, system := range systems() {
		platforms = append(platforms, system+"/amd64", system+"/arm64")
	}
	if platform != nil {
		platforms = []string{*platform}
	}
	outputDir, ldflags := "dist", "-s -w"
	if dist != nil {
		outputDir = *dist
	}
	if version != nil {
		ldflags += " -X main.version=" + *version
	}
	if err := os.MkdirAll(outputDir, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, one := range platforms {
		name, archive, err := buildArchive(one, ldflags)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(outputDir, name), archive, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(outputDir, "checksums.txt"), checksums, 0o644)
}

func buildArchive(platform, ldflags string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "thresh-release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)

	system, arch, _ := strings.Cut(platform, "/")
	env := map[string]string{"GOOS": system, "GOARCH": arch, "CGO_ENABLED": "0"}
	if err := errors.Join(
		sh.RunWithV(env, "go", "build", "-trimpath", "-ldflags", ldflags, "-o", stage, "./cmd/thresh"),
		sh.Copy(filepath.Join(stage, "thresh.mk"), "scripts/thresh.mk"),
		os.CopyFS(filepath.Join(stage, "docs"), os.DirFS("docs")),
	); err != nil {
		return "", nil, err
	}
	pack, extension := tarball, "tar.gz"
	if system == "windows" {
		pack, extension = zipFile, "zip"
	}
	archive, err = pack(os.DirFS(stage))
	return fmt.Sprintf("thresh_%s_%s.%s", system, arch, extension), archive, err
}

func tarball(files fs.FS) ([]byte, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	err := errors.Join(archive.AddFS(files), archive.Close(), compressor.Close())
	return packed.Bytes(), err
}

func zipFile(files fs.FS) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	err := errors.Join(archive.AddFS(files), archive.Close())
	return packed.Bytes(), err
}
