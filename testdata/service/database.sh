#!/bin/sh
# Creates or drops this worker's database. A killed run leaves its databases behind, so both begin with a drop.
set -eu
database="ledger_$THRESH_WORKER"
dropdb --if-exists --force "$database"
if [ "$1" = create ]; then
	createdb "$database"
fi
