# thresh's commands as Make targets. Include this file, then:
#
#   make mutate floor MUTATION_FLOOR=80
#   make mutation-show ARGS=3f9a1c07b2de
#
# ARGS holds the command's arguments. Make turns every failure into exit code 2.
#
# THRESH is the command to run. Inside a clone of thresh it is built from that clone;
# a copy of this file uses the thresh on PATH.

thresh_clone := $(dir $(lastword $(MAKEFILE_LIST)))..
ifneq ($(wildcard $(thresh_clone)/cmd/thresh/main.go),)
THRESH ?= "$$(GOWORK=off go -C '$(thresh_clone)' tool -n thresh)"
else
THRESH ?= thresh
endif

thresh_default_goal := $(.DEFAULT_GOAL)
thresh_targets := $(addprefix mutation-,scan show try tests audit survivors seams accept hotspots merge init)

.PHONY: mutate floor $(thresh_targets)
mutate floor $(thresh_targets):
	@$(THRESH) $(patsubst mutation-%,%,$@) --launcher=make $(ARGS)

# Under make -j, floor still waits for the run that it checks.
floor: | $(filter mutate mutation-merge,$(MAKECMDGOALS))

.DEFAULT_GOAL := $(thresh_default_goal)
