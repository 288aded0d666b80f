#!/usr/bin/env bash
# The steps of action.yml. The argument names one of the functions below; inputs arrive in INPUT_* variables.
set -euo pipefail

output_directory=out/reports/mutation

fail_usage() {
	echo "thresh action: $*" >&2
	exit 2
}

plan() {
	local job=${INPUT_JOB:-floor} shard=${INPUT_SHARD:-} cache=whole artifact=report go_version_file=go.mod
	if [[ -z ${INPUT_JOB:-} && $GITHUB_EVENT_NAME =~ ^(pull_request|merge_group) ]]; then job=gate; fi
	case $job in
	floor) ;;
	gate) artifact=pull-request output_directory+=/partial ;;
	shard) cache=shard-${shard/\//-of-} artifact=shard-${shard%/*} ;;
	merge) cache=merge ;;
	*) fail_usage "job is \"$job\", and must be gate, floor, shard or merge" ;;
	esac
	if [[ $job == shard && ! $shard =~ ^[0-9]+/[0-9]+$ || $job != shard && -n $shard ]]; then
		fail_usage "job is $job and shard is \"$shard\"; shard must be K/N for the shard job, and empty for the others"
	fi
	if [[ -f go.work ]]; then go_version_file=go.work; fi
	cat >>"$GITHUB_OUTPUT" <<-OUTPUTS
		job=$job
		go-version-file=$PWD/$go_version_file
		cache-directory=$PWD/.thresh
		cache-prefix=thresh-$INPUT_NAME-$cache-
		artifact-name=$INPUT_NAME-$artifact
		report-directory=$PWD/$output_directory
	OUTPUTS
}

# thresh type-checks the project with the Go that built it, which must not be older than the project's.
install() {
	GOTOOLCHAIN=$(go env GOVERSION)+auto GOWORK=off GOFLAGS='' GOBIN=$RUNNER_TEMP/thresh-bin go -C "$GITHUB_ACTION_PATH" install ./cmd/thresh
	echo "$RUNNER_TEMP/thresh-bin" >>"$GITHUB_PATH"
}

# run_thresh passes a cancellation on, so that thresh saves its results. The runner signals only this shell.
run_thresh() {
	thresh "$@" --config "${INPUT_CONFIG:-}" --out "$output_directory" &
	trap 'kill -TERM $!; wait $!; exit 130' INT TERM
	wait $!
}

run_gate() {
	local seams_code=0
	run_thresh seams || seams_code=$?
	run_thresh survivors
	return $seams_code
}

run_shard() {
	local flags=(--max-time "$INPUT_MAX_TIME" --shard "${INPUT_SHARD:-}")
	if [[ $GITHUB_EVENT_NAME == schedule ]]; then flags+=(--mutate-all); fi
	run_thresh mutate "${flags[@]}"
}

run_floor() {
	run_shard
	run_thresh floor
}

run_merge() {
	run_thresh merge "$RUNNER_TEMP"/thresh-shards/*
	run_thresh floor
}

post_comment() {
	local issues=repos/$GITHUB_REPOSITORY/issues summary=$REPORT_DIRECTORY/mutation-report.md comment_ids body
	export MARKER="<!-- thresh $INPUT_NAME -->"
	comment_ids=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq '.[] | select(.user.type == "Bot" and (.body | startswith(env.MARKER))) | .id')
	body="This revision has no mutation report; the job's log says why."
	if [[ -f $summary ]]; then body=$(<"$summary"); fi
	if [[ -n $comment_ids ]]; then
		gh api --silent --method PATCH "$issues/comments/${comment_ids%%$'\n'*}" --field body=@- <<<"$MARKER"$'\n'"$body"
	elif [[ -f $summary ]]; then
		gh api --silent "$issues/$PULL_REQUEST/comments" --field body=@- <<<"$MARKER"$'\n'"$body"
	fi
}

export MUTATION_FLOOR=${INPUT_FLOOR:-${MUTATION_FLOOR:-}}
"$1"
