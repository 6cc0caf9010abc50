# The environments behind ./run. Each is named after what it holds, so that checkouts can share them.

say() { echo "$*" >&2; }
fail() { say "$*"; exit 1; }
digest() { cksum | cut -d' ' -f1; }

cache=${AFTERMAP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/aftermap}
mkdir -p "$cache"
cache=$(cd "$cache" && pwd -P)
qgis_prefix=$cache/qgis-$(digest <"$root/environment.yml")
profile=$cache/profile-$(digest <<<"$root")
plugins=$profile/profiles/default/python/plugins
export AFTERMAP_HOME=${AFTERMAP_HOME:-$cache/home-$(digest <"$root/requirements.txt")}

# once MARK COMMAND...: runs the command unless it has succeeded before, and never twice at the same time.
once() (
  mark=$1
  shift
  [ ! -e "$mark" ] || exit 0
  until ln -s $$ "$mark.lock" 2>/dev/null; do
    owner=$(readlink "$mark.lock") || { [ -w "$(dirname "$mark")" ] && continue; } || fail "Cannot write $mark."
    if kill -0 "$owner" 2>/dev/null; then sleep 2; else rm -f "$mark.lock"; fi
  done
  trap 'rm -f "$mark.lock"' EXIT
  [ -e "$mark" ] || "$@" >&2
  touch "$mark"
)

create_qgis() {
  local prefix=$1 file=$2 conda
  PATH=$PATH:$cache/bin
  if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
    say "Installing micromamba in $cache/bin."
    installer=$(curl -fsSL https://micro.mamba.pm/install.sh)
    BIN_FOLDER=$cache/bin INIT_YES=no CONDA_FORGE_YES=no bash -c "$installer" </dev/null
    conda=$cache/bin/micromamba
  fi
  say "Installing QGIS from conda-forge in $prefix."
  rm -rf "$prefix"
  "$conda" env create --yes --prefix "$prefix" --file "$file"
}

# What `conda activate` does, whichever of the three made the environment.
activate_qgis() {
  export CONDA_PREFIX=$qgis_prefix PATH=$qgis_prefix/bin:$PATH PYTHONPATH=$plugins PYTHONNOUSERSITE=1
  set +eu
  for script in "$qgis_prefix"/etc/conda/activate.d/*.sh; do source "$script" >/dev/null; done
  set -eu
  # conda-forge lets PROJ fetch grids, which makes transformations fail without a network.
  export QGIS_CUSTOM_CONFIG_PATH=$profile PROJ_NETWORK=OFF
}

in_qgis() (
  activate_qgis
  QT_QPA_PLATFORM=offscreen exec "$@"
)

enable_plugin() {
  mkdir -p "$plugins"
  ln -sfn "$root" "$plugins/aftermap"
  in_qgis qgis_process plugins enable aftermap >/dev/null
}

need_profile() {
  [ -d "$qgis_prefix" ] || rm -f "$qgis_prefix.done"
  once "$qgis_prefix.done" create_qgis "$qgis_prefix" "$root/environment.yml"
  mkdir -p "$profile"
  once "$profile/done" enable_plugin
}

recorded_python() {
  "$qgis_prefix/bin/python" -I -c 'import json, sys; print(json.load(open(sys.argv[1]))["python"])' \
    "$AFTERMAP_HOME/engine.json" 2>/dev/null
}

need_engine() {
  need_profile
  if ! python=$(recorded_python) || [ ! -x "$python" ]; then
    in_qgis qgis_process run aftermap:setup --TORCH="${AFTERMAP_TORCH:-auto}" >&2
    python=$(recorded_python)
  fi
}

uv_program() { ls -t "$AFTERMAP_HOME"/uv-*/uv | head -n 1; }

install_tools() {
  cd "$root"
  "$(uv_program)" pip install --quiet --system-certs --compile-bytecode --python "$python" --group dev
}

need_tools() {
  need_engine
  case $python in
    "$AFTERMAP_HOME"/*) once "${python%/bin/*}/tools-$(grep '^dev = ' "$root/pyproject.toml" | digest)" install_tools ;;
  esac
}

engine_python() { PYTHONPATH=$plugins "$python" -P "$@"; }
