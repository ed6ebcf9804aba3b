#!/bin/sh
# Makes a virtual environment for `cardtable serve`, from the hashed locks: with tracing, and without
# the Redis that `cardtable dev` embeds. At the project's root:  sh deploy/install.sh /opt/cardtable
set -eu

target=$1
python=${PYTHON:-python3}
requirements=$(mktemp)
trap 'rm -f "$requirements"' EXIT

# A requirement is an unindented line and the indented lines after it.
awk '/^[a-z]/ { keep = ($0 !~ /^valkey(lite)?==/) } keep' requirements.lock >"$requirements"
# The `tracing` extra is locked with the development tools.
tracing='^(opentelemetry-(exporter|proto|sdk|semantic)|requests==|urllib3==|charset-normalizer==)'
awk -v wanted="$tracing" '/^[a-z]/ { keep = ($0 ~ wanted) } keep' requirements-dev.lock \
    >>"$requirements"

"$python" -m venv --without-pip "$target"
install() {
    "$python" -m pip --python "$target/bin/python" --disable-pip-version-check --no-cache-dir \
        install --quiet --no-deps "$@"
}
install --require-hashes --only-binary :all: --requirement "$requirements"
install .
"$target/bin/python" -c "import cardtable.cli.serve, cardtable.server.spans"
