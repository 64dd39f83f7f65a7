# Shared by run and full. Whatever they start or write goes when they exit.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export AWS_EC2_METADATA_DISABLED=true

scratch=$(mktemp -d)
# Generated data is kept between runs only if asked.
data=${SHOAL_BENCH_DATA:-$scratch/data}
servers=()
clean_up() {
	if [ ${#servers[@]} -gt 0 ]; then
		kill "${servers[@]}" || true
		wait
	fi
	rm -rf "$scratch"
}
trap clean_up EXIT

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# conda-forge's build saves the minutes that compiling takes.
install_linter() {
	if command -v micromamba >/dev/null && micromamba create -q -y -p "$scratch/lint" -c conda-forge "golangci-lint=$1" >/dev/null 2>&1; then
		ln -s "$scratch/lint/bin/golangci-lint" "$scratch/golangci-lint"
	else
		GOBIN="$scratch" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$1"
	fi
}

# install_clients [PART...] installs the outside suites' clients, or some of them. They are kept between runs only if asked.
clients=${SHOAL_CLIENTS:-$scratch/clients}
install_clients() {
	../shared/clients/install "$clients" "$@"
	export PSQL="$clients/psql/bin/psql"
}

# conform ARG... replays recorded SQL at url. Beside the score that is asked for, no answer may be wrong.
conform() {
	../shared/conformance/run "$url" "$@" | tee "$scratch/score"
	tail -n 1 "$scratch/score" | grep -q ' 0 wrong, 0 lost connections$'
}

build_tools() {
	go build -o "$scratch/shoal" ./cmd/shoal
	go -C tests/bench build -o "$scratch/bench" .
}

bench() { "$scratch/bench" -shoal "$scratch/shoal" -data "$data" "$@"; }

# serve N starts an empty cluster of N processes, and sets url to one of them.
serve() {
	local log="$scratch/serve.log"
	: >"$log"
	"$scratch/bench" -shoal "$scratch/shoal" -data "$data" -sf 0.01 -load=false -q none -nodes "$1" -hold >>"$log" &
	servers+=($!)
	until url=$(grep -m 1 -o 'postgres://[^ ]*' "$log"); do
		kill -0 $!
		sleep 0.2
	done
}
