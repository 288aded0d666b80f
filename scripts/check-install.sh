#!/usr/bin/env bash
# Installs thresh in each way that docs/install.md gives, and runs mutate and floor with it
# on a module outside the checkout.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
module=github.com/thresh-go/thresh
version=v0.0.1
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

fail() {
	echo "check-install: $*" >&2
	exit 1
}

# create_project NAME makes and enters a module whose test misses the boundary.
create_project() {
	echo "== $1"
	mkdir "$work/$1"
	cd "$work/$1"
	printf 'module example.com/shop\n\ngo 1.21\n' >go.mod
	cat >shop.go <<-'GO'
		package shop

		func FreeShipping(total int) bool { return total >= 50 }
	GO
	cat >shop_test.go <<-'GO'
		package shop

		import "testing"

		func TestFreeShipping(t *testing.T) {
			if !FreeShipping(80) || FreeShipping(10) {
				t.Fail()
			}
		}
	GO
}

# check_floor LAUNCHER... must get a score that passes a low floor and fails the highest with exit 1.
check_floor() {
	"$@" mutate
	MUTATION_FLOOR=1 "$@" floor
	local code=0
	MUTATION_FLOOR=100 "$@" floor || code=$?
	[ "$code" = 1 ] || fail "$* floor exited $code below its floor, expected 1"
}

cd "$checkout"
go mod download
go tool mage release -version=$version -platform="$(go env GOOS)/$(go env GOARCH)" -dist="$work/dist"
create_project archive
(cd "$work/dist" && sha256sum --check checksums.txt && tar -xzf thresh_*.tar.gz)
"$work/dist/thresh" --version | grep -F $version || fail "the archive's binary does not know its version"
check_floor "$work/dist/thresh"
grep -qx 'go 1.21' go.mod || fail "the binary changed go.mod"

# The working tree becomes a tagged repository, which git reaches in place of the module's path.
git init --quiet --bare "$work/thresh.git"
snapshot() { git -C "$checkout" --git-dir="$work/thresh.git" --work-tree=. -c user.name=check -c user.email=check@example.com "$@"; }
snapshot add --all
snapshot commit --quiet --no-gpg-sign --no-verify --message snapshot
snapshot tag --no-sign $version
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$work/thresh.git.insteadOf" GIT_CONFIG_VALUE_0="https://$module"
export GIT_ALLOW_PROTOCOL=file GOPRIVATE=$module
# That tag must not stay in the real module cache, which serves the dependencies instead.
GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"
export GOPROXY GOMODCACHE="$work/modules"

create_project go-install
GOBIN="$work/bin" go install $module/cmd/thresh@$version
"$work/bin/thresh" --version | grep -F $version || fail "the installed binary does not know its version"
check_floor "$work/bin/thresh"

GOBIN="$work/bin" go -C "$checkout" install github.com/magefile/mage
create_project mage-init
cp go.mod "$work/go.mod.before"
PATH="$work/bin:$PATH" thresh init --mage
PATH="$work/bin:$PATH" check_floor mage
go mod tidy
cmp go.mod "$work/go.mod.before" || fail "the magefile of init --mage changed go.mod"
[ ! -e go.sum ] || fail "the magefile of init --mage added a go.sum"

create_project mage-import
mkdir magefiles
cat >magefiles/thresh.go <<-GO
	//go:build mage

	package main

	import (
		//mage:import
		_ "$module/pkg/targets"
	)
GO
go get $module/pkg/targets@$version
go get -tool github.com/magefile/mage@v1.17.2
check_floor go tool mage

echo "check-install: all four ways work"
