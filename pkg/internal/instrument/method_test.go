package instrument

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

func TestOnlyAMethodThatCouldBeASuitesTestTellsTheProbe(t *testing.T) {
	for declaration, expected := range map[string]string{
		"func (s *S) TestSave() {}":            `defer _thresh.LeaveMethod(_thresh.EnterMethod("TestSave"));`,
		"func (s *S) SetupTest() {}":           "",
		"func (s *S) TestSave(n int) {}":       "",
		"func (s *S) TestSave() error {}":      "",
		"func (s *S) TestSave(n int) error {}": "",
		"func TestSave() {}":                   "",
		"var TestSave = func() {}":             "",
	} {
		expect.Equal(t, getMethodOpening(listFunctions(locateSwitch(t, declaration, mutant.Switch{}).File.Syntax)[0]), expected)
	}
}
