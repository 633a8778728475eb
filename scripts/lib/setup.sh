# shellcheck shell=bash
# What the scripts share: the Debian packages, the builds and the Python environment.
# Progress goes to standard error, which leaves standard output to the report.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
venv=$root/build/venv

# Many containers turn bytecode off, which triples the time of each import of TensorFlow.
export PYTHONPYCACHEPREFIX=$root/build/bytecode PYTHONDONTWRITEBYTECODE=

build_packages=(
  ccache cmake flatbuffers-compiler g++ ninja-build pkg-config
  libbenchmark-dev libcli11-dev libflatbuffers-dev libfmt-dev libhwy-dev libprotobuf-dev
  libpugixml-dev libzip-dev nlohmann-json3-dev protobuf-compiler zlib1g-dev
)
test_packages=(libgmock-dev libgtest-dev librapidcheck-dev python3-numpy python3-pytest)
# For the tests of the package, and of suites that were zipped again or are read in another locale.
test_packages+=(dpkg-dev file locales procps zip)
# Google Benchmark's compare.py, which must read our files.
test_packages+=(libbenchmark-tools python3-scipy)
# For the tests of boards and shards, which start their own sshd on loopback.
test_packages+=(openssh-client openssh-server parallel rsync)
# For the tests of the reports.
test_packages+=(chromium chromium-driver python3-cmarkgfm python3-jsonschema python3-selenium)
lint_packages=(clang-format clang-tidy libomp-dev shellcheck)
python_packages=(ca-certificates python3 python3-venv)
presets=(release)

# An Arm host runs NEON natively. Any other cross-compiles and emulates it.
emulates_neon() { [[ $(uname -m) != aarch64 ]]; }
if emulates_neon; then
  build_packages+=(g++-aarch64-linux-gnu qemu-user)
  presets+=(aarch64)
fi

say() { printf '==> %s\n' "$*" >&2; }

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Installs the packages of each GROUP that are missing. packages_of names the groups.
install_packages() {
  local group package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian, so nothing is installed. scripts/lib/setup.sh lists what is needed."
    return
  fi
  for group; do
    for package in $(packages_of "$group"); do
      is_installed "$package" || missing+=("$package")
    done
  done
  ((${#missing[@]})) || return 0

  say "Installing with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { say "That needs root or sudo." && exit 2; }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2 || say "Going on with the package lists that did update."
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# Debian 12 has it only under a name with a version.
armnn_backend_package() {
  if grep --quiet bookworm /etc/os-release; then
    echo libarmnn-cpuref-backend22
  else
    echo armnn-latest-ref
  fi
}

packages_of() {
  case $1 in
    build) echo "${build_packages[@]}" ;;
    test) echo "${test_packages[@]}" ;;
    proxies) echo llvm-19 ;;
    scaling) echo python3-numpy time ;;
    libfuzzer) echo clang libclang-rt-dev libomp-dev llvm ;;
    lint) echo "${lint_packages[@]}" ;;
    python) echo "${python_packages[@]}" ;;
    armnn) echo "$(armnn_backend_package)" libarmnntfliteparser-dev libflatbuffers-dev ;;
    opencv) echo libopencv-dnn-dev ;;
  esac
}

# configure PRESET [CMAKE_OPTION...]
configure() {
  cmake -S "$root" --preset "$@" --log-level=WARNING | sed -n '/^-- /p' >&2
}

# Configures build/release for the programs alone. The tests stay configured if their libraries
# are present.
configure_programs() {
  local package with_tests=ON
  for package in $(packages_of test); do
    is_installed "$package" || with_tests=OFF
  done
  configure release -DASSAY_BUILD_TESTS="$with_tests"
}

# build PRESET [TARGET...]
build() {
  say "Building build/$1"
  cmake --build "$root/build/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -- "${@:2}" >&2
}

# run_ctest PRESET [CTEST_OPTION...]
run_ctest() {
  say "Testing build/$1"
  (cd "$root" && ctest --parallel "$(nproc)" --preset "$@")
}

# bench_in_pairs ASSAY [BENCH_ARGUMENT...]
# The settings under which two builds are compared on a shared machine: both on one core, in many
# short rounds, by CPU time. scripts/measure-alarms measures how well they do.
bench_in_pairs() {
  local core
  core=$(grep Cpus_allowed_list /proc/self/status | grep --only-matching '[0-9]*$')
  taskset --cpu-list "$core" "$1" bench "${@:2}" --clock cpu \
    --repetitions 30 --repetition-time 0.0003
}

# Makes build/venv match generators/requirements.txt.
set_up_python() {
  local requirements=$root/generators/requirements.txt
  cmp --silent "$requirements" "$venv/requirements.txt" && return
  install_packages python
  say "Installing generators/requirements.txt, TensorFlow included, into build/venv"
  python3 -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
    --requirement "$requirements" >&2
  cp "$requirements" "$venv/requirements.txt"
}
