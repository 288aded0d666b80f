//go:build integration

package stock

import "testing"

func TestSupplier(t *testing.T) { t.Fatal("needs a supplier") }
