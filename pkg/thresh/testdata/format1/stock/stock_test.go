package stock

import "testing"

func TestParse(t *testing.T) {
	if shelf, err := Parse("3"); err != nil || shelf.Count != 3 || shelf.IsFull() {
		t.Errorf("actual %v, %v", shelf, err)
	}
}

func TestRemove(t *testing.T) {
	shelf := Shelf{Count: 3}
	shelf.AddPair()
	if err := shelf.Remove(2); err != nil || shelf.Count != 3 {
		t.Errorf("actual %v, %v", shelf, err)
	}
}

func TestCountCrates(t *testing.T) {
	if actual := CountCrates(30); actual != 2 {
		t.Errorf("actual %d, expected 2", actual)
	}
}

func TestSumUntil(t *testing.T) {
	if actual := SumUntil([]int{4, 5, 0, 7}, 0); actual != 9 {
		t.Errorf("actual %d, expected 9", actual)
	}
}

func TestRestock(t *testing.T) { t.Skip("needs a supplier") }
