# What the scripts beside this one share.
set -euo pipefail
unset LD_LIBRARY_PATH

source=$1 work=$2
prefix="$work/moved prefix"
mkdir -p "$work"
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

expect_equal() {
  [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$*"$'\n'"$output"
}

# expect_opened PATTERN COMMAND ...: the command loads a library whose path matches.
expect_opened() {
  local trace
  trace=$(LD_DEBUG=libs "${@:2}" 2>&1) || fail "${*:2}"
  grep -q "calling init: $1" <<<"$trace" || fail "${*:2} did not load $1"
}

openblas_folder() {
  realpath "$(pkg-config --variable=libdir openblas)"
}

# Uses each library that the program in an installed tree opens by name.
check_program() {
  local tree=$1 ricci=$1/bin/ricci scratch
  expect_equal "$("$ricci" --json -e 'sum(ones((300, 300)) @ ones((300, 300)))')" 27000000.0
  local solve='round(sum(solve(300 * eye(300) + 1, ones(300))), 9)'
  expect_equal "$("$ricci" --json -e "$solve")" 0.5
  expect_opened "$(openblas_folder)/libopenblas" "$ricci" -e "$solve"
  scratch=$(mktemp -d "$work/files.XXXXXX")
  expect_equal "$(cd "$scratch" && "$ricci" --json -e 'x = uint8([[1, 2]]); save("x.npz", dict(x=x)); save("x.png", x)
                                                       load("x.npz").x + load("x.png")')" '[[2, 4]]'
  rm -r "$scratch"
  expect_equal "$("$ricci" -e 'evalf(pi, 20)')" 3.1415926535897932385
  if [[ -f $BUILD/lib/libricci-jit.so ]]; then
    expect_opened "$tree/.*libricci-jit.so" "$ricci" --jit always -e 'sum(arange(9.0)^2)'
  fi
  if [[ -f $BUILD/lib/libricci-cuda.so ]]; then
    expect_opened "$tree/.*libricci-cuda.so" "$ricci" -e 'devices()'
  fi
}

check_tour() {
  "$1" | sed 's/ (.* in use)//' | diff "$source/tests/package/tour.txt" - || fail "$1 printed something else"
  expect_opened "$(openblas_folder)/libopenblas" "$1"
}
