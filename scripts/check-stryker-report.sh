#!/usr/bin/env bash
# Checks real reports, a whole one and a shard's, against Stryker's published schema and metrics packages.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go -C "$checkout" build -o "$work/thresh" ./cmd/thresh
cp "$checkout/scripts/check-stryker-report.mjs" "$work"
cd "$work"
npm install --prefix . --silent --ignore-scripts --no-audit --no-fund \
	mutation-testing-report-schema@3.9.0 mutation-testing-metrics@3.9.0 ajv@8 ajv-formats@3

# The module has mutants that are killed, survive, hang, are ignored and are not covered.
mkdir shop
printf 'module example.com/shop\n\ngo 1.22\n' >shop/go.mod
cat >shop/shop.go <<'GO'
package shop

func Boxes(items int) (boxes int) {
	for items > 0 {
		items -= 10
		boxes++
	}
	return boxes
}

func Refund(price int) int { return price * 2 }

func Tax(price int) int {
	return price / 5 //thresh:ignore
}
GO
cat >shop/shop_test.go <<'GO'
package shop

import "testing"

func TestBoxes(t *testing.T) {
	if Boxes(25) != 3 {
		t.Fail()
	}
}
GO
./thresh mutate --cwd shop --out ../whole >/dev/null
./thresh mutate --cwd shop --out ../shard --shard 1/2 --mutate-all >/dev/null
node check-stryker-report.mjs whole shard
