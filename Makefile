include scripts/thresh.mk

.PHONY: test vet lint release
test vet lint release:
	@go tool mage $@
