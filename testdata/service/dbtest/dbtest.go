// Package dbtest gives a test binary a database with a new schema.
package dbtest

import (
	"cmp"
	"log"
	"os"

	"example.com/service/pg"
)

func database() string {
	if worker := os.Getenv("THRESH_WORKER"); worker != "" {
		return "ledger_" + worker
	}
	return "ledger"
}

// Open rebuilds the schema of that name, and fills it with a history of transfers. It is slow, as real set-up is.
func Open(schema string) *pg.Conn {
	db, err := pg.Connect(cmp.Or(os.Getenv("LEDGER_DATABASE"), database()))
	if err != nil {
		log.Fatal(err)
	}
	for _, statement := range []string{
		"drop schema if exists " + schema + " cascade",
		"create schema " + schema,
		"set search_path to " + schema,
		"create table accounts (id serial primary key, owner text not null unique, balance bigint not null)",
		"create table transfers (id serial primary key, payer int references accounts, payee int references accounts, amount bigint not null)",
		"create index on transfers (payer)",
		"insert into accounts (owner, balance) select 'seed ' || n, 1000 from generate_series(1, 100) n",
		"insert into transfers (payer, payee, amount) select n % 100 + 1, n % 97 + 1, n from generate_series(1, 5000) n",
		"analyze accounts, transfers",
	} {
		if _, err := db.Query(statement); err != nil {
			log.Fatal(err)
		}
	}
	return db
}
