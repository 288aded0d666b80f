package report

import "testing"

func TestPositionsCountLinesAndUTF16Units(t *testing.T) {
	text := NewText("a\r\né𝄞b\n")
	for offset, position := range map[int]Position{0: {1, 1}, 2: {1, 3}, 3: {2, 1}, 5: {2, 2}, 9: {2, 4}, 11: {3, 1}} {
		if got := text.Position(offset); got != position {
			t.Errorf("offset %d is at %v, want %v", offset, got, position)
		}
		if got := text.Offset(position); got != offset {
			t.Errorf("%v is at offset %d, want %d", position, got, offset)
		}
	}
}

func TestAPositionOutsideTheTextIsClamped(t *testing.T) {
	text := NewText("a\nb")
	for position, want := range map[Position]int{{0, 0}: 0, {2, 9}: 3, {3, 1}: 3} {
		if got := text.Offset(position); got != want {
			t.Errorf("%v is at offset %d, want %d", position, got, want)
		}
	}
}

func TestAMutantSplitsItsLinesInThree(t *testing.T) {
	text, m := NewText("x\nif a {\n} // b\ny"), &Mutant{Location: Location{Position{2, 6}, Position{3, 2}}}
	before, after := text.Around(m)
	if got, want := [3]string{before, text.Original(m), after}, [3]string{"if a ", "{\n}", " // b"}; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
