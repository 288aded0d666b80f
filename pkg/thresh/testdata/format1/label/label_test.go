package label_test

import (
	"fmt"

	"example.com/inventory/label"
)

func ExampleFormat() {
	fmt.Println(label.Format("new tea", false), label.Format("egg", true))
	// Output: tea 🥚éegg
}
