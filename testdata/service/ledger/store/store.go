// Package store keeps accounts and transfers in PostgreSQL.
package store

import (
	"errors"
	"strconv"

	"example.com/service/pg"
)

// The ways in which a request can be refused.
var (
	ErrNotFound = errors.New("no such account")
	ErrAmount   = errors.New("the amount must be positive")
	ErrFunds    = errors.New("insufficient funds")
)

// Store is the ledger in one database.
type Store struct{ DB *pg.Conn }

func (s Store) number(statement string, arguments ...any) (int, error) {
	rows, err := s.DB.Query(statement, arguments...)
	if err != nil {
		return 0, err
	}
	if len(rows) == 0 {
		return 0, ErrNotFound
	}
	return strconv.Atoi(rows[0])
}

// Open returns the id of a new account.
func (s Store) Open(owner string, deposit int) (int, error) {
	if deposit < 0 {
		return 0, ErrAmount
	}
	return s.number("insert into accounts (owner, balance) values ($1, $2) returning id", owner, deposit)
}

// Balance returns what an account holds.
func (s Store) Balance(account int) (int, error) {
	return s.number("select balance from accounts where id = $1", account)
}

// Transfer moves money between accounts.
func (s Store) Transfer(payer, payee, amount int) error {
	if amount <= 0 {
		return ErrAmount
	}
	balance, err := s.Balance(payer)
	if err != nil {
		return err
	}
	if balance < amount {
		return ErrFunds
	}
	_, err = s.DB.Query(`with logged as (insert into transfers (payer, payee, amount) values ($1, $2, $3))
		update accounts set balance = balance + case id when $1 then -$3::bigint else $3 end where id in ($1, $2)`, payer, payee, amount)
	return err
}
