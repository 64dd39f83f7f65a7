# Shared by run and full. Whatever they start or write goes when they exit.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export AWS_EC2_METADATA_DISABLED=true

scratch=$(mktemp -d)
# Generated data is kept between runs only if asked.
data=${SHOAL_BENCH_DATA:-$scratch/data}
servers=()
clean_up() {
	if [ -f "$scratch/postgres/data/postmaster.pid" ]; then
		as_postgres pg_ctl -s -m immediate stop || true
	fi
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
	# A cache that another checkout filled holds its paths, and the linter then cannot see the nolint comments.
	export GOLANGCI_LINT_CACHE="$scratch/lint-cache"
	if command -v micromamba >/dev/null && micromamba create -q -y -p "$scratch/lint" -c conda-forge "golangci-lint=$1" >/dev/null 2>&1; then
		ln -s "$scratch/lint/bin/golangci-lint" "$scratch/golangci-lint"
	else
		GOBIN="$scratch" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$1"
	fi
}

# as_postgres PROGRAM ARG... runs one of PostgreSQL's programs, which refuse to be root.
as_postgres() {
	local user=()
	[ "$(id -u)" != 0 ] || user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
	(cd / && PGDATA="$scratch/postgres/data" "${user[@]}" "$scratch/postgresql/bin/$1" "${@:2}")
}

install_postgres() {
	micromamba create -q -y -p "$scratch/postgresql" -c conda-forge postgresql=17 >/dev/null
	export PSQL="$scratch/postgresql/bin/psql"
	chmod a+x "$scratch"
}

# start_postgres installs and starts PostgreSQL 17, whose answers are the right ones, and sets postgres to its URL.
start_postgres() {
	install_postgres
	install -d -m 777 "$scratch/postgres"
	as_postgres initdb --no-sync -U postgres -A trust -E UTF8 --locale=C.UTF-8 >/dev/null
	local port options="-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c max_parallel_workers_per_gather=0"
	for port in $(shuf -i 15000-19999 -n 5); do
		if as_postgres pg_ctl -s -w -l "$scratch/postgres/log" -o "$options -c log_min_messages=fatal -p $port" start; then
			postgres=postgres://postgres@127.0.0.1:$port/postgres
			return
		fi
	done
	return 1
}

# install_clients [PART...] installs the outside suites' clients, or some of them. They are kept between runs only if asked.
clients=${SHOAL_CLIENTS:-$scratch/clients}
install_clients() {
	../shared/clients/install "$clients" "$@"
	export PSQL="$clients/psql/bin/psql"
}

# install_monitors installs Debian's Chromium, and only unpacks its Prometheus, since installing that may start a service.
install_monitors() {
	apt-get update -qq
	command -v chromium >/dev/null || apt-get install -qq -y --no-install-recommends chromium
	(cd "$scratch" && apt-get download prometheus && dpkg -x prometheus_*.deb prometheus)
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
