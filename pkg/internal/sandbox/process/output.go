package process

import "fmt"

// keptOutput is kept from each end of the output: the first failure is at the head, and a panic's stack at the tail.
const keptOutput = 128 << 10

type boundedOutput struct {
	head, tail []byte
	total      int64
}

func (o *boundedOutput) Write(text []byte) (int, error) {
	o.total += int64(len(text))
	room := min(keptOutput-len(o.head), len(text))
	o.head = append(o.head, text[:room]...)
	if len(o.tail) > 2*keptOutput {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-keptOutput:]...)
	}
	o.tail = append(o.tail, text[room:]...)
	return len(text), nil
}

func (o *boundedOutput) getBytes() []byte {
	omitted := o.total - 2*keptOutput
	if omitted <= 0 {
		return append(o.head, o.tail...)
	}
	return fmt.Appendf(o.head, "\n... %d bytes left out ...\n%s", omitted, o.tail[len(o.tail)-keptOutput:])
}
