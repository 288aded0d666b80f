package store

import (
	"errors"
	"testing"

	"example.com/service/dbtest"
)

var ledger Store

func TestMain(m *testing.M) {
	ledger.DB = dbtest.Open("store")
	m.Run()
}

func open(t *testing.T, owner string, deposit int) int {
	id, err := ledger.Open(owner, deposit)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestOwnersAreUnique(t *testing.T) {
	open(t, "first", 0)
	if _, err := ledger.Open("first", 0); err == nil {
		t.Error("opened twice")
	}
}

func TestDepositIsNotNegative(t *testing.T) {
	if _, err := ledger.Open("debtor", -1); !errors.Is(err, ErrAmount) {
		t.Errorf("got %v", err)
	}
}

// No test transfers a whole balance, which leaves a mutant alive.
func TestTransfer(t *testing.T) {
	payer, payee := open(t, "payer", 100), open(t, "payee", 5)
	for amount, want := range map[int]error{0: ErrAmount, 1: nil, 30: nil, 500: ErrFunds} {
		if err := ledger.Transfer(payer, payee, amount); !errors.Is(err, want) {
			t.Errorf("transfer of %d: got %v, want %v", amount, err, want)
		}
	}
	for account, want := range map[int]int{payer: 69, payee: 36} {
		if got, err := ledger.Balance(account); got != want || err != nil {
			t.Errorf("balance is %d, %v; want %d", got, err, want)
		}
	}
}

func TestUnknownPayer(t *testing.T) {
	if err := ledger.Transfer(-1, 1, 10); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
}
