// Package billing charges accounts for what they used.
package billing

import "example.com/service/ledger/store"

//go:generate go run github.com/matryer/moq@v0.6.0 -out notifier_mock.go . Notifier

// Notifier warns the owner of an account.
type Notifier interface {
	LowBalance(account, balance int)
}

// Biller pays charges into the Revenue account.
type Biller struct {
	Ledger   store.Store
	Notifier Notifier
	Revenue  int
}

// Price is the charge for some units. Those past the tenth are cheaper.
func Price(units int) int {
	if units > 10 {
		return 50 + (units-10)*3
	}
	return units * 5
}

// Charge bills an account, and warns its owner when little is left.
func (b Biller) Charge(account, units int) error {
	if err := b.Ledger.Transfer(account, b.Revenue, Price(units)); err != nil {
		return err
	}
	balance, err := b.Ledger.Balance(account)
	if err == nil && balance < 20 {
		b.Notifier.LowBalance(account, balance)
	}
	return err
}
