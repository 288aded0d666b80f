package billing

import (
	"errors"
	"testing"

	"example.com/service/dbtest"
	"example.com/service/ledger/store"
)

var ledger store.Store

func TestMain(m *testing.M) {
	ledger.DB = dbtest.Open("billing")
	m.Run()
}

func TestPrice(t *testing.T) {
	for units, want := range map[int]int{2: 10, 11: 53, 20: 80} {
		if got := Price(units); got != want {
			t.Errorf("Price(%d) = %d, want %d", units, got, want)
		}
	}
}

func TestChargeWarnsOfALowBalance(t *testing.T) {
	notifier := &NotifierMock{LowBalanceFunc: func(int, int) {}}
	biller := Biller{Ledger: ledger, Notifier: notifier, Revenue: 1}
	account, err := ledger.Open("customer", 30)
	if err := errors.Join(err, biller.Charge(account, 2), biller.Charge(account, 1)); err != nil {
		t.Fatal(err)
	}
	if calls := notifier.LowBalanceCalls(); len(calls) != 1 || calls[0].Balance != 15 {
		t.Errorf("warnings: %v", calls)
	}
	if err := biller.Charge(account, 4); !errors.Is(err, store.ErrFunds) {
		t.Errorf("got %v", err)
	}
}
